#include <algorithm>

#include "compiler/vulkan/check.h"
#include "compiler/vulkan/pipeline_info.h"

namespace fossilstat::vulkan {
namespace {

void check_state(const Support& support, const VkPipelineDynamicStateCreateInfo& state) {
  for (const VkDynamicState dynamic : elements(state.pDynamicStates, state.dynamicStateCount)) {
    support.require(Kind::DynamicState, dynamic);
  }
}

void check_state(const Support& support, const VkPipelineVertexInputStateCreateInfo& state) {
  const VkPhysicalDeviceLimits& limits = support.limits.core;
  for (const auto& binding : elements(state.pVertexBindingDescriptions, state.vertexBindingDescriptionCount)) {
    require_at_most(binding.binding + uint64_t{1}, limits.maxVertexInputBindings, "maxVertexInputBindings");
  }
  for (const auto& attribute : elements(state.pVertexAttributeDescriptions, state.vertexAttributeDescriptionCount)) {
    require_at_most(attribute.binding + uint64_t{1}, limits.maxVertexInputBindings, "maxVertexInputBindings");
    require_at_most(attribute.location + uint64_t{1}, limits.maxVertexInputAttributes, "maxVertexInputAttributes");
    support.require_format(attribute.format, VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT);
  }
}

void check_blending(const Support& support, const VkGraphicsPipelineCreateInfo& info) {
  const VkPipelineColorBlendStateCreateInfo& state = *info.pColorBlendState;
  support.require_flags(Kind::BlendFlag, state.flags);
  require_at_most(state.attachmentCount, support.limits.core.maxColorAttachments, "maxColorAttachments");
  if (state.logicOpEnable != VK_FALSE && is_static(info, VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT)) {
    support.require_feature("logicOp");
  }
  if (!is_static(info, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT)) return;
  for (const auto& blend : elements(state.pAttachments, state.attachmentCount)) {
    if (blend.blendEnable == VK_FALSE) continue;
    for (const VkBlendOp op : {blend.colorBlendOp, blend.alphaBlendOp}) support.require(Kind::BlendOp, op);
    for (const VkBlendFactor factor :
         {blend.srcColorBlendFactor, blend.dstColorBlendFactor, blend.srcAlphaBlendFactor, blend.dstAlphaBlendFactor}) {
      support.require(Kind::BlendFactor, factor);
    }
  }
}

// Sample counts are left alone: they size no array, and Fossilize compiles any.
void check_rasterization(const Support& support, const VkGraphicsPipelineCreateInfo& info) {
  if (const auto* state = info.pRasterizationState) {
    if (is_static(info, VK_DYNAMIC_STATE_POLYGON_MODE_EXT)) support.require(Kind::PolygonMode, state->polygonMode);
    if (state->depthClampEnable != VK_FALSE && is_static(info, VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT)) {
      support.require_feature("depthClamp");
    }
  }
  if (info.pViewportState != nullptr && is_static(info, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT)) {
    require_at_most(info.pViewportState->viewportCount, support.limits.core.maxViewports, "maxViewports");
  }
}

template <class... State>
void check_state_chains(const Support& support, const State*... states) {
  (check_chain(support, states != nullptr ? states->pNext : nullptr), ...);
}

void check_pipeline(const Support& support, const VkGraphicsPipelineCreateInfo& info, uint64_t flags) {
  const bool uses_libraries =
      (flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0 ||
      find_in_chain<VkPipelineLibraryCreateInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  if (uses_libraries) support.require_feature("graphicsPipelineLibrary");
  if (!uses_libraries && info.renderPass == VK_NULL_HANDLE) support.require_feature("dynamicRendering");
  if (info.pDynamicState != nullptr) check_state(support, *info.pDynamicState);
  if (info.pVertexInputState != nullptr && is_static(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT)) {
    check_state(support, *info.pVertexInputState);
  }
  if (info.pInputAssemblyState != nullptr) support.require(Kind::Topology, info.pInputAssemblyState->topology);
  if (info.pTessellationState != nullptr && is_static(info, VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT)) {
    require_at_most(info.pTessellationState->patchControlPoints, support.limits.core.maxTessellationPatchSize,
                    "maxTessellationPatchSize");
  }
  check_rasterization(support, info);
  if (info.pDepthStencilState != nullptr) support.require_flags(Kind::DepthStencilFlag, info.pDepthStencilState->flags);
  if (info.pColorBlendState != nullptr) check_blending(support, info);
  check_state_chains(support, info.pVertexInputState, info.pInputAssemblyState, info.pTessellationState,
                     info.pViewportState, info.pRasterizationState, info.pMultisampleState, info.pDepthStencilState,
                     info.pColorBlendState, info.pDynamicState);
}

void check_pipeline(const Support& support, const VkRayTracingPipelineCreateInfoKHR& info) {
  const auto& limits = support.limits.ray_tracing;
  support.require_feature("rayTracingPipeline");
  require_at_most(info.maxPipelineRayRecursionDepth, limits.maxRayRecursionDepth, "maxRayRecursionDepth");
  if (info.pLibraryInfo != nullptr) support.require_feature("VK_KHR_pipeline_library");
  if (info.pLibraryInterface != nullptr) {
    require_at_most(info.pLibraryInterface->maxPipelineRayHitAttributeSize, limits.maxRayHitAttributeSize,
                    "maxRayHitAttributeSize");
  }
  if (info.pDynamicState != nullptr) check_state(support, *info.pDynamicState);
}

bool uses_heaps(const Object& pipeline) {
  return (flags_of(pipeline) & VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT) != 0;
}

void check_any_pipeline(const Support& support, const Object& pipeline) {
  const uint64_t flags = flags_of(pipeline);
  // This is the reason to give, though a device without heaps may lack more of what the pipeline uses.
  if (uses_heaps(pipeline)) support.require_feature("descriptorHeap");
  for (const void* slot : pipeline.handle_slots) {
    const Object& part = **static_cast<const Object* const*>(slot);
    if (is_pipeline(part.kind) && uses_heaps(part) != uses_heaps(pipeline)) {
      throw Damaged("it and a library that it links disagree on using descriptor heaps");
    }
  }
  if (pipeline.kind == ObjectKind::GraphicsPipeline) {
    check_pipeline(support, pipeline.as<VkGraphicsPipelineCreateInfo>(), flags);
  } else if (pipeline.kind == ObjectKind::RayTracingPipeline) {
    check_pipeline(support, pipeline.as<VkRayTracingPipelineCreateInfoKHR>());
  }
  check_chain(support, chain_of(pipeline));
  support.require_flags(Kind::PipelineFlag, flags);
  for (const auto& stage : stages_of(pipeline)) check_stage(support, stage, uses_heaps(pipeline));
}

}  // namespace

void check_object(const Support& support, const Object& object) {
  switch (object.kind) {
    case ObjectKind::Sampler: return check_sampler(support, object.as<VkSamplerCreateInfo>());
    case ObjectKind::SetLayout: return check_set_layout(support, object.as<VkDescriptorSetLayoutCreateInfo>());
    case ObjectKind::PipelineLayout: return check_pipeline_layout(support, object.as<VkPipelineLayoutCreateInfo>());
    case ObjectKind::ShaderModule: return check_module(support, object.as<VkShaderModuleCreateInfo>());
    case ObjectKind::RenderPass: return check_render_pass(support, object.as<VkRenderPassCreateInfo>());
    case ObjectKind::RenderPass2: return check_render_pass(support, object.as<VkRenderPassCreateInfo2>());
    default: return check_any_pipeline(support, object);
  }
}

}  // namespace fossilstat::vulkan
