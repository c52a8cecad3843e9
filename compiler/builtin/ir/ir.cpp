#include "compiler/builtin/ir/ir.h"

namespace fossilstat::builtin::ir {

namespace trait {
constexpr uint16_t alu = pure | arithmetic;
constexpr uint16_t real = alu | floating;
constexpr int any = OpInfo::any;
}  // namespace trait

const OpInfo op_table[] = {
#define OP(enumerator, name, operands, result, traits) \
  [] {                                                 \
    using namespace trait;                             \
    return OpInfo{name, operands, ResultRule::result, traits}; \
  }(),
#include "compiler/builtin/ir/ops.inc"
#undef OP
};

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

}  // namespace fossilstat::builtin::ir
