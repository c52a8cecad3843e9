#pragma once

#include <string>
#include <vector>

#include "ci/patches/watch.h"
#include "core/error.h"

namespace fossilstat::ci {

// What ab, series and bisect replay.
struct Workload {
  ReplayRequest request;          // without a name or tags
  std::vector<std::string> gpus;  // at least one; an empty name is the compiler's default
  std::string label;              // marks the runs as this command's; it replaces no others
  Catalogue catalogue;
  FailureLimit limit;
  std::set<PipelineKey> first;  // to replay before the others
};

inline std::string name_for_gpu(const std::string& name, const std::string& gpu) {
  return gpu.empty() ? name : name + "-" + gpu;
}

// For the next GPU, so that a rebuild between two of them changes nothing.
void stay_with_compiler(ReplayRequest& request, const RunInfo& run);

// A fact of a run that was measured against another: that one's identity.
inline constexpr const char* before_fact = "where before";

// A replay reached its limit of failures. The message says what failed.
class StoppedEarly : public Error {
 public:
  StoppedEarly(const ReplaySummary& summary, SharedRun partial);
  SharedRun run;
};

// Replays `request` as the run NAME, or NAME-GPU, for each of the workload's GPUs, with a line about each on standard
// error. Whatever the store holds for this very compiler is reused. Only a workload's first replay warns of damaged
// archives. With `before`, a run for each GPU, it shows the changes as they come, and may throw StoppedEarly.
std::vector<SharedRun> measure(Store& store, Workload& workload, ReplayRequest request, const std::string& name,
                               std::span<const SharedRun> before = {});

// For runs of different trees. A recipe whose ICD file names an installed driver would otherwise pass for a patch that
// changes nothing.
void warn_if_builds_are_alike(const std::vector<RunInfo>& runs);

// One comparison for each GPU.
std::vector<Comparison> compare_each(const Both<std::vector<SharedRun>>& runs, const Catalogue& catalogue);

// Prints, to standard error, what the blocks of these comparisons leave out. Returns whether a pipeline began to crash.
bool print_notes_of(const std::vector<Comparison>& comparisons);

}  // namespace fossilstat::ci
