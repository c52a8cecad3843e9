#include <algorithm>

#include "compiler/builtin/lower/lower.h"

namespace fossilstat::builtin::lower {
namespace {

using ir::Op;

// A barrier is the sign that another stage's or pipeline's writes are awaited.
bool may_change_memory(const ir::Instr& instr) {
  constexpr Op writers[] = {Op::StoreBuffer, Op::AtomicBuffer, Op::StoreGlobal, Op::AtomicGlobal,
                            Op::StoreTexel,  Op::AtomicTexel,  Op::ImageStore,  Op::ImageAtomic};
  if (!has_trait(instr.op, ir::trait::effect)) return false;
  return std::ranges::count(writers, instr.op) != 0 ||
         (instr.op == Op::Barrier && (instr.imm & ir::BarrierGlobal) != 0);
}

}  // namespace

void mark_read_only(ir::Shader& shader) {
  if (std::ranges::any_of(shader.instrs, may_change_memory)) return;
  for (ir::Instr& instr : shader.instrs) {
    const bool loads = instr.op == Op::LoadBuffer || instr.op == Op::LoadGlobal || instr.op == Op::LoadTexel ||
                       instr.op == Op::ImageLoad;
    if (loads && (instr.flags & ir::flag::coherent) == 0) instr.flags |= ir::flag::reorder;
  }
}

}  // namespace fossilstat::builtin::lower
