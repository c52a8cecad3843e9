#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

// The unified formats of gfx10, which typed buffer instructions and descriptors name by number.
namespace fossilstat::builtin::isa {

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

}  // namespace fossilstat::builtin::isa
