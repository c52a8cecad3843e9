#pragma once

#include "compiler/builtin/ir/ir.h"

namespace fossilstat::builtin::ir {

// Throws CompileError, naming the instruction and the rule that it breaks. Scopes are checked only with `in_ssa`,
// which holds once build_ssa() has run.
void validate(const Shader& shader, bool in_ssa = true);

}  // namespace fossilstat::builtin::ir
