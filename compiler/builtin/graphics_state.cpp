#include "compiler/builtin/graphics_state.h"

#include <algorithm>

#include "core/error.h"
#include "core/pipeline.h"
#include "core/vulkan_additions.h"

namespace fossilstat::builtin {
namespace {

bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
  const VkPipelineDynamicStateCreateInfo* dynamic = info.pDynamicState;
  return dynamic != nullptr &&
         std::ranges::count(listed(dynamic->pDynamicStates, dynamic->dynamicStateCount), state) != 0;
}

const VkPipelineRenderingCreateInfo* rendering_of(const VkGraphicsPipelineCreateInfo& info) {
  return find_in_chain<VkPipelineRenderingCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
}

template <class PassInfo>
std::vector<ColourAttachment> subpass_attachments(const PassInfo& pass, uint32_t subpass) {
  std::vector<ColourAttachment> attachments;
  const auto& description = pass.pSubpasses[subpass];
  for (const auto& reference : listed(description.pColorAttachments, description.colorAttachmentCount)) {
    const bool is_used = reference.attachment != VK_ATTACHMENT_UNUSED;
    attachments.push_back({is_used ? pass.pAttachments[reference.attachment].format : VK_FORMAT_UNDEFINED});
  }
  return attachments;
}

std::vector<ColourAttachment> attachments_of(const VkGraphicsPipelineCreateInfo& info) {
  if (const Object* pass = object_of(info.renderPass)) {
    if (pass->kind == ObjectKind::RenderPass)
      return subpass_attachments(pass->as<VkRenderPassCreateInfo>(), info.subpass);
    return subpass_attachments(pass->as<VkRenderPassCreateInfo2>(), info.subpass);
  }
  std::vector<ColourAttachment> attachments;
  if (const VkPipelineRenderingCreateInfo* rendering = rendering_of(info)) {
    for (const VkFormat format : listed(rendering->pColorAttachmentFormats, rendering->colorAttachmentCount)) {
      attachments.push_back({format});
    }
  }
  return attachments;
}

// With dynamic rendering, an attachment need not have the location of its own number.
std::vector<ColourAttachment> by_location(const VkGraphicsPipelineCreateInfo& info,
                                          std::vector<ColourAttachment> attachments) {
  const auto* moved = find_in_chain<VkRenderingAttachmentLocationInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO_KHR);
  if (moved == nullptr || moved->pColorAttachmentLocations == nullptr || info.renderPass != VK_NULL_HANDLE)
    return attachments;
  std::vector<ColourAttachment> placed(max_colour_attachments);
  for (size_t i = 0; i < attachments.size() && i < moved->colorAttachmentCount; ++i) {
    if (moved->pColorAttachmentLocations[i] < placed.size())
      placed[moved->pColorAttachmentLocations[i]] = attachments[i];
  }
  return placed;
}

bool reads_second_source(const VkPipelineColorBlendAttachmentState& blend) {
  return std::max({blend.srcColorBlendFactor, blend.dstColorBlendFactor, blend.srcAlphaBlendFactor,
                   blend.dstAlphaBlendFactor}) >= VK_BLEND_FACTOR_SRC1_COLOR;
}

}  // namespace

void read_vertex_input(const VkGraphicsPipelineCreateInfo& info, ProgramInput& program) {
  // A dynamic topology stays within the class of the one given.
  if (info.pInputAssemblyState != nullptr) {
    program.may_draw_points = info.pInputAssemblyState->topology == VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  }
  const VkPipelineVertexInputStateCreateInfo* input = info.pVertexInputState;
  if (input == nullptr || is_dynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT)) return;
  const auto bindings = listed(input->pVertexBindingDescriptions, input->vertexBindingDescriptionCount);
  const auto attributes = listed(input->pVertexAttributeDescriptions, input->vertexAttributeDescriptionCount);
  if (attributes.size() > user_location_count) throw Unsupported("more than {} vertex attributes", user_location_count);
  const auto* divisors = find_in_chain<VkPipelineVertexInputDivisorStateCreateInfoEXT>(
      input->pNext, VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT);
  program.vertex_attributes.emplace();
  for (const VkVertexInputAttributeDescription& given : attributes) {
    const auto binding = std::ranges::find(bindings, given.binding, &VkVertexInputBindingDescription::binding);
    if (binding == bindings.end()) throw Damaged("a vertex attribute's binding is not described");
    VertexAttribute attribute{given.location, given.binding, given.format, given.offset,
                              binding->inputRate == VK_VERTEX_INPUT_RATE_INSTANCE};
    if (divisors != nullptr) {
      for (const auto& each : listed(divisors->pVertexBindingDivisors, divisors->vertexBindingDivisorCount)) {
        if (each.binding == given.binding) attribute.divisor = each.divisor;
      }
    }
    program.vertex_attributes->push_back(attribute);
  }
}

void read_patch_size(const VkGraphicsPipelineCreateInfo& info, ProgramInput& program) {
  const bool tessellates = std::ranges::count(program.stages, Stage::Control, &StageInput::stage) != 0;
  if (!tessellates || is_dynamic(info, VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT)) return;
  program.patch_vertices = info.pTessellationState != nullptr ? info.pTessellationState->patchControlPoints : 0;
  if (program.patch_vertices == 0) throw Damaged("its patches have no control points");
  if (program.patch_vertices > max_patch_vertices)
    throw Unsupported("more than {} vertices in a patch", max_patch_vertices);
}

bool makes_primitives(const VkGraphicsPipelineCreateInfo& info) {
  constexpr VkFlags makers =
      VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT | VK_SHADER_STAGE_GEOMETRY_BIT | VK_SHADER_STAGE_MESH_BIT_EXT;
  return std::ranges::any_of(listed(info.pStages, info.stageCount),
                             [](const VkPipelineShaderStageCreateInfo& stage) { return (stage.stage & makers) != 0; });
}

void read_rasterisation(const VkGraphicsPipelineCreateInfo& info, ProgramInput& program) {
  const void* chain = info.pRasterizationState != nullptr ? info.pRasterizationState->pNext : nullptr;
  const auto* stream = find_in_chain<VkPipelineRasterizationStateStreamCreateInfoEXT>(
      chain, VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT);
  if (stream != nullptr && stream->rasterizationStream != 0 &&
      !is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT))
    throw Unsupported("rasterising a stream other than the first");
  const auto* provoking = find_in_chain<VkPipelineRasterizationProvokingVertexStateCreateInfoEXT>(
      chain, VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT);
  program.provokes_with_last =
      provoking != nullptr && provoking->provokingVertexMode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT;
  if (is_dynamic(info, VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT)) program.provokes_with_last.reset();
  program.may_draw_points |=
      is_dynamic(info, VK_DYNAMIC_STATE_POLYGON_MODE_EXT) ||
      (info.pRasterizationState != nullptr && info.pRasterizationState->polygonMode == VK_POLYGON_MODE_POINT);
}

void read_multisampling(const VkGraphicsPipelineCreateInfo& info, ProgramInput& program) {
  const VkPipelineMultisampleStateCreateInfo* state = info.pMultisampleState;
  const bool is_known = state != nullptr && !is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT);
  program.samples = is_known ? state->rasterizationSamples : 0;
  program.sample_shading = state != nullptr && state->sampleShadingEnable != VK_FALSE &&
                           state->minSampleShading * static_cast<float>(program.samples) > (is_known ? 1.0F : -1.0F);
}

void read_fragment_output(const VkGraphicsPipelineCreateInfo& info, ProgramInput& program) {
  if (info.pMultisampleState != nullptr && info.pMultisampleState->alphaToOneEnable != VK_FALSE &&
      !is_dynamic(info, VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT)) {
    throw Unsupported("alphaToOne");
  }
  program.alpha_to_coverage =
      is_dynamic(info, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT) ||
      (info.pMultisampleState != nullptr && info.pMultisampleState->alphaToCoverageEnable != VK_FALSE);
  std::vector<ColourAttachment> attachments = attachments_of(info);
  const VkPipelineColorBlendStateCreateInfo* state = info.pColorBlendState;
  const auto blends = state != nullptr ? listed(state->pAttachments, state->attachmentCount)
                                       : std::span<const VkPipelineColorBlendAttachmentState>();
  for (size_t i = 0; i < attachments.size(); ++i) {
    const VkPipelineColorBlendAttachmentState blend =
        i < blends.size() ? blends[i] : VkPipelineColorBlendAttachmentState{.colorWriteMask = 0xf};
    if (!is_dynamic(info, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT))
      attachments[i].write_mask = blend.colorWriteMask & 0xf;
    attachments[i].blends = blend.blendEnable != VK_FALSE || is_dynamic(info, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT);
    // Only a pipeline with one attachment can blend two sources.
    if (i != 0 || !attachments[i].blends) continue;
    program.dual_source_blend = is_dynamic(info, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT)
                                    ? attachments.size() == 1
                                    : reads_second_source(blend);
  }
  program.colour_attachments = by_location(info, std::move(attachments));
}

bool smooths_lines(const VkGraphicsPipelineCreateInfo& rasterisation, const VkGraphicsPipelineCreateInfo* input) {
  const VkPipelineRasterizationStateCreateInfo* state = rasterisation.pRasterizationState;
  if (state == nullptr || is_dynamic(rasterisation, VK_DYNAMIC_STATE_LINE_RASTERIZATION_MODE_EXT)) return false;
  const auto* lines = find_in_chain<VkPipelineRasterizationLineStateCreateInfoEXT>(
      state->pNext, VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT);
  if (lines == nullptr || lines->lineRasterizationMode != VK_LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH_EXT)
    return false;
  if (input == nullptr || input->pInputAssemblyState == nullptr || makes_primitives(rasterisation)) return true;
  constexpr VkPrimitiveTopology of_lines[] = {VK_PRIMITIVE_TOPOLOGY_LINE_LIST, VK_PRIMITIVE_TOPOLOGY_LINE_STRIP,
                                              VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY,
                                              VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY};
  return state->polygonMode == VK_POLYGON_MODE_LINE ||
         std::ranges::count(of_lines, input->pInputAssemblyState->topology) != 0;
}

bool has_views(const VkGraphicsPipelineCreateInfo& info) {
  const Object* pass = object_of(info.renderPass);
  if (pass == nullptr) return rendering_of(info) != nullptr && rendering_of(info)->viewMask != 0;
  if (pass->kind == ObjectKind::RenderPass2)
    return pass->as<VkRenderPassCreateInfo2>().pSubpasses[info.subpass].viewMask != 0;
  const auto* views = find_in_chain<VkRenderPassMultiviewCreateInfo>(
      pass->as<VkRenderPassCreateInfo>().pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
  return views != nullptr && views->pViewMasks != nullptr && info.subpass < views->subpassCount &&
         views->pViewMasks[info.subpass] != 0;
}

}  // namespace fossilstat::builtin
