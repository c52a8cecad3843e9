#include "compiler/builtin/backend/phi_variables.h"

namespace fossilstat::builtin::backend {

PhiVariables::PhiVariables(Builder& builder, Phis phis, bool lanes_differ) : builder_(builder) {
  for (const Instruction* phi : phis)
    variables_.push_back({phi, builder.temp(phi->defs[0].rc), {}, lanes_differ && phi->pseudo == Pseudo::MaskPhi});
}

void PhiVariables::start_with(uint32_t edge) {
  for (Variable& variable : variables_) {
    variable.start = variable.phi->operands[edge];
    if (variable.merged && variable.start.is_undefined()) variable.start = mir::no_lanes;
    builder_.emit(Pseudo::Copy, {variable.temp}, {variable.start});
  }
}

// The wave can jump over an edge that no lane takes, so an SGPR needs a definition that comes before them all.
void PhiVariables::start_empty() {
  for (Variable& variable : variables_) {
    if (variable.temp.rc.is_vector && !variable.phi->operands.empty()) continue;
    variable.start = variable.merged ? mir::no_lanes : mir::undefined(variable.temp.rc);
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
  if (first && variable.start == mir::no_lanes) {
    builder_.emit(Op::s_and_b64, {mask}, {value, mir::exec_mask});
  } else if (first && variable.start == mir::all_lanes) {
    builder_.emit(Op::s_orn2_b64, {mask}, {value, mir::exec_mask});
  } else if (value == mir::all_lanes) {
    builder_.emit(Op::s_or_b64, {mask}, {mask, mir::exec_mask});
  } else {
    if (turn == Turn::Any || variable.start != mir::no_lanes)
      builder_.emit(Op::s_andn2_b64, {mask}, {mask, mir::exec_mask});
    if (value != mir::no_lanes)
      builder_.emit(Op::s_or_b64, {mask}, {mask, builder_.value(Op::s_and_b64, {value, mir::exec_mask})});
  }
}

void PhiVariables::read() {
  for (const Variable& variable : variables_) builder_.emit(Pseudo::Copy, {variable.phi->defs[0]}, {variable.temp});
}

}  // namespace fossilstat::builtin::backend
