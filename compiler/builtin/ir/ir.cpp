#include "compiler/builtin/ir/ir.h"

namespace fossilstat::builtin::ir {

namespace trait {
constexpr uint16_t alu = pure | arithmetic;
constexpr uint16_t real = alu | floating;
constexpr int any = OpInfo::any;
}  // namespace trait

const OpInfo op_table[] = {
#define OP(enumerator, name, operands, result, traits)         \
  [] {                                                         \
    using namespace trait;                                     \
    return OpInfo{name, operands, ResultRule::result, traits}; \
  }(),
#include "compiler/builtin/ir/ops.inc"
#undef OP
};

std::optional<Op> find_op(std::string_view name) {
  for (size_t op = 0; op < static_cast<size_t>(Op::Count); ++op) {
    if (op_table[op].name == name) return static_cast<Op>(op);
  }
  return std::nullopt;
}

bool Instr::needs_quad() const {
  if (op == Op::ImageSample || op == Op::ImageGather) {
    return (ImageMode::unpack(imm).parts & (ImageGradient | ImageLevel | ImageLevelZero)) == 0;
  }
  return op == Op::ImageQueryLod || has_trait(op, trait::quad);
}

uint32_t Shader::phi_count(Value marker) const {
  Value end = marker + 1;
  while (end < size() && instrs[end].op == Op::Phi) ++end;
  return end - marker - 1;
}

std::vector<uint32_t> count_uses(const Shader& shader) {
  std::vector<uint32_t> uses(shader.size());
  for (Value value = 0; value < shader.size(); ++value) {
    for (const Value operand : shader.operands(value)) ++uses[operand];
  }
  return uses;
}

std::vector<Value> find_scope_ends(const Shader& shader) {
  std::vector<Value> ends(shader.size());
  std::vector<Value> open = {shader.size()};
  for (Value value = 0; value < shader.size(); ++value) {
    const Op op = shader[value].op;
    if (op == Op::Else || op == Op::EndIf || op == Op::EndLoop) open.pop_back();
    ends[value] = op == Op::Const || op == Op::Undef ? shader.size() : open.back();
    if (op == Op::If || op == Op::Else || op == Op::Loop) open.push_back(shader[value].imm);
  }
  return ends;
}

}  // namespace fossilstat::builtin::ir
