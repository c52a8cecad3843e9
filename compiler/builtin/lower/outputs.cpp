#include "compiler/builtin/lower/outputs.h"

#include <algorithm>

namespace fossilstat::builtin::lower {

Outputs::Outputs(const ir::Shader& shader) {
  values_.fill(no_value);
  const bool has_many_vertices = shader.info.stage == Stage::Geometry || shader.info.stage == Stage::Mesh;
  Slots may_be_unset;
  const auto note = [&](uint32_t slot, Value stored) {
    if (shader[stored].op == Op::Undef) return void(may_be_unset.set(slot));
    values_.at(slot) = has_many_vertices && stored_[slot] && values_[slot] != stored ? no_value : stored;
    stored_.set(slot);
  };
  for (Value value = 0; value < shader.size(); ++value) {
    const ir::Instr& instr = shader[value];
    if (instr.op == Op::StoreOutput && instr.aux == 0) note(instr.imm, shader.operand(value, 0));
    if (instr.op != Op::StoreVarying) continue;
    const VaryingAccess access(shader, value);
    for (uint32_t slot = access.slot; slot < access.end; ++slot) {
      note(slot, shader.operand(value, 2));
      may_be_unset.set(slot);
      per_primitive_.set(slot, access.rate == Rate::Primitive);
    }
  }
  // A vertex that is given nothing may as well have a constant, but it cannot be taken to have two equal outputs.
  for (uint32_t slot = 0; has_many_vertices && slot < slot_count; ++slot) {
    if (may_be_unset[slot] && values_[slot] != no_value && shader[values_[slot]].op != Op::Const)
      values_[slot] = no_value;
  }
}

bool PendingExport::is_empty() const { return std::ranges::count(channels, no_value) == 4; }

void PendingExport::emit(ir::Builder& b) const {
  std::array<Value, 4> operands = channels;
  std::ranges::replace(operands, no_value, b.undef(ir::b32));
  b.emit(Op::Export, ir::no_type, operands, {target, bits});
}

}  // namespace fossilstat::builtin::lower
