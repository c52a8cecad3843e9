#pragma once

#include "compiler/rdna/execute/binary.h"
#include "core/verdict.h"

namespace fossilstat::rdna {

// Runs both on the same generated inputs, and compares what they store and export. The verdict depends on nothing but
// the two binaries and this program's build. Any code at all gets one, within the limits that docs/execute.md states.
CodeVerdict compare_binaries(const Binary& before, const Binary& after);

}  // namespace fossilstat::rdna
