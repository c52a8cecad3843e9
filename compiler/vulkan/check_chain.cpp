#include <bit>

#include "compiler/vulkan/check.h"

namespace fossilstat::vulkan {
namespace {

void check_link(const Support& support, const VkPipelineVertexInputDivisorStateCreateInfoEXT& info) {
  for (const auto& binding : elements(info.pVertexBindingDivisors, info.vertexBindingDivisorCount)) {
    if (binding.divisor != 1) support.require_feature("vertexAttributeInstanceRateDivisor");
    if (binding.divisor == 0) support.require_feature("vertexAttributeInstanceRateZeroDivisor");
    require_at_most(binding.divisor, support.limits.divisors.maxVertexAttribDivisor, "maxVertexAttribDivisor");
  }
}

void check_link(const Support& support, const VkPipelineRasterizationLineStateCreateInfoEXT& info) {
  const bool stippled = info.stippledLineEnable != VK_FALSE;
  switch (info.lineRasterizationMode) {
    case VK_LINE_RASTERIZATION_MODE_RECTANGULAR_EXT:
      return support.require_feature(stippled ? "stippledRectangularLines" : "rectangularLines");
    case VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT:
      return support.require_feature(stippled ? "stippledBresenhamLines" : "bresenhamLines");
    case VK_LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH_EXT:
      return support.require_feature(stippled ? "stippledSmoothLines" : "smoothLines");
    default: break;
  }
}

template <class Info>
void check_attachment_formats(const Support& support, const Info& info) {
  require_at_most(info.colorAttachmentCount, support.limits.core.maxColorAttachments, "maxColorAttachments");
  for (const VkFormat format : elements(info.pColorAttachmentFormats, info.colorAttachmentCount)) {
    if (format != VK_FORMAT_UNDEFINED) support.require_format(format, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT);
  }
  for (const VkFormat format : {info.depthAttachmentFormat, info.stencilAttachmentFormat}) {
    if (format != VK_FORMAT_UNDEFINED) support.require_format(format, VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT);
  }
}

void check_link(const Support& support, const VkPipelineRenderingCreateInfo& info) {
  check_attachment_formats(support, info);
  check_view_mask(support, info.viewMask);
}

void check_link(const Support& support, const VkCustomResolveCreateInfoEXT& info) {
  check_attachment_formats(support, info);
}

void check_link(const Support& support, const VkDepthBiasRepresentationInfoEXT& info) {
  if (info.depthBiasRepresentation == VK_DEPTH_BIAS_REPRESENTATION_LEAST_REPRESENTABLE_VALUE_FORCE_UNORM_EXT) {
    support.require_feature("leastRepresentableValueForceUnormRepresentation");
  }
  if (info.depthBiasRepresentation == VK_DEPTH_BIAS_REPRESENTATION_FLOAT_EXT)
    support.require_feature("floatRepresentation");
  if (info.depthBiasExact != VK_FALSE) support.require_feature("depthBiasExact");
}

void check_link(const Support& support, const VkPipelineFragmentDensityMapLayeredCreateInfoVALVE& info) {
  require_at_most(info.maxFragmentDensityMapLayers, support.limits.density_layers.maxFragmentDensityMapLayers,
                  "maxFragmentDensityMapLayers");
}

void check_link(const Support& support, const VkRenderPassMultiviewCreateInfo& info) {
  for (const uint32_t mask : elements(info.pViewMasks, info.subpassCount)) check_view_mask(support, mask);
}

void check_link(const Support& support, const VkPipelineRasterizationProvokingVertexStateCreateInfoEXT& info) {
  if (info.provokingVertexMode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT) {
    support.require_feature("provokingVertexLast");
  }
}

void check_link(const Support& support, const VkSamplerCustomBorderColorCreateInfoEXT& info) {
  if (info.format == VK_FORMAT_UNDEFINED) support.require_feature("customBorderColorWithoutFormat");
  support.require(Kind::Format, info.format);
}

void check_link(const Support& support, const VkSamplerYcbcrConversionCreateInfo& info) {
  support.require_format(info.format, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT);
}

void check_link(const Support& support, const VkMutableDescriptorTypeCreateInfoEXT& info) {
  for (const auto& list : elements(info.pMutableDescriptorTypeLists, info.mutableDescriptorTypeListCount)) {
    for (const VkDescriptorType type : elements(list.pDescriptorTypes, list.descriptorTypeCount)) {
      support.require(Kind::DescriptorType, type);
    }
  }
}

// A pipeline may ask for robustness that the device has but was not created with.
void check_link(const Support& support, const VkPipelineRobustnessCreateInfoEXT& info) {
  const auto require_offered = [&](bool asked, std::string_view feature) {
    if (asked && !support.offered.contains(feature)) support.require_feature(feature);
  };
  for (const auto buffers : {info.storageBuffers, info.uniformBuffers, info.vertexInputs}) {
    require_offered(buffers == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT,
                    "robustBufferAccess2");
  }
  require_offered(info.images == VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_ROBUST_IMAGE_ACCESS_EXT, "robustImageAccess");
  require_offered(info.images == VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_ROBUST_IMAGE_ACCESS_2_EXT, "robustImageAccess2");
}

template <class Info>
void check_link_as(const Support& support, const VkBaseInStructure* link) {
  check_link(support, *reinterpret_cast<const Info*>(link));
}

// The structures whose members matter, beside their being there.
constexpr struct {
  VkStructureType type;
  void (*check)(const Support&, const VkBaseInStructure*);
} link_checks[] = {
    {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT,
     check_link_as<VkPipelineVertexInputDivisorStateCreateInfoEXT>},
    {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT,
     check_link_as<VkPipelineRasterizationLineStateCreateInfoEXT>},
    {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, check_link_as<VkPipelineRenderingCreateInfo>},
    {VK_STRUCTURE_TYPE_CUSTOM_RESOLVE_CREATE_INFO_EXT, check_link_as<VkCustomResolveCreateInfoEXT>},
    {VK_STRUCTURE_TYPE_DEPTH_BIAS_REPRESENTATION_INFO_EXT, check_link_as<VkDepthBiasRepresentationInfoEXT>},
    {VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_DENSITY_MAP_LAYERED_CREATE_INFO_VALVE,
     check_link_as<VkPipelineFragmentDensityMapLayeredCreateInfoVALVE>},
    {VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT, check_link_as<VkPipelineRobustnessCreateInfoEXT>},
    {VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO, check_link_as<VkRenderPassMultiviewCreateInfo>},
    {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT,
     check_link_as<VkPipelineRasterizationProvokingVertexStateCreateInfoEXT>},
    {VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT,
     check_link_as<VkSamplerCustomBorderColorCreateInfoEXT>},
    {VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO, check_link_as<VkSamplerYcbcrConversionCreateInfo>},
    {VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT, check_link_as<VkMutableDescriptorTypeCreateInfoEXT>},
};

}  // namespace

void check_view_mask(const Support& support, uint32_t mask) {
  if (mask != 0) support.require_feature("multiview");
  require_at_most(std::bit_width(mask), support.limits.multiview.maxMultiviewViewCount, "maxMultiviewViewCount");
}

void check_chain(const Support& support, const void* next) {
  for (const auto* link = static_cast<const VkBaseInStructure*>(next); link != nullptr; link = link->pNext) {
    support.require(Kind::Structure, link->sType);
    for (const auto& [type, check] : link_checks) {
      if (type == link->sType) check(support, link);
    }
  }
}

}  // namespace fossilstat::vulkan
