#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

// The unified formats of gfx10, which typed buffer instructions and descriptors name by number.
namespace fossilstat::rdna::isa {

enum class Numeric : uint8_t { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float };

struct BufferFormat {
  std::array<uint8_t, 4> bits{};  // of each channel, from the least significant; zero beyond the last
  Numeric numeric = Numeric::Uint;

  unsigned channels() const { return (bits[0] != 0) + (bits[1] != 0) + (bits[2] != 0) + (bits[3] != 0); }
  unsigned bytes() const { return (bits[0] + bits[1] + bits[2] + bits[3]) / 8; }
  bool operator==(const BufferFormat&) const = default;
};

std::optional<BufferFormat> buffer_format(unsigned number);
std::optional<uint8_t> number_of(const BufferFormat& format);
std::string name_of(const BufferFormat& format);  // "BUF_FMT_32_32_FLOAT"

// The last dword of an untyped buffer's descriptor: identity swizzle, 32-bit float, bounds checked in bytes.
inline constexpr uint32_t raw_buffer_word3 = 0x31016fac;

// The descriptor of a uniform or storage buffer.
constexpr std::array<uint32_t, 4> raw_buffer_descriptor(uint64_t address, uint32_t bytes) {
  return {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32) & 0xffff, bytes, raw_buffer_word3};
}

// The descriptor of a vertex or texel buffer, whose bounds are checked in elements. `format` is the hardware's; a
// vertex fetch brings its own.
constexpr std::array<uint32_t, 4> typed_buffer_descriptor(uint64_t address, uint32_t stride, uint32_t elements,
                                                          uint32_t format) {
  return {static_cast<uint32_t>(address), (static_cast<uint32_t>(address >> 32) & 0xffff) | stride << 16, elements,
          0x11000fac | format << 12};
}

}  // namespace fossilstat::rdna::isa
