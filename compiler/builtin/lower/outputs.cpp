#include "compiler/builtin/lower/outputs.h"

#include <algorithm>

namespace fossilstat::builtin::lower {

Outputs::Outputs(const ir::Shader& shader) {
  values_.fill(no_value);
  for (Value value = 0; value < shader.size(); ++value) {
    if (shader[value].op != Op::StoreOutput) continue;
    const Value stored = shader.operand(value, 0);
    if (shader[stored].op != Op::Undef) values_.at(shader[value].imm) = stored;
  }
}

bool PendingExport::is_empty() const { return std::ranges::count(channels, no_value) == 4; }

void PendingExport::emit(ir::Builder& b) const {
  std::array<Value, 4> operands = channels;
  std::ranges::replace(operands, no_value, b.undef(ir::b32));
  b.emit(Op::Export, ir::no_type, operands, {target, bits});
}

}  // namespace fossilstat::builtin::lower
