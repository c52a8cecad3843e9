#include "compiler/vulkan/check.h"

namespace fossilstat::vulkan {
namespace {

using IndexingLimits = VkPhysicalDeviceDescriptorIndexingProperties;

// Descriptors that count against one limit.
struct DescriptorLimit {
  std::string_view name;
  uint32_t VkPhysicalDeviceLimits::*ordinary;
  uint32_t IndexingLimits::*after_bind;
  uint32_t types;  // a bit for each VkDescriptorType
};

constexpr DescriptorLimit descriptor_limits[] = {
    {"maxDescriptorSetSamplers", &VkPhysicalDeviceLimits::maxDescriptorSetSamplers,
     &IndexingLimits::maxDescriptorSetUpdateAfterBindSamplers,
     1 << VK_DESCRIPTOR_TYPE_SAMPLER | 1 << VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER},
    {"maxDescriptorSetSampledImages", &VkPhysicalDeviceLimits::maxDescriptorSetSampledImages,
     &IndexingLimits::maxDescriptorSetUpdateAfterBindSampledImages,
     1 << VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE | 1 << VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER |
         1 << VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER},
    {"maxDescriptorSetStorageImages", &VkPhysicalDeviceLimits::maxDescriptorSetStorageImages,
     &IndexingLimits::maxDescriptorSetUpdateAfterBindStorageImages,
     1 << VK_DESCRIPTOR_TYPE_STORAGE_IMAGE | 1 << VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER},
    {"maxDescriptorSetUniformBuffers", &VkPhysicalDeviceLimits::maxDescriptorSetUniformBuffers,
     &IndexingLimits::maxDescriptorSetUpdateAfterBindUniformBuffers, 1 << VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER},
    {"maxDescriptorSetStorageBuffers", &VkPhysicalDeviceLimits::maxDescriptorSetStorageBuffers,
     &IndexingLimits::maxDescriptorSetUpdateAfterBindStorageBuffers, 1 << VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
    {"maxDescriptorSetUniformBuffersDynamic", &VkPhysicalDeviceLimits::maxDescriptorSetUniformBuffersDynamic,
     &IndexingLimits::maxDescriptorSetUpdateAfterBindUniformBuffersDynamic,
     1 << VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC},
    {"maxDescriptorSetStorageBuffersDynamic", &VkPhysicalDeviceLimits::maxDescriptorSetStorageBuffersDynamic,
     &IndexingLimits::maxDescriptorSetUpdateAfterBindStorageBuffersDynamic,
     1 << VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC},
    {"maxDescriptorSetInputAttachments", &VkPhysicalDeviceLimits::maxDescriptorSetInputAttachments,
     &IndexingLimits::maxDescriptorSetUpdateAfterBindInputAttachments, 1 << VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT},
};

std::string_view update_after_bind_feature(VkDescriptorType type) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER: return "descriptorBindingUniformBufferUpdateAfterBind";
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER: return "descriptorBindingStorageBufferUpdateAfterBind";
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE: return "descriptorBindingStorageImageUpdateAfterBind";
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER: return "descriptorBindingUniformTexelBufferUpdateAfterBind";
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return "descriptorBindingStorageTexelBufferUpdateAfterBind";
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK: return "descriptorBindingInlineUniformBlockUpdateAfterBind";
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR: return "descriptorBindingAccelerationStructureUpdateAfterBind";
    default: return "descriptorBindingSampledImageUpdateAfterBind";
  }
}

void check_descriptor_counts(const Support& support, const VkDescriptorSetLayoutCreateInfo& info) {
  const auto bindings = elements(info.pBindings, info.bindingCount);
  const bool after_bind = (info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT) != 0;
  for (const DescriptorLimit& limit : descriptor_limits) {
    uint64_t count = 0;
    for (const auto& binding : bindings) {
      const bool is_core = binding.descriptorType <= VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
      if (is_core && (limit.types >> binding.descriptorType & 1) != 0) count += binding.descriptorCount;
    }
    const Limits& limits = support.limits;
    require_at_most(count, after_bind ? limits.indexing.*limit.after_bind : limits.core.*limit.ordinary, limit.name);
  }
  if ((info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR) == 0) return;
  if ((info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT) != 0) {
    support.require_feature("descriptorBufferPushDescriptors");
  }
  uint64_t total = 0;
  for (const auto& binding : bindings) total += binding.descriptorCount;
  require_at_most(total, support.limits.push_descriptors.maxPushDescriptors, "maxPushDescriptors");
}

}  // namespace

void check_sampler(const Support& support, const VkSamplerCreateInfo& info) {
  support.require_flags(Kind::SamplerFlag, info.flags);
  for (const VkFilter filter : {info.minFilter, info.magFilter}) support.require(Kind::Filter, filter);
  for (const VkSamplerAddressMode mode : {info.addressModeU, info.addressModeV, info.addressModeW}) {
    support.require(Kind::AddressMode, mode);
    if (mode == VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER) support.require(Kind::BorderColor, info.borderColor);
  }
  check_chain(support, info.pNext);
}

void check_set_layout(const Support& support, const VkDescriptorSetLayoutCreateInfo& info) {
  support.require_flags(Kind::SetLayoutFlag, info.flags);
  check_chain(support, info.pNext);
  const auto* flags = find_in_chain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  const auto bindings = elements(info.pBindings, info.bindingCount);
  for (size_t index = 0; index < bindings.size(); ++index) {
    const VkDescriptorType type = bindings[index].descriptorType;
    support.require(Kind::DescriptorType, type);
    if (type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
      require_at_most(bindings[index].descriptorCount, support.limits.inline_uniforms.maxInlineUniformBlockSize,
                      "maxInlineUniformBlockSize");
    }
    if (flags == nullptr || index >= elements(flags->pBindingFlags, flags->bindingCount).size()) continue;
    support.require_flags(Kind::BindingFlag, flags->pBindingFlags[index]);
    if ((flags->pBindingFlags[index] & VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT) != 0) {
      support.require_feature(update_after_bind_feature(type));
    }
  }
  check_descriptor_counts(support, info);
}

void check_pipeline_layout(const Support& support, const VkPipelineLayoutCreateInfo& info) {
  const VkPhysicalDeviceLimits& limits = support.limits.core;
  support.require_flags(Kind::PipelineLayoutFlag, info.flags);
  require_at_most(info.setLayoutCount, limits.maxBoundDescriptorSets, "maxBoundDescriptorSets");
  for (const VkPushConstantRange& range : elements(info.pPushConstantRanges, info.pushConstantRangeCount)) {
    require_at_most(uint64_t{range.offset} + range.size, limits.maxPushConstantsSize, "maxPushConstantsSize");
  }
  check_chain(support, info.pNext);
}

}  // namespace fossilstat::vulkan
