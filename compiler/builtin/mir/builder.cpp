#include "compiler/builtin/mir/builder.h"

#include <algorithm>

namespace fossilstat::builtin::mir {

Temp Builder::value(Op op, Operands operands) {
  const isa::OpInfo& opcode = isa::info(op);
  if (opcode.result == isa::Type::None) return emit(op, {scc_def()}, operands).result();
  const bool is_vector = opcode.format > isa::Format::Smem && !opcode.has(isa::flag::scalar_result);
  const Temp result =
      temp({static_cast<uint8_t>(isa::dwords(opcode.result, program_->info.target.wave_size)), is_vector});
  if (opcode.has(isa::flag::carry_out)) return emit(op, {result, temp(masks().rc)}, operands).result();
  return emit(op, {result}, operands).result();
}

Temp Builder::create_vector(RegClass rc, std::span<const Operand> parts) {
  const Operand tuple = temp(rc);
  return emit(Pseudo::CreateVector, {&tuple, 1}, parts).result();
}

Temp Builder::argument(Argument argument) {
  const auto known = std::ranges::find(arguments_, argument);
  if (known != arguments_.end()) return argument_temps_[known - arguments_.begin()].temp();
  arguments_.push_back(argument);
  return argument_temps_.emplace_back(temp(is_vgpr(argument.kind) ? v1 : s1)).temp();
}

void Builder::finish() {
  const ArgumentLayout& layout = program_->info.arguments = assign_arguments(program_->info.stage, arguments_);
  for (size_t i = 0; i < arguments_.size(); ++i) {
    const unsigned index = layout.find(arguments_[i]).value();
    argument_temps_[i].reg = is_vgpr(arguments_[i].kind) ? isa::vgpr(index) : isa::sgpr(index);
  }
  list_->insert(list_->begin(), program_->create(Pseudo::Start, argument_temps_, {}));
}

}  // namespace fossilstat::builtin::mir
