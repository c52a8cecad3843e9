#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/builtin/abi/program_input.h"

// Where descriptors lie in memory, and what they hold.
namespace fossilstat::builtin {

inline constexpr uint32_t max_descriptor_sets = 32;
inline constexpr uint32_t max_push_constant_bytes = 256;
inline constexpr uint32_t max_dynamic_buffers_per_set = 32;
inline constexpr uint32_t buffer_descriptor_bytes = 16;
inline constexpr uint32_t combined_sampler_offset = 32;  // the image comes first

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

struct BindingPlace {
  DescriptorBinding binding;
  bool is_dynamic = false;  // `offset` counts from the push constants' pointer, not the set's
  uint32_t offset = 0;      // of the first element, in bytes
  uint32_t stride = 0;
};

struct SetPlaces {
  std::vector<BindingPlace> bindings;  // in order of number
  uint32_t bytes = 0;

  const BindingPlace* find(uint32_t binding) const;
};

// Throws Unsupported for a layout beyond the limits above, or a descriptor type that it does not know.
SetPlaces place_bindings(const SetLayout& layout, uint32_t set);

}  // namespace fossilstat::builtin
