#pragma once

#include <functional>

#include "replay/launcher.h"
#include "replay/plan.h"

namespace fossilstat {

// Some of a plan's pipelines, to be compiled.
struct Batch {
  std::vector<size_t> pipelines;
  std::vector<uint64_t> past_durations;  // by the plan's pipelines; 0 or absent where unknown
  // Gets each pipeline's outcome as it comes.
  std::function<void(size_t pipeline, Outcome outcome)> on_outcome;
  std::function<void()> on_tick = [] {};
};

// Compiles the batch with a progress bar. Pipelines of equal content are compiled once, and it returns how many
// went to a worker. `request.limits` must be settled. Throws Error when an archive has changed since it was planned.
uint64_t compile_batch(Launcher& launcher, Plan& plan, const ReplayRequest& request, Batch batch);

// Whether two compilations agree in all but their durations, their identifiers and what they printed.
bool same_result(const Outcome& one, const Outcome& other, bool by_code_hash = true);

}  // namespace fossilstat
