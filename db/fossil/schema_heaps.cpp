#include "core/vulkan_additions.h"
#include "db/fossil/schema_fields.h"

// The mappings of a stage that uses descriptor heaps.
namespace fossilstat::fossil {
namespace {

// clang-format off
#define HEAP_FIELDS FIELD(heapOffset), FIELD(samplerHeapOffset), NAMED("embeddedSampler", pEmbeddedSampler, sampler)
#define ARRAY_FIELDS FIELD(heapArrayStride), FIELD(samplerHeapArrayStride)
#define INDEX_FIELDS HEAP_FIELDS, FIELD(heapIndexStride), FIELD(samplerHeapIndexStride), FIELD(useCombinedImageSamplerIndex)
#define PUSH_FIELDS INDEX_FIELDS, FIELD(pushOffset), FIELD(samplerPushOffset)
#define INDIRECT_FIELDS PUSH_FIELDS, FIELD(addressOffset), FIELD(samplerAddressOffset)

PLAIN(constant_offset, VkDescriptorMappingSourceConstantOffsetEXT, HEAP_FIELDS, ARRAY_FIELDS);
PLAIN(push_index, VkDescriptorMappingSourcePushIndexEXT, PUSH_FIELDS, ARRAY_FIELDS);
PLAIN(indirect_index, VkDescriptorMappingSourceIndirectIndexEXT, INDIRECT_FIELDS, ARRAY_FIELDS);
PLAIN(indirect_index_array, VkDescriptorMappingSourceIndirectIndexArrayEXT, INDIRECT_FIELDS);
PLAIN(record_index, VkDescriptorMappingSourceShaderRecordIndexEXT,
      INDEX_FIELDS, ARRAY_FIELDS, FIELD(shaderRecordOffset), FIELD(samplerShaderRecordOffset));
PLAIN(heap_data, VkDescriptorMappingSourceHeapDataEXT, FIELD(heapOffset), FIELD(pushOffset));
PLAIN(indirect_address, VkDescriptorMappingSourceIndirectAddressEXT, FIELD(pushOffset), FIELD(addressOffset));
// In the order of VkDescriptorMappingSourceEXT.
PLAIN(source_data, VkDescriptorMappingSourceDataEXT,
      FIELD(constantOffset, constant_offset), FIELD(pushIndex, push_index), FIELD(indirectIndex, indirect_index),
      FIELD(indirectIndexArray, indirect_index_array), FIELD(heapData, heap_data), FIELD(pushDataOffset),
      FIELD(pushAddressOffset), FIELD(indirectAddress, indirect_address), FIELD(shaderRecordIndex, record_index),
      FIELD(shaderRecordDataOffset), FIELD(shaderRecordAddressOffset));
TYPED(heap_mapping, VkDescriptorSetAndBindingMappingEXT, DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT,
      FIELD(descriptorSet), FIELD(firstBinding), FIELD(bindingCount), FIELD(resourceMask), FIELD(source),
      UNION(sourceData, source, source_data));

}  // namespace

TYPED(heap_mappings, VkShaderDescriptorSetAndBindingMappingInfoEXT, SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT,
      LIST("mappings", pMappings, mappingCount, heap_mapping));
// clang-format on

}  // namespace fossilstat::fossil
