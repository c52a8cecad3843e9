#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ci/gate/gate.h"

// The two shapes of the gate's checks: a count of offenders, and a sum against a limit.
namespace fossilstat::ci {

// A pipeline or shader that breaks a rule.
struct Offender {
  std::string line;
  const Acceptance* accepted = nullptr;
};

// Fails when more than `allowed` offenders are not accepted.
Check count_offenders(Check check, const std::vector<Offender>& offenders, uint64_t allowed);

// One statistic's change in one shader.
struct ChangedShader {
  std::string name;
  uint32_t app = 0;
  Change change;
  double worse_by = 0;
  const Acceptance* accepted = nullptr;
  const char* excuse = nullptr;  // why a default limit leaves it to another check, as in "without the new spills"

  std::string line() const { return name + ": " + describe(change); }
};

using ChangedShaders = std::vector<const ChangedShader*>;

// `changed` are the shaders that moved `sum`, the worst first. Accepted and excused ones count as unchanged.
Check check_sum(Check check, const Change& sum, Direction direction, const Limit& limit, const ChangedShaders& changed);

}  // namespace fossilstat::ci
