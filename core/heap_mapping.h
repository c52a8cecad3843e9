#pragma once

#include <optional>
#include <span>

#include "core/vulkan_additions.h"

// A pipeline that uses descriptor heaps has no layout. Each of its stages has mappings, which say where the resource
// of a set and binding is found.
namespace fossilstat {

using HeapMapping = VkDescriptorSetAndBindingMappingEXT;

std::span<const HeapMapping> mappings_of(const VkPipelineShaderStageCreateInfo& stage);

// The way to one descriptor or buffer: a value is read from the push data or the shader record, perhaps a second
// through that address, and the result may lead into a heap.
struct MappingRoute {
  struct Read {
    uint32_t offset, size;
  };

  std::optional<Read> push, record, indirect;
  std::optional<uint32_t> heap_offset;
  uint32_t index_stride = 0;  // bytes of the heap for each step of the index that was read
  uint32_t array_stride = 0;  // likewise for each element of the shader's array

  // Whether each read is at a multiple of its size.
  bool is_aligned() const;
};

// A mapping's eleven sources, in one form.
struct MappingSource {
  // What the route ends at.
  enum class Target : uint8_t { Descriptor, Address, Data };

  Target target = Target::Descriptor;
  MappingRoute resource;
  MappingRoute sampler;  // counts only for a combined image and sampler
  const VkSamplerCreateInfo* embedded_sampler = nullptr;
  bool shares_index = false;     // the index of `resource` holds that of `sampler` too
  bool has_index_table = false;  // each element of an array has an index of its own, from `indirect` on
};

MappingSource source_of(const HeapMapping& mapping);

}  // namespace fossilstat
