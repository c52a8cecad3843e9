#pragma once

#include <string>

#include "ci/gate/gate.h"

namespace fossilstat::ci {

// Each lists the checks, the gravest first.
std::string gate_text(const Judgement& judgement);
std::string gate_markdown(const Judgement& judgement);
// A test case for each check, in the JUnit XML that GitLab and Jenkins read.
std::string gate_junit(const Judgement& judgement);

}  // namespace fossilstat::ci
