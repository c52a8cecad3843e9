#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>

#include "compiler/builtin/abi/abi.h"
#include "compiler/rdna/isa/buffer_format.h"

namespace fossilstat::builtin::lower {

struct Format {
  isa::BufferFormat channels;  // in the order of memory; sRGB counts as Unorm
  bool is_bgr = false;

  bool is_integer() const { return channels.numeric == isa::Numeric::Uint || channels.numeric == isa::Numeric::Sint; }
};

// Knows every format that a vertex attribute can have. The others that can be drawn to are small and not integers.
std::optional<Format> describe_format(VkFormat format);

}  // namespace fossilstat::builtin::lower
