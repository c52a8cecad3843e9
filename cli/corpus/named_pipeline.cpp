#include "cli/corpus/named_pipeline.h"
#include "ci/patches/revisions.h"

#include <algorithm>

#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/corpus/corpus.h"
#include "replay/again.h"
#include "replay/triage/pipeline_name.h"

namespace fossilstat::cli {
namespace {

// A GL program's path may have a short number in it.
bool has_hash_and_more(std::string name) {
  constexpr size_t fewest_digits = 4;
  std::ranges::replace(name, ' ', '/');
  const std::vector<std::string_view> parts = split(name, '/');
  return parts.size() > 1 && std::ranges::any_of(std::span(parts).last(2), [](std::string_view part) {
           return part.size() >= fewest_digits && parse_number<uint64_t>(part, 16);
         });
}

NamedPipeline pipeline_in_files(const std::string& path, const std::string& name) {
  const std::vector<ArchiveLocation> locations = find_sources(std::vector<Path>{path}).archives;
  std::vector<PipelineKey> keys;
  std::vector<size_t> indices;
  for (const ArchiveLocation& location : locations) {
    try {
      const std::unique_ptr<Source> source = open_source(location);
      for (size_t index = 0; index < source->pipelines().size(); ++index) {
        keys.push_back({location.name, source->pipelines()[index].hash});
        indices.push_back(index);
      }
    } catch (const Damaged& damage) {
      print_warning(damage.what());
    }
  }
  const size_t found = find_pipeline(keys, name, path);
  const std::unique_ptr<Source> source =
      open_source(*std::ranges::find(locations, keys[found].archive, &ArchiveLocation::name));
  if (const std::string damage = source->resolve(indices[found]).damage; !damage.empty())
    throw Error("{} is damaged: {}", pipeline_name(keys[found]), damage);
  return {keys[found], source->bundle(indices[found])};
}

}  // namespace

void refuse_overwriting_corpus(const Path& output, const std::vector<std::string>& corpus) {
  std::error_code absent;
  if (!exists(output, absent)) return;
  for (const ArchiveLocation& location : find_sources(std::vector<Path>(corpus.begin(), corpus.end())).archives) {
    for (const std::vector<Path>& files : {std::vector{location.path}, location.files, location.neighbours}) {
      for (const Path& file : files) {
        if (equivalent(file, output, absent)) throw Error("-o would overwrite the input {}", file.string());
      }
    }
  }
}

std::optional<NamedPipeline> named_pipeline(const Arguments& arguments, const Path& output) {
  if (arguments.operands().size() != 2) return std::nullopt;
  const std::string& where = arguments.operands()[0];
  const std::string& name = arguments.operands()[1];
  std::error_code absent;
  if (exists(Path(where), absent) && !find_sources(std::vector<Path>{where}).archives.empty()) {
    if (!has_hash_and_more(std::string(trim(name)))) return std::nullopt;
    refuse_overwriting_corpus(output, {where});
    return pipeline_in_files(where, name);
  }

  if (!exists(database_path(arguments), absent)) return std::nullopt;
  const Store store(database_path(arguments), Store::Access::Read);
  const std::optional<RunInfo> run = store.find(ci::run_named_by(store.path(), where));
  if (!run && !exists(Path(where), absent)) throw Error("{}: no such archive, folder or run", where);
  if (!run) return std::nullopt;
  refuse_overwriting_corpus(output, run->corpus);
  const StoredPipeline pipeline = find_pipeline(store, *run, name);
  if (pipeline.outcome.status == Status::Damaged)
    throw Error("{} is damaged: {}", pipeline_name(pipeline.key), pipeline.outcome.reason);
  return NamedPipeline{pipeline.key, plan_of(*run, {&pipeline, 1}).bundle(0)};
}

}  // namespace fossilstat::cli
