#include "compiler/builtin/backend/jumps.h"

// Jump threading. Nested constructs leave jumps to jumps and to empty blocks, and each that is taken makes the wave
// fetch its instructions anew.
//
//   branch A; A:                      ->     A:
//   cbranch A; branch B; A:           ->     inverse cbranch B; A:
//   cbranch A; ...; A: branch B       ->     cbranch B; ...; A: branch B
namespace fossilstat::builtin::backend {
namespace {

// For each block, the first from there on that has instructions.
std::vector<BlockId> first_with_code(const Program& program) {
  std::vector<BlockId> first(program.blocks.size() + 1, program.blocks.size());
  for (BlockId index = program.blocks.size(); index-- > 0;)
    first[index] = program.blocks[index].instructions.empty() ? first[index + 1] : index;
  return first;
}

// A jump that lands on a jump which is sure to be taken goes there itself. From the end, so one step is enough.
void skip_over_jumps(Program& program) {
  const std::vector<BlockId> first = first_with_code(program);
  for (BlockId index = program.blocks.size(); index-- > 0;) {
    Instruction* jump = final_jump(program.blocks[index]);
    if (jump == nullptr || jump->target <= index || first[jump->target] == program.blocks.size()) continue;
    const Instruction& next = *program.blocks[first[jump->target]].instructions[0];
    if (is_jump(next) && (next.op == Op::s_branch || next.op == jump->op)) jump->target = next.target;
  }
}

// Drops a jump to what comes next anyway, and inverts one that only passes over an s_branch.
void drop_needless_jumps(Program& program) {
  std::vector<BlockId> first(program.blocks.size() + 1, program.blocks.size());
  for (BlockId index = program.blocks.size(); index-- > 0;) {
    Block& block = program.blocks[index];
    if (Instruction* jump = final_jump(block); jump != nullptr && jump->target > index) {
      const BlockId next = first[index + 1], landing = first[jump->target];
      if (landing == next) {
        block.instructions.pop_back();
      } else if (jump->op != Op::s_branch && landing == first[next + 1]) {
        Block& skipped = program.blocks[next];
        bool is_only_way_in = skipped.instructions.size() == 1 && skipped.instructions[0]->op == Op::s_branch;
        for (BlockId between = index + 1; is_only_way_in && between <= next; ++between)
          is_only_way_in = program.blocks[between].linear_predecessors == mir::BlockList{between - 1};
        if (is_only_way_in) {
          jump->op = isa::info(jump->op).inverse;
          jump->target = skipped.instructions[0]->target;
          skipped.instructions.clear();
          for (BlockId between = index + 1; between <= next; ++between) first[between] = landing;
        }
      }
    }
    first[index] = block.instructions.empty() ? first[index + 1] : index;
  }
}

}  // namespace

void relink_blocks(Program& program) {
  for (Block& block : program.blocks) block.linear_predecessors.clear();
  for (BlockId index = 0; index < program.blocks.size(); ++index) {
    Block& block = program.blocks[index];
    if (index != 0 && block.linear_predecessors.empty()) {
      block.instructions.clear();
      continue;
    }
    const Op last = block.instructions.empty() ? Op::none : block.instructions.back()->op;
    if (const Instruction* jump = final_jump(block)) program.blocks[jump->target].linear_predecessors.push_back(index);
    if (last != Op::s_branch && last != Op::s_endpgm && index + 1 < program.blocks.size())
      program.blocks[index + 1].linear_predecessors.push_back(index);
  }
}

void thread_jumps(Program& program) {
  // Jumps to the next block go first, or the ones that land on them would be sent the long way round.
  for (const auto step : {drop_needless_jumps, skip_over_jumps, drop_needless_jumps}) {
    step(program);
    relink_blocks(program);
  }
}

}  // namespace fossilstat::builtin::backend
