#pragma once

#include "compiler/builtin/spirv/context.h"

// What a shader demands of its floats: SPV_KHR_float_controls and SPV_KHR_float_controls2.
namespace fossilstat::builtin::spirv {

bool is_float_control(uint32_t execution_mode);

// Sets info.float_mode. This comes before the module's constants, some of which are computed.
void read_float_modes(Context& c, Id function);
// Sets fast_math, from modes that name types and constants.
void read_fast_math_defaults(Context& c, Id function);

// Tells the builder what may be done to the arithmetic of the instruction that comes next.
void set_float_freedom(Context& c, Instruction in);

}  // namespace fossilstat::builtin::spirv
