#include "compiler/builtin/lower/outputs.h"

#include <algorithm>

namespace fossilstat::builtin::lower {

Outputs::Outputs(const ir::Shader& shader) {
  values_.fill(ir::no_value);
  for (ir::Value value = 0; value < shader.size(); ++value) {
    if (shader[value].op != ir::Op::StoreOutput) continue;
    const ir::Value stored = shader.operand(value, 0);
    if (shader[stored].op != ir::Op::Undef) values_.at(shader[value].imm) = stored;
  }
}

bool Outputs::has_location(uint32_t location) const {
  return has(4 * location) || has(4 * location + 1) || has(4 * location + 2) || has(4 * location + 3);
}

bool PendingExport::is_empty() const { return std::ranges::count(channels, ir::no_value) == 4; }

void PendingExport::emit(ir::Builder& b) const {
  std::array<ir::Value, 4> operands = channels;
  std::ranges::replace(operands, ir::no_value, b.undef(ir::b32));
  b.emit(ir::Op::Export, ir::no_type, operands, {target, bits});
}

}  // namespace fossilstat::builtin::lower
