#include "replay/triage/groups.h"

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/text.h"
#include "db/corpus/corpus.h"
#include "replay/triage/diagnosis.h"

namespace fossilstat {
namespace {

using ShaderBytes = std::map<const StoredPipeline*, uint64_t>;

// Of the compiler's faults whose captures are still as they were.
ShaderBytes shader_bytes_of(const RunInfo& run, std::span<const StoredPipeline> failures) {
  std::map<std::string_view, std::vector<const StoredPipeline*>> by_archive;
  for (const StoredPipeline& pipeline : failures) {
    if (is_compiler_fault(pipeline.outcome.status)) by_archive[pipeline.key.archive].push_back(&pipeline);
  }
  ShaderBytes sizes;
  if (by_archive.empty()) return sizes;
  for (const ArchiveLocation& location :
       find_sources(std::vector<Path>(run.corpus.begin(), run.corpus.end())).archives) {
    if (!by_archive.contains(location.name)) continue;
    try {
      const std::unique_ptr<Source> source = open_source(location);
      for (const StoredPipeline* pipeline : by_archive[location.name]) {
        const auto found =
            std::ranges::lower_bound(source->pipelines(), PipelineId{pipeline->key.hash, pipeline->type});
        if (found == source->pipelines().end()) continue;
        const Resolution resolution = source->resolve(found - source->pipelines().begin());
        if (resolution.digest == pipeline->input) sizes[pipeline] = resolution.size;
      }
    } catch (const Error&) {
      continue;  // the failures are worth listing without their sizes
    }
  }
  return sizes;
}

std::string_view line_in(std::string_view location) { return location.substr(location.rfind(':') + 1); }

// An assertion's own word for its line comes before the debug information's.
std::string source_of(const Outcome& outcome) {
  std::string blamed;
  for (const BacktraceLine& line : evidence_in(outcome.detail).backtrace) {
    if (line.is_blamed) blamed = line.location;
  }
  const size_t at = outcome.reason.rfind(" at ");
  if (outcome.status != Status::Crashed || at == std::string::npos) return blamed;
  const std::string named = outcome.reason.substr(at + 4);
  if (!parse_number<int>(line_in(named))) return blamed;
  const Path file = blamed.substr(0, blamed.rfind(':'));
  return named.starts_with(file.filename().native() + ":") ? (file.parent_path() / named).native() : named;
}

}  // namespace

std::vector<FailureGroup> group_failures(const RunInfo& run, std::span<const StoredPipeline> failures) {
  std::map<std::pair<Status, std::string>, std::vector<const StoredPipeline*>> by_cause;
  for (const StoredPipeline& pipeline : failures)
    by_cause[{pipeline.outcome.status, pipeline.outcome.reason}].push_back(&pipeline);
  const ShaderBytes sizes = shader_bytes_of(run, failures);
  std::vector<FailureGroup> groups;
  groups.reserve(by_cause.size());
  for (auto& [cause, pipelines] : by_cause) {
    FailureGroup& group = groups.emplace_back(FailureGroup{cause.first, cause.second, std::move(pipelines)});
    if (!is_compiler_fault(group.status)) continue;
    group.smallest = std::ranges::min(group.pipelines, {}, [&](const StoredPipeline* pipeline) {
      return sizes.contains(pipeline) ? sizes.at(pipeline) : UINT64_MAX;
    });
    if (sizes.contains(group.smallest)) group.smallest_bytes = sizes.at(group.smallest);
    group.source = source_of(group.smallest->outcome);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const FailureGroup& group) {
    return std::pair(is_compiler_fault(group.status), group.pipelines.size());
  });
  return groups;
}

}  // namespace fossilstat
