#pragma once

#include <vector>

#include "compiler/builtin/proof/glsl.h"

namespace fossilstat::builtin::proof {

// A compute shader, a vertex shader, or a fragment shader after a fixed vertex shader. It has nested control flow,
// ends soon, and has exactly one right result. Each seed draws its own few types and features, so that rare
// combinations are dense in some programs.
std::vector<Source> random_program(uint64_t seed);

}  // namespace fossilstat::builtin::proof
