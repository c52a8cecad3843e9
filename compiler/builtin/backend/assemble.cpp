#include "compiler/builtin/backend/backend.h"
#include "compiler/builtin/backend/jumps.h"
#include "compiler/builtin/backend/statistics.h"
#include "compiler/rdna/isa/encoding.h"

// Encodes the instructions and aims the jumps. A jump holds its distance in 16 bits, so one that goes further has to
// compute its target:
//
//   s_cbranch_scc0 far     ->     s_cbranch_scc1 next; pc = s_getpc; pc += distance; s_setpc pc; next:
//
// That may put another jump out of reach, so it goes round until none grows. This is branch relaxation.
namespace fossilstat::builtin::backend {
namespace {

class Assembler {
 public:
  explicit Assembler(Program& program) : program_(program), starts_(program.blocks.size() + 1) {}

  std::vector<uint32_t> run() {
    do encode_all();
    while (lengthen_far_jumps());
    for (BlockId index = 0; index < program_.blocks.size(); ++index)
      if (Instruction* jump = final_jump(program_.blocks[index])) aim(index, *jump);
    return std::move(code_);
  }

 private:
  static constexpr uint32_t placeholder = 0x7fffffff;  // a literal, as the distance will be
  // Of what follows s_getpc: the low addition with its literal, the high one, and s_setpc.
  static constexpr int dwords_after_getpc = 4;

  void encode_all() {
    code_.clear();
    for (BlockId index = 0; index < program_.blocks.size(); ++index) {
      for (const Instruction* instruction : program_.blocks[index].instructions)
        isa::encode(to_hardware(*instruction), code_);
      starts_[index + 1] = static_cast<int64_t>(code_.size());
    }
  }

  int64_t distance(BlockId from, const Instruction& jump) const { return starts_[jump.target] - starts_[from + 1]; }

  bool lengthen_far_jumps() {
    bool changed = false;
    for (BlockId index = 0; index < program_.blocks.size(); ++index) {
      const Instruction* jump = final_jump(program_.blocks[index]);
      if (jump == nullptr || jump->op == Op::s_setpc_b64) continue;
      const int64_t dwords = distance(index, *jump);
      if (dwords == static_cast<int16_t>(dwords)) continue;
      auto& instructions = program_.blocks[index].instructions;
      instructions.pop_back();
      Builder builder(program_, instructions);
      const Operand address = mir::physical(spare_sgprs, 2), low = mir::physical(spare_sgprs),
                    high = mir::physical(spare_sgprs + 1);
      if (jump->op != Op::s_branch)
        builder.emit(isa::info(jump->op).inverse, {}, jump->operands).mods.offset = 1 + dwords_after_getpc;
      builder.emit(Op::s_getpc_b64, {address});
      builder.emit(Op::s_add_u32, {low, scc_flag}, {low, mir::constant(placeholder)});
      builder.emit(Op::s_addc_u32, {high}, {high, mir::constant(dwords < 0 ? UINT32_MAX : 0), scc_flag});
      builder.emit(Op::s_setpc_b64, {}, {address}).target = jump->target;
      changed = true;
    }
    return changed;
  }

  void aim(BlockId index, Instruction& jump) {
    const int64_t end = starts_[index + 1], dwords = distance(index, jump);
    if (jump.op == Op::s_setpc_b64)
      code_[end - dwords_after_getpc + 1] = 4 * (dwords + dwords_after_getpc);
    else
      code_[end - 1] |= static_cast<uint16_t>(dwords);
  }

  Program& program_;
  std::vector<int64_t> starts_;  // of each block, in dwords
  std::vector<uint32_t> code_;
};

}  // namespace

Binary assemble(Program& program) {
  Binary binary{Assembler(program).run(),
                round_up(std::max<unsigned>(program.usage.vgprs, 1), program.info.target.vgpr_granule),
                round_up(program.info.scratch_bytes, 4) + 4 * program.usage.vgpr_slots};
  binary.statistics = count_statistics(program, binary);
  return binary;
}

}  // namespace fossilstat::builtin::backend
