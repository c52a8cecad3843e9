#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ci/gate/policy.h"
#include "report/comparison.h"

namespace fossilstat::ci {

// One rule of a policy, applied.
struct Check {
  enum class Result : uint8_t { Failed, Warned, Accepted, Passed, Skipped };  // the gravest first

  std::string group;  // such as "pipelines", "spills", "total", "application" or "drift"
  std::string name;
  Result result = Result::Passed;
  std::string message;
  std::vector<std::string> details;  // such as the worst shaders
};

struct Judgement {
  std::string before;
  std::string after;
  std::vector<Check> checks;
  std::vector<std::string> notes;
  std::string totals;  // the affected block

  size_t count(Check::Result result) const;
  bool passed() const { return count(Check::Result::Failed) == 0; }
  void accept_failures(const std::string& reason);
};

// Throws Error when the runs are known to be for different GPUs.
void refuse_different_gpus(const RunInfo& before, const RunInfo& after);

// Throws Error for a policy that names what does not exist, and for runs in which it could judge no statistic.
Judgement judge(const Comparison& comparison, const Policy& policy, const Catalogue& catalogue);

// By how much `change` is for the worse; negative when it is for the better.
double worsening(Direction direction, const Change& change);
// "1000 -> 1010 (+1.00%)".
std::string describe(const Change& change);

}  // namespace fossilstat::ci
