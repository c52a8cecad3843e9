#include "compiler/builtin/backend/phi_variables.h"

namespace fossilstat::builtin::backend {

PhiVariables::PhiVariables(Builder& builder, Phis phis, bool lanes_differ)
    : builder_(builder), masks_(builder.masks()) {
  for (const Instruction* phi : phis)
    variables_.push_back({phi, builder.temp(phi->defs[0].rc), {}, lanes_differ && phi->pseudo == Pseudo::MaskPhi});
}

void PhiVariables::start_with(uint32_t edge) {
  for (Variable& variable : variables_) {
    variable.start = variable.phi->operands[edge];
    if (variable.merged && variable.start.is_undefined()) variable.start = masks_.none;
    builder_.emit(Pseudo::Copy, {variable.temp}, {variable.start});
  }
}

// The wave can jump over an edge that no lane takes, so an SGPR needs a definition that comes before them all.
void PhiVariables::start_empty() {
  for (Variable& variable : variables_) {
    if (variable.temp.rc.is_vector && !variable.phi->operands.empty()) continue;
    variable.start = variable.merged ? masks_.none : mir::undefined(variable.temp.rc);
    builder_.emit(Pseudo::Copy, {variable.temp}, {variable.start});
  }
}

void PhiVariables::write(uint32_t edge, Turn turn) {
  for (const Variable& variable : variables_) {
    const Operand value = variable.phi->operands[edge];
    // Other lanes may have left their value in an SGPR.
    if (value.is_undefined() && !variable.temp.rc.is_vector) continue;
    if (variable.merged)
      merge_mask(variable, value, turn);
    else
      builder_.emit(Pseudo::Copy, {variable.temp}, {value});
  }
}

// mask = (mask & ~exec) | (value & exec)
void PhiVariables::merge_mask(const Variable& variable, Operand value, Turn turn) {
  const Temp mask = variable.temp;
  const bool first = turn == Turn::First;
  if (turn != Turn::Any && value == variable.start) return;
  if (first && variable.start == masks_.none) {
    builder_.emit(masks_.s_and, {mask}, {value, masks_.exec});
  } else if (first && variable.start == masks_.all) {
    builder_.emit(masks_.s_orn2, {mask}, {value, masks_.exec});
  } else if (value == masks_.all) {
    builder_.emit(masks_.s_or, {mask}, {mask, masks_.exec});
  } else {
    if (turn == Turn::Any || variable.start != masks_.none) builder_.emit(masks_.s_andn2, {mask}, {mask, masks_.exec});
    if (value != masks_.none)
      builder_.emit(masks_.s_or, {mask}, {mask, builder_.value(masks_.s_and, {value, masks_.exec})});
  }
}

void PhiVariables::read() {
  for (const Variable& variable : variables_) builder_.emit(Pseudo::Copy, {variable.phi->defs[0]}, {variable.temp});
}

}  // namespace fossilstat::builtin::backend
