#pragma once

#include <memory>

#include "compiler/compiler.h"

namespace fossilstat {

// Throws Error for a GPU other than navi21, a driver's option, or a pass that is unknown or cannot be switched off.
void check_builtin_settings(const CompilerSettings& settings);

// The embedded SPIR-V to RDNA2 compiler. Checks the settings as above.
std::unique_ptr<Compiler> make_builtin_compiler(const CompilerSettings& settings);

}  // namespace fossilstat
