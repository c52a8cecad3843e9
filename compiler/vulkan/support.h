#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/vulkan/registry.h"
#include "core/error.h"
#include "core/vulkan_additions.h"

namespace fossilstat::vulkan {

// Names of versions ("VK_VERSION_1_2"), extensions, features and true properties, as Vulkan spells them.
using Abilities = std::set<std::string, std::less<>>;

// The device has what a pipeline needs, but was created without it.
struct NotEnabled : Unsupported {
  NotEnabled(std::string_view needs, std::string_view what);

  Abilities names;  // all that occur in `needs`
};

// The limits of an extension that the device lacks are zero.
struct Limits {
  VkPhysicalDeviceLimits core{};
  VkPhysicalDeviceDescriptorHeapPropertiesEXT heaps{};
  VkPhysicalDeviceFragmentDensityMapLayeredPropertiesVALVE density_layers{};
  VkPhysicalDeviceDescriptorIndexingProperties indexing{};
  VkPhysicalDeviceInlineUniformBlockProperties inline_uniforms{};
  VkPhysicalDeviceMeshShaderPropertiesEXT mesh{};
  VkPhysicalDeviceMultiviewProperties multiview{};
  VkPhysicalDevicePushDescriptorPropertiesKHR push_descriptors{};
  VkPhysicalDeviceRayTracingPipelinePropertiesKHR ray_tracing{};
  VkPhysicalDeviceSubgroupSizeControlProperties subgroup_sizes{};
  VkPhysicalDeviceVertexAttributeDivisorPropertiesEXT divisors{};
};

// What a device, as it was created, can compile. Each `require` throws Unsupported, naming what is missing.
struct Support {
  Abilities enabled;
  Abilities offered;  // `enabled`, and what the application record kept from being so
  Limits limits;
  std::function<VkFormatFeatureFlags(VkFormat)> format_features;
  // By Kind, what has passed before: pipelines ask for the same few things again and again.
  mutable std::array<std::vector<int64_t>, kind_count> granted;

  // `needs` is alternatives separated by spaces, each of them one ability or several joined by '+'.
  bool has(std::string_view needs) const;

  void require(std::string_view needs, std::string_view what) const;
  void require_feature(std::string_view feature) const { require(feature, feature); }
  void require(Kind kind, int64_t value) const;
  void require_flags(Kind kind, uint64_t flags) const;
  // `use` is one of the attachment bits, or the sampled image or vertex buffer bit.
  void require_format(VkFormat format, VkFormatFeatureFlagBits use) const;
};

void require_at_most(uint64_t amount, uint64_t limit, std::string_view limit_name);

}  // namespace fossilstat::vulkan
