#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "compiler/rdna/isa/buffer_format.h"

// Number formats. None of this is shared with the compiler's constant folder, which it has to check.
namespace fossilstat::rdna::emulator {

constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }
constexpr int64_t sign_extend(uint64_t value, unsigned width) {
  return width == 0 ? 0 : static_cast<int64_t>(value << (64 - width)) >> (64 - width);
}
inline float as_float(uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
inline uint32_t float_bits(double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); }

// Spreads every bit of a number over all of the result's.
constexpr uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15 + 0x632be59bd9b4e019;
  bits = (bits ^ bits >> 29) * 0xd6e8feb86659fd93;
  return bits ^ bits >> 32;
}
// From -1 up to 1.
constexpr double signed_fraction(uint64_t bits) { return static_cast<double>(static_cast<int64_t>(bits)) * 0x1p-63; }

enum class Rounding : uint8_t { Nearest, Up, Down, TowardZero };  // as MODE numbers them

uint32_t float_bits(double value, Rounding rounding);
double half_value(uint64_t bits);
uint16_t half_bits(double value, Rounding rounding = Rounding::Nearest);

// Truncates towards zero and saturates; NaN gives zero.
int64_t saturate(double value, int64_t low, int64_t high);
// A fraction of `width` bits, rounded to nearest.
uint64_t normalized_bits(double value, unsigned width, bool is_signed);

// The four dwords that a shader sees of an element: floats, or integers for Uint and Sint. Missing channels read as
// 0, 0, 0, 1.
using Texel = std::array<uint32_t, 4>;
uint32_t one_of(const isa::BufferFormat& format);
Texel unpack_texel(const isa::BufferFormat& format, std::span<const uint8_t> bytes);
void pack_texel(const isa::BufferFormat& format, const Texel& texel, std::span<uint8_t> bytes);

}  // namespace fossilstat::rdna::emulator
