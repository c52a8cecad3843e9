#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <vector>

#include "compiler/builtin/abi/abi.h"
#include "compiler/rdna/emulator/numbers.h"

// Vulkan's formats, apart from the compiler's own table of them, which this has to check.
namespace fossilstat::builtin::proof {

namespace emulator = rdna::emulator;

struct TexelFormat {
  VkFormat name = VK_FORMAT_UNDEFINED;
  isa::BufferFormat layout;
  bool blue_first = false;

  unsigned bytes() const { return layout.bytes(); }
  bool is_integer() const { return layout.numeric == isa::Numeric::Uint || layout.numeric == isa::Numeric::Sint; }
  emulator::Texel read(std::span<const uint8_t> from) const;
  void write(emulator::Texel texel, std::span<uint8_t> to) const;
};

const std::vector<TexelFormat>& texel_formats();
// These throw Error for a format that is not among those.
const TexelFormat& texel_format(VkFormat name);
const TexelFormat& texel_format(const isa::BufferFormat& layout);

}  // namespace fossilstat::builtin::proof
