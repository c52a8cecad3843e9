#pragma once

#include <string>
#include <vector>

#include "ci/gate/policy.h"
#include "report/comparison.h"

// Whether two runs and a policy give the gate anything to go by.
namespace fossilstat::ci {

// Throws Error for a limit on an application or shader that neither run has, which would guard nothing.
void refuse_unmatched_patterns(const Comparison& comparison, const Policy& policy);

// Whether some shader has, in both runs, a statistic to which the catalogue gives a role or the policy a limit.
bool has_evidence(const Comparison& comparison, const Policy& policy);

// What the user can do when has_evidence is false.
std::string why_no_evidence(const Comparison& comparison);

// The shaders of both runs for which only the first has a number in its `column`. When a size or a time is 0 throughout
// the second, the driver has stopped measuring it, and that is no number either.
std::vector<const Shader*> shaders_that_lost(const Comparison& comparison, const Column& column);

}  // namespace fossilstat::ci
