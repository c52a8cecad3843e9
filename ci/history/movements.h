#pragma once

#include <string>
#include <vector>

#include "ci/gate/gate.h"
#include "ci/gate/policy.h"
#include "ci/history/history.h"

// A step is a change between two runs in a row that is over the statistic's total limit, either way. Drift is what
// the other changes add up to, for the worse.
namespace fossilstat::ci {

struct Movement {
  enum class Kind : uint8_t { Step, Drift };

  Kind kind = Kind::Step;
  size_t trend = 0;  // in History::trends
  size_t from = 0;   // in History::runs
  size_t to = 0;
  double relative = 0;  // after / before - 1
  bool worse = true;
};

// Ordered by the run at which they end. A statistic that the policy does not limit gets the default limit.
std::vector<Movement> find_movements(const History& history, const Policy& policy);

// A check for each statistic that the policy limits, on the drift that ends at the history's last run. Where drift
// fails the gate, it is summed from the last run that was let through with it.
std::vector<Check> check_drift(const History& history, const Policy& policy);
// The same for a whole, stored run, with the runs before it in its branch. Nothing while they are too few.
std::vector<Check> check_drift(const Store& store, const RunInfo& run, const Policy& policy,
                               const Catalogue& catalogue);

// "+1.25%".
std::string format_relative(double relative);
// "night-3 -> night-9, commits 1234..5678".
std::string describe_span(const History& history, const Movement& movement);

}  // namespace fossilstat::ci
