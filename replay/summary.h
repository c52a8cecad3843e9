#pragma once

#include <span>

#include "replay/replay.h"
#include "replay/triage/groups.h"

// A run in words.
namespace fossilstat {

// "radv, Mesa 22.3.6, navi21"
std::string describe_compiler(const RunInfo& run);
// "1696 compiled, 722 unsupported"
std::string describe_counts(const RunInfo& run);

// Throws Error when no pipeline compiled.
void refuse_if_nothing_compiled(const RunInfo& run);

// "    17 unsupported: the reason (in apps/ffmpeg.foz and 2 more)"
std::string describe(const FailureGroup& group);
// The lines below that for a compiler's fault: its source line and its smallest pipeline.
std::string describe_smallest(const FailureGroup& group);
// How many pipelines compiled while the compiler printed something, and its first `limit` messages. Empty for none.
std::string describe_remarks(const RunInfo& run, size_t limit);
// For a command that makes several runs: the groups of the compiler's faults in this one. Empty for none.
std::string describe_faults(const ReplaySummary& summary);

// The command that writes the pipeline as an archive of its own.
std::string extract_command_line(const Path& archive, uint64_t hash);
// The command that opens gdb on the pipeline, and the one that shrinks it.
std::string debug_command_line(const RunInfo& run, const PipelineKey& key);
std::string reduce_command_line(const RunInfo& run, const PipelineKey& key);
// The command that says why pipelines did not compile.
std::string failures_command_line(const RunInfo& run);
// The command that would make this run again.
std::string run_command_line(const RunInfo& run);

}  // namespace fossilstat
