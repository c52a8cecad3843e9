#pragma once

#include "compiler/rdna/execute/differences.h"

// Two binaries that take their inputs from different places give different results, and neither is wrong.
namespace fossilstat::rdna {

// By what the compiler has recorded.
bool have_same_interface(const Binary& before, const Binary& after);

// For binaries whose records differ: a change that may account for these differences, or nothing.
std::string interface_change(const Run& before, const Run& after, std::span<const Difference> differences);

}  // namespace fossilstat::rdna
