#include <cstddef>

#include "compiler/builtin/proof/lavapipe_objects.h"

namespace fossilstat::builtin::proof {
namespace {

struct VertexInput {
  explicit VertexInput(const Scene& scene) {
    for (uint32_t binding = 0; binding < scene.vertex_buffers.size(); ++binding)
      bindings.push_back({binding, scene.vertex_buffers[binding].stride});
    for (const VertexAttribute& attribute : scene.attributes) {
      attributes.push_back({attribute.location, attribute.binding, attribute.format, attribute.offset});
      if (!attribute.per_instance || bindings[attribute.binding].inputRate == VK_VERTEX_INPUT_RATE_INSTANCE) continue;
      bindings[attribute.binding].inputRate = VK_VERTEX_INPUT_RATE_INSTANCE;
      divisors.push_back({attribute.binding, attribute.divisor});
    }
  }

  std::vector<VkVertexInputBindingDescription> bindings;
  std::vector<VkVertexInputAttributeDescription> attributes;
  std::vector<VkVertexInputBindingDivisorDescriptionEXT> divisors;
};

VkPrimitiveTopology topology_of(const Scene& scene) {
  if (scene.has(Stage::Control)) return VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
  switch (scene.corners) {
    case 1: return VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    case 2: return VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
    case 3: return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    case 4: return VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY;
    case 6: return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY;
    default: throw Error("only a patch can have {} corners", scene.corners);
  }
}

VkPipeline create_graphics_pipeline(const Lavapipe& driver, const Scene& scene, VkPipelineLayout layout,
                                    const std::vector<VkPipelineShaderStageCreateInfo>& stages) {
  const VertexInput input(scene);
  const VkPipelineVertexInputDivisorStateCreateInfoEXT divisors{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT,
      .vertexBindingDivisorCount = count_of(input.divisors),
      .pVertexBindingDivisors = input.divisors.data()};
  const VkPipelineVertexInputStateCreateInfo vertices{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .pNext = input.divisors.empty() ? nullptr : &divisors,
      .vertexBindingDescriptionCount = count_of(input.bindings),
      .pVertexBindingDescriptions = input.bindings.data(),
      .vertexAttributeDescriptionCount = count_of(input.attributes),
      .pVertexAttributeDescriptions = input.attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = topology_of(scene)};
  const VkPipelineTessellationStateCreateInfo patches{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = scene.corners};
  const VkPipelineRasterizationProvokingVertexStateCreateInfoEXT provoking{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT,
      .provokingVertexMode = VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT};
  const VkViewport viewport{0, 0, static_cast<float>(scene.width), static_cast<float>(scene.height), 0, 1};
  const VkRect2D scissor{.extent = {scene.width, scene.height}};
  const VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  const VkPipelineRasterizationStateCreateInfo rasteriser{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .pNext = scene.provokes_with_last ? &provoking : nullptr,
      .rasterizerDiscardEnable = !scene.has_pixels(),
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                     .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineDepthStencilStateCreateInfo depth{.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                    .depthTestEnable = true,
                                                    .depthWriteEnable = true,
                                                    .depthCompareOp = VK_COMPARE_OP_ALWAYS};
  std::vector<VkPipelineColorBlendAttachmentState> masks;
  std::vector<VkFormat> formats;
  for (const ColourAttachment& attachment : scene.attachments) {
    masks.push_back({.colorWriteMask = attachment.write_mask});
    formats.push_back(attachment.format);
  }
  const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                  .attachmentCount = count_of(masks),
                                                  .pAttachments = masks.data()};
  const VkPipelineRenderingCreateInfo rendering{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .colorAttachmentCount = count_of(formats),
      .pColorAttachmentFormats = formats.data(),
      .depthAttachmentFormat = scene.has_pixels() ? VK_FORMAT_D32_SFLOAT : VK_FORMAT_UNDEFINED};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = &rendering,
                                          .stageCount = count_of(stages),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &vertices,
                                          .pInputAssemblyState = &assembly,
                                          .pTessellationState = &patches,
                                          .pViewportState = &viewports,
                                          .pRasterizationState = &rasteriser,
                                          .pMultisampleState = &samples,
                                          .pDepthStencilState = &depth,
                                          .pColorBlendState = &blend,
                                          .layout = layout};
  VkPipeline pipeline{};
  check_result(VULKAN_FUNCTION(driver, vkCreateGraphicsPipelines)(driver.device(), {}, 1, &info, nullptr, &pipeline));
  return pipeline;
}

}  // namespace

VkPipeline create_pipeline(Objects& objects, const Scene& scene, VkPipelineLayout layout) {
  std::vector<VkSpecializationMapEntry> entries;
  entries.reserve(scene.specializations.size());
  for (const Specialization& constant : scene.specializations)
    entries.push_back(
        {constant.id, uint32_t(count_of(entries) * sizeof constant + offsetof(Specialization, value)), 4});
  const VkSpecializationInfo constants{count_of(entries), entries.data(), entries.size() * sizeof(Specialization),
                                       scene.specializations.data()};
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  stages.reserve(scene.shaders.size());
  for (const Shader& shader : scene.shaders) {
    stages.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = static_cast<VkShaderStageFlagBits>(vulkan_bit_of(shader.stage)),
                      .module = CREATE_OBJECT(objects, ShaderModule,
                                              {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                               .codeSize = 4 * shader.model.size(),
                                               .pCode = shader.model.data()}),
                      .pName = "main",
                      .pSpecializationInfo = &constants});
  }
  const Lavapipe& driver = objects.driver;
  VkPipeline pipeline{};
  if (scene.is_compute()) {
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stages.front(), .layout = layout};
    check_result(VULKAN_FUNCTION(driver, vkCreateComputePipelines)(driver.device(), {}, 1, &info, nullptr, &pipeline));
  } else {
    pipeline = create_graphics_pipeline(driver, scene, layout, stages);
  }
  return objects.own(pipeline, VULKAN_FUNCTION(driver, vkDestroyPipeline));
}

}  // namespace fossilstat::builtin::proof
