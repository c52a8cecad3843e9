#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "cli/command.h"
#include "cli/corpus/named_pipeline.h"
#include "cli/corpus/programs.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/corpus/corpus.h"
#include "db/fossil/archive.h"
#include "db/fossil/find.h"
#include "replay/triage/pipeline_name.h"

namespace fossilstat::cli {
namespace {

struct ExtractedPipeline {
  std::shared_ptr<Archive> archive;
  size_t index = 0;
};

// By hash. Of the archives that hold a pipeline, the first in which it is sound.
using ExtractMatches = std::map<uint64_t, ExtractedPipeline>;

ExtractMatches matches_in(const std::vector<ArchiveLocation>& locations, const std::function<bool(uint64_t)>& is_wanted,
                          std::set<std::string>& problems) {
  ExtractMatches matches;
  for (const ArchiveLocation& location : locations) {
    std::shared_ptr<Archive> archive;
    try {
      archive = std::make_shared<Archive>(location);
    } catch (const Damaged& damage) {
      if (locations.size() == 1) throw;
      problems.insert(damage.what());
      continue;
    }
    problems.insert(archive->problems().begin(), archive->problems().end());
    for (size_t index = 0; index < archive->pipelines().size(); ++index) {
      if (!is_wanted(archive->pipelines()[index].hash)) continue;
      ExtractedPipeline& match = matches[archive->pipelines()[index].hash];
      if (!match.archive || !match.archive->resolve(match.index).damage.empty()) match = {archive, index};
    }
  }
  return matches;
}

ExtractedPipeline pipeline_to_extract(const Path& path, const std::string& typed, const Path& output) {
  std::string digits = to_lower(trim(typed));
  if (digits.starts_with("0x")) digits.erase(0, 2);
  const std::optional<uint64_t> hash = parse_number<uint64_t>(digits, 16);
  if (!hash) throw Error("'{}' is not a pipeline hash, which has up to 16 hexadecimal digits", typed);
  const auto is_wanted = [&](uint64_t candidate) {
    return candidate == *hash || fmt::format("{:016x}", candidate).starts_with(digits);
  };

  FoundArchives found = find_archives(std::span(&path, 1));
  if (!found.all_readable || found.archives.empty()) throw Error("{}", join(found.problems, "\n"));
  refuse_overwriting_corpus(output, {path});
  std::set<std::string> problems;
  ExtractMatches matches = matches_in(found.archives, is_wanted, problems);
  // A run says game.foz for the pipelines of game.1.foz too.
  if (ArchiveLocation& file = found.archives[0]; matches.empty() && !is_directory(path) && !file.neighbours.empty()) {
    file.files = std::exchange(file.neighbours, {});
    file.files.insert(file.files.begin(), file.path);
    matches = matches_in(found.archives, is_wanted, problems);
  }
  for (const std::string& problem : problems) print_warning(problem);
  if (matches.contains(*hash)) return matches[*hash];
  if (matches.size() == 1) return matches.begin()->second;
  const std::string name = path.string();
  if (!matches.empty()) throw Error("{}: {} pipelines start with {}; give more digits", name, matches.size(), digits);
  throw Error("{}: no pipeline {}; `fossilstat info {}` lists them", name, typed, shell_quote(name));
}

// Without the extension, and perhaps with other leading folders or a stage. What ends in a hash is no stage.
bool is_short_name_of(const ArchiveLocation& program, std::string_view typed) {
  const std::string whole = '/' + Path(program.name).replace_extension().native();
  const std::string name = '/' + std::string(trim(typed));
  const auto fits = [&](const std::string& part) { return whole.ends_with(part) || part.ends_with(whole); };
  const size_t cut = name.find_last_of("/ ");
  return fits(name) || (cut > 0 && !parse_number<uint64_t>(name.substr(cut + 1), 16) && fits(name.substr(0, cut)));
}

int run_extract(const Arguments& arguments) {
  const Path output = corpus_output(arguments);
  const std::vector<std::string>& operands = arguments.operands();
  FoundArchives found = find_sources(std::vector<Path>{operands[0]});
  const std::string name = operands.size() > 1 ? operands[1] : "";
  const std::vector<ArchiveLocation> programs = take_programs(found);
  // Beside archives, a hash could be meant.
  const auto is_meant = [&](const ArchiveLocation& program) {
    return found.archives.empty() || name.find(program.path.extension().native()) != std::string::npos ||
           is_short_name_of(program, name);
  };
  if (std::ranges::any_of(programs, is_meant)) {
    refuse_overwriting_corpus(output, {operands[0]});
    extract_program(programs, name, output);
    return exit_done;
  }
  if (operands.size() == 1) throw Error("give SHADER too; only a .shader_test file needs none");
  if (const std::optional<NamedPipeline> named = named_pipeline(arguments, output)) {
    write_file(output, named->bundle);
    print_note(fmt::format("Wrote {} to {}", pipeline_name(named->key), output.string()));
    return exit_done;
  }
  const auto [archive, index] = pipeline_to_extract(arguments.operands()[0], arguments.operands()[1], output);
  const PipelineId id = archive->pipelines()[index];
  try {
    write_file(output, archive->bundle(index));
  } catch (const Damaged& damage) {
    throw Error("{}: pipeline {:016x} is damaged: {}", archive->path().string(), id.hash, damage.what());
  }
  print_note(fmt::format("Wrote {} pipeline {:016x} to {}", name_of(id.type), id.hash, output.string()));
  return exit_done;
}

}  // namespace

Subcommand extract_command() {
  return {.name = "extract",
          .operands = "PATH|RUN [SHADER]",
          .least_operands = 1,
          .most_operands = 2,
          .summary = "Write one pipeline as a minimal archive, for a bug report",
          .description =
              "The new archive holds the pipeline, its libraries, modules, layouts and render pass, and the "
              "application record. fossilize-replay reads it too. SHADER is a name as reports print it, or the start "
              "of a pipeline's hash. A GL program is written as a clean .shader_test file.",
          .options = std::vector<Option>{{"output,o", Takes::One, "FILE", "the archive to write"}} + database_options(),
          .examples = {"fossilstat extract fossils/game.foz 4f2a9c0d1b7e3a55 -o crash.foz",
                       "fossilstat extract after apps/blender/04abc4daaa217f04/fs -o worse.foz"},
          .run = run_extract};
}

}  // namespace fossilstat::cli
