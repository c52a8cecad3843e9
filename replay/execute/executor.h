#pragma once

#include "core/verdict.h"
#include "replay/replay.h"

// Compiles shaders of two runs again, each with its own compiler, and has the two binaries run side by side.
namespace fossilstat {

// One shader, by its rows in the two runs.
struct RowsToExecute {
  uint32_t before = 0;
  uint32_t after = 0;
};

struct ExecutionOptions {
  ReplayLimits limits;
  bool writes = true;  // verdicts to the store
  // Called before a run's compiler is started, if it must be. It may throw Error.
  std::function<void(const RunInfo&)> prepare = [](const RunInfo&) {};
};

struct ExecutionEffort {
  uint64_t compiled = 0;  // pipelines, on each side
  uint64_t compared = 0;  // pairs of binaries
};

using VerdictSink = std::function<void(size_t place, const CodeVerdict& verdict)>;

// Gives `sink` exactly one verdict for each of `shaders`, in any order. Both runs must be in one store, and have passed
// expect_executable. Throws Interrupted, after which a repeat resumes.
ExecutionEffort execute_shaders(const RunTable& before, const RunTable& after, std::span<const RowsToExecute> shaders,
                                const ExecutionOptions& options, const VerdictSink& sink);

}  // namespace fossilstat
