#include "compiler/builtin/backend/jumps.h"

// Lets a wave run through a short divergent arm even when no lane takes it, which is a form of if-conversion.
//
//   s_cbranch_execz L; a few ALU instructions; L:     ->     the instructions alone
//
// Vector arithmetic changes nothing while exec is zero, and the jump costs every wave something, taken or not. The jump
// stays if the arm is long, or holds a memory access, an export or a read of one lane.
namespace fossilstat::builtin::backend {
namespace {

constexpr int longest_run = 16;  // a scalar instruction counts twice: it does its work with no lanes too
constexpr int too_costly = longest_run + 1;

// Whether the block does nothing but end the wave, as it does when every lane is discarded.
bool is_discard_exit(const Program& program, BlockId index) {
  const auto& instructions = program.blocks[index].instructions;
  return index + 1 == program.blocks.size() && instructions.size() >= 2 && instructions.size() <= 3 &&
         instructions.end()[-2]->mods.target == isa::export_target::null;
}

// With no lanes, SCC can be anything. That is harmless for a break or a continue, which only leaves early, but a
// jump back could go round for ever. The discard exit tests a mask that no lanes leave as it was.
bool is_harmless_jump(const Program& program, BlockId from, const Instruction& jump) {
  if (jump.op != Op::s_cbranch_scc0 && jump.op != Op::s_cbranch_scc1) return false;
  return jump.target > from && (program.blocks[from].leaves_iteration || is_discard_exit(program, jump.target));
}

int cost_with_no_lanes(const Program& program, BlockId block, const Instruction& instruction) {
  if (is_jump(instruction)) return is_harmless_jump(program, block, instruction) ? 2 : too_costly;
  if (instruction.is_salu()) return 2;
  const bool reads_a_lane = instruction.has(isa::flag::ignores_exec) || instruction.op == Op::v_readfirstlane_b32;
  return instruction.is_valu() && !reads_a_lane ? 1 : too_costly;
}

bool can_run_through(const Program& program, BlockId from, BlockId to) {
  int cost = 0;
  for (BlockId block = from + 1; block < to; ++block)
    for (const Instruction* instruction : program.blocks[block].instructions) {
      cost += cost_with_no_lanes(program, block, *instruction);
      if (cost > longest_run) return false;
    }
  return to > from;
}

}  // namespace

// From the end, so that an inner jump is gone before the one around it is judged.
void remove_branches(Program& program) {
  for (BlockId index = program.blocks.size(); index-- > 0;) {
    const Instruction* jump = final_jump(program.blocks[index]);
    if (jump != nullptr && jump->op == Op::s_cbranch_execz && can_run_through(program, index, jump->target))
      program.blocks[index].instructions.pop_back();
  }
  relink_blocks(program);
}

}  // namespace fossilstat::builtin::backend
