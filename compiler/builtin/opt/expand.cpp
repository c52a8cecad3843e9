#include "compiler/builtin/opt/expander.h"
#include "compiler/builtin/opt/live_rewriter.h"
#include "compiler/builtin/opt/opt.h"

// Legalisation: writes out the operations that the hardware lacks, from those that it has. expander.h lists what is
// left.
//
//   x = and a, b   (64 bits)     ->     x = pack64(and(low a, low b), and(high a, high b))
namespace fossilstat::builtin::opt {
namespace {

bool combines_lanes(Op op) { return op == Op::Reduce || op == Op::InclusiveScan || op == Op::ExclusiveScan; }
bool moves_between_lanes(Op op) { return op >= Op::ReadFirst && op <= Op::QuadSwizzle; }

bool lacks_instruction(const ir::Shader& shader, Value value) {
  const ir::Instr& instr = shader[value];
  if (has_trait(instr.op, ir::trait::arithmetic)) {
    return Expander::needs_expansion(instr.op, instr.type, shader[shader.operand(value, 0)].type);
  }
  if (moves_between_lanes(instr.op)) return instr.type == ir::b1;
  return combines_lanes(instr.op) && instr.type.bits < 32 &&
         !has_trait(static_cast<Op>(instr.imm), ir::trait::floating);
}

class ExpandPass : public LiveRewriter {
 public:
  using LiveRewriter::LiveRewriter;

 private:
  Value rewrite_live(Value old) override {
    if (!lacks_instruction(in, old)) return copy(old);
    const ir::Instr& instr = in[old];
    std::array<Value, 3> operands = {no_value, no_value, no_value};
    for (uint32_t i = 0; i < instr.operand_count; ++i) operands[i] = operand(old, i);
    if (!has_trait(instr.op, ir::trait::arithmetic)) return widen_subgroup_operation(instr, operands);
    if (info(instr.op).result == ir::ResultRule::Given) return Expander(b).convert(instr.op, instr.type, operands[0]);
    return Expander(b).alu(instr.op, operands[0], operands[1], operands[2]);
  }

  Value widen_subgroup_operation(const ir::Instr& instr, std::array<Value, 3> operands) {
    const auto applied = static_cast<Op>(instr.imm);
    const auto across_lanes = [&](Value data) {
      operands[0] = data;
      return b.emit(instr.op, ir::b32, ir::Values(operands.data(), instr.operand_count), instr.attributes());
    };
    if (instr.type == ir::b1) {
      if (instr.op == Op::Reduce && instr.aux == in.info.target.wave_size &&
          (applied == Op::And || applied == Op::Or)) {
        return b.emit(applied == Op::And ? Op::VoteAll : Op::VoteAny, ir::b1, {operands[0]});
      }
      return b.alu(Op::INe, across_lanes(b.select(operands[0], b.u32(UINT32_MAX), b.u32(0))), b.u32(0));
    }
    const Value word = b.convert(Op::U2U, ir::b32, operands[0]);
    if (applied != Op::IMin && applied != Op::IMax) return b.convert(Op::U2U, instr.type, across_lanes(word));
    // At the top of the dword, the narrow type's identity is the top of the wide one's.
    const Value gap = b.u32(32 - instr.type.bits);
    return b.convert(Op::U2U, instr.type, b.alu(Op::UShr, across_lanes(b.alu(Op::Shl, word, gap)), gap));
  }
};

bool lacks_any_instruction(const ir::Shader& shader) {
  for (Value value = 0; value < shader.size(); ++value) {
    if (lacks_instruction(shader, value)) return true;
  }
  return false;
}

}  // namespace

void expand(ir::Shader& shader) {
  // The algebraic rules may turn the parts of one expansion into an operation that needs another.
  if (lacks_any_instruction(shader)) shader = ExpandPass(shader).run();
  if (lacks_any_instruction(shader)) shader = ExpandPass(shader, {.simplify = false}).run();
}

}  // namespace fossilstat::builtin::opt
