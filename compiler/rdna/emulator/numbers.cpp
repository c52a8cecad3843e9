#include "compiler/rdna/emulator/numbers.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace fossilstat::rdna::emulator {
namespace {

using isa::Numeric;

uint32_t unpack_channel(uint32_t bits, unsigned width, Numeric numeric) {
  const auto number = static_cast<double>(sign_extend(bits, width));
  switch (numeric) {
    case Numeric::Unorm: return float_bits(bits / static_cast<double>(low_bits(width)));
    case Numeric::Snorm: return float_bits(std::max(-1.0, number / static_cast<double>(low_bits(width - 1))));
    case Numeric::Uscaled: return float_bits(bits);
    case Numeric::Sscaled: return float_bits(number);
    case Numeric::Uint: return bits;
    case Numeric::Sint: return sign_extend(bits, width);
    case Numeric::Float: break;
  }
  // Floats of 10 and 11 bits are halves without the sign and the end of the mantissa.
  return width == 32 ? bits : float_bits(half_value(width == 16 ? bits : bits << (15 - width)));
}

uint64_t pack_channel(uint32_t value, unsigned width, Numeric numeric) {
  const auto unsigned_max = static_cast<int64_t>(low_bits(width)), signed_max = unsigned_max / 2;
  switch (numeric) {
    case Numeric::Unorm: return normalized_bits(as_float(value), width, false);
    case Numeric::Snorm: return normalized_bits(as_float(value), width, true);
    case Numeric::Uscaled: return saturate(as_float(value), 0, unsigned_max);
    case Numeric::Sscaled: return saturate(as_float(value), -signed_max - 1, signed_max);
    case Numeric::Uint: return saturate(value, 0, unsigned_max);
    case Numeric::Sint: return saturate(static_cast<int32_t>(value), -signed_max - 1, signed_max);
    case Numeric::Float: break;
  }
  if (width == 32) return value;
  return width == 16 ? half_bits(as_float(value)) : half_bits(std::max(as_float(value), 0.0F)) >> (15 - width);
}

bool rounds_outward(double value, Rounding rounding) { return rounding == (value > 0 ? Rounding::Up : Rounding::Down); }

}  // namespace

uint32_t float_bits(double value, Rounding rounding) {
  const uint32_t nearest = float_bits(value);
  const double excess = std::abs(as_float(nearest)) - std::abs(value);
  if (rounding == Rounding::Nearest) return nearest;
  return rounds_outward(value, rounding) ? nearest + (excess < 0) : nearest - (excess > 0);
}

double half_value(uint64_t bits) {
  const uint64_t exponent = bits >> 10 & 31, mantissa = bits & 1023;
  const double magnitude =
      exponent == 0 ? mantissa * 0x1p-24
                    : std::bit_cast<double>((exponent == 31 ? 2047 : exponent + 1008) << 52 | mantissa << 42);
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

uint16_t half_bits(double value, Rounding rounding) {
  const uint16_t sign = std::signbit(value) ? 0x8000 : 0;
  if (!std::isfinite(value)) return sign | (std::isnan(value) ? 0x7e00 : 0x7c00);
  const int exponent = std::max(static_cast<int>(std::bit_cast<uint64_t>(value) >> 52 & 2047) - 1023, -14);
  const double steps = std::abs(value) * std::bit_cast<double>(static_cast<uint64_t>(1033 - exponent) << 52);
  const int whole = static_cast<int>(steps);
  const double rest = steps - whole;
  const bool is_nearest = rounding == Rounding::Nearest, is_outward = rounds_outward(value, rounding);
  const bool goes_up = is_nearest ? rest > 0.5 || (rest == 0.5 && whole % 2 != 0) : is_outward && rest > 0;
  // A mantissa that rounds up to the next power of two carries into the exponent.
  return sign | std::min((exponent + 14) * 1024 + whole + goes_up, is_nearest || is_outward ? 0x7c00 : 0x7bff);
}

int64_t saturate(double value, int64_t low, int64_t high) {
  return std::isnan(value) ? 0 : static_cast<int64_t>(std::clamp<double>(value, low, high));
}

uint64_t normalized_bits(double value, unsigned width, bool is_signed) {
  const auto largest = static_cast<int64_t>(low_bits(width - is_signed));
  return saturate(std::nearbyint(value * largest), is_signed ? -largest : 0, largest) & low_bits(width);
}

uint32_t one_of(const isa::BufferFormat& format) {
  return format.numeric == Numeric::Uint || format.numeric == Numeric::Sint ? 1 : float_bits(1);
}

Texel unpack_texel(const isa::BufferFormat& format, std::span<const uint8_t> bytes) {
  Texel stored{}, texel = {0, 0, 0, one_of(format)};
  std::memcpy(stored.data(), bytes.data(), format.bytes());
  for (unsigned channel = 0, at = 0; channel < format.channels(); at += format.bits[channel++]) {
    const unsigned width = format.bits[channel];
    texel[channel] = unpack_channel(stored[at / 32] >> at % 32 & low_bits(width), width, format.numeric);
  }
  return texel;
}

void pack_texel(const isa::BufferFormat& format, const Texel& texel, std::span<uint8_t> bytes) {
  Texel stored{};
  for (unsigned channel = 0, at = 0; channel < format.channels(); at += format.bits[channel++]) {
    const unsigned width = format.bits[channel];
    stored[at / 32] |= (pack_channel(texel[channel], width, format.numeric) & low_bits(width)) << at % 32;
  }
  std::memcpy(bytes.data(), stored.data(), format.bytes());
}

}  // namespace fossilstat::rdna::emulator
