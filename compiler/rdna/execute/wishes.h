#pragma once

#include "compiler/rdna/execute/inputs.h"

namespace fossilstat::rdna {

// Random inputs hardly ever pass a test for equality, or come near a threshold. When the instruction that has just run
// compares an input with another value, this asks that the next try have that value there. Fuzzers call it
// input-to-state correspondence.
void note_wish(const emulator::Wave& wave, const isa::Instruction& instruction, Inputs& inputs);

}  // namespace fossilstat::rdna
