#include "db/fossil/pack/pipelines.h"

#include <algorithm>
#include <array>

#include "core/error.h"

namespace fossilstat::pack {
namespace {

constexpr uint32_t most_sets = 32;

struct Stage {
  const Shader* shader;
  const EntryPoint* entry;
};

template <class Items>
uint32_t count_of(const Items& items) {
  return static_cast<uint32_t>(items.size());
}

// Vulkan lists the formats of one width in a regular pattern: by component count, and then UINT, SINT, SFLOAT.
VkFormat format_of(Slot slot) {
  const uint32_t within = slot.scalar == Scalar::Unsigned ? 0 : slot.scalar == Scalar::Signed ? 1 : 2;
  const uint32_t first = slot.bits == 64   ? VK_FORMAT_R64_UINT
                         : slot.bits == 16 ? VK_FORMAT_R16_UINT
                                           : VK_FORMAT_R32_UINT;
  const uint32_t step = slot.bits == 16 ? VK_FORMAT_R16G16_UINT - VK_FORMAT_R16_UINT : 3;
  return static_cast<VkFormat>(first + (slot.components - 1) * step + within);
}

// Half floats, as in most real render targets. GPUs do not render to three components.
VkFormat attachment_format(Slot slot) {
  return format_of({slot.scalar, slot.scalar == Scalar::Float ? 16u : 32u, slot.components == 3 ? 4 : slot.components});
}

bool samples_or_is_sampled(VkDescriptorType type) { return type <= VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE; }

class PipelineBuilder {
 public:
  PipelineBuilder(ArchiveWriter& writer, std::vector<Stage> stages, const std::string& label)
      : writer_(writer), stages_(std::move(stages)), label_(label) {
    std::ranges::stable_sort(stages_, {}, [](const Stage& stage) { return stage.entry->stage; });
    check_stages_differ();
    for (const auto& [shader, entry] : stages_) {
      stage_infos_.push_back({.stage = entry->stage,
                              .module = handle_of<VkShaderModule>(writer_.add_module(shader->code)),
                              .pName = entry->name.c_str()});
    }
  }

  PipelineId compute() {
    const VkComputePipelineCreateInfo info{.stage = stage_infos_[0], .layout = layout()};
    return {writer_.add(ObjectKind::ComputePipeline, &info, 0, label_).hash, PipelineType::Compute};
  }

  PipelineId graphics() {
    check_graphics_stages();
    const EntryPoint* vertex = find(VK_SHADER_STAGE_VERTEX_BIT);
    const EntryPoint* control = find(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT);
    const EntryPoint* geometry = find(VK_SHADER_STAGE_GEOMETRY_BIT);
    const EntryPoint absent;
    const EntryPoint& fragment = find(VK_SHADER_STAGE_FRAGMENT_BIT) ? *find(VK_SHADER_STAGE_FRAGMENT_BIT) : absent;

    VkVertexInputBindingDescription buffer{};
    const auto attributes = vertex_attributes(vertex ? *vertex : absent, buffer.stride);
    const VkPipelineVertexInputStateCreateInfo input{.vertexBindingDescriptionCount = attributes.empty() ? 0u : 1u,
                                                     .pVertexBindingDescriptions = &buffer,
                                                     .vertexAttributeDescriptionCount = count_of(attributes),
                                                     .pVertexAttributeDescriptions = attributes.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly{.topology = control    ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                                                                      : geometry ? geometry->topology
                                                                                 : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineTessellationStateCreateInfo tessellation{
        .patchControlPoints = control && control->patch_size > 0 ? control->patch_size : 3};
    const VkPipelineViewportStateCreateInfo viewport{.viewportCount = 1, .scissorCount = 1};
    const VkPipelineRasterizationStateCreateInfo rasterization{.cullMode = VK_CULL_MODE_BACK_BIT, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo multisample{.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDepthStencilStateCreateInfo depth{
        .depthTestEnable = VK_TRUE, .depthWriteEnable = VK_TRUE, .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL};
    const auto targets = blend_targets(fragment);
    const VkPipelineColorBlendStateCreateInfo blend{.attachmentCount = count_of(targets),
                                                    .pAttachments = targets.data()};
    const std::array dynamic_states = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const VkPipelineDynamicStateCreateInfo dynamic{.dynamicStateCount = count_of(dynamic_states),
                                                   .pDynamicStates = dynamic_states.data()};
    const VkGraphicsPipelineCreateInfo info{.stageCount = count_of(stage_infos_),
                                            .pStages = stage_infos_.data(),
                                            .pVertexInputState = vertex ? &input : nullptr,
                                            .pInputAssemblyState = vertex ? &assembly : nullptr,
                                            .pTessellationState = control ? &tessellation : nullptr,
                                            .pViewportState = &viewport,
                                            .pRasterizationState = &rasterization,
                                            .pMultisampleState = &multisample,
                                            .pDepthStencilState = &depth,
                                            .pColorBlendState = &blend,
                                            .pDynamicState = &dynamic,
                                            .layout = layout(),
                                            .renderPass = render_pass(fragment)};
    return {writer_.add(ObjectKind::GraphicsPipeline, &info, 0, label_).hash, PipelineType::Graphics};
  }

  // The hit stages form one group, and every other stage a group of its own.
  PipelineId ray_tracing() {
    if (!find(VK_SHADER_STAGE_RAYGEN_BIT_KHR)) refuse("a ray generation stage", "rgen");
    constexpr uint32_t unused = VK_SHADER_UNUSED_KHR;
    const VkRayTracingShaderGroupCreateInfoKHR blank{
        .generalShader = unused, .closestHitShader = unused, .anyHitShader = unused, .intersectionShader = unused};
    std::vector<VkRayTracingShaderGroupCreateInfoKHR> groups;
    VkRayTracingShaderGroupCreateInfoKHR hit = blank;
    for (uint32_t i = 0; i < stages_.size(); ++i) {
      switch (stages_[i].entry->stage) {
        case VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR: hit.closestHitShader = i; break;
        case VK_SHADER_STAGE_ANY_HIT_BIT_KHR: hit.anyHitShader = i; break;
        case VK_SHADER_STAGE_INTERSECTION_BIT_KHR: hit.intersectionShader = i; break;
        default: groups.emplace_back(blank).generalShader = i;
      }
    }
    hit.type = hit.intersectionShader == unused ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                                                : VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
    if (groups.size() < stages_.size()) groups.push_back(hit);
    const VkRayTracingPipelineCreateInfoKHR info{.stageCount = count_of(stage_infos_),
                                                 .pStages = stage_infos_.data(),
                                                 .groupCount = count_of(groups),
                                                 .pGroups = groups.data(),
                                                 .maxPipelineRayRecursionDepth = 1,
                                                 .layout = layout()};
    return {writer_.add(ObjectKind::RayTracingPipeline, &info, 0, label_).hash, PipelineType::RayTracing};
  }

 private:
  void check_stages_differ() const {
    const auto twin = std::ranges::adjacent_find(stages_, {}, [](const Stage& stage) { return stage.entry->stage; });
    if (twin == stages_.end()) return;
    throw Error("{} and {} give one pipeline the same stage twice", twin[0].shader->path.string(),
                twin[1].shader->path.string());
  }

  const EntryPoint* find(VkShaderStageFlagBits kind) const {
    const auto found = std::ranges::find(stages_, kind, [](const Stage& stage) { return stage.entry->stage; });
    return found == stages_.end() ? nullptr : found->entry;
  }

  [[noreturn]] void refuse(std::string_view needed, std::string_view extension) const {
    throw Error("{}: its pipeline needs {}; add {}.{}", stages_.back().shader->path.string(), needed, label_,
                extension);
  }

  void check_graphics_stages() const {
    const bool control = find(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) != nullptr;
    const bool evaluation = find(VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT) != nullptr;
    if (find(VK_SHADER_STAGE_MESH_BIT_EXT)) {
      if (stages_.front().entry->stage >= VK_SHADER_STAGE_FRAGMENT_BIT) return;
      throw Error("{}: a pipeline with a mesh stage cannot have this one", stages_.front().shader->path.string());
    }
    if (find(VK_SHADER_STAGE_TASK_BIT_EXT)) refuse("a mesh stage", "mesh");
    if (!find(VK_SHADER_STAGE_VERTEX_BIT)) refuse("a vertex stage", "vert");
    if (control != evaluation) refuse("both tessellation stages", control ? "tese" : "tesc");
  }

  // Interleaved in one buffer.
  static std::vector<VkVertexInputAttributeDescription> vertex_attributes(const EntryPoint& vertex, uint32_t& stride) {
    std::vector<VkVertexInputAttributeDescription> attributes;
    uint32_t alignment = 4;
    for (const auto& [location, slot] : vertex.inputs) {
      if (slot.bits == 64) alignment = 8;
      stride = (stride + alignment - 1) / alignment * alignment;
      attributes.push_back({location, 0, format_of(slot), stride});
      stride += slot.components * (slot.bits == 16 || slot.bits == 64 ? slot.bits : 32) / 8;
    }
    stride = (stride + alignment - 1) / alignment * alignment;
    return attributes;
  }

  static std::vector<VkPipelineColorBlendAttachmentState> blend_targets(const EntryPoint& fragment) {
    std::vector<VkPipelineColorBlendAttachmentState> targets;
    if (!fragment.outputs.empty()) targets.resize(fragment.outputs.rbegin()->first + 1, {.colorWriteMask = 0xf});
    // A driver drops the second source unless blending reads it.
    if (fragment.has_second_source && !targets.empty()) {
      targets[0].blendEnable = VK_TRUE;
      targets[0].srcColorBlendFactor = targets[0].srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE;
      targets[0].dstColorBlendFactor = VK_BLEND_FACTOR_SRC1_COLOR;
      targets[0].dstAlphaBlendFactor = VK_BLEND_FACTOR_SRC1_ALPHA;
    }
    return targets;
  }

  VkRenderPass render_pass(const EntryPoint& fragment) {
    std::vector<VkAttachmentDescription> attachments;
    const auto attach = [&](VkFormat format) {
      attachments.push_back({.format = format,
                             .samples = VK_SAMPLE_COUNT_1_BIT,
                             .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                             .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
      return VkAttachmentReference{count_of(attachments) - 1, VK_IMAGE_LAYOUT_GENERAL};
    };
    const auto attach_all = [&](const std::map<uint32_t, Slot>& slots) {
      std::vector<VkAttachmentReference> references;
      for (const auto& [index, slot] : slots) {
        references.resize(index, {VK_ATTACHMENT_UNUSED});
        references.push_back(attach(attachment_format(slot)));
      }
      return references;
    };
    std::map<uint32_t, Slot> read;
    for (const Stage& stage : stages_) {
      if (stage.entry == &fragment) read = stage.shader->reflection.input_attachments;
    }
    const auto colors = attach_all(fragment.outputs);
    const auto inputs = attach_all(read);
    const VkAttachmentReference depth = attach(VK_FORMAT_D32_SFLOAT);
    const VkSubpassDescription subpass{.inputAttachmentCount = count_of(inputs),
                                       .pInputAttachments = inputs.data(),
                                       .colorAttachmentCount = count_of(colors),
                                       .pColorAttachments = colors.data(),
                                       .pDepthStencilAttachment = &depth};
    // Without a view mask, a driver folds the view index to zero.
    const bool has_views =
        std::ranges::any_of(stages_, [](const Stage& stage) { return stage.entry->reads_view_index; });
    const uint32_t two_eyes = 0b11;
    const VkRenderPassMultiviewCreateInfo views{
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO, .subpassCount = 1, .pViewMasks = &two_eyes};
    const VkRenderPassCreateInfo info{.pNext = has_views ? &views : nullptr,
                                      .attachmentCount = count_of(attachments),
                                      .pAttachments = attachments.data(),
                                      .subpassCount = 1,
                                      .pSubpasses = &subpass};
    return handle_of<VkRenderPass>(writer_.add(ObjectKind::RenderPass, &info));
  }

  using Sets = std::vector<std::vector<VkDescriptorSetLayoutBinding>>;

  static void add_binding(Sets& sets, const Descriptor& descriptor, const Stage& stage) {
    const std::string file = stage.shader->path.string();
    if (descriptor.set >= most_sets)
      throw Error("{}: set {} is above the limit of {}", file, descriptor.set, most_sets - 1);
    sets.resize(std::max<size_t>(sets.size(), descriptor.set + 1));
    auto& set = sets[descriptor.set];
    auto binding = std::ranges::lower_bound(set, descriptor.binding, {}, &VkDescriptorSetLayoutBinding::binding);
    if (binding == set.end() || binding->binding != descriptor.binding) {
      binding = set.insert(binding, {descriptor.binding, descriptor.type});
    }
    if (binding->descriptorType != descriptor.type) {
      if (!samples_or_is_sampled(binding->descriptorType) || !samples_or_is_sampled(descriptor.type)) {
        throw Error("{}: set {}, binding {} is declared as two kinds of resource", file, descriptor.set,
                    descriptor.binding);
      }
      binding->descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    }
    binding->descriptorCount = std::max(binding->descriptorCount, descriptor.count);
    binding->stageFlags |= stage.entry->stage;
  }

  VkPipelineLayout layout() {
    Sets sets;
    VkPushConstantRange constants{};
    for (const Stage& stage : stages_) {
      const Reflection& reflection = stage.shader->reflection;
      for (const Descriptor& descriptor : reflection.descriptors) add_binding(sets, descriptor, stage);
      if (reflection.push_constant_bytes > 0) constants.stageFlags |= stage.entry->stage;
      constants.size = std::max(constants.size, reflection.push_constant_bytes);
    }
    std::vector<VkDescriptorSetLayout> handles;
    for (const auto& bindings : sets) {
      const VkDescriptorSetLayoutCreateInfo info{.bindingCount = count_of(bindings), .pBindings = bindings.data()};
      handles.push_back(handle_of<VkDescriptorSetLayout>(writer_.add(ObjectKind::SetLayout, &info)));
    }
    const VkPipelineLayoutCreateInfo info{.setLayoutCount = count_of(handles),
                                          .pSetLayouts = handles.data(),
                                          .pushConstantRangeCount = constants.size > 0 ? 1u : 0u,
                                          .pPushConstantRanges = &constants};
    return handle_of<VkPipelineLayout>(writer_.add(ObjectKind::PipelineLayout, &info));
  }

  ArchiveWriter& writer_;
  std::vector<Stage> stages_;
  const std::string& label_;
  std::vector<VkPipelineShaderStageCreateInfo> stage_infos_;
};

}  // namespace

std::vector<PipelineId> add_pipelines(ArchiveWriter& writer, const std::vector<Shader>& shaders,
                                      const std::string& label) {
  std::vector<PipelineId> added;
  std::vector<Stage> graphics;
  std::vector<Stage> ray_tracing;
  for (const Shader& shader : shaders) {
    for (const EntryPoint& entry : shader.reflection.entry_points) {
      if (entry.stage == VK_SHADER_STAGE_COMPUTE_BIT) {
        added.push_back(PipelineBuilder(writer, {{&shader, &entry}}, label).compute());
      } else {
        ((entry.stage & graphics_stages) != 0 ? graphics : ray_tracing).push_back({&shader, &entry});
      }
    }
  }
  if (!graphics.empty()) added.push_back(PipelineBuilder(writer, graphics, label).graphics());
  if (!ray_tracing.empty()) added.push_back(PipelineBuilder(writer, ray_tracing, label).ray_tracing());
  return added;
}

}  // namespace fossilstat::pack
