#include "compiler/rdna/isa/buffer_format.h"

#include <algorithm>
#include <string_view>

namespace fossilstat::rdna::isa {
namespace {

// Formats are numbered from 1, through each layout's run of numeric types.
constexpr auto buffer_formats = [] {
  struct Run {
    std::array<uint8_t, 4> bits;
    Numeric first, last;
  };
  using enum Numeric;
  constexpr std::array<Run, 14> runs = {{
      {{8}, Unorm, Sint},
      {{16}, Unorm, Float},
      {{8, 8}, Unorm, Sint},
      {{32}, Uint, Float},
      {{16, 16}, Unorm, Float},
      {{11, 11, 10}, Unorm, Float},
      {{10, 11, 11}, Unorm, Float},
      {{2, 10, 10, 10}, Unorm, Sint},
      {{10, 10, 10, 2}, Unorm, Sint},
      {{8, 8, 8, 8}, Unorm, Sint},
      {{32, 32}, Uint, Float},
      {{16, 16, 16, 16}, Unorm, Float},
      {{32, 32, 32}, Uint, Float},
      {{32, 32, 32, 32}, Uint, Float},
  }};
  std::array<BufferFormat, 77> formats;
  size_t count = 0;
  for (const Run& run : runs)
    for (auto type = static_cast<unsigned>(run.first); type <= static_cast<unsigned>(run.last); ++type)
      formats.at(count++) = {run.bits, static_cast<Numeric>(type)};
  return formats;
}();

}  // namespace

std::optional<BufferFormat> buffer_format(unsigned number) {
  if (number == 0 || number > buffer_formats.size()) return std::nullopt;
  return buffer_formats[number - 1];
}

std::optional<uint8_t> number_of(const BufferFormat& format) {
  const auto* found = std::ranges::find(buffer_formats, format);
  if (found == buffer_formats.end()) return std::nullopt;
  return found - buffer_formats.begin() + 1;
}

std::string name_of(const BufferFormat& format) {
  constexpr std::array<std::string_view, 7> numerics = {"UNORM", "SNORM", "USCALED", "SSCALED",
                                                        "UINT",  "SINT",  "FLOAT"};
  std::string name = "BUF_FMT_";
  for (unsigned channel = format.channels(); channel-- > 0;) name += std::to_string(format.bits[channel]) + "_";
  return name.append(numerics[static_cast<unsigned>(format.numeric)]);
}

}  // namespace fossilstat::rdna::isa
