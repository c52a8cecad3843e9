#pragma once

#include <cstdint>

namespace fossilstat::builtin::spirv {

// Whether a module may declare it. What it allows is still refused where it is met, if the compiler lacks that part.
bool has_capability(uint32_t capability);

// Whether an execution mode concerns only the fixed-function hardware, or asks for what the code does anyway.
bool needs_no_code(uint32_t execution_mode);

}  // namespace fossilstat::builtin::spirv
