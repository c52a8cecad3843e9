#pragma once

#include <algorithm>

#include "compiler/builtin/mir/builder.h"

// The back end's passes, in their order, and the little that they share.
namespace fossilstat::builtin::backend {

using isa::Format;
using isa::Op;
using isa::Reg;
using mir::Block;
using mir::BlockId;
using mir::Builder;
using mir::Instruction;
using mir::Operand;
using mir::Program;
using mir::Pseudo;
using mir::Temp;

void mark_constant_exec(Program& program);
void fuse_comparisons(Program& program);
void lower_control_flow(Program& program);
void place_special_registers(Program& program);
void spill(Program& program);
void schedule(Program& program);
void reschedule(Program& program, int spare_vgprs);  // from the old order, leaving that many of the budget unused
void allocate_registers(Program& program);
void lower_pseudos(Program& program);
void shrink_encodings(Program& program);
void remove_dead_scalars(Program& program);
void thread_jumps(Program& program);
void remove_branches(Program& program);
void insert_waits(Program& program);
void form_clauses(Program& program);

// No temp lives in this pair, so whatever is expanded after allocation may use it.
inline constexpr Reg spare_sgprs = isa::sgpr(isa::sgpr_count - 2);
static_assert(std::max(wave32.sgprs, wave64.sgprs) <= spare_sgprs.code);
inline constexpr Operand scc_flag = mir::physical(isa::scc);

inline bool is_jump(const Instruction& instruction) { return instruction.target != 0; }

inline bool writes_exec(const Instruction& instruction) {
  return instruction.has(isa::flag::writes_exec) ||
         (!instruction.defs.empty() &&
          (instruction.defs[0].reg == isa::exec || instruction.defs[0].reg == isa::exec_hi));
}

// Calls rewrite(builder, instruction) for each instruction of the block, which then holds what the builder was given.
template <class Rewrite>
void rewrite_block(Program& program, Block& block, Rewrite&& rewrite) {
  std::vector<Instruction*> result;
  result.reserve(block.instructions.size() + 8);
  Builder builder(program, result);
  for (Instruction* instruction : block.instructions) rewrite(builder, *instruction);
  block.instructions = std::move(result);
}

// Solves a problem of dataflow that runs against the code. Calls visit(block, revisit) for each block from the last to
// the first, and again for any block that a visit passes to revisit().
template <class Visit>
void solve_backwards(const Program& program, Visit&& visit) {
  std::vector<bool> is_stale(program.blocks.size(), true);
  for (BlockId next = program.blocks.size(); next > 0;) {
    const BlockId block = --next;
    if (!is_stale[block]) continue;
    is_stale[block] = false;
    visit(block, [&](BlockId other) {
      is_stale[other] = true;
      next = std::max(next, other + 1);
    });
  }
}

// A run of dwords that a copy moves from one operand into one definition.
struct Piece {
  const Operand& def;
  unsigned def_dword;
  const Operand& source;
  unsigned source_dword;
  unsigned dwords;

  // Whether the two sides could be given the same registers.
  bool may_vanish() const { return def.is_temp() && source.is_temp() && def.is_vgpr() == source.is_vgpr(); }
};

template <class Visit>
void for_each_piece(const Instruction& copy, Visit&& visit) {
  unsigned dword = 0;
  if (copy.pseudo == Pseudo::CreateVector) {
    for (const Operand& part : copy.operands) {
      visit(Piece{copy.defs[0], dword, part, 0, part.dwords()});
      dword += part.dwords();
    }
    return;
  }
  if (copy.pseudo == Pseudo::ExtractVector) dword = copy.operands[1].bits;
  for (const Operand& part : copy.defs) {
    visit(Piece{part, 0, copy.operands[0], dword, part.dwords()});
    dword += part.dwords();
  }
}

}  // namespace fossilstat::builtin::backend
