#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "compiler/rdna/emulator/numbers.h"
#include "compiler/rdna/emulator/units.h"

namespace fossilstat::rdna::emulator {
namespace {

using isa::Op;

// The hardware's minimum and maximum pass over a NaN, and put -0 below +0.
double smaller(double a, double b) { return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b); }
double larger(double a, double b) { return a == b ? (std::signbit(a) ? b : a) : std::fmax(a, b); }

double median(double a, double b, double c) {
  if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return smaller(smaller(a, b), c);
  return larger(smaller(a, b), smaller(larger(a, b), c));
}

double fraction(double a, double below_one) { return std::isfinite(a) ? std::min(a - std::floor(a), below_one) : NAN; }
double radians(double turns) { return 2 * std::numbers::pi * std::remainder(turns, 1); }

struct CubeFace {
  double id, s, t, major;
};
CubeFace cube_face(double x, double y, double z) {
  if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y)) return {z < 0 ? 5.0 : 4.0, z < 0 ? -x : x, -y, 2 * z};
  if (std::abs(y) >= std::abs(x)) return {y < 0 ? 3.0 : 2.0, x, y < 0 ? -z : z, 2 * y};
  return {x < 0 ? 1.0 : 0.0, x < 0 ? z : -z, -y, 2 * x};
}

double fix_quotient(double quotient, double denominator, double numerator) {
  const bool special = !std::isfinite(denominator) || !std::isfinite(numerator) || denominator == 0 || numerator == 0;
  return special ? numerator / denominator : std::copysign(quotient, numerator / denominator);
}

uint64_t permute_bytes(uint64_t bytes, uint32_t selectors) {
  uint64_t result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned selector = selectors >> 8 * i & 255;
    const uint64_t byte = selector < 8    ? bytes >> 8 * selector & 255
                          : selector < 12 ? 255 * (bytes >> (16 * (selector - 8) + 15) & 1)
                                          : 255 * (selector > 12);
    result |= byte << 8 * i;
  }
  return result;
}

int64_t dot_product(uint64_t a, uint64_t b, unsigned width, bool is_signed) {
  const auto part = [&](uint64_t bits) -> int64_t {
    return is_signed ? sign_extend(bits, width) : bits & low_bits(width);
  };
  int64_t sum = 0;
  for (unsigned at = 0; at < 32; at += width) sum += part(a >> at) * part(b >> at);
  return sum;
}

int64_t byte_distance(int64_t a, int64_t b) {
  int64_t sum = 0;
  for (unsigned at = 0; at < 32; at += 8) sum += std::abs((a >> at & 255) - (b >> at & 255));
  return sum;
}

int64_t halves(uint64_t low, uint64_t high) { return (low & 0xffff) | (high & 0xffff) << 16; }

// Integers made of floats.
int64_t converted_result(Op op, const Operands& operands) {
  using enum Op;
  const double x = operands.real[0], y = operands.real[1];
  switch (op) {
    case v_cvt_i32_f32:
    case v_cvt_i32_f64: return saturate(x, INT32_MIN, INT32_MAX);
    case v_cvt_u32_f32:
    case v_cvt_u32_f64: return saturate(x, 0, UINT32_MAX);
    case v_cvt_i16_f16: return saturate(x, INT16_MIN, INT16_MAX);
    case v_cvt_u16_f16: return saturate(x, 0, UINT16_MAX);
    case v_cvt_rpi_i32_f32: return saturate(std::floor(x + 0.5), INT32_MIN, INT32_MAX);
    case v_cvt_flr_i32_f32: return saturate(std::floor(x), INT32_MIN, INT32_MAX);
    case v_frexp_exp_i16_f16:
    case v_frexp_exp_i32_f32:
    case v_frexp_exp_i32_f64: return std::isfinite(x) && x != 0 ? std::ilogb(x) + 1 : 0;
    case v_cvt_pkrtz_f16_f32: return halves(half_bits(x, true), half_bits(y, true));
    case v_pack_b32_f16: return halves(operands.integer[0], operands.integer[1]);
    case v_cvt_pknorm_i16_f16:
    case v_cvt_pknorm_i16_f32: return halves(normalized_bits(x, 16, true), normalized_bits(y, 16, true));
    case v_cvt_pknorm_u16_f16:
    case v_cvt_pknorm_u16_f32: return halves(normalized_bits(x, 16, false), normalized_bits(y, 16, false));
    case v_cvt_pk_u8_f32: {
      const unsigned at = 8 * (operands.integer[1] & 3);
      return (operands.integer[2] & ~(int64_t{255} << at)) | saturate(std::nearbyint(x), 0, 255) << at;
    }
    default: throw Fault("the emulator lacks this instruction");
  }
}

}  // namespace

double float_result(Op op, const Operands& operands) {
  using enum Op;
  const auto [a, b, c] = operands.real;
  const int64_t number = operands.integer[0];
  int exponent = 0;
  switch (op) {
    case v_add_f16:
    case v_add_f32:
    case v_add_f64:
    case v_pk_add_f16: return a + b;
    case v_sub_f16:
    case v_sub_f32: return a - b;
    case v_subrev_f16:
    case v_subrev_f32: return b - a;
    case v_mul_f16:
    case v_mul_f32:
    case v_mul_f64:
    case v_pk_mul_f16: return a * b;
    case v_mul_legacy_f32: return a == 0 || b == 0 ? 0 : a * b;
    case v_fma_legacy_f32: return a == 0 || b == 0 ? c + 0.0 : std::fmaf(a, b, c);
    case v_fma_f32:
    case v_fmac_f32:
    case v_fmamk_f32:
    case v_fmaak_f32:
    case v_fma_mix_f32:
    case v_fma_mixlo_f16:
    case v_fma_mixhi_f16: return std::fmaf(a, b, c);
    case v_fma_f16:
    case v_fmac_f16:
    case v_fmamk_f16:
    case v_fmaak_f16:
    case v_pk_fma_f16:
    case v_fma_f64: return std::fma(a, b, c);
    case v_min_f16:
    case v_min_f32:
    case v_min_f64:
    case v_pk_min_f16: return smaller(a, b);
    case v_max_f16:
    case v_max_f32:
    case v_max_f64:
    case v_pk_max_f16: return larger(a, b);
    case v_min3_f16:
    case v_min3_f32: return smaller(smaller(a, b), c);
    case v_max3_f16:
    case v_max3_f32: return larger(larger(a, b), c);
    case v_med3_f16:
    case v_med3_f32: return median(a, b, c);
    case v_ldexp_f16: return std::ldexp(a, static_cast<int16_t>(operands.integer[1]));
    case v_ldexp_f32:
    case v_ldexp_f64: return std::ldexp(a, static_cast<int>(operands.integer[1]));
    case v_frexp_mant_f16:
    case v_frexp_mant_f32:
    case v_frexp_mant_f64: return std::frexp(a, &exponent);
    case v_trunc_f16:
    case v_trunc_f32:
    case v_trunc_f64: return std::trunc(a);
    case v_ceil_f16:
    case v_ceil_f32:
    case v_ceil_f64: return std::ceil(a);
    case v_floor_f16:
    case v_floor_f32:
    case v_floor_f64: return std::floor(a);
    case v_rndne_f16:
    case v_rndne_f32:
    case v_rndne_f64: return std::nearbyint(a);
    case v_fract_f16: return fraction(a, 1 - 0x1p-11);
    case v_fract_f32: return fraction(a, 1 - 0x1p-24);
    case v_fract_f64: return fraction(a, 1 - 0x1p-53);
    case v_rcp_f16:
    case v_rcp_f32:
    case v_rcp_iflag_f32:
    case v_rcp_f64: return 1 / a;
    case v_rsq_f16:
    case v_rsq_f32:
    case v_rsq_f64: return 1 / std::sqrt(a);
    case v_sqrt_f16:
    case v_sqrt_f32:
    case v_sqrt_f64: return std::sqrt(a);
    case v_exp_f16:
    case v_exp_f32: return std::exp2(a);
    case v_log_f16:
    case v_log_f32: return std::log2(a);
    case v_sin_f16:
    case v_sin_f32: return std::sin(radians(a));
    case v_cos_f16:
    case v_cos_f32: return std::cos(radians(a));
    case v_div_fixup_f32:
    case v_div_fixup_f64: return fix_quotient(a, b, c);
    case v_cubeid_f32: return cube_face(a, b, c).id;
    case v_cubesc_f32: return cube_face(a, b, c).s;
    case v_cubetc_f32: return cube_face(a, b, c).t;
    case v_cubema_f32: return cube_face(a, b, c).major;
    case v_cvt_f16_f32:
    case v_cvt_f32_f16:
    case v_cvt_f32_f64:
    case v_cvt_f64_f32: return a;
    case v_cvt_f16_i16:
    case v_cvt_f16_u16:
    case v_cvt_f32_i32:
    case v_cvt_f32_u32:
    case v_cvt_f64_i32:
    case v_cvt_f64_u32: return number;
    case v_cvt_f32_ubyte0: return number & 255;
    case v_cvt_f32_ubyte1: return number >> 8 & 255;
    case v_cvt_f32_ubyte2: return number >> 16 & 255;
    case v_cvt_f32_ubyte3: return number >> 24 & 255;
    case v_cvt_off_f32_i4: return sign_extend(number, 4) / 16.0;
    default: throw Fault("the emulator lacks this instruction");
  }
}

int64_t integer_result(Op op, const Operands& operands) {
  using enum Op;
  const auto [a, b, c] = operands.integer;
  const auto ua = static_cast<uint64_t>(a), ub = static_cast<uint64_t>(b);
  switch (op) {
    case v_mov_b32: return a;
    case v_add_nc_u32:
    case v_add_nc_i32:
    case v_add_nc_u16:
    case v_add_nc_i16:
    case v_pk_add_u16:
    case v_pk_add_i16:
    case v_add_co_u32:
    case v_add_co_ci_u32:
    case v_add3_u32: return a + b + c;
    case v_sub_nc_u32:
    case v_sub_nc_i32:
    case v_sub_nc_u16:
    case v_sub_nc_i16:
    case v_pk_sub_u16:
    case v_pk_sub_i16:
    case v_sub_co_u32:
    case v_sub_co_ci_u32: return a - b - c;
    case v_subrev_nc_u32:
    case v_subrev_co_u32:
    case v_subrev_co_ci_u32: return b - a - c;
    case v_mul_lo_u16:
    case v_pk_mul_lo_u16:
    case v_mul_lo_u32:
    case v_mad_u16:
    case v_mad_i16:
    case v_pk_mad_u16:
    case v_pk_mad_i16:
    case v_mad_u32_u16:
    case v_mad_i32_i16:
    case v_mad_u64_u32:
    case v_mad_i64_i32: return ua * ub + c;
    case v_mul_hi_u32:
    case v_mul_hi_i32: return ua * ub >> 32;
    case v_mul_u32_u24:
    case v_mad_u32_u24: return (a & 0xffffff) * (b & 0xffffff) + c;
    case v_mul_i32_i24:
    case v_mad_i32_i24: return sign_extend(a, 24) * sign_extend(b, 24) + c;
    case v_mul_hi_u32_u24: return (a & 0xffffff) * (b & 0xffffff) >> 32;
    case v_mul_hi_i32_i24: return sign_extend(a, 24) * sign_extend(b, 24) >> 32;
    case v_min_i32:
    case v_min_u32:
    case v_min_i16:
    case v_min_u16:
    case v_pk_min_i16:
    case v_pk_min_u16: return std::min(a, b);
    case v_max_i32:
    case v_max_u32:
    case v_max_i16:
    case v_max_u16:
    case v_pk_max_i16:
    case v_pk_max_u16: return std::max(a, b);
    case v_min3_i32:
    case v_min3_u32:
    case v_min3_i16:
    case v_min3_u16: return std::min({a, b, c});
    case v_max3_i32:
    case v_max3_u32:
    case v_max3_i16:
    case v_max3_u16: return std::max({a, b, c});
    case v_med3_i32:
    case v_med3_u32:
    case v_med3_i16:
    case v_med3_u16: return std::clamp(c, std::min(a, b), std::max(a, b));
    case v_lshlrev_b16:
    case v_pk_lshlrev_b16: return ub << (a & 15);
    case v_lshlrev_b32: return ub << (a & 31);
    case v_lshlrev_b64: return ub << (a & 63);
    case v_lshrrev_b16:
    case v_pk_lshrrev_b16:
    case v_ashrrev_i16:
    case v_pk_ashrrev_i16: return b >> (a & 15);
    case v_lshrrev_b32:
    case v_ashrrev_i32: return b >> (a & 31);
    case v_lshrrev_b64: return ub >> (a & 63);
    case v_ashrrev_i64: return b >> (a & 63);
    case v_not_b32: return ~a;
    case v_and_b32: return a & b;
    case v_or_b32:
    case v_or3_b32: return a | b | c;
    case v_xor_b32:
    case v_xor3_b32: return a ^ b ^ c;
    case v_xnor_b32: return ~(a ^ b);
    case v_and_or_b32: return (a & b) | c;
    case v_xad_u32: return (a ^ b) + c;
    case v_lshl_add_u32: return (ua << (b & 31)) + c;
    case v_add_lshl_u32: return (ua + ub) << (c & 31);
    case v_lshl_or_b32: return ua << (b & 31) | c;
    case v_bfi_b32: return (a & b) | (~a & c);
    case v_bfe_u32: return a >> (b & 31) & low_bits(c & 31);
    case v_bfe_i32: return sign_extend(a >> (b & 31), c & 31);
    case v_bfm_b32: return low_bits(a & 31) << (b & 31);
    case v_alignbit_b32: return (ua << 32 | ub) >> (c & 31);
    case v_alignbyte_b32: return (ua << 32 | ub) >> 8 * (c & 3);
    case v_perm_b32: return permute_bytes(ua << 32 | ub, c);
    case v_bfrev_b32: return reverse_bits(a, 32);
    case v_ffbh_u32:
    case v_ffbh_i32: return leading_bit(a < 0 ? ~a : a, 32);
    case v_ffbl_b32: return first_bit(a);
    case v_bcnt_u32_b32: return std::popcount(ua) + b;
    case v_mbcnt_lo_u32_b32: return std::popcount(ua & low_bits(operands.lane)) + b;
    case v_mbcnt_hi_u32_b32: return std::popcount(ua << 32 & low_bits(operands.lane)) + b;
    case v_sad_u8: return byte_distance(a, b) + c;
    case v_sad_u32: return std::abs(a - b) + c;
    case v_dot2_i32_i16:
    case v_dot2_u32_u16: return dot_product(a, b, 16, op == v_dot2_i32_i16) + c;
    case v_dot4_i32_i8:
    case v_dot4_u32_u8: return dot_product(a, b, 8, op == v_dot4_i32_i8) + c;
    case v_cvt_pk_u16_u32: return halves(saturate(a, 0, UINT16_MAX), saturate(b, 0, UINT16_MAX));
    case v_cvt_pk_i16_i32: return halves(saturate(a, INT16_MIN, INT16_MAX), saturate(b, INT16_MIN, INT16_MAX));
    default: return converted_result(op, operands);
  }
}

uint64_t atomic_result(const isa::OpInfo& op, unsigned width, uint64_t old, uint64_t data, uint64_t compare) {
  const auto named = [&](std::string_view part) { return op.name.find(part) != std::string_view::npos; };
  const auto real = [&](uint64_t bits) { return width == 32 ? as_float(bits) : std::bit_cast<double>(bits); };
  const bool is_float = named("_f"), is_signed = named("_smin") || named("_smax") || named("_i");
  const bool data_is_less = is_float    ? real(data) < real(old)
                            : is_signed ? sign_extend(data, width) < sign_extend(old, width)
                                        : data < old;
  if (named("cmp")) return old == compare ? data : old;
  if (named("swap") || named("wrxchg")) return data;
  if (named("add")) return is_float ? float_bits(real(old) + real(data)) : old + data;
  if (named("sub")) return old - data;
  if (named("min")) return data_is_less ? data : old;
  if (named("max")) return data_is_less ? old : data;
  if (named("and")) return old & data;
  return named("xor") ? old ^ data : old | data;
}

}  // namespace fossilstat::rdna::emulator
