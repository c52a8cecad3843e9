#include "compiler/rdna/execute/wishes.h"

#include <cmath>

namespace fossilstat::rdna {

void note_wish(const emulator::Wave& wave, const isa::Instruction& instruction, Inputs& inputs) {
  using namespace isa::relation;
  const isa::OpInfo& op = isa::info(instruction.op);
  if (op.condition == 0 || isa::bytes(op.sources[0]) != 4) return;
  const uint8_t condition = op.condition & ~unordered;
  const bool is_threshold = condition != equal && condition != (less | greater);
  const uint64_t lanes = wave.trace.back().exec;
  if ((is_threshold && !isa::is_float(op.sources[0])) || (op.format == isa::Format::Vopc && lanes == 0)) return;
  const auto value_of = [&](unsigned source) -> uint32_t {
    if (source == op.source_count) return instruction.mods.offset;
    const isa::Reg reg = instruction.src[source];
    const uint32_t bits =
        (reg.is_vgpr() ? wave.peek(reg, std::countr_zero(lanes)) : wave.read_source(instruction, source)).bits;
    return emulator::lane_of(instruction.mods.abs, source) ? bits & 0x7fffffff : bits;
  };
  // A threshold goes a thousandth to either side, which is beyond what rounding reaches.
  const uint32_t margin = !is_threshold ? 0 : inputs.seed % 4 < 2 ? 1 << 13 : -(1 << 13);
  const auto wish = [&](unsigned source) {
    const uint32_t other = value_of(1 - source);
    return (!is_threshold || std::isnormal(emulator::as_float(other))) &&
           inputs.wish(instruction.src[source], value_of(source), other + margin);
  };
  // A test's expected value tends to come second.
  if (!wish(1)) wish(0);
}

}  // namespace fossilstat::rdna
