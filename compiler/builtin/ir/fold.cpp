#include "compiler/builtin/ir/fold.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

namespace fossilstat::builtin::ir {
namespace {

constexpr uint64_t half_infinity = 0x7c00;

uint64_t encode_half(double number, bool towards_zero) {
  const uint64_t sign = std::signbit(number) ? 0x8000 : 0;
  if (std::isnan(number)) return sign | 0x7e00;
  if (std::isinf(number)) return sign | half_infinity;
  if (number == 0) return sign;
  const int exponent = std::max(std::ilogb(number), -14);
  const double steps = std::ldexp(std::fabs(number), 10 - exponent);
  // The leading bit of a normal number, and any carry out of it, adds to the exponent field.
  const uint64_t pattern = (static_cast<uint64_t>(exponent + 14) << 10) +
                           static_cast<uint64_t>(towards_zero ? steps : std::nearbyint(steps));
  return sign | std::min(pattern, towards_zero ? half_infinity - 1 : half_infinity);
}

uint64_t highest_bit(uint64_t value) { return static_cast<uint64_t>(std::bit_width(value)) - 1; }

uint64_t reverse_bits(uint64_t value, unsigned bits) {
  uint64_t reversed = 0;
  for (unsigned bit = 0; bit < bits; ++bit) reversed |= (value >> bit & 1) << (bits - 1 - bit);
  return reversed;
}

uint64_t fold_signed_division(Op op, int64_t a, int64_t b) {
  if (b == 0) return 0;
  if (b == -1) return op == Op::IDiv ? 0 - static_cast<uint64_t>(a) : 0;
  if (op == Op::IDiv) return a / b;
  const int64_t remainder = a % b;
  return op == Op::IMod && remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

uint64_t dot_of_bytes(uint64_t a, uint64_t b, bool is_signed) {
  const auto byte = [&](uint64_t word) -> int64_t { return is_signed ? sign_extend(word, 8) : word & 0xff; };
  uint64_t sum = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) sum += byte(a >> shift) * byte(b >> shift);
  return sum;
}

std::optional<uint64_t> fold_integer(Op op, unsigned bits, uint64_t a, uint64_t b, uint64_t c) {
  const int64_t sa = sign_extend(a, bits);
  const int64_t sb = sign_extend(b, bits);
  const unsigned count = b & (bits - 1);
  const auto saturate16 = [](int64_t value) { return std::clamp<int64_t>(value, INT16_MIN, INT16_MAX) & 0xffff; };
  switch (op) {
    case Op::IAdd: return a + b;
    case Op::ISub: return a - b;
    case Op::IMul: return a * b;
    case Op::UMulHigh: return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b >> bits);
    case Op::IMulHigh: return static_cast<uint64_t>(static_cast<__int128_t>(sa) * sb >> bits);
    case Op::UDiv: return b == 0 ? 0 : a / b;
    case Op::UMod: return b == 0 ? 0 : a % b;
    case Op::IDiv:
    case Op::IRem:
    case Op::IMod: return fold_signed_division(op, sa, sb);
    case Op::IAbs: return sa < 0 ? 0 - a : a;
    case Op::IMin: return std::min(sa, sb);
    case Op::IMax: return std::max(sa, sb);
    case Op::UMin: return std::min(a, b);
    case Op::UMax: return std::max(a, b);
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Not: return ~a;
    case Op::Shl: return a << count;
    case Op::IShr: return sa >> count;
    case Op::UShr: return a >> count;
    case Op::UBfe: return a >> count & width_mask(c & 31);
    case Op::IBfe: return (c & 31) == 0 ? 0 : sign_extend(sa >> count, c & 31);
    case Op::BitReverse: return reverse_bits(a, bits);
    case Op::BitCount: return std::popcount(a);
    case Op::FindLsb: return a == 0 ? -1 : std::countr_zero(a);
    case Op::UFindMsb: return highest_bit(a);
    case Op::IFindMsb: return highest_bit(sa < 0 ? ~sa : sa);
    case Op::IEq: return a == b;
    case Op::INe: return a != b;
    case Op::ILt: return sa < sb;
    case Op::IGe: return sa >= sb;
    case Op::ULt: return a < b;
    case Op::UGe: return a >= b;
    case Op::Select: return a != 0 ? b : c;
    case Op::U2U:
    case Op::Low: return a;
    case Op::I2I: return sa;
    case Op::High: return a >> 32;
    case Op::Pack64: return a | b << 32;
    case Op::Pack32: return a | b << 16;
    case Op::SDot4:
    case Op::UDot4: return dot_of_bytes(a, b, op == Op::SDot4) + c;
    case Op::PackUint16: return std::min<uint64_t>(a, 0xffff) | std::min<uint64_t>(b, 0xffff) << 16;
    case Op::PackSint16: return saturate16(sa) | saturate16(sb) << 16;
    default: return std::nullopt;
  }
}

double saturate(double number, double low) { return std::isnan(number) ? 0 : std::clamp(number, low, 1.0); }

// The operations that give a float. Doubles hold every narrower sum, product and quotient closely enough for the
// second rounding to be harmless.
std::optional<double> fold_real(Op op, unsigned bits, double a, double b, double c) {
  int exponent = 0;
  switch (op) {
    case Op::FAdd: return a + b;
    case Op::FSub: return a - b;
    case Op::FMul: return a * b;
    case Op::FMulZ: return a == 0 || b == 0 ? 0 : a * b;
    case Op::FFmaZ: return a == 0 || b == 0 ? c + 0.0 : fold_real(Op::FFma, bits, a, b, c);
    case Op::FDiv: return a / b;
    case Op::FFma:
      return bits == 32 ? std::fmaf(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c))
                        : std::fma(a, b, c);
    case Op::FSat: return saturate(a, 0);
    case Op::FSign: return a > 0 ? 1 : a < 0 ? -1 : 0;
    case Op::FMin: return a == b && std::signbit(b) ? b : a == b ? a : std::fmin(a, b);
    case Op::FMax: return a == b && std::signbit(a) ? b : a == b ? a : std::fmax(a, b);
    case Op::FFloor: return std::floor(a);
    case Op::FCeil: return std::ceil(a);
    case Op::FTrunc: return std::trunc(a);
    case Op::FRoundEven: return std::nearbyint(a);
    case Op::FFract: return std::min(a - std::floor(a), decode_float(encode_float(1, bits) - 1, bits));
    case Op::FRcp:
    case Op::FRcpRough: return 1 / a;
    case Op::FRsq:
    case Op::FRsqRough: return 1 / std::sqrt(a);
    case Op::FSqrt: return std::sqrt(a);
    case Op::FExp2: return std::exp2(a);
    case Op::FLog2: return std::log2(a);
    case Op::FSinTurns: return std::sin(2 * std::numbers::pi * (a - std::trunc(a)));
    case Op::FCosTurns: return std::cos(2 * std::numbers::pi * (a - std::trunc(a)));
    case Op::FrexpMant: return std::frexp(a, &exponent);
    case Op::F2F: return a;
    default: return std::nullopt;
  }
}

// Conversions saturate at 32 bits or more, as the hardware's do.
uint64_t float_to_integer(double number, unsigned bits, bool is_signed) {
  bits = std::max(bits, 32u);
  if (std::isnan(number)) return 0;
  const unsigned magnitude_bits = is_signed ? bits - 1 : bits;
  const double limit = std::ldexp(1, static_cast<int>(magnitude_bits));
  if (number >= limit) return width_mask(magnitude_bits);
  if (is_signed) return static_cast<int64_t>(std::max(number, -limit));
  return number > 0 ? static_cast<uint64_t>(number) : 0;
}

std::optional<uint64_t> fold_real_to_bits(Op op, unsigned result_bits, double a, double b) {
  const auto norm = [](double number, double low, double scale) {
    return static_cast<uint64_t>(static_cast<int64_t>(std::nearbyint(saturate(number, low) * scale))) & 0xffff;
  };
  switch (op) {
    case Op::FEq: return a == b;
    case Op::FLg: return a < b || a > b;
    case Op::FLt: return a < b;
    case Op::FGe: return a >= b;
    case Op::F2I: return float_to_integer(a, result_bits, true);
    case Op::F2U: return float_to_integer(a, result_bits, false);
    case Op::FrexpExp: return a == 0 || !std::isfinite(a) ? 0 : std::ilogb(a) + 1;
    case Op::PackHalfRtz: return encode_half(a, true) | encode_half(b, true) << 16;
    case Op::PackUnorm16: return norm(a, 0, 65535) | norm(b, 0, 65535) << 16;
    case Op::PackSnorm16: return norm(a, -1, 32767) | norm(b, -1, 32767) << 16;
    default: return std::nullopt;
  }
}

template <class Integer>
uint64_t integer_to_float(Integer value, unsigned bits) {
  // Through a double, a 64-bit integer would be rounded twice.
  return encode_float(bits == 32 ? static_cast<float>(value) : static_cast<double>(value), bits);
}

std::optional<uint64_t> fold_floating(Op op, unsigned result_bits, unsigned bits, const std::array<uint64_t, 3>& in,
                                      bool keep_denormals_32) {
  const auto flush = [&](uint64_t pattern, unsigned width) {
    return width == 32 && !keep_denormals_32 && (pattern & 0x7f800000) == 0 ? pattern & 0x80000000 : pattern;
  };
  const uint64_t sign_bit = uint64_t{1} << (bits - 1);
  if (op == Op::FNeg) return in[0] ^ sign_bit;
  if (op == Op::FAbs) return in[0] & ~sign_bit;
  if (op == Op::I2F) return integer_to_float(sign_extend(in[0], bits), result_bits);
  if (op == Op::U2F) return integer_to_float(in[0], result_bits);
  const auto number = [&](size_t index) { return decode_float(flush(in[index], bits), bits); };
  const std::optional<double> real = op == Op::Ldexp ? std::ldexp(number(0), static_cast<int32_t>(in[1]))
                                                     : fold_real(op, bits, number(0), number(1), number(2));
  if (real) return flush(encode_float(*real, result_bits), result_bits);
  return fold_real_to_bits(op, result_bits, number(0), number(1));
}

bool rounds_its_result(Op op) {
  return (op >= Op::FAdd && op <= Op::FFmaZ) || op == Op::Ldexp || (op >= Op::F2F && op <= Op::U2F);
}

bool is_denormal(uint64_t pattern, unsigned bits) {
  const uint64_t magnitude = pattern & width_mask(bits - 1);
  return magnitude != 0 && magnitude >> (bits == 16 ? 10 : bits == 32 ? 23 : 52) == 0;
}

}  // namespace

double decode_float(uint64_t pattern, unsigned bits) {
  if (bits == 64) return std::bit_cast<double>(pattern);
  if (bits == 32) return std::bit_cast<float>(static_cast<uint32_t>(pattern));
  const int exponent = static_cast<int>(pattern >> 10 & 31);
  const auto fraction = static_cast<double>(pattern & 1023);
  const double magnitude = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                           : exponent == 0 ? std::ldexp(fraction, -24)
                                           : std::ldexp(fraction + 1024, exponent - 25);
  return (pattern & 0x8000) != 0 ? -magnitude : magnitude;
}

uint64_t encode_float(double number, unsigned bits) {
  if (bits == 64) return std::bit_cast<uint64_t>(number);
  if (bits == 32) return std::bit_cast<uint32_t>(static_cast<float>(number));
  return encode_half(number, false);
}

std::optional<uint64_t> fold(Op op, unsigned result_bits, unsigned operand_bits, std::span<const uint64_t> operands,
                             bool keep_denormals_32) {
  std::array<uint64_t, 3> in{};
  std::copy(operands.begin(), operands.end(), in.begin());
  const std::optional<uint64_t> result = has_trait(op, trait::floating)
                                             ? fold_floating(op, result_bits, operand_bits, in, keep_denormals_32)
                                             : fold_integer(op, operand_bits, in[0], in[1], in[2]);
  if (!result) return std::nullopt;
  return *result & width_mask(result_bits);
}

std::optional<uint64_t> fold(Op op, unsigned result_bits, unsigned operand_bits, std::span<const uint64_t> operands,
                             const FloatMode& mode) {
  const std::optional<uint64_t> result = fold(op, result_bits, operand_bits, operands, mode.keep_denormals_32);
  if (!result || !has_trait(op, trait::floating)) return result;
  if (mode.truncates(result_bits) && rounds_its_result(op)) return std::nullopt;
  if (mode.keep_denormals_16_64) return result;
  const auto is_flushed = [](uint64_t pattern, unsigned bits) {
    return (bits == 16 || bits == 64) && is_denormal(pattern, bits);
  };
  const bool flushes = is_flushed(*result, result_bits) || std::ranges::any_of(operands, [&](uint64_t operand) {
                         return is_flushed(operand, operand_bits);
                       });
  return flushes ? std::nullopt : result;
}

}  // namespace fossilstat::builtin::ir
