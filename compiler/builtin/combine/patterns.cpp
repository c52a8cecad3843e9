#include "compiler/builtin/combine/patterns.h"

namespace fossilstat::builtin::combine {
namespace {

// The hardware's inline floats start with 0.5, -0.5, 1, -1, 2, -2, 4 and -4.
constexpr unsigned first_inline_float = 240;
constexpr std::array inline_scales = {isa::Omod::Div2, isa::Omod::None, isa::Omod::Mul2, isa::Omod::Mul4};

std::optional<Field> field_at(Operand whole, uint64_t offset, uint64_t width, bool sign_extends) {
  if ((width != 8 && width != 16) || offset % width != 0 || offset >= 32 || !whole.is_temp()) return std::nullopt;
  const isa::Select first = width == 8 ? isa::Select::Byte0 : isa::Select::Word0;
  return Field{whole, static_cast<isa::Select>(static_cast<unsigned>(first) + offset / width), sign_extends};
}

std::optional<Field> as_low_field(const Instruction& masking) {
  const unsigned mask = masking.operands[0].is_constant() ? 0 : 1;
  const Operand& bits = masking.operands[mask];
  return field_at(masking.operands[1 - mask], 0, bits.is_constant(0xff) ? 8 : bits.is_constant(0xffff) ? 16 : 0, false);
}

std::optional<Field> as_top_field(const Instruction& shift) {
  const Operand& count = shift.operands[0];
  if (!count.is_constant()) return std::nullopt;
  return field_at(shift.operands[1], count.bits, 32 - count.bits, shift.op == Op::v_ashrrev_i32);
}

}  // namespace

std::optional<Scaling> as_scaling(const Instruction& instruction) {
  if (!is_float_product(instruction.op) || instruction.encoding != isa::Encoding::Native ||
      instruction.mods.omod != isa::Omod::None) {
    return std::nullopt;
  }
  for (const unsigned index : {0, 1}) {
    const Source factor = source_of(instruction, index);
    if (!factor.operand.is_constant() || factor.abs) continue;
    const auto code = isa::inline_constant(factor.operand.bits, isa::info(instruction.op).result);
    if (!code || code->code < first_inline_float || code->code >= first_inline_float + 2 * inline_scales.size())
      continue;
    Source source = source_of(instruction, 1 - index);
    source.neg ^= factor.neg != (code->code % 2 != 0);
    return Scaling{source, inline_scales[(code->code - first_inline_float) / 2]};
  }
  return std::nullopt;
}

std::optional<Field> as_extract(const Instruction& instruction) {
  if (instruction.encoding != isa::Encoding::Native || instruction.defs.size() != 1) return std::nullopt;
  const auto operands = instruction.operands;
  switch (instruction.op) {
    case Op::s_lshr_b32:
    case Op::s_ashr_i32:
      if (!operands[1].is_constant()) return std::nullopt;
      return field_at(operands[0], operands[1].bits, 32 - operands[1].bits, instruction.op == Op::s_ashr_i32);
    case Op::s_and_b32:
    case Op::v_and_b32: return as_low_field(instruction);
    case Op::v_lshrrev_b32:
    case Op::v_ashrrev_i32: return as_top_field(instruction);
    case Op::v_bfe_u32:
    case Op::v_bfe_i32:
      if (!operands[1].is_constant() || !operands[2].is_constant()) return std::nullopt;
      return field_at(operands[0], operands[1].bits, operands[2].bits, instruction.op == Op::v_bfe_i32);
    default: return std::nullopt;
  }
}

std::optional<Field> as_insert(const Instruction& instruction) {
  if (instruction.encoding != isa::Encoding::Native) return std::nullopt;
  if (instruction.op == Op::v_and_b32) return as_low_field(instruction);
  return instruction.op == Op::v_lshlrev_b32 ? as_top_field(instruction) : std::nullopt;
}

bool is_output_modifier(const Instruction& instruction) {
  if (const auto scaling = as_scaling(instruction)) return scaling->omod != isa::Omod::None || instruction.mods.clamp;
  return instruction.op == Op::v_cvt_f16_f32 || as_insert(instruction);
}

}  // namespace fossilstat::builtin::combine
