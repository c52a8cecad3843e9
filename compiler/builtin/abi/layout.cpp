#include "compiler/builtin/abi/layout.h"

#include <algorithm>

#include "core/error.h"

namespace fossilstat::builtin {
namespace {

uint32_t descriptor_stride(VkDescriptorType type) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK: return 1;
    case VK_DESCRIPTOR_TYPE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR: return 16;
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT: return 32;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_MUTABLE_EXT: return 64;
    default: throw Unsupported("descriptor type {}", static_cast<int>(type));
  }
}

}  // namespace

const BindingPlace* SetPlaces::find(uint32_t binding) const {
  const auto place = std::partition_point(bindings.begin(), bindings.end(),
                                          [&](const BindingPlace& other) { return other.binding.binding < binding; });
  return place != bindings.end() && place->binding.binding == binding ? &*place : nullptr;
}

SetPlaces place_bindings(const SetLayout& layout, uint32_t set) {
  if (set >= max_descriptor_sets) throw Unsupported("more than {} descriptor sets", max_descriptor_sets);
  SetPlaces places;
  for (const DescriptorBinding& binding : layout.bindings) {
    if (binding.count != 0) places.bindings.push_back({.binding = binding, .stride = descriptor_stride(binding.type)});
  }
  std::stable_sort(places.bindings.begin(), places.bindings.end(),
                   [](const auto& left, const auto& right) { return left.binding.binding < right.binding.binding; });

  uint64_t bytes = 0;
  uint64_t dynamic_buffers = 0;
  for (BindingPlace& place : places.bindings) {
    place.is_dynamic = place.binding.type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
                       place.binding.type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    if (place.is_dynamic) {
      place.offset = max_push_constant_bytes + (set * max_dynamic_buffers_per_set + dynamic_buffers) * place.stride;
      dynamic_buffers += place.binding.count;
    } else {
      const uint64_t alignment = std::clamp(place.stride, 16U, 32U);
      bytes = (bytes + alignment - 1) / alignment * alignment;
      place.offset = bytes;
      bytes += uint64_t{place.stride} * place.binding.count;
    }
    if (bytes > INT32_MAX) throw Unsupported("a descriptor set larger than 2 GiB");
    if (dynamic_buffers > max_dynamic_buffers_per_set) {
      throw Unsupported("more than {} dynamic buffers in a set", max_dynamic_buffers_per_set);
    }
  }
  places.bytes = bytes;
  return places;
}

}  // namespace fossilstat::builtin
