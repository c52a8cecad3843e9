#include <nlohmann/json.hpp>

#include <map>

#include "cli/command.h"
#include "cli/corpus/programs.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/corpus/corpus.h"
#include "db/fossil/listing.h"

namespace fossilstat::cli {
namespace {

std::string api_version_text(uint32_t version) {
  return fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                     VK_API_VERSION_PATCH(version));
}

std::string_view listed_status(const ListedPipeline& pipeline) {
  return pipeline.fault ? name_of(*pipeline.fault) : "readable";
}

nlohmann::ordered_json listing_json(const ArchiveLocation& location, const ArchiveListing& listing) {
  using Json = nlohmann::ordered_json;
  Json json = {{"name", location.name}, {"path", location.path.string()}, {"applications", Json::array()}};
  json["files"] = location.files.empty() ? std::vector{location.path} : location.files;
  for (const ListedApplication& application : listing.applications) {
    json["applications"].push_back({{"name", application.name},
                                    {"engine", application.engine},
                                    {"api_version", api_version_text(application.api_version)}});
  }
  json["entries"] = Json::object();
  for (const auto& [tag, count] : listing.entry_counts) json["entries"][std::string(name_of(tag))] = count;
  json["pipelines"] = Json::array();
  for (const ListedPipeline& pipeline : listing.pipelines) {
    Json libraries = Json::array();
    for (const uint64_t hash : pipeline.libraries) libraries.push_back(fmt::format("{:016x}", hash));
    json["pipelines"].push_back({{"hash", fmt::format("{:016x}", pipeline.id.hash)},
                                 {"type", name_of(pipeline.id.type)},
                                 {"label", pipeline.label},
                                 {"stages", pipeline.stages},
                                 {"is_library", pipeline.is_library},
                                 {"libraries", libraries},
                                 {"spirv_bytes", pipeline.spirv_bytes},
                                 {"status", listed_status(pipeline)},
                                 {"reason", pipeline.reason}});
  }
  return json;
}

std::string listed_pipeline_text(const ListedPipeline& pipeline) {
  if (pipeline.fault) return fmt::format("{}: {}", listed_status(pipeline), pipeline.reason);
  std::vector<std::string> facts;
  if (pipeline.is_library) facts.emplace_back("library");
  if (!pipeline.stages.empty()) facts.push_back(join(pipeline.stages, " + "));
  if (!pipeline.libraries.empty()) facts.push_back(fmt::format("links {}", pipeline.libraries.size()));
  facts.push_back(fmt::format("{} bytes of SPIR-V", pipeline.spirv_bytes));
  return (pipeline.label.empty() ? "" : pipeline.label + ": ") + join(facts, ", ");
}

std::string listing_text(const ArchiveLocation& location, const ArchiveListing& listing, bool with_pipelines) {
  std::string text =
      fmt::format("{}: {}\n", printable(location.path.string()), counted(listing.pipelines.size(), "pipeline"));
  if (!location.files.empty()) {
    text += fmt::format("  named \"{}\", in {}\n", printable(location.name), counted(location.files.size(), "file"));
  }
  for (const ListedApplication& application : listing.applications) {
    text += fmt::format("  application \"{}\", engine \"{}\", Vulkan {}\n", printable(application.name),
                        printable(application.engine), api_version_text(application.api_version));
  }
  for (const auto& [tag, count] : listing.entry_counts) text += "  " + counted(count, name_of(tag)) + "\n";

  std::map<std::string, uint64_t> faults;
  for (const ListedPipeline& pipeline : listing.pipelines) {
    if (pipeline.fault) ++faults[listed_pipeline_text(pipeline)];
  }
  for (const auto& [fault, count] : faults)
    text += fmt::format("  {} {}\n", counted(count, "pipeline"), printable(fault));
  if (!with_pipelines || listing.pipelines.empty()) return text;

  text += '\n';
  for (const ListedPipeline& pipeline : listing.pipelines) {
    text += fmt::format("  {:016x}  {:<11}  {}\n", pipeline.id.hash, name_of(pipeline.id.type),
                        printable(listed_pipeline_text(pipeline)));
  }
  return text;
}

int run_info(const Arguments& arguments) {
  FoundArchives found = find_sources(std::vector<Path>(arguments.operands().begin(), arguments.operands().end()));
  const std::vector<ArchiveLocation> programs = take_programs(found);
  std::vector<std::string> problems;
  const auto complain = [&](const std::string& problem) {
    print_warning(problem);
    problems.push_back(problem);
  };
  for (const std::string& problem : found.problems) complain(problem);

  nlohmann::ordered_json archives = nlohmann::ordered_json::array();
  size_t listed = 0;
  for (const ArchiveLocation& location : found.archives) {
    std::optional<Archive> archive;
    ArchiveListing listing;
    try {
      listing = list_archive(archive.emplace(location));
    } catch (const Error& error) {
      complain(error.what());
      continue;
    }
    for (const std::string& problem : archive->problems()) complain(problem);
    if (arguments.has("json")) {
      archives.push_back(listing_json(location, listing));
    } else {
      print_result((listed > 0 ? "\n" : "") + listing_text(location, listing, !arguments.has("summary")));
    }
    ++listed;
  }
  if (arguments.has("json")) {
    const nlohmann::ordered_json json = {
        {"archives", std::move(archives)}, {"programs", programs_as_json(programs)}, {"problems", problems}};
    print_result(json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  } else if (!programs.empty()) {
    print_result((listed > 0 ? "\n" : "") + programs_as_text(programs, !arguments.has("summary")));
  }
  return listed + programs.size() > 0 && listed == found.archives.size() && found.all_readable ? exit_done
                                                                                               : exit_could_not;
}

}  // namespace

Subcommand info_command() {
  return {.name = "info",
          .operands = "PATH...",
          .least_operands = 1,
          .most_operands = any_number,
          .summary = "List pipelines and GL programs, and check that they can be read",
          .options = {{"summary,s", Takes::Nothing, "", "leave out the line for each pipeline or program"},
                      {"json", Takes::Nothing, "", "print everything as JSON"}},
          .examples = {"fossilstat info game.foz", "fossilstat info fossils/ --summary"},
          .run = run_info};
}

}  // namespace fossilstat::cli
