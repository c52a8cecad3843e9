#pragma once

#include "compiler/builtin/backend/passes.h"

// The expansions of pseudo instructions whose registers are known.
namespace fossilstat::builtin::backend {

// Copy, CreateVector, SplitVector or ExtractVector. Leaves SCC alone.
void lower_copy(Builder& builder, const Instruction& copy);

// `workspace` is the first of the VGPRs that are kept for reductions.
void lower_reduction(Builder& builder, const Instruction& reduction, Reg workspace);

}  // namespace fossilstat::builtin::backend
