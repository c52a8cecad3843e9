#pragma once

#include <span>

#include "compiler/builtin/mir/mir.h"
#include "compiler/builtin/pass_row.h"

// Rewrites of the structured machine IR that make one instruction do the work of two.
namespace fossilstat::builtin::combine {

using Pass = PassRow<void (*)(mir::Program&)>;

// In the order they run.
std::span<const Pass> passes();

// Reads through copies, negations and absolute values, everywhere but in what could become an output modifier.
void propagate_inputs(mir::Program& program);

// Does the same there, so that fold_outputs() finds the real producer rather than the copy.
void propagate_into_output_modifiers(mir::Program& program);

// Joins a multiplication and an addition as fma, unless either is precise.
void contract(mir::Program& program);

// Joins f16 operations on the two halves of the same registers.
void pack_halves(mir::Program& program);

// Keeps fold_extracts() from the byte and word extracts that have more than four uses.
void limit_extract_uses(mir::Program& program);

// Turns byte and word extracts into SDWA selects, op_sel or v_cvt_f32_ubyteN, where every use can take them.
void fold_extracts(mir::Program& program);

// Forms the other instructions that do the work of two.
void fuse(mir::Program& program);

// Folds scaling, clamps, conversions to f16 and inserts into the instruction that produces their source.
void fold_outputs(mir::Program& program);

// Drops the negations that a constant or v_sub can express, since a modifier needs the long encoding.
void settle_signs(mir::Program& program);

// Lets neighbouring uses of a constant read the same SGPRs.
void share_constants(mir::Program& program);

// Joins two accesses to shared memory that differ only in their offsets.
void pair_shared_accesses(mir::Program& program);

// Starts a chain of fma with what would be added to its end.
void fold_addends(mir::Program& program);

// Loads neighbouring descriptors with one instruction.
void join_descriptor_loads(mir::Program& program);

}  // namespace fossilstat::builtin::combine
