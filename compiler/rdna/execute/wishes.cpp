#include "compiler/rdna/execute/wishes.h"

namespace fossilstat::rdna {

void note_wish(const emulator::Wave& wave, const isa::Instruction& instruction, Inputs& inputs) {
  using namespace isa::relation;
  const isa::OpInfo& op = isa::info(instruction.op);
  const uint8_t condition = op.condition & ~unordered;
  const uint64_t lanes = wave.trace.back().exec;
  if ((condition != equal && condition != (less | greater)) || isa::bytes(op.sources[0]) != 4) return;
  if (op.format == isa::Format::Vopc && lanes == 0) return;
  const auto value_of = [&](unsigned source) -> uint32_t {
    if (source == op.source_count) return instruction.mods.offset;
    const isa::Reg reg = instruction.src[source];
    return (reg.is_vgpr() ? wave.peek(reg, std::countr_zero(lanes)) : wave.read_source(instruction, source)).bits;
  };
  // A test's expected value tends to come second.
  if (!inputs.wish(instruction.src[1], value_of(1), value_of(0)))
    inputs.wish(instruction.src[0], value_of(0), value_of(1));
}

}  // namespace fossilstat::rdna
