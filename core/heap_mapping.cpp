#include "core/heap_mapping.h"

#include <type_traits>

#include "core/error.h"
#include "core/pipeline.h"

namespace fossilstat {
namespace {

// The five sources that lead to a descriptor give the members that they share the same names.
template <class Data>
MappingSource descriptor_source(const Data& data) {
  MappingSource source{.resource = {.heap_offset = data.heapOffset},
                       .sampler = {.heap_offset = data.samplerHeapOffset},
                       .embedded_sampler = data.pEmbeddedSampler};
  if constexpr (requires { data.heapArrayStride; }) {
    source.resource.array_stride = data.heapArrayStride;
    source.sampler.array_stride = data.samplerHeapArrayStride;
  }
  if constexpr (requires { data.heapIndexStride; }) {
    source.resource.index_stride = data.heapIndexStride;
    source.sampler.index_stride = data.samplerHeapIndexStride;
  }
  source.has_index_table = std::is_same_v<Data, VkDescriptorMappingSourceIndirectIndexArrayEXT>;
  if constexpr (requires { data.addressOffset; }) {
    source.resource.push = {data.pushOffset, 8};
    source.resource.indirect = {data.addressOffset, 4};
    source.sampler.push = {data.samplerPushOffset, 8};
    source.sampler.indirect = {data.samplerAddressOffset, 4};
  } else if constexpr (requires { data.pushOffset; }) {
    source.resource.push = {data.pushOffset, 4};
    source.sampler.push = {data.samplerPushOffset, 4};
  } else if constexpr (requires { data.shaderRecordOffset; }) {
    source.resource.record = {data.shaderRecordOffset, 4};
    source.sampler.record = {data.samplerShaderRecordOffset, 4};
  }
  if constexpr (requires { data.useCombinedImageSamplerIndex; }) {
    source.shares_index = data.useCombinedImageSamplerIndex != VK_FALSE;
    if (source.shares_index) source.sampler.push = source.sampler.record = source.sampler.indirect = {};
  }
  if (source.embedded_sampler != nullptr) source.sampler = {};
  return source;
}

}  // namespace

bool MappingRoute::is_aligned() const {
  const auto aligned = [](const std::optional<Read>& read) { return !read || read->offset % read->size == 0; };
  return aligned(push) && aligned(record) && aligned(indirect);
}

std::span<const HeapMapping> mappings_of(const VkPipelineShaderStageCreateInfo& stage) {
  const auto* info = find_in_chain<VkShaderDescriptorSetAndBindingMappingInfoEXT>(
      stage.pNext, VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT);
  if (info == nullptr) return {};
  return {info->pMappings, info->mappingCount};
}

MappingSource source_of(const HeapMapping& mapping) {
  using enum MappingSource::Target;
  using Read = MappingRoute::Read;
  const VkDescriptorMappingSourceDataEXT& data = mapping.sourceData;
  switch (mapping.source) {
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT: return descriptor_source(data.constantOffset);
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_PUSH_INDEX_EXT: return descriptor_source(data.pushIndex);
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_EXT: return descriptor_source(data.indirectIndex);
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_ARRAY_EXT:
      return descriptor_source(data.indirectIndexArray);
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_SHADER_RECORD_INDEX_EXT:
      return descriptor_source(data.shaderRecordIndex);
    case VK_DESCRIPTOR_MAPPING_SOURCE_RESOURCE_HEAP_DATA_EXT:
      return {Data, {.push = Read{data.heapData.pushOffset, 4}, .heap_offset = data.heapData.heapOffset}};
    case VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_DATA_EXT: return {Data, {.push = Read{data.pushDataOffset, 4}}};
    case VK_DESCRIPTOR_MAPPING_SOURCE_SHADER_RECORD_DATA_EXT:
      return {Data, {.record = Read{data.shaderRecordDataOffset, 4}}};
    case VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT: return {Address, {.push = Read{data.pushAddressOffset, 8}}};
    case VK_DESCRIPTOR_MAPPING_SOURCE_SHADER_RECORD_ADDRESS_EXT:
      return {Address, {.record = Read{data.shaderRecordAddressOffset, 8}}};
    case VK_DESCRIPTOR_MAPPING_SOURCE_INDIRECT_ADDRESS_EXT:
      return {
          Address,
          {.push = Read{data.indirectAddress.pushOffset, 8}, .indirect = Read{data.indirectAddress.addressOffset, 8}}};
    default: throw Damaged("a mapping has no known source");
  }
}

}  // namespace fossilstat
