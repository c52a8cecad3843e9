#include <algorithm>
#include <bit>

#include "compiler/builtin/ir/fold.h"
#include "compiler/builtin/ir/range.h"
#include "compiler/builtin/select/selector.h"
#include "core/error.h"

// Selects integer and float arithmetic. The scalar unit of gfx1030 has no floats, so all of those are vector work.
namespace fossilstat::builtin::select {
namespace {

struct IntegerForms {
  IrOp op;
  Op scalar;
  Op vector;
  Op scalar64 = Op::none;  // Shifts only. Their vector forms take the count first.
  Op vector64 = Op::none;
};

constexpr IntegerForms integer_forms[] = {
    {IrOp::IAdd, Op::s_add_i32, Op::v_add_nc_u32},
    {IrOp::ISub, Op::s_sub_i32, Op::v_sub_nc_u32},
    {IrOp::IMul, Op::s_mul_i32, Op::v_mul_lo_u32},
    {IrOp::UMulHigh, Op::s_mul_hi_u32, Op::v_mul_hi_u32},
    {IrOp::IMulHigh, Op::s_mul_hi_i32, Op::v_mul_hi_i32},
    {IrOp::IAbs, Op::s_abs_i32, Op::none},
    {IrOp::IMin, Op::s_min_i32, Op::v_min_i32},
    {IrOp::IMax, Op::s_max_i32, Op::v_max_i32},
    {IrOp::UMin, Op::s_min_u32, Op::v_min_u32},
    {IrOp::UMax, Op::s_max_u32, Op::v_max_u32},
    {IrOp::And, Op::s_and_b32, Op::v_and_b32},
    {IrOp::Or, Op::s_or_b32, Op::v_or_b32},
    {IrOp::Xor, Op::s_xor_b32, Op::v_xor_b32},
    {IrOp::Not, Op::s_not_b32, Op::v_not_b32},
    {IrOp::Shl, Op::s_lshl_b32, Op::v_lshlrev_b32, Op::s_lshl_b64, Op::v_lshlrev_b64},
    {IrOp::IShr, Op::s_ashr_i32, Op::v_ashrrev_i32, Op::s_ashr_i64, Op::v_ashrrev_i64},
    {IrOp::UShr, Op::s_lshr_b32, Op::v_lshrrev_b32, Op::s_lshr_b64, Op::v_lshrrev_b64},
    {IrOp::UBfe, Op::s_bfe_u32, Op::v_bfe_u32},
    {IrOp::IBfe, Op::s_bfe_i32, Op::v_bfe_i32},
    {IrOp::BitReverse, Op::s_brev_b32, Op::v_bfrev_b32},
    {IrOp::BitCount, Op::s_bcnt1_i32_b32, Op::v_bcnt_u32_b32},
    {IrOp::FindLsb, Op::s_ff1_i32_b32, Op::v_ffbl_b32},
    {IrOp::UFindMsb, Op::s_flbit_i32_b32, Op::v_ffbh_u32},
    {IrOp::IFindMsb, Op::s_flbit_i32, Op::v_ffbh_i32},
    {IrOp::Pack32, Op::s_pack_ll_b32_b16, Op::v_perm_b32},
    {IrOp::SDot4, Op::none, Op::v_dot4_i32_i8},
    {IrOp::UDot4, Op::none, Op::v_dot4_u32_u8},
    {IrOp::PackUint16, Op::none, Op::v_cvt_pk_u16_u32},
    {IrOp::PackSint16, Op::none, Op::v_cvt_pk_i16_i32},
};

struct RealForms {
  IrOp op;
  std::array<Op, 3> by_width;  // 16, 32 and 64 bits: of the operand, or for a conversion from 32 bits of the result.
};

constexpr RealForms real_forms[] = {
    {IrOp::FAdd, {Op::v_add_f16, Op::v_add_f32, Op::v_add_f64}},
    {IrOp::FMul, {Op::v_mul_f16, Op::v_mul_f32, Op::v_mul_f64}},
    {IrOp::FFma, {Op::v_fma_f16, Op::v_fma_f32, Op::v_fma_f64}},
    {IrOp::FMulZ, {Op::none, Op::v_mul_legacy_f32, Op::none}},
    {IrOp::FFmaZ, {Op::none, Op::v_fma_legacy_f32, Op::none}},
    {IrOp::FNeg, {Op::v_mul_f16, Op::v_mul_f32, Op::v_mul_f64}},
    {IrOp::FAbs, {Op::v_mul_f16, Op::v_mul_f32, Op::v_mul_f64}},
    {IrOp::FSat, {Op::v_mul_f16, Op::v_mul_f32, Op::v_mul_f64}},
    {IrOp::FMin, {Op::v_min_f16, Op::v_min_f32, Op::v_min_f64}},
    {IrOp::FMax, {Op::v_max_f16, Op::v_max_f32, Op::v_max_f64}},
    {IrOp::FFloor, {Op::v_floor_f16, Op::v_floor_f32, Op::v_floor_f64}},
    {IrOp::FCeil, {Op::v_ceil_f16, Op::v_ceil_f32, Op::v_ceil_f64}},
    {IrOp::FTrunc, {Op::v_trunc_f16, Op::v_trunc_f32, Op::v_trunc_f64}},
    {IrOp::FRoundEven, {Op::v_rndne_f16, Op::v_rndne_f32, Op::v_rndne_f64}},
    {IrOp::FFract, {Op::v_fract_f16, Op::v_fract_f32, Op::v_fract_f64}},
    {IrOp::FRcp, {Op::v_rcp_f16, Op::v_rcp_f32, Op::none}},
    {IrOp::FRsq, {Op::v_rsq_f16, Op::v_rsq_f32, Op::none}},
    {IrOp::FSqrt, {Op::v_sqrt_f16, Op::v_sqrt_f32, Op::none}},
    {IrOp::FRcpRough, {Op::none, Op::none, Op::v_rcp_f64}},
    {IrOp::FRsqRough, {Op::none, Op::none, Op::v_rsq_f64}},
    {IrOp::FExp2, {Op::v_exp_f16, Op::v_exp_f32, Op::none}},
    {IrOp::FLog2, {Op::v_log_f16, Op::v_log_f32, Op::none}},
    {IrOp::FSinTurns, {Op::v_sin_f16, Op::v_sin_f32, Op::none}},
    {IrOp::FCosTurns, {Op::v_cos_f16, Op::v_cos_f32, Op::none}},
    {IrOp::Ldexp, {Op::none, Op::v_ldexp_f32, Op::v_ldexp_f64}},
    {IrOp::FrexpMant, {Op::v_frexp_mant_f16, Op::v_frexp_mant_f32, Op::v_frexp_mant_f64}},
    {IrOp::FrexpExp, {Op::none, Op::v_frexp_exp_i32_f32, Op::v_frexp_exp_i32_f64}},
    {IrOp::CubeId, {Op::none, Op::v_cubeid_f32, Op::none}},
    {IrOp::CubeSc, {Op::none, Op::v_cubesc_f32, Op::none}},
    {IrOp::CubeTc, {Op::none, Op::v_cubetc_f32, Op::none}},
    {IrOp::CubeMa, {Op::none, Op::v_cubema_f32, Op::none}},
    {IrOp::F2F, {Op::v_cvt_f32_f16, Op::none, Op::v_cvt_f32_f64}},
    {IrOp::I2F, {Op::none, Op::v_cvt_f32_i32, Op::v_cvt_f64_i32}},
    {IrOp::U2F, {Op::none, Op::v_cvt_f32_u32, Op::v_cvt_f64_u32}},
    {IrOp::F2I, {Op::none, Op::v_cvt_i32_f32, Op::v_cvt_i32_f64}},
    {IrOp::F2U, {Op::none, Op::v_cvt_u32_f32, Op::v_cvt_u32_f64}},
    {IrOp::PackHalfRtz, {Op::none, Op::v_cvt_pkrtz_f16_f32, Op::none}},
    {IrOp::PackUnorm16, {Op::none, Op::v_cvt_pknorm_u16_f32, Op::none}},
    {IrOp::PackSnorm16, {Op::none, Op::v_cvt_pknorm_i16_f32, Op::none}},
};

[[noreturn]] void refuse_width(IrOp op, unsigned bits) {
  throw Unsupported("{} of {}-bit values", info(op).name, bits);
}

template <class Forms, size_t Count>
const Forms& forms_of(const Forms (&table)[Count], IrOp op, unsigned bits) {
  const Forms* forms = std::ranges::find(table, op, &Forms::op);
  if (forms == std::end(table)) refuse_width(op, bits);
  return *forms;
}

}  // namespace

void Selector::visit_arithmetic(Value value) {
  const ir::Instr& instr = in_[value];
  if (instr.type == ir::b1) return visit_boolean(value);
  if (has_trait(instr.op, ir::trait::floating)) return define(value, real(value));
  switch (instr.op) {
    case IrOp::Select: return define(value, selection(value));
    case IrOp::Low: return define(value, part(source(value, 0), 0));
    case IrOp::High: return define(value, part(source(value, 0), 1));
    case IrOp::Pack64: return define_parts(value, std::array{get(source(value, 0)), get(source(value, 1))});
    case IrOp::U2U:
    case IrOp::I2I: return define(value, extension(value));
    case IrOp::IAdd:
    case IrOp::ISub:
      if (instr.type == ir::b64) return wide_sum(value);
      [[fallthrough]];
    default: return define(value, integer(value));
  }
}

Operand Selector::integer(Value value) {
  const ir::Instr& instr = in_[value];
  const IntegerForms& forms = forms_of(integer_forms, instr.op, instr.type.bits);
  const bool scalar = is_scalar(value);
  const auto emit = [&](Op scalar_op, Op vector_op, mir::Operands operands) {
    return scalar ? salu(scalar_op, operands) : valu(vector_op, operands);
  };
  const Operand x = get(source(value, 0));
  Operand y = instr.operand_count > 1 ? get(source(value, 1)) : mir::absent;
  if (forms.scalar64 != Op::none) {
    const bool wide = instr.type == ir::b64;
    return scalar ? salu(wide ? forms.scalar64 : forms.scalar, {x, y})
                  : valu(wide ? forms.vector64 : forms.vector, {y, x});
  }
  // The bits above a narrow value are free, and a small negative number is an inline constant.
  if (y.is_constant() && instr.type.bits < 32) y = constant(ir::sign_extend(y.bits, instr.type.bits));
  const auto fits_24_bits = [&](unsigned index) {
    return instr.type.bits <= 24 || ir::possible_bits(in_, source(value, index)) >> 24 == 0;
  };
  switch (instr.op) {
    case IrOp::IAdd:
    case IrOp::ISub:
      if (const Operand sum = scalar ? mir::absent : sum_with_carry(value); !sum.is_absent()) return sum;
      break;
    case IrOp::IMul:
      if (scalar) break;
      if (fits_24_bits(0) && fits_24_bits(1)) return valu(Op::v_mul_u32_u24, {x, y});
      // The full multiplier has a quarter of the rate.
      if (y.is_constant() && std::has_single_bit(y.bits - 1))
        return valu(Op::v_lshl_add_u32, {x, constant(std::countr_zero(y.bits - 1)), x});
      break;
    case IrOp::UMulHigh:
      if (!scalar && fits_24_bits(0) && fits_24_bits(1)) return valu(Op::v_mul_hi_u32_u24, {x, y});
      break;
    case IrOp::IAbs:
      if (!scalar) return valu(Op::v_max_i32, {x, valu(Op::v_sub_nc_u32, {constant(0), x})});
      break;
    case IrOp::SDot4:
    case IrOp::UDot4: {
      const Temp sum = valu(forms.vector, {x, y, get(source(value, 2))});
      b_.last().mods.op_sel_hi = 0b111;  // Each source is read whole.
      return sum;
    }
    case IrOp::BitCount:
      if (!scalar) return valu(forms.vector, {x, constant(0)});
      break;
    case IrOp::Pack32: {
      const auto is_half = [&](unsigned index) { return has_trait(in_[source(value, index)].op, ir::trait::floating); };
      if (scalar) break;
      return is_half(0) && is_half(1) ? valu(Op::v_pack_b32_f16, {x, y})
                                      : valu(forms.vector, {y, x, constant(0x05040100)});
    }
    case IrOp::UBfe:
    case IrOp::IBfe: {
      const Operand width = get(source(value, 2));
      if (!scalar) return valu(forms.vector, {x, y, width});
      if (y.is_constant() && width.is_constant())
        return salu(forms.scalar, {x, constant((y.bits & 31) | (width.bits & 31) << 16)});
      const Temp field = salu(Op::s_pack_ll_b32_b16, {y, salu(Op::s_and_b32, {width, constant(31)})});
      return salu(forms.scalar, {x, field});
    }
    case IrOp::UFindMsb:
    case IrOp::IFindMsb: {
      // The hardware counts from the top, and its -1 for "none" becomes -32 on the way.
      const Temp position = emit(Op::s_xor_b32, Op::v_xor_b32, {constant(31), emit(forms.scalar, forms.vector, {x})});
      return emit(Op::s_max_i32, Op::v_max_i32, {constant(UINT32_MAX), position});
    }
    default: break;
  }
  return y.is_absent() ? emit(forms.scalar, forms.vector, {x}) : emit(forms.scalar, forms.vector, {x, y});
}

//   x + (c ? 1 : 0) -> x + 0 with the carry c
Operand Selector::sum_with_carry(Value value) {
  const bool adds = in_[value].op == IrOp::IAdd;
  for (unsigned side = adds ? 0 : 1; side < 2; ++side) {
    const Value bit = source(value, side);
    if (in_[bit].op != IrOp::Select || is_scalar(bit) || uses_[bit] != 1) continue;
    if (!get(source(bit, 1)).is_constant(1) || !get(source(bit, 2)).is_constant(0)) continue;
    return valu(adds ? Op::v_add_co_ci_u32 : Op::v_subrev_co_ci_u32,
                {constant(0), get(source(value, 1 - side)), as_mask(source(bit, 0))});
  }
  return mir::absent;
}

void Selector::wide_sum(Value value) {
  const bool adds = in_[value].op == IrOp::IAdd;
  const Value x = source(value, 0);
  const Value y = source(value, 1);
  std::array<Operand, 2> halves;
  if (is_scalar(value)) {
    const Operand carry = salu_with_scc(adds ? Op::s_add_u32 : Op::s_sub_u32, {part(x, 0), part(y, 0)}, halves.data());
    halves[1] = salu(adds ? Op::s_addc_u32 : Op::s_subb_u32, {part(x, 1), part(y, 1), carry});
  } else {
    halves[0] = valu(adds ? Op::v_add_co_u32 : Op::v_sub_co_u32, {part(x, 0), part(y, 0)});
    const Operand carry = b_.last().defs[1];
    halves[1] = valu(adds ? Op::v_add_co_ci_u32 : Op::v_sub_co_ci_u32, {part(x, 1), part(y, 1), carry});
  }
  define_parts(value, halves);
}

Operand Selector::extension(Value value) {
  const ir::Instr& narrow = in_[source(value, 0)];
  const Operand x = get(source(value, 0));
  const unsigned bits = narrow.type.bits;
  if (in_[value].type.bits <= bits) return x;
  if (in_[value].op == IrOp::I2I) {
    if (is_scalar(value)) return salu(bits == 8 ? Op::s_sext_i32_i8 : Op::s_sext_i32_i16, {x});
    return valu(Op::v_bfe_i32, {x, constant(0), constant(bits)});
  }
  if (has_trait(narrow.op, ir::trait::load)) return x;  // Loads fill the register with zeros.
  const Operand mask = constant(ir::width_mask(bits));
  return is_scalar(value) ? salu(Op::s_and_b32, {x, mask}) : valu(Op::v_and_b32, {mask, x});
}

Operand Selector::real(Value value) {
  const ir::Instr& instr = in_[value];
  const unsigned from = in_[source(value, 0)].type.bits;
  const unsigned bits = instr.op == IrOp::I2F || instr.op == IrOp::U2F ? instr.type.bits : from;
  Op op = forms_of(real_forms, instr.op, bits).by_width[bits / 32];
  if (instr.op == IrOp::F2F && from == 32) op = instr.type == ir::b16 ? Op::v_cvt_f16_f32 : Op::v_cvt_f64_f32;
  if (op == Op::none || bits < 16) refuse_width(instr.op, bits);

  const Operand x = get(source(value, 0));
  Temp result;
  if (instr.op == IrOp::FNeg || instr.op == IrOp::FAbs || instr.op == IrOp::FSat) {
    // A multiplication by one carries the modifier until the combiner finds it a better place.
    const uint64_t one = ir::encode_float(instr.op == IrOp::FNeg ? -1 : 1, bits);
    result = valu(op, {bits == 64 ? mir::constant64(one) : constant(one), x});
    b_.last().mods.abs = instr.op == IrOp::FAbs ? 0b10 : 0;
    b_.last().mods.clamp = instr.op == IrOp::FSat;
  } else if (instr.operand_count == 1) {
    result = valu(op, {x});
  } else if (instr.operand_count == 2) {
    result = valu(op, {x, get(source(value, 1))});
  } else {
    result = valu(op, {x, get(source(value, 1)), get(source(value, 2))});
  }
  b_.last().precise = (instr.flags & ir::flag::exact) != 0;
  b_.last().contracts = (instr.flags & ir::flag::contracts) != 0;
  return result;
}

}  // namespace fossilstat::builtin::select
