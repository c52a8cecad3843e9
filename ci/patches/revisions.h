#pragma once

#include <span>

#include "ci/config/config.h"

// A revision names the runs that measured it, and brings back their compiler.
namespace fossilstat::ci {

// Replaces each side that is REVISION or REVISION:GPU, and no run or file, with a run's name, and says so on standard
// error. Sides that are compared get runs of one GPU, settings and corpus.
std::vector<std::string> runs_of_revisions(const Path& database, std::span<const std::string> sides);
// The run that one side stands for, be that a revision or a baseline.
std::string run_named_by(const Path& database, const std::string& side);

// Builds the run's compiler from its commit, if a recipe built it and its copy has been evicted.
void bring_within_reach(const RunInfo& run);

}  // namespace fossilstat::ci
