#pragma once

#include <span>
#include <string>

#include "db/results/store.h"

// What `runs` prints.
namespace fossilstat::cli {

std::string runs_as_table(std::span<const RunInfo> runs);
std::string run_in_full(const RunInfo& run);
std::string runs_as_json(std::span<const RunInfo> runs);

}  // namespace fossilstat::cli
