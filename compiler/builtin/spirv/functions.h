#pragma once

#include "compiler/builtin/spirv/maths.h"

// The elementary functions of GLSL.std.450, to the precision that Vulkan asks for.
namespace fossilstat::builtin::spirv {

// Of one operand. Gives no_value for any other instruction of that set.
Value elementary_function(Maths& m, uint32_t instruction, Value x);
Value arc_tangent(Maths& m, Value y, Value x);
Value power(Maths& m, Value base, Value exponent);

}  // namespace fossilstat::builtin::spirv
