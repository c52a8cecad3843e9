#pragma once

#include "compiler/rdna/execute/run.h"

// Two binaries that take their inputs from different places give different results, and neither is wrong.
namespace fossilstat::rdna {

// By what the compiler has recorded.
bool have_same_interface(const Binary& before, const Binary& after);

// For binaries whose records differ: what has visibly changed, or nothing if they can be compared all the same.
std::string interface_change(const Run& before, const Run& after);

}  // namespace fossilstat::rdna
