#pragma once

#include "compiler/builtin/program.h"
#include "compiler/rdna/execute/binary.h"

namespace fossilstat::builtin {

// The shader as `execute` launches it. Its arguments and varyings go by name, as passes move them.
rdna::Binary binary_of(const CompiledShader& shader, const ProgramInput& program);

}  // namespace fossilstat::builtin
