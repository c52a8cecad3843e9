#pragma once

#include "compiler/builtin/abi/program_input.h"
#include "compiler/builtin/ir/ir.h"

namespace fossilstat::builtin::spirv {

// One stage as IR with variables, specialized and with every call inlined. It holds the operations of
// lower/front_ops.h. Throws Unsupported for what the compiler lacks, and CompileError for a malformed module.
ir::Shader translate(const ProgramInput& program, const StageInput& stage);

}  // namespace fossilstat::builtin::spirv
