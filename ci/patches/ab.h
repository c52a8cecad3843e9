#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ci/config/config.h"
#include "ci/patches/measure.h"

namespace fossilstat::ci {

struct AbSide {
  CompilerSettings settings;
  bool built = false;                   // from a checkout, by the recipe
  std::optional<std::string> revision;  // nothing for the working tree
};

// Builds and replays both sides as the runs NAME-before and NAME-after.
Both<std::vector<SharedRun>> measure_sides(Store& store, const Config& config, Workload& workload,
                                           const Both<AbSide>& sides, const std::string& name);

// The pipelines in which those two runs differ, for any of the workload's GPUs. Nothing when they are no whole pair.
std::optional<std::set<PipelineKey>> changed_last_time(const Store& store, const Workload& workload,
                                                       const std::string& name);

}  // namespace fossilstat::ci
