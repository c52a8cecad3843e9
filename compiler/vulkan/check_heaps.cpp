#include <algorithm>

#include "compiler/vulkan/check.h"
#include "core/heap_mapping.h"

// Drivers trust a stage's mappings. Mesa follows a null pointer for a resource that none covers, and looks in the
// absent layout for one whose mapping is of the wrong sort.
namespace fossilstat::vulkan {
namespace {

constexpr uint32_t sampler_resources = VK_SPIRV_RESOURCE_TYPE_SAMPLER_BIT_EXT;
constexpr uint32_t image_resources =
    VK_SPIRV_RESOURCE_TYPE_SAMPLED_IMAGE_BIT_EXT | VK_SPIRV_RESOURCE_TYPE_READ_ONLY_IMAGE_BIT_EXT |
    VK_SPIRV_RESOURCE_TYPE_READ_WRITE_IMAGE_BIT_EXT | VK_SPIRV_RESOURCE_TYPE_COMBINED_SAMPLED_IMAGE_BIT_EXT;
constexpr uint32_t buffer_resources =
    VK_SPIRV_RESOURCE_TYPE_UNIFORM_BUFFER_BIT_EXT | VK_SPIRV_RESOURCE_TYPE_READ_ONLY_STORAGE_BUFFER_BIT_EXT |
    VK_SPIRV_RESOURCE_TYPE_READ_WRITE_STORAGE_BUFFER_BIT_EXT | VK_SPIRV_RESOURCE_TYPE_ACCELERATION_STRUCTURE_BIT_EXT;

// Where a heap can have what a mapping leads to.
struct HeapRoom {
  uint64_t last_offset = 0;
  uint64_t alignment = UINT64_MAX;
};

// For several types, what the least demanding of them allows.
HeapRoom room_for(const Limits& limits, uint32_t types) {
  const auto& heaps = limits.heaps;
  HeapRoom room;
  const auto allow = [&](uint32_t some, uint64_t heap_size, uint64_t size, uint64_t alignment) {
    if ((types & some) == 0) return;
    // RADV states no limit, but adds offsets in 32 bits.
    heap_size = std::min(heap_size, uint64_t{1} << 32);
    room = {std::max(room.last_offset, heap_size - size), std::min(room.alignment, alignment)};
  };
  allow(sampler_resources, heaps.maxSamplerHeapSize, heaps.samplerDescriptorSize, heaps.samplerDescriptorAlignment);
  allow(image_resources, heaps.maxResourceHeapSize, heaps.imageDescriptorSize, heaps.imageDescriptorAlignment);
  allow(buffer_resources, heaps.maxResourceHeapSize, heaps.bufferDescriptorSize, heaps.bufferDescriptorAlignment);
  if (room.alignment == UINT64_MAX) return {heaps.maxResourceHeapSize - 1, 1};  // tensors
  return room;
}

void require_within(const std::optional<MappingRoute::Read>& read, uint64_t least_size, uint64_t limit,
                    std::string_view limit_name) {
  if (read && read->offset + std::max<uint64_t>(read->size, least_size) > limit) {
    throw Damaged("a mapping reaches past the device's {} of {}", limit_name, limit);
  }
}

// `block_size` is that of a buffer that lies in the push data or the shader record itself.
void check_route(const Limits& limits, const MappingRoute& route, uint32_t types, uint64_t block_size = 0) {
  require_within(route.push, block_size, limits.heaps.maxPushDataSize, "maxPushDataSize");
  // Without ray tracing there is no limit, and no stage that could use the mapping.
  if (const uint32_t stride = limits.ray_tracing.maxShaderGroupStride) {
    require_within(route.record, block_size, stride, "maxShaderGroupStride");
  }
  if (route.heap_offset > room_for(limits, types).last_offset) {
    throw Damaged("a mapping's heap offset lies past the device's largest heap");
  }
}

// For resources of any of `types`.
MappingSource source_for(const HeapMapping& mapping, uint32_t types) {
  MappingSource source = source_of(mapping);
  if (source.embedded_sampler != nullptr && types == sampler_resources) source.resource.heap_offset.reset();
  if ((types & VK_SPIRV_RESOURCE_TYPE_COMBINED_SAMPLED_IMAGE_BIT_EXT) == 0) source.sampler = {};
  return source;
}

// One that fails was laid out for another device.
void check_alignment(const Limits& limits, const MappingRoute& route, uint32_t types) {
  const uint64_t alignment = room_for(limits, types).alignment;
  if (route.heap_offset && alignment > 1 && (*route.heap_offset | route.array_stride) % alignment != 0) {
    throw Unsupported("a mapping's heap offset or stride lacks the device's alignment of {}", alignment);
  }
}

void check_resource(const Limits& limits, const VkPipelineShaderStageCreateInfo& stage,
                    const ShaderResource& resource) {
  const auto mappings = mappings_of(stage);
  const auto mapping = std::ranges::find_if(mappings, [&](const HeapMapping& each) {
    return each.descriptorSet == resource.set && (each.resourceMask & resource.type) != 0 &&
           resource.binding >= each.firstBinding && resource.binding - each.firstBinding < each.bindingCount;
  });
  if (mapping == mappings.end()) throw Damaged("a shader uses a resource that no mapping covers");

  const MappingSource source = source_for(*mapping, resource.type);
  const bool fits =
      source.target == MappingSource::Target::Data      ? resource.type == VK_SPIRV_RESOURCE_TYPE_UNIFORM_BUFFER_BIT_EXT
      : source.target == MappingSource::Target::Address ? (resource.type & buffer_resources) != 0
                                                        : !resource.is_array || source.embedded_sampler == nullptr;
  if (!fits) throw Damaged("a mapping's source cannot supply the resource that it covers");
  if (source.resource.record &&
      (stage.stage < VK_SHADER_STAGE_RAYGEN_BIT_KHR || stage.stage > VK_SHADER_STAGE_CALLABLE_BIT_KHR)) {
    throw Damaged("a mapping reads a shader record outside ray tracing");
  }
  if (!source.sampler.is_aligned()) throw Damaged("a mapping reads its sampler's index at a misaligned offset");
  const bool is_inline = source.target == MappingSource::Target::Data && !source.resource.heap_offset;
  check_route(limits, source.resource, resource.type, is_inline ? resource.block_size : 0);
  check_route(limits, source.sampler, sampler_resources);
}

}  // namespace

void check_mappings(const Support& support, const VkPipelineShaderStageCreateInfo& stage) {
  for (const HeapMapping& mapping : mappings_of(stage)) {
    const MappingSource source = source_for(mapping, mapping.resourceMask);
    check_chain(support, mapping.pNext);
    check_route(support.limits, source.resource, mapping.resourceMask);
    if (source.embedded_sampler != nullptr) check_sampler(support, *source.embedded_sampler);
  }
  // Alignment matters only to a shader that runs. The same pipelines are refused as in Fossilize, to give its rows.
  if (stage.stage == VK_SHADER_STAGE_COMPUTE_BIT) return;
  for (const HeapMapping& mapping : mappings_of(stage)) {
    const MappingSource source = source_for(mapping, mapping.resourceMask);
    if (source.target != MappingSource::Target::Descriptor) continue;
    check_alignment(support.limits, source.resource, mapping.resourceMask);
    check_alignment(support.limits, source.sampler, sampler_resources);
  }
}

void check_mapped_resources(const Support& support, const VkPipelineShaderStageCreateInfo& stage,
                            const ShaderResources& resources) {
  require_at_most(resources.push_constant_size, support.limits.heaps.maxPushDataSize, "maxPushDataSize");
  for (const ShaderResource& resource : resources.bound) check_resource(support.limits, stage, resource);
}

}  // namespace fossilstat::vulkan
