#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/vulkan_additions.h"
#include "db/fossil/schema_fields.h"

namespace fossilstat::fossil {
namespace {

// clang-format off
PLAIN(extent, VkExtent2D, FIELD(width), FIELD(height));

// Samplers and layouts

TYPED(custom_border_color, VkSamplerCustomBorderColorCreateInfoEXT, SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT,
      NAMED("customBorderColor", customBorderColor.uint32), FIELD(format));
TYPED(reduction_mode, VkSamplerReductionModeCreateInfo, SAMPLER_REDUCTION_MODE_CREATE_INFO, FIELD(reductionMode));
// Fossilize stores the conversion's description in place of its handle.
TYPED(ycbcr_conversion, VkSamplerYcbcrConversionCreateInfo, SAMPLER_YCBCR_CONVERSION_CREATE_INFO,
      FIELD(format), FIELD(ycbcrModel), FIELD(ycbcrRange), shaped(NAMED("components", components.r), Shape::Fixed, 4),
      FIELD(xChromaOffset), FIELD(yChromaOffset), FIELD(chromaFilter), FIELD(forceExplicitReconstruction));
PLAIN(component_mapping, VkComponentMapping, FIELD(r), FIELD(g), FIELD(b), FIELD(a));
TYPED(border_color_mapping, VkSamplerBorderColorComponentMappingCreateInfoEXT,
      SAMPLER_BORDER_COLOR_COMPONENT_MAPPING_CREATE_INFO_EXT, FIELD(srgb), FIELD(components, component_mapping));
TYPED(binding_flags, VkDescriptorSetLayoutBindingFlagsCreateInfo, DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
      LIST("bindingFlags", pBindingFlags, bindingCount));
PLAIN(mutable_type_list, VkMutableDescriptorTypeListEXT, LIST("", pDescriptorTypes, descriptorTypeCount));
TYPED(mutable_types, VkMutableDescriptorTypeCreateInfoEXT, MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT,
      LIST("mutableDescriptorTypeLists", pMutableDescriptorTypeLists, mutableDescriptorTypeListCount, mutable_type_list));

// Render passes

TYPED(multiview, VkRenderPassMultiviewCreateInfo, RENDER_PASS_MULTIVIEW_CREATE_INFO,
      LIST("viewMasks", pViewMasks, subpassCount), LIST("viewOffsets", pViewOffsets, dependencyCount),
      LIST("correlationMasks", pCorrelationMasks, correlationMaskCount));
TYPED(description_stencil_layout, VkAttachmentDescriptionStencilLayout, ATTACHMENT_DESCRIPTION_STENCIL_LAYOUT,
      FIELD(stencilInitialLayout), FIELD(stencilFinalLayout));
TYPED(reference_stencil_layout, VkAttachmentReferenceStencilLayout, ATTACHMENT_REFERENCE_STENCIL_LAYOUT,
      FIELD(stencilLayout));
TYPED(depth_stencil_resolve, VkSubpassDescriptionDepthStencilResolve, SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE,
      FIELD(depthResolveMode), FIELD(stencilResolveMode),
      NAMED("depthStencilResolveAttachment", pDepthStencilResolveAttachment, attachment_reference2));
TYPED(shading_rate_attachment, VkFragmentShadingRateAttachmentInfoKHR, FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR,
      FIELD(shadingRateAttachmentTexelSize, extent),
      NAMED("fragmentShadingRateAttachment", pFragmentShadingRateAttachment, attachment_reference2));
PLAIN(aspect_reference, VkInputAttachmentAspectReference, FIELD(subpass), FIELD(inputAttachmentIndex), FIELD(aspectMask));
TYPED(input_aspects, VkRenderPassInputAttachmentAspectCreateInfo, RENDER_PASS_INPUT_ATTACHMENT_ASPECT_CREATE_INFO,
      LIST("aspectReferences", pAspectReferences, aspectReferenceCount, aspect_reference));
TYPED(memory_barrier, VkMemoryBarrier2, MEMORY_BARRIER_2,
      FIELD(srcStageMask), FIELD(srcAccessMask), FIELD(dstStageMask), FIELD(dstAccessMask));
TYPED(creation_control, VkRenderPassCreationControlEXT, RENDER_PASS_CREATION_CONTROL_EXT, FIELD(disallowMerging));
TYPED(render_to_single_sampled, VkMultisampledRenderToSingleSampledInfoEXT, MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT,
      FIELD(multisampledRenderToSingleSampledEnable), FIELD(rasterizationSamples));
TYPED(density_map, VkRenderPassFragmentDensityMapCreateInfoEXT, RENDER_PASS_FRAGMENT_DENSITY_MAP_CREATE_INFO_EXT,
      FIELD(fragmentDensityMapAttachment, attachment_reference));

// Graphics state

PLAIN(vertex_divisor, VkVertexInputBindingDivisorDescriptionEXT, FIELD(binding), FIELD(divisor));
TYPED(vertex_divisors, VkPipelineVertexInputDivisorStateCreateInfoEXT, PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT,
      FIELD(vertexBindingDivisorCount),
      ARRAY(Required, "vertexBindingDivisors", pVertexBindingDivisors, vertexBindingDivisorCount, vertex_divisor));
TYPED(domain_origin, VkPipelineTessellationDomainOriginStateCreateInfo,
      PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO, FIELD(domainOrigin));
TYPED(depth_clip_control, VkPipelineViewportDepthClipControlCreateInfoEXT,
      PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT, FIELD(negativeOneToOne));
PLAIN(depth_clamp_range, VkDepthClampRangeEXT, FIELD(minDepthClamp), FIELD(maxDepthClamp));
TYPED(depth_clamp_control, VkPipelineViewportDepthClampControlCreateInfoEXT,
      PIPELINE_VIEWPORT_DEPTH_CLAMP_CONTROL_CREATE_INFO_EXT,
      FIELD(depthClampMode), NAMED("depthClampRange", pDepthClampRange, depth_clamp_range));
TYPED(depth_bias, VkDepthBiasRepresentationInfoEXT, DEPTH_BIAS_REPRESENTATION_INFO_EXT,
      FIELD(depthBiasRepresentation), FIELD(depthBiasExact));
TYPED(depth_clip, VkPipelineRasterizationDepthClipStateCreateInfoEXT,
      PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT, FIELD(flags), FIELD(depthClipEnable));
TYPED(rasterization_stream, VkPipelineRasterizationStateStreamCreateInfoEXT,
      PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT, FIELD(flags), FIELD(rasterizationStream));
TYPED(conservative_rasterization, VkPipelineRasterizationConservativeStateCreateInfoEXT,
      PIPELINE_RASTERIZATION_CONSERVATIVE_STATE_CREATE_INFO_EXT,
      FIELD(flags), FIELD(conservativeRasterizationMode), FIELD(extraPrimitiveOverestimationSize));
TYPED(line_rasterization, VkPipelineRasterizationLineStateCreateInfoEXT, PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT,
      FIELD(lineRasterizationMode), FIELD(stippledLineEnable), FIELD(lineStippleFactor), FIELD(lineStipplePattern));
TYPED(provoking_vertex, VkPipelineRasterizationProvokingVertexStateCreateInfoEXT,
      PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT, FIELD(provokingVertexMode));
PLAIN(sample_location, VkSampleLocationEXT, FIELD(x), FIELD(y));
// Fossilize reads this one's sType even where it lies inside another structure.
TYPED(sample_locations, VkSampleLocationsInfoEXT, SAMPLE_LOCATIONS_INFO_EXT,
      FIELD(sType), FIELD(sampleLocationsPerPixel), FIELD(sampleLocationGridSize, extent),
      LIST("sampleLocations", pSampleLocations, sampleLocationsCount, sample_location));
TYPED(sample_locations_state, VkPipelineSampleLocationsStateCreateInfoEXT, PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT,
      FIELD(sampleLocationsEnable), FIELD(sampleLocationsInfo, sample_locations));
TYPED(advanced_blend, VkPipelineColorBlendAdvancedStateCreateInfoEXT, PIPELINE_COLOR_BLEND_ADVANCED_STATE_CREATE_INFO_EXT,
      FIELD(srcPremultiplied), FIELD(dstPremultiplied), FIELD(blendOverlap));
TYPED(color_write, VkPipelineColorWriteCreateInfoEXT, PIPELINE_COLOR_WRITE_CREATE_INFO_EXT,
      FIELD(attachmentCount), ARRAY(Counted, "colorWriteEnables", pColorWriteEnables, attachmentCount));

// Pipelines and stages

TYPED(required_subgroup_size, VkPipelineShaderStageRequiredSubgroupSizeCreateInfo,
      PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, FIELD(requiredSubgroupSize));
TYPED(pipeline_robustness, VkPipelineRobustnessCreateInfoEXT, PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
      FIELD(storageBuffers), FIELD(uniformBuffers), FIELD(vertexInputs), FIELD(images));
TYPED(dynamic_rendering, VkPipelineRenderingCreateInfo, PIPELINE_RENDERING_CREATE_INFO,
      FIELD(depthAttachmentFormat), FIELD(stencilAttachmentFormat), FIELD(viewMask),
      LIST("colorAttachmentFormats", pColorAttachmentFormats, colorAttachmentCount));
TYPED(discard_rectangles, VkPipelineDiscardRectangleStateCreateInfoEXT, PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT,
      FIELD(flags), FIELD(discardRectangleMode), FIELD(discardRectangleCount),
      ARRAY(Padded, "discardRectangles", pDiscardRectangles, discardRectangleCount, rectangle));
TYPED(shading_rate, VkPipelineFragmentShadingRateStateCreateInfoKHR, PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR,
      FIELD(fragmentSize, extent), FIELD(combinerOps));
TYPED(graphics_library, VkGraphicsPipelineLibraryCreateInfoEXT, GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, FIELD(flags));
TYPED(create_flags2, VkPipelineCreateFlags2CreateInfoKHR, PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, FIELD(flags));
TYPED(attachment_locations, VkRenderingAttachmentLocationInfoKHR, RENDERING_ATTACHMENT_LOCATION_INFO_KHR,
      FIELD(colorAttachmentCount),
      ARRAY(Counted, "colorAttachmentLocations", pColorAttachmentLocations, colorAttachmentCount));
TYPED(input_indices, VkRenderingInputAttachmentIndexInfoKHR, RENDERING_INPUT_ATTACHMENT_INDEX_INFO_KHR,
      FIELD(colorAttachmentCount),
      ARRAY(Counted, "colorAttachmentInputIndices", pColorAttachmentInputIndices, colorAttachmentCount),
      NAMED("depthInputAttachmentIndex", pDepthInputAttachmentIndex),
      NAMED("stencilInputAttachmentIndex", pStencilInputAttachmentIndex));
TYPED(custom_resolve, VkCustomResolveCreateInfoEXT, CUSTOM_RESOLVE_CREATE_INFO_EXT,
      FIELD(customResolve), FIELD(depthAttachmentFormat), FIELD(stencilAttachmentFormat),
      LIST("colorAttachmentFormats", pColorAttachmentFormats, colorAttachmentCount));
TYPED(density_map_layers, VkPipelineFragmentDensityMapLayeredCreateInfoVALVE,
      PIPELINE_FRAGMENT_DENSITY_MAP_LAYERED_CREATE_INFO_VALVE, FIELD(maxFragmentDensityMapLayers));
TYPED(cluster_structures, VkRayTracingPipelineClusterAccelerationStructureCreateInfoNV,
      RAY_TRACING_PIPELINE_CLUSTER_ACCELERATION_STRUCTURE_CREATE_INFO_NV, FIELD(allowClusterAccelerationStructure));

// Features

TYPED(robustness2_features, VkPhysicalDeviceRobustness2FeaturesEXT, PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
      FIELD(robustBufferAccess2), FIELD(robustImageAccess2), FIELD(nullDescriptor));
TYPED(image_robustness_features, VkPhysicalDeviceImageRobustnessFeatures, PHYSICAL_DEVICE_IMAGE_ROBUSTNESS_FEATURES,
      FIELD(robustImageAccess));
TYPED(shading_rate_enum_features, VkPhysicalDeviceFragmentShadingRateEnumsFeaturesNV,
      PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_ENUMS_FEATURES_NV,
      FIELD(fragmentShadingRateEnums), FIELD(supersampleFragmentShadingRates), FIELD(noInvocationFragmentShadingRates));
TYPED(shading_rate_features, VkPhysicalDeviceFragmentShadingRateFeaturesKHR,
      PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR,
      FIELD(pipelineFragmentShadingRate), FIELD(primitiveFragmentShadingRate), FIELD(attachmentFragmentShadingRate));
TYPED(mesh_features, VkPhysicalDeviceMeshShaderFeaturesEXT, PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
      FIELD(taskShader), FIELD(meshShader), FIELD(multiviewMeshShader), FIELD(primitiveFragmentShadingRateMeshShader),
      FIELD(meshShaderQueries));
TYPED(nv_mesh_features, VkPhysicalDeviceMeshShaderFeaturesNV, PHYSICAL_DEVICE_MESH_SHADER_FEATURES_NV,
      FIELD(taskShader), FIELD(meshShader));
TYPED(descriptor_buffer_features, VkPhysicalDeviceDescriptorBufferFeaturesEXT, PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT,
      FIELD(descriptorBuffer), FIELD(descriptorBufferCaptureReplay), FIELD(descriptorBufferImageLayoutIgnored),
      FIELD(descriptorBufferPushDescriptors));
TYPED(shader_object_features, VkPhysicalDeviceShaderObjectFeaturesEXT, PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
      FIELD(shaderObject));
TYPED(primitive_query_features, VkPhysicalDevicePrimitivesGeneratedQueryFeaturesEXT,
      PHYSICAL_DEVICE_PRIMITIVES_GENERATED_QUERY_FEATURES_EXT, FIELD(primitivesGeneratedQuery),
      FIELD(primitivesGeneratedQueryWithRasterizerDiscard), FIELD(primitivesGeneratedQueryWithNonZeroStreams));
TYPED(view_of_3d_features, VkPhysicalDeviceImage2DViewOf3DFeaturesEXT, PHYSICAL_DEVICE_IMAGE_2D_VIEW_OF_3D_FEATURES_EXT,
      FIELD(image2DViewOf3D), FIELD(sampler2DViewOf3D));
TYPED(pipeline_robustness_features, VkPhysicalDevicePipelineRobustnessFeaturesEXT,
      PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT, FIELD(pipelineRobustness));
TYPED(maintenance8_features, VkPhysicalDeviceMaintenance8FeaturesKHR, PHYSICAL_DEVICE_MAINTENANCE_8_FEATURES_KHR,
      FIELD(maintenance8));
// clang-format on

constexpr std::array all_chained = {&pipeline_libraries,
                                    &custom_border_color,
                                    &reduction_mode,
                                    &ycbcr_conversion,
                                    &border_color_mapping,
                                    &binding_flags,
                                    &mutable_types,
                                    &multiview,
                                    &description_stencil_layout,
                                    &reference_stencil_layout,
                                    &depth_stencil_resolve,
                                    &shading_rate_attachment,
                                    &input_aspects,
                                    &memory_barrier,
                                    &creation_control,
                                    &render_to_single_sampled,
                                    &density_map,
                                    &vertex_divisors,
                                    &domain_origin,
                                    &depth_clip_control,
                                    &depth_clamp_control,
                                    &depth_bias,
                                    &depth_clip,
                                    &rasterization_stream,
                                    &conservative_rasterization,
                                    &line_rasterization,
                                    &provoking_vertex,
                                    &sample_locations,
                                    &sample_locations_state,
                                    &advanced_blend,
                                    &color_write,
                                    &required_subgroup_size,
                                    &pipeline_robustness,
                                    &dynamic_rendering,
                                    &discard_rectangles,
                                    &shading_rate,
                                    &graphics_library,
                                    &create_flags2,
                                    &attachment_locations,
                                    &input_indices,
                                    &custom_resolve,
                                    &density_map_layers,
                                    &cluster_structures,
                                    &heap_mappings};

constexpr std::array all_features = {&robustness2_features,
                                     &image_robustness_features,
                                     &shading_rate_enum_features,
                                     &shading_rate_features,
                                     &mesh_features,
                                     &nv_mesh_features,
                                     &descriptor_buffer_features,
                                     &shader_object_features,
                                     &primitive_query_features,
                                     &view_of_3d_features,
                                     &pipeline_robustness_features,
                                     &maintenance8_features};

}  // namespace

std::span<const Structure* const> feature_structures() { return all_features; }

std::span<const Structure* const> chained_structures() { return all_chained; }

const Structure* find_structure(std::span<const Structure* const> structures, int32_t type) {
  const auto found = std::ranges::find_if(structures, [&](const Structure* known) { return known->type == type; });
  return found != structures.end() ? *found : nullptr;
}

const Structure& chained_structure(const Structure& head, int32_t type) {
  const Structure* known =
      find_structure(&head == &device_features ? feature_structures() : chained_structures(), type);
  if (known != nullptr) return *known;
  throw Unsupported("unknown structure with sType {} in the chain of {}", type, head.name);
}

}  // namespace fossilstat::fossil
