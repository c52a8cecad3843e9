#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace fossilstat::vulkan {

// Whether a value of the decoration BuiltIn is SamplerHeapEXT or ResourceHeapEXT.
constexpr bool is_heap_built_in(uint32_t value) { return value == 5122 || value == 5123; }

// A variable with a set and a binding.
struct ShaderResource {
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t type = 0;  // one bit of a mapping's resourceMask
  bool is_array = false;
  uint64_t block_size = 0;  // of a buffer; the least that it can be
};

struct ShaderResources {
  std::vector<ShaderResource> bound;
  uint64_t push_constant_size = 0;  // likewise
  bool indexes_heaps = false;       // directly, with no set and binding
};

// Those that the function `entry_point` and its callees use. Throws Damaged for a module that is badly framed.
ShaderResources resources_of(std::span<const uint32_t> module, uint32_t entry_point);

}  // namespace fossilstat::vulkan
