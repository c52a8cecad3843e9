#include <algorithm>
#include <array>

#include "db/fossil/schema_fields.h"

namespace fossilstat::fossil {

// clang-format off
TYPED(application_info, VkApplicationInfo, APPLICATION_INFO,
      NAMED("applicationName", pApplicationName), NAMED("engineName", pEngineName), FIELD(applicationVersion),
      FIELD(engineVersion), FIELD(apiVersion));
TYPED(device_features, VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2,
      NAMED("robustBufferAccess", features.robustBufferAccess));

// Samplers and layouts

TYPED(sampler, VkSamplerCreateInfo, SAMPLER_CREATE_INFO,
      FIELD(flags), FIELD(minFilter), FIELD(magFilter), FIELD(maxAnisotropy), FIELD(compareOp), FIELD(anisotropyEnable),
      FIELD(mipmapMode), FIELD(addressModeU), FIELD(addressModeV), FIELD(addressModeW), FIELD(borderColor),
      FIELD(unnormalizedCoordinates), FIELD(compareEnable), FIELD(mipLodBias), FIELD(minLod), FIELD(maxLod));
PLAIN(set_binding, VkDescriptorSetLayoutBinding,
      FIELD(descriptorType), FIELD(descriptorCount), FIELD(stageFlags), FIELD(binding),
      HANDLES(Counted, "immutableSamplers", pImmutableSamplers, descriptorCount, Sampler));
TYPED(set_layout, VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      FIELD(flags), LIST("bindings", pBindings, bindingCount, set_binding));
PLAIN(push_constant_range, VkPushConstantRange, FIELD(stageFlags), FIELD(size), FIELD(offset));
TYPED(pipeline_layout, VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
      FIELD(flags), LIST("pushConstantRanges", pPushConstantRanges, pushConstantRangeCount, push_constant_range),
      HANDLES(List, "setLayouts", pSetLayouts, setLayoutCount, SetLayout));

// Render passes, whose second version adds to the first

#define ATTACHMENT_FIELDS \
      FIELD(flags), FIELD(format), FIELD(finalLayout), FIELD(initialLayout), FIELD(loadOp), FIELD(storeOp), \
      FIELD(samples), FIELD(stencilLoadOp), FIELD(stencilStoreOp)
#define DEPENDENCY_FIELDS \
      FIELD(dependencyFlags), FIELD(dstAccessMask), FIELD(srcAccessMask), FIELD(dstStageMask), FIELD(srcStageMask), \
      FIELD(dstSubpass), FIELD(srcSubpass)
#define SUBPASS_FIELDS(reference) \
      FIELD(flags), FIELD(pipelineBindPoint), \
      LIST("preserveAttachments", pPreserveAttachments, preserveAttachmentCount), \
      LIST("inputAttachments", pInputAttachments, inputAttachmentCount, reference), \
      LIST("colorAttachments", pColorAttachments, colorAttachmentCount, reference), \
      ARRAY(Counted, "resolveAttachments", pResolveAttachments, colorAttachmentCount, reference), \
      NAMED("depthStencilAttachment", pDepthStencilAttachment, reference)
#define RENDER_PASS_FIELDS(dependency, attachment, subpass) \
      FIELD(flags), LIST("dependencies", pDependencies, dependencyCount, dependency), \
      LIST("attachments", pAttachments, attachmentCount, attachment), LIST("subpasses", pSubpasses, subpassCount, subpass)

PLAIN(attachment_reference, VkAttachmentReference, FIELD(attachment), FIELD(layout));
PLAIN(attachment_description, VkAttachmentDescription, ATTACHMENT_FIELDS);
PLAIN(subpass_dependency, VkSubpassDependency, DEPENDENCY_FIELDS);
PLAIN(subpass_description, VkSubpassDescription, SUBPASS_FIELDS(attachment_reference));
TYPED(render_pass, VkRenderPassCreateInfo, RENDER_PASS_CREATE_INFO,
      RENDER_PASS_FIELDS(subpass_dependency, attachment_description, subpass_description));

TYPED(attachment_reference2, VkAttachmentReference2, ATTACHMENT_REFERENCE_2,
      FIELD(attachment), FIELD(layout), FIELD(aspectMask));
TYPED(attachment_description2, VkAttachmentDescription2, ATTACHMENT_DESCRIPTION_2, ATTACHMENT_FIELDS);
TYPED(subpass_dependency2, VkSubpassDependency2, SUBPASS_DEPENDENCY_2, DEPENDENCY_FIELDS, FIELD(viewOffset));
TYPED(subpass_description2, VkSubpassDescription2, SUBPASS_DESCRIPTION_2,
      SUBPASS_FIELDS(attachment_reference2), FIELD(viewMask));
TYPED(render_pass2, VkRenderPassCreateInfo2, RENDER_PASS_CREATE_INFO_2,
      RENDER_PASS_FIELDS(subpass_dependency2, attachment_description2, subpass_description2),
      LIST("correlatedViewMasks", pCorrelatedViewMasks, correlatedViewMaskCount));

// Stages

PLAIN(map_entry, VkSpecializationMapEntry, FIELD(offset), FIELD(size), FIELD(constantID));
PLAIN(specialization, VkSpecializationInfo,
      FIELD(dataSize), ARRAY(Blob, "data", pData, dataSize), LIST("mapEntries", pMapEntries, mapEntryCount, map_entry));
TYPED(shader_stage, VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
      FIELD(flags), NAMED("name", pName), HANDLE(module, ShaderModule), FIELD(stage),
      NAMED("specializationInfo", pSpecializationInfo, specialization));

// Graphics state

PLAIN(vertex_attribute, VkVertexInputAttributeDescription, FIELD(location), FIELD(binding), FIELD(offset), FIELD(format));
PLAIN(vertex_binding, VkVertexInputBindingDescription, FIELD(binding), FIELD(stride), FIELD(inputRate));
TYPED(vertex_input_state, VkPipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      FIELD(flags), LIST("attributes", pVertexAttributeDescriptions, vertexAttributeDescriptionCount, vertex_attribute),
      LIST("bindings", pVertexBindingDescriptions, vertexBindingDescriptionCount, vertex_binding));
TYPED(input_assembly_state, VkPipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      FIELD(flags), FIELD(topology), FIELD(primitiveRestartEnable));
TYPED(tessellation_state, VkPipelineTessellationStateCreateInfo, PIPELINE_TESSELLATION_STATE_CREATE_INFO,
      FIELD(flags), FIELD(patchControlPoints));
PLAIN(viewport, VkViewport, FIELD(x), FIELD(y), FIELD(width), FIELD(height), FIELD(minDepth), FIELD(maxDepth));
PLAIN(rectangle, VkRect2D,
      NAMED("x", offset.x), NAMED("y", offset.y), NAMED("width", extent.width), NAMED("height", extent.height));
TYPED(viewport_state, VkPipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      FIELD(flags), FIELD(viewportCount), FIELD(scissorCount),
      ARRAY(Padded, "viewports", pViewports, viewportCount, viewport),
      ARRAY(Padded, "scissors", pScissors, scissorCount, rectangle));
TYPED(rasterization_state, VkPipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      FIELD(flags), FIELD(depthBiasConstantFactor), FIELD(depthBiasSlopeFactor), FIELD(depthBiasClamp),
      FIELD(depthBiasEnable), FIELD(depthClampEnable), FIELD(polygonMode), FIELD(rasterizerDiscardEnable),
      FIELD(frontFace), FIELD(lineWidth), FIELD(cullMode));
TYPED(multisample_state, VkPipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      FIELD(flags), FIELD(rasterizationSamples), FIELD(sampleShadingEnable), FIELD(minSampleShading),
      FIELD(alphaToOneEnable), FIELD(alphaToCoverageEnable),
      ARRAY(SampleMask, "sampleMask", pSampleMask, rasterizationSamples));
PLAIN(stencil_face, VkStencilOpState,
      FIELD(compareOp), FIELD(writeMask), FIELD(reference), FIELD(compareMask), FIELD(passOp), FIELD(failOp),
      FIELD(depthFailOp));
TYPED(depth_stencil_state, VkPipelineDepthStencilStateCreateInfo, PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      FIELD(flags), FIELD(stencilTestEnable), FIELD(maxDepthBounds), FIELD(minDepthBounds), FIELD(depthBoundsTestEnable),
      FIELD(depthWriteEnable), FIELD(depthTestEnable), FIELD(depthCompareOp), FIELD(front, stencil_face),
      FIELD(back, stencil_face));
PLAIN(blend_attachment, VkPipelineColorBlendAttachmentState,
      FIELD(dstAlphaBlendFactor), FIELD(srcAlphaBlendFactor), FIELD(dstColorBlendFactor), FIELD(srcColorBlendFactor),
      FIELD(colorWriteMask), FIELD(alphaBlendOp), FIELD(colorBlendOp), FIELD(blendEnable));
TYPED(color_blend_state, VkPipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      FIELD(flags), FIELD(logicOp), FIELD(logicOpEnable), FIELD(blendConstants),
      LIST("attachments", pAttachments, attachmentCount, blend_attachment));
TYPED(dynamic_state, VkPipelineDynamicStateCreateInfo, PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      FIELD(flags), LIST("dynamicState", pDynamicStates, dynamicStateCount));

// Pipelines. Their bases are not fields: every pipeline is read and written as one that has none.

TYPED(graphics_pipeline, VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO,
      FIELD(flags), HANDLE(layout, PipelineLayout), HANDLE(renderPass, RenderPass), FIELD(subpass),
      NAMED("tessellationState", pTessellationState, tessellation_state),
      NAMED("dynamicState", pDynamicState, dynamic_state),
      NAMED("multisampleState", pMultisampleState, multisample_state),
      NAMED("vertexInputState", pVertexInputState, vertex_input_state),
      NAMED("rasterizationState", pRasterizationState, rasterization_state),
      NAMED("inputAssemblyState", pInputAssemblyState, input_assembly_state),
      NAMED("colorBlendState", pColorBlendState, color_blend_state),
      NAMED("viewportState", pViewportState, viewport_state),
      NAMED("depthStencilState", pDepthStencilState, depth_stencil_state),
      LIST("stages", pStages, stageCount, shader_stage));
TYPED(compute_pipeline, VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
      FIELD(flags), HANDLE(layout, PipelineLayout), FIELD(stage, shader_stage));

TYPED(pipeline_libraries, VkPipelineLibraryCreateInfoKHR, PIPELINE_LIBRARY_CREATE_INFO_KHR,
      Field{"libraries", offsetof(Owner, pLibraries), Kind::Library, Shape::List, offsetof(Owner, libraryCount)});
TYPED(shader_group, VkRayTracingShaderGroupCreateInfoKHR, RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
      FIELD(anyHitShader), FIELD(intersectionShader), FIELD(generalShader), FIELD(closestHitShader), FIELD(type));
TYPED(library_interface, VkRayTracingPipelineInterfaceCreateInfoKHR, RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR,
      FIELD(maxPipelineRayPayloadSize), FIELD(maxPipelineRayHitAttributeSize));
TYPED(ray_tracing_pipeline, VkRayTracingPipelineCreateInfoKHR, RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
      FIELD(flags), HANDLE(layout, PipelineLayout), FIELD(maxPipelineRayRecursionDepth),
      NAMED("dynamicState", pDynamicState, dynamic_state), LIST("stages", pStages, stageCount, shader_stage),
      NAMED("libraryInterface", pLibraryInterface, library_interface),
      NAMED("libraryInfo", pLibraryInfo, pipeline_libraries), LIST("groups", pGroups, groupCount, shader_group));
// clang-format on

namespace {

struct ObjectSchema {
  Tag tag;
  const Structure* structure;
};

// In the order of ObjectKind.
constexpr std::array<ObjectSchema, 9> object_schemas = {{
    {Tag::Sampler, &sampler},
    {Tag::SetLayout, &set_layout},
    {Tag::PipelineLayout, &pipeline_layout},
    {Tag::ShaderModule, nullptr},
    {Tag::RenderPass, &render_pass},
    {Tag::RenderPass, &render_pass2},
    {Tag::GraphicsPipeline, &graphics_pipeline},
    {Tag::ComputePipeline, &compute_pipeline},
    {Tag::RayTracingPipeline, &ray_tracing_pipeline},
}};

}  // namespace

const Structure& structure_of(ObjectKind kind) { return *object_schemas.at(static_cast<size_t>(kind)).structure; }

Tag tag_of_kind(ObjectKind kind) { return object_schemas.at(static_cast<size_t>(kind)).tag; }

ObjectKind kind_of_tag(Tag tag) {
  return static_cast<ObjectKind>(std::ranges::find(object_schemas, tag, &ObjectSchema::tag) - object_schemas.begin());
}

}  // namespace fossilstat::fossil
