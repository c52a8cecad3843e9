#pragma once

#include <span>
#include <string>

#include "ci/history/history.h"
#include "ci/history/movements.h"

namespace fossilstat::ci {

// A line for each statistic, then the steps and the drift.
std::string history_text(const History& history, std::span<const Movement> movements);

// A total with thousands separators: "1,234,567", "12.50".
std::string format_total(double total);
// From the first run that has the statistic to the last, like for like: "+1.25%", or "unchanged".
std::string overall_change(const Trend& trend);
// "2026-01-31".
std::string day_of(const RunInfo& run);

}  // namespace fossilstat::ci
