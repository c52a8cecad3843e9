#include "compiler/rdna/emulator/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fossilstat::rdna::emulator {
namespace {

using isa::Op;

// The hardware's minimum and maximum pass over a NaN, and put -0 below +0.
double smaller(double a, double b) { return a < b || std::isnan(b) || (a == b && std::signbit(a)) ? a : b; }
double larger(double a, double b) { return a > b || std::isnan(b) || (a == b && std::signbit(b)) ? a : b; }

double median(double a, double b, double c) {
  if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return smaller(smaller(a, b), c);
  return larger(smaller(a, b), smaller(larger(a, b), c));
}

double fraction(double a, double below_one) { return std::isfinite(a) ? std::min(a - std::floor(a), below_one) : NAN; }
double radians(double turns) { return 2 * std::numbers::pi * (turns - std::nearbyint(turns)); }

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

// The masked form passes over the bytes that are zero in `b`.
int64_t byte_distance(int64_t a, int64_t b, bool masked) {
  int64_t sum = 0;
  for (unsigned at = 0; at < 32; at += 8)
    if (!masked || (b >> at & 255) != 0) sum += std::abs((a >> at & 255) - (b >> at & 255));
  return sum;
}

int64_t halves(uint64_t low, uint64_t high) { return (low & 0xffff) | (high & 0xffff) << 16; }

int64_t byte_means(int64_t a, int64_t b, int64_t rounds_up) {
  int64_t means = 0;
  for (unsigned at = 0; at < 32; at += 8)
    means |= ((a >> at & 255) + (b >> at & 255) + (rounds_up >> at & 1)) / 2 << at;
  return means;
}

int64_t with_byte(int64_t bytes, int64_t which, double value) {
  const unsigned at = 8 * (which & 3);
  return (bytes & ~(int64_t{255} << at)) | saturate(std::nearbyint(value), 0, 255) << at;
}

double dot_of_halves(int64_t a, int64_t b) {
  return half_value(a) * half_value(b) + half_value(a >> 16) * half_value(b >> 16);
}

// The product of two floats is exact in a double. Rounding the sum twice can err only where the first gives a tie.
inline double fused_single(double a, double b, double c, Fusion fusion) {
  if (fusion == Fusion::Split) return static_cast<float>(a * b) + c;
  const double sum = a * b + c;
  const bool may_tie = (std::bit_cast<uint64_t>(sum) & low_bits(28)) == 0 && sum != static_cast<float>(sum);
  return may_tie && fusion == Fusion::Rounded ? std::fmaf(a, b, c) : sum;
}

constexpr uint64_t as_unsigned(int64_t value) { return value; }

// The loop is inside each case, so that the opcode is looked at once for a wave. a, b and c are a lane's sources.
#define EACH(expression)                                                                          \
  for (unsigned lane = operands.first; lane < operands.end; ++lane) {                             \
    [[maybe_unused]] const auto a = sources[0][lane], b = sources[1][lane], c = sources[2][lane]; \
    results[lane] = expression;                                                                   \
  }                                                                                               \
  return

// Integers made of floats.
void converted_results(Op op, const Operands& operands, int64_t* results) {
  using enum Op;
  const auto& sources = operands.real;
  switch (op) {
    case v_cvt_i32_f32:
    case v_cvt_i32_f64: EACH(saturate(a, INT32_MIN, INT32_MAX));
    case v_cvt_u32_f32:
    case v_cvt_u32_f64: EACH(saturate(a, 0, UINT32_MAX));
    case v_cvt_i16_f16: EACH(saturate(a, INT16_MIN, INT16_MAX));
    case v_cvt_u16_f16: EACH(saturate(a, 0, UINT16_MAX));
    case v_cvt_rpi_i32_f32: EACH(saturate(std::floor(a + 0.5), INT32_MIN, INT32_MAX));
    case v_cvt_flr_i32_f32: EACH(saturate(std::floor(a), INT32_MIN, INT32_MAX));
    case v_frexp_exp_i16_f16:
    case v_frexp_exp_i32_f32:
    case v_frexp_exp_i32_f64: EACH(std::isfinite(a) && a != 0 ? std::ilogb(a) + 1 : 0);
    case v_cvt_pkrtz_f16_f32: EACH(halves(half_bits(a, Rounding::TowardZero), half_bits(b, Rounding::TowardZero)));
    case v_pack_b32_f16: EACH(halves(operands.integer[0][lane], operands.integer[1][lane]));
    case v_cvt_pknorm_i16_f16:
    case v_cvt_pknorm_i16_f32: EACH(halves(normalized_bits(a, 16, true), normalized_bits(b, 16, true)));
    case v_cvt_pknorm_u16_f16:
    case v_cvt_pknorm_u16_f32: EACH(halves(normalized_bits(a, 16, false), normalized_bits(b, 16, false)));
    case v_cvt_pk_u8_f32: EACH(with_byte(operands.integer[2][lane], operands.integer[1][lane], a));
    default: throw lacks("this instruction");
  }
}

}  // namespace

void float_results(Op op, const Operands& operands, double* results) {
  using enum Op;
  const auto& sources = operands.real;
  const int64_t* numbers = operands.integer[0];
  const Fusion fusion = operands.fusion;
  int exponent = 0;
  switch (op) {
    case v_add_f16:
    case v_add_f32:
    case v_add_f64:
    case v_pk_add_f16: EACH(a + b);
    case v_sub_f16:
    case v_sub_f32: EACH(a - b);
    case v_subrev_f16:
    case v_subrev_f32: EACH(b - a);
    case v_mul_f16:
    case v_mul_f32:
    case v_mul_f64:
    case v_pk_mul_f16: EACH(a * b);
    case v_mul_legacy_f32: EACH(a == 0 || b == 0 ? 0 : a * b);
    case v_fma_legacy_f32:
    case v_fmac_legacy_f32: EACH(a == 0 || b == 0 ? c + 0.0 : fused_single(a, b, c, fusion));
    case v_fma_f32:
    case v_fmac_f32:
    case v_fmamk_f32:
    case v_fmaak_f32:
    case v_fma_mix_f32:
    case v_fma_mixlo_f16:
    case v_fma_mixhi_f16: EACH(fused_single(a, b, c, fusion));
    case v_fma_f16:
    case v_fmac_f16:
    case v_fmamk_f16:
    case v_fmaak_f16:
    case v_pk_fmac_f16:
    case v_pk_fma_f16: EACH((fusion == Fusion::Split ? half_value(half_bits(a * b)) : a * b) + c);
    case v_fma_f64: EACH(fusion == Fusion::Split ? a * b + c : std::fma(a, b, c));
    case v_dot2_f32_f16:
    case v_dot2c_f32_f16: EACH(dot_of_halves(numbers[lane], operands.integer[1][lane]) + c);
    case v_min_f16:
    case v_min_f32:
    case v_min_f64:
    case v_pk_min_f16: EACH(smaller(a, b));
    case v_max_f16:
    case v_max_f32:
    case v_max_f64:
    case v_pk_max_f16: EACH(larger(a, b));
    case v_min3_f16:
    case v_min3_f32: EACH(smaller(smaller(a, b), c));
    case v_max3_f16:
    case v_max3_f32: EACH(larger(larger(a, b), c));
    case v_med3_f16:
    case v_med3_f32: EACH(median(a, b, c));
    case v_ldexp_f16: EACH(std::ldexp(a, static_cast<int16_t>(operands.integer[1][lane])));
    case v_ldexp_f32:
    case v_ldexp_f64: EACH(std::ldexp(a, static_cast<int>(operands.integer[1][lane])));
    case v_frexp_mant_f16:
    case v_frexp_mant_f32:
    case v_frexp_mant_f64: EACH(std::frexp(a, &exponent));
    case v_trunc_f16:
    case v_trunc_f32:
    case v_trunc_f64: EACH(std::trunc(a));
    case v_ceil_f16:
    case v_ceil_f32:
    case v_ceil_f64: EACH(std::ceil(a));
    case v_floor_f16:
    case v_floor_f32:
    case v_floor_f64: EACH(std::floor(a));
    case v_rndne_f16:
    case v_rndne_f32:
    case v_rndne_f64: EACH(std::nearbyint(a));
    case v_fract_f16: EACH(fraction(a, 1 - 0x1p-11));
    case v_fract_f32: EACH(fraction(a, 1 - 0x1p-24));
    case v_fract_f64: EACH(fraction(a, 1 - 0x1p-53));
    case v_rcp_f16:
    case v_rcp_f32:
    case v_rcp_iflag_f32:
    case v_rcp_f64: EACH(1 / a);
    case v_rsq_f16:
    case v_rsq_f32:
    case v_rsq_f64: EACH(1 / std::sqrt(a));
    case v_sqrt_f16:
    case v_sqrt_f32:
    case v_sqrt_f64: EACH(std::sqrt(a));
    case v_exp_f16:
    case v_exp_f32: EACH(std::exp2(a));
    case v_log_f16:
    case v_log_f32: EACH(std::log2(a));
    case v_sin_f16:
    case v_sin_f32: EACH(std::sin(radians(a)));
    case v_cos_f16:
    case v_cos_f32: EACH(std::cos(radians(a)));
    case v_div_fixup_f32:
    case v_div_fixup_f64: EACH(fix_quotient(a, b, c));
    case v_cubeid_f32: EACH(cube_face(a, b, c).id);
    case v_cubesc_f32: EACH(cube_face(a, b, c).s);
    case v_cubetc_f32: EACH(cube_face(a, b, c).t);
    case v_cubema_f32: EACH(cube_face(a, b, c).major);
    case v_cvt_f16_f32:
    case v_cvt_f32_f16:
    case v_cvt_f32_f64:
    case v_cvt_f64_f32: EACH(a);
    case v_cvt_f16_i16:
    case v_cvt_f16_u16:
    case v_cvt_f32_i32:
    case v_cvt_f32_u32:
    case v_cvt_f64_i32:
    case v_cvt_f64_u32: EACH(numbers[lane]);
    case v_cvt_f32_ubyte0: EACH(numbers[lane] & 255);
    case v_cvt_f32_ubyte1: EACH(numbers[lane] >> 8 & 255);
    case v_cvt_f32_ubyte2: EACH(numbers[lane] >> 16 & 255);
    case v_cvt_f32_ubyte3: EACH(numbers[lane] >> 24 & 255);
    case v_cvt_off_f32_i4: EACH(sign_extend(numbers[lane], 4) / 16.0);
    default: throw lacks("this instruction");
  }
}

void integer_results(Op op, const Operands& operands, int64_t* results) {
  using enum Op;
  const auto& sources = operands.integer;
  switch (op) {
    case v_mov_b32: EACH(a);
    case v_add_nc_u32:
    case v_add_nc_i32:
    case v_add_nc_u16:
    case v_add_nc_i16:
    case v_pk_add_u16:
    case v_pk_add_i16:
    case v_add_co_u32:
    case v_add_co_ci_u32:
    case v_add3_u32: EACH(a + b + c);
    case v_sub_nc_u32:
    case v_sub_nc_i32:
    case v_sub_nc_u16:
    case v_sub_nc_i16:
    case v_pk_sub_u16:
    case v_pk_sub_i16:
    case v_sub_co_u32:
    case v_sub_co_ci_u32: EACH(a - b - c);
    case v_subrev_nc_u32:
    case v_subrev_co_u32:
    case v_subrev_co_ci_u32: EACH(b - a - c);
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
    case v_mad_i64_i32: EACH(as_unsigned(a) * as_unsigned(b) + c);
    case v_mul_hi_u32:
    case v_mul_hi_i32: EACH(as_unsigned(a) * as_unsigned(b) >> 32);
    case v_mul_u32_u24:
    case v_mad_u32_u24: EACH((a & 0xffffff) * (b & 0xffffff) + c);
    case v_mul_i32_i24:
    case v_mad_i32_i24: EACH(sign_extend(a, 24) * sign_extend(b, 24) + c);
    case v_mul_hi_u32_u24: EACH((a & 0xffffff) * (b & 0xffffff) >> 32);
    case v_mul_hi_i32_i24: EACH(sign_extend(a, 24) * sign_extend(b, 24) >> 32);
    case v_min_i32:
    case v_min_u32:
    case v_min_i16:
    case v_min_u16:
    case v_pk_min_i16:
    case v_pk_min_u16: EACH(std::min(a, b));
    case v_max_i32:
    case v_max_u32:
    case v_max_i16:
    case v_max_u16:
    case v_pk_max_i16:
    case v_pk_max_u16: EACH(std::max(a, b));
    case v_min3_i32:
    case v_min3_u32:
    case v_min3_i16:
    case v_min3_u16: EACH(std::min({a, b, c}));
    case v_max3_i32:
    case v_max3_u32:
    case v_max3_i16:
    case v_max3_u16: EACH(std::max({a, b, c}));
    case v_med3_i32:
    case v_med3_u32:
    case v_med3_i16:
    case v_med3_u16: EACH(std::clamp(c, std::min(a, b), std::max(a, b)));
    case v_lshlrev_b16:
    case v_pk_lshlrev_b16: EACH(as_unsigned(b) << (a & 15));
    case v_lshlrev_b32: EACH(as_unsigned(b) << (a & 31));
    case v_lshlrev_b64: EACH(as_unsigned(b) << (a & 63));
    case v_lshrrev_b16:
    case v_pk_lshrrev_b16:
    case v_ashrrev_i16:
    case v_pk_ashrrev_i16: EACH(b >> (a & 15));
    case v_lshrrev_b32:
    case v_ashrrev_i32: EACH(b >> (a & 31));
    case v_lshrrev_b64: EACH(as_unsigned(b) >> (a & 63));
    case v_ashrrev_i64: EACH(b >> (a & 63));
    case v_not_b32: EACH(~a);
    case v_and_b32: EACH(a & b);
    case v_or_b32:
    case v_or3_b32: EACH(a | b | c);
    case v_xor_b32:
    case v_xor3_b32: EACH(a ^ b ^ c);
    case v_xnor_b32: EACH(~(a ^ b));
    case v_and_or_b32: EACH((a & b) | c);
    case v_xad_u32: EACH((a ^ b) + c);
    case v_lshl_add_u32: EACH((as_unsigned(a) << (b & 31)) + c);
    case v_add_lshl_u32: EACH((as_unsigned(a) + as_unsigned(b)) << (c & 31));
    case v_lshl_or_b32: EACH(as_unsigned(a) << (b & 31) | c);
    case v_bfi_b32: EACH((a & b) | (~a & c));
    case v_bfe_u32: EACH(a >> (b & 31) & low_bits(c & 31));
    case v_bfe_i32: EACH(sign_extend(a >> (b & 31), c & 31));
    case v_bfm_b32: EACH(low_bits(a & 31) << (b & 31));
    case v_alignbit_b32: EACH((as_unsigned(a) << 32 | as_unsigned(b)) >> (c & 31));
    case v_alignbyte_b32: EACH((as_unsigned(a) << 32 | as_unsigned(b)) >> 8 * (c & 3));
    case v_perm_b32: EACH(permute_bytes(as_unsigned(a) << 32 | as_unsigned(b), c));
    case v_bfrev_b32: EACH(reverse_bits(a, 32));
    case v_ffbh_u32:
    case v_ffbh_i32: EACH(leading_bit(a < 0 ? ~a : a, 32));
    case v_ffbl_b32: EACH(first_bit(a));
    case v_bcnt_u32_b32: EACH(std::popcount(as_unsigned(a)) + b);
    case v_mbcnt_lo_u32_b32: EACH(std::popcount(as_unsigned(a) & low_bits(lane)) + b);
    case v_mbcnt_hi_u32_b32: EACH(std::popcount(as_unsigned(a) << 32 & low_bits(lane)) + b);
    case v_sad_u8:
    case v_msad_u8: EACH(byte_distance(a, b, op == v_msad_u8) + c);
    case v_lerp_u8: EACH(byte_means(a, b, c));
    case v_sad_u32: EACH(std::abs(a - b) + c);
    case v_dot2_i32_i16:
    case v_dot2_u32_u16: EACH(dot_product(a, b, 16, op == v_dot2_i32_i16) + c);
    case v_dot4c_i32_i8:
    case v_dot4_i32_i8:
    case v_dot4_u32_u8: EACH(dot_product(a, b, 8, op != v_dot4_u32_u8) + c);
    case v_cvt_pk_u16_u32: EACH(halves(saturate(a, 0, UINT16_MAX), saturate(b, 0, UINT16_MAX)));
    case v_cvt_pk_i16_i32: EACH(halves(saturate(a, INT16_MIN, INT16_MAX), saturate(b, INT16_MIN, INT16_MAX)));
    default: return converted_results(op, operands, results);
  }
}

#undef EACH

unsigned class_of(uint64_t bits, unsigned width) {
  const unsigned mantissa_width = width == 16 ? 10 : width == 32 ? 23 : 52;
  const uint64_t mantissa = bits & low_bits(mantissa_width), exponent = (bits & low_bits(width - 1)) >> mantissa_width;
  const bool largest = exponent == low_bits(width - 1 - mantissa_width);
  if (largest && mantissa != 0) return mantissa >> (mantissa_width - 1);
  const unsigned rank = largest ? 3 : exponent != 0 ? 2 : mantissa != 0;
  return lane_of(bits, width - 1) ? 5 - rank : 6 + rank;
}

uint64_t reverse_bits(uint64_t bits, unsigned width) {
  uint64_t reversed = 0;
  for (unsigned i = 0; i < width; ++i) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

}  // namespace fossilstat::rdna::emulator
