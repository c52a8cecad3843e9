// Operations that work component by component, conversions, and integer dot products.
#include <array>
#include <limits>

#include "compiler/builtin/spirv/context.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

constexpr uint8_t swapped = 1;
constexpr uint8_t negated = 2;

// An instruction that is one operation of the IR.
struct DirectForm {
  uint32_t opcode;
  Op op;
  Kind operands;
  uint8_t changes;
};

constexpr DirectForm direct_forms[] = {
    {spv::OpFNegate, Op::FNeg, Kind::Float},
    {spv::OpIAdd, Op::IAdd, Kind::Int},
    {spv::OpFAdd, Op::FAdd, Kind::Float},
    {spv::OpISub, Op::ISub, Kind::Int},
    {spv::OpFSub, Op::FSub, Kind::Float},
    {spv::OpIMul, Op::IMul, Kind::Int},
    {spv::OpFMul, Op::FMul, Kind::Float},
    {spv::OpUDiv, Op::UDiv, Kind::Int},
    {spv::OpSDiv, Op::IDiv, Kind::Int},
    {spv::OpFDiv, Op::FDiv, Kind::Float},
    {spv::OpUMod, Op::UMod, Kind::Int},
    {spv::OpSRem, Op::IRem, Kind::Int},
    {spv::OpSMod, Op::IMod, Kind::Int},
    {spv::OpLogicalEqual, Op::Xor, Kind::Bool, negated},
    {spv::OpLogicalNotEqual, Op::Xor, Kind::Bool},
    {spv::OpLogicalOr, Op::Or, Kind::Bool},
    {spv::OpLogicalAnd, Op::And, Kind::Bool},
    {spv::OpLogicalNot, Op::Not, Kind::Bool},
    {spv::OpIEqual, Op::IEq, Kind::Int},
    {spv::OpINotEqual, Op::INe, Kind::Int},
    {spv::OpUGreaterThan, Op::ULt, Kind::Int, swapped},
    {spv::OpSGreaterThan, Op::ILt, Kind::Int, swapped},
    {spv::OpUGreaterThanEqual, Op::UGe, Kind::Int},
    {spv::OpSGreaterThanEqual, Op::IGe, Kind::Int},
    {spv::OpULessThan, Op::ULt, Kind::Int},
    {spv::OpSLessThan, Op::ILt, Kind::Int},
    {spv::OpULessThanEqual, Op::UGe, Kind::Int, swapped},
    {spv::OpSLessThanEqual, Op::IGe, Kind::Int, swapped},
    {spv::OpLessOrGreater, Op::FLg, Kind::Float},
    {spv::OpFOrdEqual, Op::FEq, Kind::Float},
    {spv::OpFUnordEqual, Op::FLg, Kind::Float, negated},
    {spv::OpFOrdNotEqual, Op::FLg, Kind::Float},
    {spv::OpFUnordNotEqual, Op::FEq, Kind::Float, negated},
    {spv::OpFOrdLessThan, Op::FLt, Kind::Float},
    {spv::OpFUnordLessThan, Op::FGe, Kind::Float, negated},
    {spv::OpFOrdGreaterThan, Op::FLt, Kind::Float, swapped},
    {spv::OpFUnordGreaterThan, Op::FGe, Kind::Float, swapped | negated},
    {spv::OpFOrdLessThanEqual, Op::FGe, Kind::Float, swapped},
    {spv::OpFUnordLessThanEqual, Op::FLt, Kind::Float, swapped | negated},
    {spv::OpFOrdGreaterThanEqual, Op::FGe, Kind::Float},
    {spv::OpFUnordGreaterThanEqual, Op::FLt, Kind::Float, negated},
    {spv::OpBitwiseOr, Op::Or, Kind::Int},
    {spv::OpBitwiseXor, Op::Xor, Kind::Int},
    {spv::OpBitwiseAnd, Op::And, Kind::Int},
    {spv::OpNot, Op::Not, Kind::Int},
    {spv::OpBitReverse, Op::BitReverse, Kind::Int},
    {spv::OpDPdx, Op::DdxCoarse, Kind::Float},
    {spv::OpDPdy, Op::DdyCoarse, Kind::Float},
    {spv::OpDPdxFine, Op::DdxFine, Kind::Float},
    {spv::OpDPdyFine, Op::DdyFine, Kind::Float},
    {spv::OpDPdxCoarse, Op::DdxCoarse, Kind::Float},
    {spv::OpDPdyCoarse, Op::DdyCoarse, Kind::Float},
};

constexpr auto direct_forms_by_opcode = [] {
  std::array<DirectForm, spv::OpFwidthCoarse> table{};
  for (const DirectForm& form : direct_forms) table[form.opcode] = form;
  return table;
}();

Components apply_direct_form(Context& c, Instruction in, const DirectForm& form) {
  const Components x = c.numbers(in[3], form.operands);
  if (ir::info(form.op).operands == 1) return x.map([&](Value value) { return c.op(form.op, value); });
  return x.zip(c.numbers(in[4], form.operands), [&](Value left, Value right) {
    const Value result = (form.changes & swapped) != 0 ? c.op(form.op, right, left) : c.op(form.op, left, right);
    return (form.changes & negated) != 0 ? c.op(Op::Not, result) : result;
  });
}

ir::Type result_leaf(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  require(type.bits >= 8, "a result does not match its type");
  return type.leaf_type();
}

Components convert_numbers(Context& c, Instruction in, Kind from, Op op) {
  const ir::Type to = result_leaf(c, in);
  require(op == Op::F2I || op == Op::F2U || op == Op::I2I || op == Op::U2U || to.bits >= 16,
          "a result does not match its type");
  return c.numbers(in[3], from).map([&](Value value) { return c.b.convert(op, to, value); });
}

Components convert_floats(Context& c, Instruction in) {
  const uint32_t usual =
      c.info.float_mode.truncates(result_leaf(c, in).bits) ? spv::FPRoundingModeRTZ : spv::FPRoundingModeRTE;
  const uint32_t rounding = c.module.literal(in[2], spv::DecorationFPRoundingMode).value_or(usual);
  if (rounding == usual || c.type_of(in[3]).bits < result_leaf(c, in).bits)
    return convert_numbers(c, in, Kind::Float, Op::F2F);
  if (rounding != spv::FPRoundingModeRTZ || c.type_of(in[3]).bits != 32 || result_leaf(c, in) != ir::b16) {
    throw Unsupported("OpFConvert with this rounding mode");
  }
  return c.floats(in[3]).map([&](Value x) { return c.resize(c.op(Op::PackHalfRtz, x, c.b.u32(0)), ir::b16); });
}

Value quantize_to_half(Context& c, Value x) {
  require(c.b.type(x) == ir::b32, "an operand has the wrong type");
  c.b.exact = true;
  const Value rounded = c.resize_float(c.resize_float(x, ir::b16), ir::b32);
  return c.select(c.less(c.abs(x), 0x1p-14), c.op(Op::And, x, c.b.u32(0x80000000)), rounded);
}

Value is_number(Context& c, Value x) {
  c.b.exact = true;
  return c.op(Op::FEq, x, x);
}

Value is_infinite(Context& c, Value x) {
  c.b.exact = true;
  return c.op(Op::FEq, c.abs(x), c.real(x, std::numeric_limits<double>::infinity()));
}

Components insert_bit_field(Context& c, Instruction in) {
  const Value offset = c.word(in[5]);
  const Value count = c.word(in[6]);
  return c.integers(in[3]).zip(c.integers(in[4]), [&](Value base, Value insert) {
    const Value ones = c.whole(base, UINT64_MAX);
    const Value mask = c.shift(Op::Shl, c.op(Op::Not, c.shift(Op::Shl, ones, count)), offset);
    const Value merged =
        c.op(Op::Or, c.op(Op::And, mask, c.shift(Op::Shl, insert, offset)), c.op(Op::And, c.op(Op::Not, mask), base));
    return c.select(c.op(Op::UGe, count, c.b.u32(c.b.type(base).bits)), insert, merged);
  });
}

// The hardware takes the count modulo 32, and SPIR-V allows the whole width.
Components extract_bit_field(Context& c, Instruction in, bool is_signed) {
  const Value offset = c.word(in[4]);
  const Value count = c.word(in[5]);
  return c.integers(in[3]).map([&](Value base) {
    if (c.b.type(base) == ir::b64) {
      const Value gap = c.op(Op::ISub, c.b.u32(64), count);
      const Value top = c.shift(Op::Shl, base, c.op(Op::ISub, gap, offset));
      return c.select(c.op(Op::IEq, count, c.b.u32(0)), c.whole(base, 0),
                      c.shift(is_signed ? Op::IShr : Op::UShr, top, gap));
    }
    const Value field = c.op(is_signed ? Op::IBfe : Op::UBfe, c.resize(base, ir::b32), offset, count);
    if (c.b.type(base) != ir::b32) return c.resize(field, c.b.type(base));
    return c.select(c.op(Op::UGe, count, c.b.u32(32)), base, field);
  });
}

// The low halves and then the high ones.
Components extended_arithmetic(Context& c, Instruction in) {
  const Components x = c.integers(in[3]);
  const Components y = c.integers(in[4]);
  const uint32_t opcode = in.opcode();
  const Op low = opcode == spv::OpIAddCarry ? Op::IAdd : opcode == spv::OpISubBorrow ? Op::ISub : Op::IMul;
  Components results = x.zip(y, [&](Value left, Value right) { return c.op(low, left, right); });
  for (uint32_t i = 0; i < x.size(); ++i) {
    if (low == Op::IMul) {
      results.push_back(c.op(opcode == spv::OpUMulExtended ? Op::UMulHigh : Op::IMulHigh, x[i], y[i]));
    } else {
      const Value wrapped = low == Op::IAdd ? c.op(Op::ULt, results[i], x[i]) : c.op(Op::ULt, x[i], y[i]);
      results.push_back(c.select(wrapped, c.whole(x[i], 1), c.whole(x[i], 0)));
    }
  }
  return results;
}

Value saturating_sum(Context& c, Value x, Value y, bool is_signed) {
  const Value sum = c.op(Op::IAdd, x, y);
  if (!is_signed) return c.select(c.op(Op::ULt, sum, x), c.whole(x, UINT64_MAX), sum);
  const Value is_negative = c.op(Op::ILt, y, c.whole(y, 0));
  const uint64_t least = uint64_t{1} << (c.b.type(x).bits - 1);
  const Value limit = c.select(is_negative, c.whole(x, least), c.whole(x, least - 1));
  return c.select(c.op(Op::Xor, c.op(Op::ILt, sum, x), is_negative), limit, sum);
}

Value integer_dot(Context& c, Instruction in) {
  const uint32_t form = (in.opcode() - spv::OpSDot) % 3;  // signed, unsigned or mixed
  const ir::Type type = result_leaf(c, in);
  const auto widened = [&](Id id, bool is_signed) {
    const Components given = c.integers(id);
    const Components parts = given.size() == 1 ? c.reinterpret(given, ir::b8) : given;
    return parts.map([&](Value part) { return c.resize(part, type, is_signed); });
  };
  const Components x = widened(in[3], form != 1);
  const Components y = widened(in[4], form == 0);
  Value sum = c.b.constant(type, 0);
  if (c.integers(in[3]).size() == 1 && type == ir::b32 && form != 2) {
    sum = c.b.alu(form == 0 ? Op::SDot4 : Op::UDot4, c.word(in[3]), c.word(in[4]), sum);
  } else {
    for (uint32_t i = 0; i < x.size(); ++i) sum = c.op(Op::IAdd, sum, c.op(Op::IMul, x[i], y[i]));
  }
  return in.opcode() < spv::OpSDotAccSat ? sum : saturating_sum(c, sum, c.integers(in[5])[0], form != 1);
}

Value fold_booleans(Context& c, Instruction in, Op op) {
  Value result = c.b.boolean(op == Op::And);
  for (const Value truth : c.booleans(in[3])) result = c.op(op, result, truth);
  return result;
}

std::optional<Components> compound_arithmetic(Context& c, Instruction in) {
  const auto on_floats = [&](auto function) { return c.floats(in[3]).map(function); };
  const auto on_float_pairs = [&](auto function) { return c.floats(in[3]).zip(c.floats(in[4]), function); };
  const auto shifted = [&](Op op) {
    return c.integers(in[3]).zip(c.integers(in[4]), [&](Value x, Value count) { return c.shift(op, x, count); });
  };
  const auto remainder = [&](Op round) {
    return on_float_pairs([&](Value x, Value y) { return c.sub(x, c.mul(y, c.op(round, c.div(x, y)))); });
  };
  const auto width = [&](Op across, Op down) {
    return on_floats([&](Value x) {
      const Value first = c.abs(c.op(across, x));
      return c.add(first, c.abs(c.op(down, x)));
    });
  };
  const auto are_ordered = [&](Value x, Value y) {
    const Value first = is_number(c, x);
    return c.op(Op::And, first, is_number(c, y));
  };
  switch (in.opcode()) {
    case spv::OpConvertFToU: return convert_numbers(c, in, Kind::Float, Op::F2U);
    case spv::OpConvertFToS: return convert_numbers(c, in, Kind::Float, Op::F2I);
    case spv::OpConvertSToF: return convert_numbers(c, in, Kind::Int, Op::I2F);
    case spv::OpConvertUToF: return convert_numbers(c, in, Kind::Int, Op::U2F);
    case spv::OpUConvert: return convert_numbers(c, in, Kind::Int, Op::U2U);
    case spv::OpSConvert: return convert_numbers(c, in, Kind::Int, Op::I2I);
    case spv::OpFConvert: return convert_floats(c, in);
    case spv::OpQuantizeToF16: return on_floats([&](Value x) { return quantize_to_half(c, x); });
    case spv::OpConvertPtrToU:
    case spv::OpConvertUToPtr:
      require(c.type_of(in[3]).bits >= 8, "an operand has the wrong type");
      return Components{c.resize(Components(c.leaves(in[3]))[0], result_leaf(c, in))};
    case spv::OpBitcast:
      require(c.type_of(in[3]).bits >= 8, "an operand has the wrong type");
      return c.reinterpret(Components(c.leaves(in[3])), result_leaf(c, in));
    case spv::OpSNegate: return c.integers(in[3]).map([&](Value x) { return c.op(Op::ISub, c.whole(x, 0), x); });
    case spv::OpFRem: return remainder(Op::FTrunc);
    case spv::OpFMod: return remainder(Op::FFloor);
    case spv::OpIAddCarry:
    case spv::OpISubBorrow:
    case spv::OpUMulExtended:
    case spv::OpSMulExtended: return extended_arithmetic(c, in);
    case spv::OpAny: return Components{fold_booleans(c, in, Op::Or)};
    case spv::OpAll: return Components{fold_booleans(c, in, Op::And)};
    case spv::OpIsNan: return on_floats([&](Value x) { return c.op(Op::Not, is_number(c, x)); });
    case spv::OpIsInf: return on_floats([&](Value x) { return is_infinite(c, x); });
    case spv::OpOrdered: return on_float_pairs(are_ordered);
    case spv::OpUnordered: return on_float_pairs([&](Value x, Value y) { return c.op(Op::Not, are_ordered(x, y)); });
    case spv::OpShiftRightLogical: return shifted(Op::UShr);
    case spv::OpShiftRightArithmetic: return shifted(Op::IShr);
    case spv::OpShiftLeftLogical: return shifted(Op::Shl);
    case spv::OpBitFieldInsert: return insert_bit_field(c, in);
    case spv::OpBitFieldSExtract: return extract_bit_field(c, in, true);
    case spv::OpBitFieldUExtract: return extract_bit_field(c, in, false);
    case spv::OpBitCount:
      return c.integers(in[3]).map([&](Value x) { return c.resize(c.op(Op::BitCount, x), result_leaf(c, in)); });
    case spv::OpFwidth:
    case spv::OpFwidthCoarse: return width(Op::DdxCoarse, Op::DdyCoarse);
    case spv::OpFwidthFine: return width(Op::DdxFine, Op::DdyFine);
    case spv::OpSDot:
    case spv::OpUDot:
    case spv::OpSUDot:
    case spv::OpSDotAccSat:
    case spv::OpUDotAccSat:
    case spv::OpSUDotAccSat: return Components{integer_dot(c, in)};
    default: return std::nullopt;
  }
}

}  // namespace

bool translate_arithmetic(Context& c, Instruction in) {
  const uint32_t opcode = in.opcode();
  require(opcode < spv::OpDPdx || opcode > spv::OpFwidthCoarse || c.has_derivatives, "the stage has no derivatives");
  if (opcode < direct_forms_by_opcode.size() && direct_forms_by_opcode[opcode].operands != Kind::Void) {
    c.define(in, apply_direct_form(c, in, direct_forms_by_opcode[opcode]));
    return true;
  }
  const std::optional<Components> results = compound_arithmetic(c, in);
  if (results) c.define(in, *results);
  return results.has_value();
}

}  // namespace fossilstat::builtin::spirv
