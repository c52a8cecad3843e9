#pragma once

#include <vulkan/vulkan_core.h>

// Structures that captures hold and that Vulkan headers as old as 1.3.239 lack. The names are Vulkan's.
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

// NOLINTEND(readability-identifier-naming)
