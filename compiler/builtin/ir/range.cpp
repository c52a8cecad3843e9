#include "compiler/builtin/ir/range.h"

#include <algorithm>
#include <bit>

#include "compiler/builtin/ir/fold.h"

namespace fossilstat::builtin::ir {
namespace {

// A number that may have wrapped keeps only its low zeros.
Range at_most(uint64_t largest, unsigned low_zeros = 0) {
  return {static_cast<uint32_t>(std::min<uint64_t>(largest, UINT32_MAX)),
          static_cast<uint32_t>(~width_mask(low_zeros))};
}

Range either(Range x, Range y) { return {std::max(x.largest, y.largest), x.bits | y.bits}; }

Range range_of_argument(const Shader& shader, Argument argument) {
  if (argument.kind == ArgumentKind::VertexInGroup || argument.kind == ArgumentKind::PatchInGroup)
    return at_most(max_group_lanes - 1);
  return argument.kind == ArgumentKind::LocalInvocationId ? at_most(shader.info.workgroup_size[argument.index] - 1)
                                                          : Range{};
}

Range range_of_phi(const Shader& shader, Value phi) {
  const uint32_t slot = shader[phi].imm;
  const Value merge = phi - slot - 1;
  if (shader[merge].op != Op::EndIf) return {};
  const Range first = shader[shader.operand(shader[shader[merge].imm].imm, slot)].range;
  return shader.arm_jumps(merge) ? first : either(first, shader[shader.operand(merge, slot)].range);
}

Range range_of_pair(Op op, unsigned width, Range x, Range y, bool y_is_constant) {
  const unsigned x_zeros = std::countr_zero(x.bits);
  const unsigned y_zeros = std::countr_zero(y.bits);
  const unsigned count = y.largest & (width - 1);
  const bool are_positive = (x.bits | y.bits) >> (width - 1) == 0;
  switch (op) {
    case Op::IAdd: return at_most(uint64_t{x.largest} + y.largest, std::min(x_zeros, y_zeros));
    case Op::ISub: return at_most(UINT32_MAX, std::min(x_zeros, y_zeros));
    case Op::IMul: return at_most(uint64_t{x.largest} * y.largest, x_zeros + y_zeros);
    case Op::UMulHigh: return at_most(uint64_t{x.largest} * y.largest >> width);
    case Op::UDiv: return y_is_constant && y.largest != 0 ? at_most(x.largest / y.largest) : Range{};
    case Op::UMod: return y_is_constant && y.largest != 0 ? at_most(std::min(x.largest, y.largest - 1)) : Range{};
    case Op::And: return {std::min(x.largest, y.largest), x.bits & y.bits};
    case Op::Or:
    case Op::Xor: return {UINT32_MAX, x.bits | y.bits};
    case Op::IMin:
    case Op::UMin:
      return op == Op::UMin || are_positive ? Range{std::min(x.largest, y.largest), x.bits | y.bits} : either(x, y);
    case Op::IMax:
      return (x.bits & y.bits) >> (width - 1) == 0
                 ? Range{std::max(x.largest, y.largest),
                         (x.bits | y.bits) & static_cast<uint32_t>(width_mask(width - 1))}
                 : either(x, y);
    case Op::UMax: return either(x, y);
    case Op::Shl:
      return y_is_constant ? Range{at_most(uint64_t{x.largest} << count).largest, x.bits << count}
                           : at_most(UINT32_MAX, x_zeros);
    case Op::UShr: return y_is_constant ? Range{x.largest >> count, x.bits >> count} : at_most(x.largest);
    default: return {};
  }
}

Range loose_range(const Shader& shader, Value value) {
  const Instr& instr = shader[value];
  const auto of = [&](unsigned index) -> const Instr& { return shader[shader.operand(value, index)]; };
  switch (instr.op) {
    case Op::Const: return {instr.imm, instr.imm};
    case Op::Arg: return range_of_argument(shader, unpack_argument(instr.imm));
    case Op::Phi: return range_of_phi(shader, value);
    case Op::Select: return either(of(1).range, of(2).range);
    case Op::U2U:
    case Op::ReadFirst: return of(0).range;
    case Op::UBfe: return of(2).op == Op::Const ? at_most(width_mask(of(2).imm & 31)) : Range{};
    case Op::BitCount:
    case Op::CountBelow: return at_most(64);
    case Op::LaneIndex: return at_most(shader.info.target.wave_size - 1);
    default: break;
  }
  if (instr.op < Op::IAdd || instr.op > Op::UShr || instr.operand_count != 2) return {};
  return range_of_pair(instr.op, instr.type.bits, of(0).range, of(1).range, of(1).op == Op::Const);
}

}  // namespace

Range find_range(const Shader& shader, Value value) {
  const Type type = shader[value].type;
  if (type.bits == 0 || type.bits > 32) return {};
  Range range = loose_range(shader, value);
  range.bits &= width_mask(std::min<unsigned>(type.bits, std::bit_width(range.largest)));
  range.largest = std::min(range.largest, range.bits);
  return range;
}

uint64_t possible_bits(const Shader& shader, Value value) {
  const Instr& instr = shader[value];
  if (instr.op == Op::Const) return instr.constant();
  return instr.type == b64 ? UINT64_MAX : instr.range.bits & width_mask(instr.type.bits);
}

uint64_t largest_value(const Shader& shader, Value value) {
  const uint64_t bits = possible_bits(shader, value);
  return shader[value].type == b64 ? bits : std::min<uint64_t>(bits, shader[value].range.largest);
}

}  // namespace fossilstat::builtin::ir
