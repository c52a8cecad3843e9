#pragma once

#include <string>
#include <vector>

#include "replay/replay.h"
#include "report/comparison.h"

namespace fossilstat::ci {

// What ab, series and bisect replay.
struct Workload {
  ReplayRequest request;          // without a name or tags
  std::vector<std::string> gpus;  // at least one; an empty name is the compiler's default
  std::string label;              // marks the runs as this command's; it replaces no others
};

// Replays the workload as the run NAME, or NAME-GPU, for each GPU, with a line about each on standard error.
// `settings` takes the place of the request's. Whatever the store holds for this very compiler is reused. Only a
// workload's first replay warns of damaged archives.
std::vector<SharedRun> measure(Store& store, Workload& workload, const CompilerSettings& settings,
                               const std::string& name, const std::string& commit);

// For runs of different trees. A recipe whose ICD file names an installed driver would otherwise pass for a patch that
// changes nothing.
void warn_if_builds_are_alike(const std::vector<RunInfo>& runs);

// One comparison for each GPU.
std::vector<Comparison> compare_each(const Both<std::vector<SharedRun>>& runs, const Catalogue& catalogue);

// Prints, to standard error, what the blocks of these comparisons leave out. Returns whether a pipeline began to crash.
bool print_notes_of(const std::vector<Comparison>& comparisons);

}  // namespace fossilstat::ci
