#pragma once

#include <vulkan/vulkan_core.h>

// What captures and drivers have and Vulkan headers as old as 1.3.239 lack. The names are Vulkan's, and
// compiler/vulkan/check_facts.py holds each value and layout against the registry.
// NOLINTBEGIN(readability-identifier-naming)

#ifndef VK_KHR_maintenance5
inline constexpr auto VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR =
    static_cast<VkStructureType>(1000470005);

struct VkPipelineCreateFlags2CreateInfoKHR {
  VkStructureType sType;
  const void* pNext;
  VkFlags64 flags;  // takes the place of the pipeline's own flags
};
#endif

#ifndef VK_KHR_pipeline_binary
inline constexpr auto VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_BINARY_FEATURES_KHR =
    static_cast<VkStructureType>(1000483000);
inline constexpr auto VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR = static_cast<VkStructureType>(1000483001);
inline constexpr auto VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR = static_cast<VkStructureType>(1000483003);
inline constexpr auto VK_STRUCTURE_TYPE_PIPELINE_BINARY_DATA_INFO_KHR = static_cast<VkStructureType>(1000483006);
inline constexpr auto VK_STRUCTURE_TYPE_PIPELINE_BINARY_HANDLES_INFO_KHR = static_cast<VkStructureType>(1000483009);
inline constexpr VkFlags64 VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR = 0x80000000;

VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkPipelineBinaryKHR)

struct VkPhysicalDevicePipelineBinaryFeaturesKHR {
  VkStructureType sType;
  void* pNext;
  VkBool32 pipelineBinaries;
};

struct VkPipelineBinaryCreateInfoKHR {
  VkStructureType sType;
  const void* pNext;
  const void* pKeysAndDataInfo;
  VkPipeline pipeline;
  const void* pPipelineCreateInfo;
};

struct VkPipelineBinaryHandlesInfoKHR {
  VkStructureType sType;
  const void* pNext;
  uint32_t pipelineBinaryCount;
  VkPipelineBinaryKHR* pPipelineBinaries;
};

struct VkPipelineBinaryDataInfoKHR {
  VkStructureType sType;
  void* pNext;
  VkPipelineBinaryKHR pipelineBinary;
};

struct VkPipelineBinaryKeyKHR {
  VkStructureType sType;
  void* pNext;
  uint32_t keySize;
  uint8_t key[32];
};

using PFN_vkCreatePipelineBinariesKHR = VkResult (*)(VkDevice, const VkPipelineBinaryCreateInfoKHR*,
                                                     const VkAllocationCallbacks*, VkPipelineBinaryHandlesInfoKHR*);
using PFN_vkDestroyPipelineBinaryKHR = void (*)(VkDevice, VkPipelineBinaryKHR, const VkAllocationCallbacks*);
using PFN_vkGetPipelineBinaryDataKHR = VkResult (*)(VkDevice, const VkPipelineBinaryDataInfoKHR*,
                                                    VkPipelineBinaryKeyKHR*, size_t*, void*);
#endif

#ifndef VK_KHR_dynamic_rendering_local_read
inline constexpr auto VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO_KHR =
    static_cast<VkStructureType>(1000232001);
inline constexpr auto VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO_KHR =
    static_cast<VkStructureType>(1000232002);

struct VkRenderingAttachmentLocationInfoKHR {
  VkStructureType sType;
  const void* pNext;
  uint32_t colorAttachmentCount;
  const uint32_t* pColorAttachmentLocations;
};

struct VkRenderingInputAttachmentIndexInfoKHR {
  VkStructureType sType;
  const void* pNext;
  uint32_t colorAttachmentCount;
  const uint32_t* pColorAttachmentInputIndices;
  const uint32_t* pDepthInputAttachmentIndex;
  const uint32_t* pStencilInputAttachmentIndex;
};
#endif

#ifndef VK_EXT_shader_object
inline constexpr auto VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT =
    static_cast<VkStructureType>(1000482000);

struct VkPhysicalDeviceShaderObjectFeaturesEXT {
  VkStructureType sType;
  void* pNext;
  VkBool32 shaderObject;
};
#endif

#ifndef VK_KHR_maintenance8
inline constexpr auto VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_8_FEATURES_KHR =
    static_cast<VkStructureType>(1000574000);

struct VkPhysicalDeviceMaintenance8FeaturesKHR {
  VkStructureType sType;
  void* pNext;
  VkBool32 maintenance8;
};
#endif

#ifndef VK_KHR_maintenance7
inline constexpr auto VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_7_PROPERTIES_KHR =
    static_cast<VkStructureType>(1000562001);

struct VkPhysicalDeviceMaintenance7PropertiesKHR {
  VkStructureType sType;
  void* pNext;
  VkBool32 robustFragmentShadingRateAttachmentAccess, separateDepthStencilAttachmentAccess;
  uint32_t maxDescriptorSetTotalUniformBuffersDynamic, maxDescriptorSetTotalStorageBuffersDynamic,
      maxDescriptorSetTotalBuffersDynamic;
  uint32_t maxDescriptorSetUpdateAfterBindTotalUniformBuffersDynamic,
      maxDescriptorSetUpdateAfterBindTotalStorageBuffersDynamic, maxDescriptorSetUpdateAfterBindTotalBuffersDynamic;
};
#endif

#ifndef VK_EXT_depth_bias_control
inline constexpr auto VK_STRUCTURE_TYPE_DEPTH_BIAS_REPRESENTATION_INFO_EXT = static_cast<VkStructureType>(1000283002);
inline constexpr uint32_t VK_DEPTH_BIAS_REPRESENTATION_LEAST_REPRESENTABLE_VALUE_FORCE_UNORM_EXT = 1,
                          VK_DEPTH_BIAS_REPRESENTATION_FLOAT_EXT = 2;

struct VkDepthBiasRepresentationInfoEXT {
  VkStructureType sType;
  const void* pNext;
  uint32_t depthBiasRepresentation, depthBiasExact;
};
#endif

#ifndef VK_EXT_depth_clamp_control
inline constexpr auto VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLAMP_CONTROL_CREATE_INFO_EXT =
    static_cast<VkStructureType>(1000582001);
inline constexpr uint32_t VK_DYNAMIC_STATE_DEPTH_CLAMP_RANGE_EXT = 1000582000,
                          VK_DEPTH_CLAMP_MODE_USER_DEFINED_RANGE_EXT = 1;

struct VkDepthClampRangeEXT {
  float minDepthClamp, maxDepthClamp;
};

struct VkPipelineViewportDepthClampControlCreateInfoEXT {
  VkStructureType sType;
  const void* pNext;
  uint32_t depthClampMode;
  const VkDepthClampRangeEXT* pDepthClampRange;
};
#endif

#ifndef VK_EXT_custom_resolve
inline constexpr auto VK_STRUCTURE_TYPE_CUSTOM_RESOLVE_CREATE_INFO_EXT = static_cast<VkStructureType>(1000628002);

struct VkCustomResolveCreateInfoEXT {
  VkStructureType sType;
  const void* pNext;
  uint32_t customResolve, colorAttachmentCount;
  const VkFormat* pColorAttachmentFormats;
  VkFormat depthAttachmentFormat, stencilAttachmentFormat;
};
#endif

#ifndef VK_VALVE_fragment_density_map_layered
inline constexpr auto VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_DENSITY_MAP_LAYERED_PROPERTIES_VALVE =
    static_cast<VkStructureType>(1000611001);
inline constexpr auto VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_DENSITY_MAP_LAYERED_CREATE_INFO_VALVE =
    static_cast<VkStructureType>(1000611002);

struct VkPhysicalDeviceFragmentDensityMapLayeredPropertiesVALVE {
  VkStructureType sType;
  void* pNext;
  uint32_t maxFragmentDensityMapLayers;
};

struct VkPipelineFragmentDensityMapLayeredCreateInfoVALVE {
  VkStructureType sType;
  const void* pNext;
  uint32_t maxFragmentDensityMapLayers;
};
#endif

#ifndef VK_NV_cluster_acceleration_structure
inline constexpr auto VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CLUSTER_ACCELERATION_STRUCTURE_CREATE_INFO_NV =
    static_cast<VkStructureType>(1000569007);

struct VkRayTracingPipelineClusterAccelerationStructureCreateInfoNV {
  VkStructureType sType;
  void* pNext;
  VkBool32 allowClusterAccelerationStructure;
};
#endif

#ifndef VK_EXT_descriptor_heap
inline constexpr auto VK_STRUCTURE_TYPE_DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT =
    static_cast<VkStructureType>(1000135005);
inline constexpr auto VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT =
    static_cast<VkStructureType>(1000135006);
inline constexpr auto VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_PROPERTIES_EXT =
    static_cast<VkStructureType>(1000135008);
inline constexpr VkFlags64 VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT = 0x10'0000'0000;
inline constexpr uint32_t VK_SPIRV_RESOURCE_TYPE_SAMPLER_BIT_EXT = 0x1,
                          VK_SPIRV_RESOURCE_TYPE_SAMPLED_IMAGE_BIT_EXT = 0x2,
                          VK_SPIRV_RESOURCE_TYPE_READ_ONLY_IMAGE_BIT_EXT = 0x4,
                          VK_SPIRV_RESOURCE_TYPE_READ_WRITE_IMAGE_BIT_EXT = 0x8,
                          VK_SPIRV_RESOURCE_TYPE_COMBINED_SAMPLED_IMAGE_BIT_EXT = 0x10,
                          VK_SPIRV_RESOURCE_TYPE_UNIFORM_BUFFER_BIT_EXT = 0x20,
                          VK_SPIRV_RESOURCE_TYPE_READ_ONLY_STORAGE_BUFFER_BIT_EXT = 0x40,
                          VK_SPIRV_RESOURCE_TYPE_READ_WRITE_STORAGE_BUFFER_BIT_EXT = 0x80,
                          VK_SPIRV_RESOURCE_TYPE_ACCELERATION_STRUCTURE_BIT_EXT = 0x100;
inline constexpr uint32_t VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT = 0,
                          VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_PUSH_INDEX_EXT = 1,
                          VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_EXT = 2,
                          VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_ARRAY_EXT = 3,
                          VK_DESCRIPTOR_MAPPING_SOURCE_RESOURCE_HEAP_DATA_EXT = 4,
                          VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_DATA_EXT = 5,
                          VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT = 6,
                          VK_DESCRIPTOR_MAPPING_SOURCE_INDIRECT_ADDRESS_EXT = 7,
                          VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_SHADER_RECORD_INDEX_EXT = 8,
                          VK_DESCRIPTOR_MAPPING_SOURCE_SHADER_RECORD_DATA_EXT = 9,
                          VK_DESCRIPTOR_MAPPING_SOURCE_SHADER_RECORD_ADDRESS_EXT = 10;

struct VkDescriptorMappingSourceConstantOffsetEXT {
  uint32_t heapOffset, heapArrayStride;
  const VkSamplerCreateInfo* pEmbeddedSampler;
  uint32_t samplerHeapOffset, samplerHeapArrayStride;
};

struct VkDescriptorMappingSourcePushIndexEXT {
  uint32_t heapOffset, pushOffset, heapIndexStride, heapArrayStride;
  const VkSamplerCreateInfo* pEmbeddedSampler;
  VkBool32 useCombinedImageSamplerIndex;
  uint32_t samplerHeapOffset, samplerPushOffset, samplerHeapIndexStride, samplerHeapArrayStride;
};

struct VkDescriptorMappingSourceIndirectIndexEXT {
  uint32_t heapOffset, pushOffset, addressOffset, heapIndexStride, heapArrayStride;
  const VkSamplerCreateInfo* pEmbeddedSampler;
  VkBool32 useCombinedImageSamplerIndex;
  uint32_t samplerHeapOffset, samplerPushOffset, samplerAddressOffset, samplerHeapIndexStride, samplerHeapArrayStride;
};

struct VkDescriptorMappingSourceIndirectIndexArrayEXT {
  uint32_t heapOffset, pushOffset, addressOffset, heapIndexStride;
  const VkSamplerCreateInfo* pEmbeddedSampler;
  VkBool32 useCombinedImageSamplerIndex;
  uint32_t samplerHeapOffset, samplerPushOffset, samplerAddressOffset, samplerHeapIndexStride;
};

struct VkDescriptorMappingSourceShaderRecordIndexEXT {
  uint32_t heapOffset, shaderRecordOffset, heapIndexStride, heapArrayStride;
  const VkSamplerCreateInfo* pEmbeddedSampler;
  VkBool32 useCombinedImageSamplerIndex;
  uint32_t samplerHeapOffset, samplerShaderRecordOffset, samplerHeapIndexStride, samplerHeapArrayStride;
};

struct VkDescriptorMappingSourceHeapDataEXT {
  uint32_t heapOffset, pushOffset;
};

struct VkDescriptorMappingSourceIndirectAddressEXT {
  uint32_t pushOffset, addressOffset;
};

union VkDescriptorMappingSourceDataEXT {
  VkDescriptorMappingSourceConstantOffsetEXT constantOffset;
  VkDescriptorMappingSourcePushIndexEXT pushIndex;
  VkDescriptorMappingSourceIndirectIndexEXT indirectIndex;
  VkDescriptorMappingSourceIndirectIndexArrayEXT indirectIndexArray;
  VkDescriptorMappingSourceHeapDataEXT heapData;
  uint32_t pushDataOffset, pushAddressOffset;
  VkDescriptorMappingSourceIndirectAddressEXT indirectAddress;
  VkDescriptorMappingSourceShaderRecordIndexEXT shaderRecordIndex;
  uint32_t shaderRecordDataOffset, shaderRecordAddressOffset;
};

struct VkDescriptorSetAndBindingMappingEXT {
  VkStructureType sType;
  const void* pNext;
  uint32_t descriptorSet, firstBinding, bindingCount, resourceMask, source;
  VkDescriptorMappingSourceDataEXT sourceData;
};

struct VkShaderDescriptorSetAndBindingMappingInfoEXT {
  VkStructureType sType;
  const void* pNext;
  uint32_t mappingCount;
  const VkDescriptorSetAndBindingMappingEXT* pMappings;
};

struct VkPhysicalDeviceDescriptorHeapPropertiesEXT {
  VkStructureType sType;
  void* pNext;
  VkDeviceSize samplerHeapAlignment, resourceHeapAlignment, maxSamplerHeapSize, maxResourceHeapSize;
  VkDeviceSize minSamplerHeapReservedRange, minSamplerHeapReservedRangeWithEmbedded, minResourceHeapReservedRange;
  VkDeviceSize samplerDescriptorSize, imageDescriptorSize, bufferDescriptorSize;
  VkDeviceSize samplerDescriptorAlignment, imageDescriptorAlignment, bufferDescriptorAlignment, maxPushDataSize;
  size_t imageCaptureReplayOpaqueDataSize;
  uint32_t maxDescriptorHeapEmbeddedSamplers, samplerYcbcrConversionCount;
  VkBool32 sparseDescriptorHeaps, protectedDescriptorHeaps;
};
#endif

// NOLINTEND(readability-identifier-naming)
