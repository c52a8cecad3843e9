#include "compiler/builtin/opt/pressure.h"

namespace fossilstat::builtin::opt {

namespace {

// A value that a loop reads from outside is needed until that loop's end.
std::vector<Value> find_last_uses(const ir::Shader& shader, const std::vector<uint8_t>& live) {
  std::vector<Value> last_uses(shader.size());
  std::vector<Value> loops;
  for (Value value = 0; value < shader.size(); ++value) {
    const Op op = shader[value].op;
    if (live[value] != 0 || has_trait(op, ir::trait::control)) {
      for (const Value operand : shader.operands(value)) {
        const auto loop = std::ranges::upper_bound(loops, operand);
        last_uses[operand] = loop == loops.end() ? value : shader[*loop].imm;
      }
    }
    if (op == Op::Loop) loops.push_back(value);
    if (op == Op::EndLoop) loops.pop_back();
  }
  return last_uses;
}

}  // namespace

Registers registers_of(const Target& target, ir::Type type, Spread spread) {
  if (type == ir::b1) return {spread == Spread::Scalar ? 1 : static_cast<int>(target.mask_dwords()), 0};
  const int dwords = static_cast<int>(type.bytes() + 3) / 4;
  return spread == Spread::Scalar ? Registers{dwords, 0} : Registers{0, dwords};
}

Pressure::Pressure(const ir::Shader& shader, const std::vector<uint8_t>& live, const std::vector<Spread>& spread)
    : at(shader.size()), within(shader.size()) {
  const std::vector<Value> last_uses = find_last_uses(shader, live);
  std::vector<Registers> freed(shader.size());
  std::vector<Registers> peaks(1);  // Of the shader, and of each open construct.
  Registers now;
  for (Value value = 0; value < shader.size(); ++value) {
    const ir::Instr& instr = shader[value];
    now = now - freed[value];
    if (!instr.is_leaf() && last_uses[value] > value) {
      const Registers size = registers_of(shader.info.target, instr.type, spread[value]);
      now = now + size;
      freed[last_uses[value]] = freed[last_uses[value]] + size;
    }
    if (instr.op == Op::If || instr.op == Op::Loop) peaks.emplace_back();
    peaks.back().raise_to(at[value] = now);
    if (instr.op != Op::EndIf && instr.op != Op::EndLoop) continue;
    within[instr.imm] = peaks.back();
    peaks.pop_back();
    peaks.back().raise_to(within[instr.imm]);
  }
  overall = peaks.back();
}

}  // namespace fossilstat::builtin::opt
