#pragma once

#include "compiler/builtin/ir/ir.h"

namespace fossilstat::builtin::ir {

// Turns variables into phis. It also accepts a value that is used after its arm or loop has ended, as SPIR-V allows,
// and carries the last one computed out through phis. Run it before any other pass.
void build_ssa(Shader& shader);

}  // namespace fossilstat::builtin::ir
