#pragma once

#include "compiler/builtin/spirv/context.h"

namespace fossilstat::builtin::spirv {

Value matrix_determinant(Context& c, Id matrix);
Components matrix_inverse(Context& c, Id matrix);

}  // namespace fossilstat::builtin::spirv
