#pragma once

#include "compiler/builtin/mir/mir.h"

namespace fossilstat::builtin::mir {

using Operands = std::initializer_list<Operand>;

// Appends instructions to a list, which is the structured program's body unless another is given.
class Builder {
 public:
  explicit Builder(Program& program) : Builder(program, program.body()) {}
  Builder(Program& program, std::vector<Instruction*>& list) : program_(&program), list_(&list) {}

  Program& program() const { return *program_; }
  const LaneMasks& masks() const { return program_->masks(); }
  Temp temp(RegClass rc) { return program_->make_temp(rc); }
  Operand scc_def() { return {temp(s1), isa::scc}; }

  // The instruction, for setting its modifiers.
  Instruction& append(Instruction* instruction) { return *list_->emplace_back(instruction); }
  Instruction& emit(Opcode opcode, std::span<const Operand> defs, std::span<const Operand> operands) {
    return append(program_->create(opcode, defs, operands));
  }
  Instruction& emit(Opcode opcode, Operands defs = {}, Operands operands = {}) {
    return emit(opcode, std::span(defs), std::span(operands));
  }
  Instruction& last() { return *list_->back(); }

  // The result of an ALU instruction, in the class that its opcode gives. For s_cmp that is SCC. A carry is
  // last().defs[1].
  Temp value(Op op, Operands operands);
  Temp value(Opcode opcode, RegClass rc, Operands operands) { return emit(opcode, {temp(rc)}, operands).result(); }
  Temp copy(RegClass rc, Operand source) { return value(Pseudo::Copy, rc, {source}); }
  Temp create_vector(RegClass rc, std::span<const Operand> parts);
  Temp extract(RegClass rc, Temp tuple, unsigned first_dword) {
    return value(Pseudo::ExtractVector, rc, {tuple, constant(first_dword)});
  }

  // The same temp each time. finish() gives it a register.
  Temp argument(Argument argument);
  // Fills info.arguments and puts the Start instruction first. The back end ends the program.
  void finish();

 private:
  Program* program_;
  std::vector<Instruction*>* list_;
  std::vector<Argument> arguments_;
  std::vector<Operand> argument_temps_;
};

}  // namespace fossilstat::builtin::mir
