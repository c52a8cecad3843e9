#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/builtin/abi/program_input.h"
#include "compiler/rdna/isa/buffer_format.h"

// Where descriptors lie in memory, and what they hold.
namespace fossilstat::builtin {

inline constexpr uint32_t max_descriptor_sets = 32;
inline constexpr uint32_t max_push_constant_bytes = 256;
inline constexpr uint32_t max_dynamic_buffers_per_set = 32;
inline constexpr uint32_t buffer_descriptor_bytes = 16, sampler_descriptor_bytes = 16, image_descriptor_bytes = 32;
inline constexpr uint32_t combined_sampler_offset = 32;  // the image comes first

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
