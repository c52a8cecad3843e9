#pragma once

#include "compiler/builtin/mir/mir.h"

namespace fossilstat::builtin::mir {

// Checks the rules of the program's form. Throws CompileError with the rule and the instruction that breaks it.
void validate(const Program& program);

}  // namespace fossilstat::builtin::mir
