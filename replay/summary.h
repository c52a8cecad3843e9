#pragma once

#include <span>

#include "replay/replay.h"

// A run in words.
namespace fossilstat {

// "radv, Mesa 22.3.6, navi21"
std::string describe_compiler(const RunInfo& run);
// "1696 compiled, 722 unsupported"
std::string describe_counts(const RunInfo& run);

// Throws Error when no pipeline compiled.
void refuse_if_nothing_compiled(const RunInfo& run);

// Pipelines with one outcome and reason.
struct FailureGroup {
  Status status = Status::Failed;
  std::string reason;
  std::vector<const StoredPipeline*> pipelines;
};
// The compiler's faults come first, and then the commonest.
std::vector<FailureGroup> group_failures(std::span<const StoredPipeline> failures);
// "    17 unsupported: the reason (in apps/ffmpeg.foz and 2 more)"
std::string describe(const FailureGroup& group);

// The command that writes the pipeline as an archive of its own.
std::string extract_command_line(const Path& archive, uint64_t hash);
// The command that says why pipelines did not compile.
std::string failures_command_line(const RunInfo& run);
// The command that would make this run again.
std::string run_command_line(const RunInfo& run);

}  // namespace fossilstat
