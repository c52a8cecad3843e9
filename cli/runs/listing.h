#pragma once

#include <span>
#include <string>

#include "db/results/store.h"

// What `runs` and `failures` print.
namespace fossilstat::cli {

std::string runs_as_table(std::span<const RunInfo> runs);
std::string run_in_full(const RunInfo& run);
std::string runs_as_json(std::span<const RunInfo> runs);

// The compiler's faults are always named one by one, and the others with `name_all`.
std::string failures_as_text(const RunInfo& run, std::span<const StoredPipeline> failures, bool name_all);
std::string failures_as_json(const RunInfo& run, std::span<const StoredPipeline> failures);

}  // namespace fossilstat::cli
