#include "db/fossil/consistency.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "core/error.h"
#include "core/heap_mapping.h"
#include "db/fossil/bytes.h"
#include "db/fossil/schema.h"

namespace fossilstat::fossil {
namespace {

// Flags that steer the application's call and not the code. Fossilize clears the same ones.
constexpr VkFlags64 capture_data_flag = 0x8000'0000;
constexpr VkFlags64 call_flags =
    VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR | VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR |
    VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
    VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT | capture_data_flag;

// A captured enumeration can hold any bits.
template <class Enumeration>
uint32_t bits_of(const Enumeration& value) {
  return read_as<uint32_t>(&value);
}

bool any_overlap(std::span<const HeapMapping> mappings) {
  std::vector<HeapMapping> sorted(mappings.begin(), mappings.end());
  const auto start_of = [](const HeapMapping& mapping) {
    return uint64_t{mapping.descriptorSet} << 32 | mapping.firstBinding;
  };
  std::erase_if(sorted, [](const HeapMapping& mapping) { return mapping.bindingCount == 0; });
  std::ranges::sort(sorted, {}, start_of);
  std::array<std::optional<uint64_t>, 32> last_covered;  // by the bit of a resource type
  for (const HeapMapping& mapping : sorted) {
    const uint64_t start = start_of(mapping);
    for (uint32_t types = mapping.resourceMask; types != 0; types &= types - 1) {
      std::optional<uint64_t>& last = last_covered[std::countr_zero(types)];
      if (last >= start) return true;
      last = start + std::min(mapping.bindingCount - 1, UINT32_MAX - mapping.firstBinding);
    }
  }
  return false;
}

class Consistency {
 public:
  explicit Consistency(ObjectKind kind) : owner_(name_of(tag_of_kind(kind))) {}

  void set_layout(const VkDescriptorSetLayoutCreateInfo& info) const {
    for (const VkDescriptorSetLayoutBinding& binding : std::span(info.pBindings, info.bindingCount)) {
      const bool has_samplers = bits_of(binding.descriptorType) <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
      if (!has_samplers || binding.pImmutableSamplers == nullptr) continue;
      for (VkSampler sampler : std::span(binding.pImmutableSamplers, binding.descriptorCount)) {
        require(sampler != VK_NULL_HANDLE, "an immutable sampler is null");
      }
    }
    const auto* flags = find_in_chain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
        info.pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
    require(flags == nullptr || flags->bindingCount == 0 || flags->bindingCount == info.bindingCount,
            "its binding flags do not match its bindings");
  }

  template <class Info>
  void render_pass(const Info& info) const {
    const auto check = [&](const auto* references, uint32_t count) {
      for (const auto& reference : std::span(references, references ? count : 0)) {
        require(reference.attachment < info.attachmentCount || reference.attachment == VK_ATTACHMENT_UNUSED,
                "a subpass uses an attachment that does not exist");
      }
    };
    require(info.subpassCount > 0, "it has no subpass");
    for (const auto& subpass : std::span(info.pSubpasses, info.subpassCount)) {
      check(subpass.pInputAttachments, subpass.inputAttachmentCount);
      check(subpass.pColorAttachments, subpass.colorAttachmentCount);
      check(subpass.pResolveAttachments, subpass.colorAttachmentCount);
      check(subpass.pDepthStencilAttachment, 1);
      if constexpr (std::is_same_v<Info, VkRenderPassCreateInfo2>) {
        const auto* resolve = find_in_chain<VkSubpassDescriptionDepthStencilResolve>(
            subpass.pNext, VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
        const auto* rate = find_in_chain<VkFragmentShadingRateAttachmentInfoKHR>(
            subpass.pNext, VK_STRUCTURE_TYPE_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR);
        if (resolve) check(resolve->pDepthStencilResolveAttachment, 1);
        if (rate) check(rate->pFragmentShadingRateAttachment, 1);
      }
    }
    for (const auto& dependency : std::span(info.pDependencies, info.dependencyCount)) {
      for (const uint32_t subpass : {dependency.srcSubpass, dependency.dstSubpass}) {
        require(subpass < info.subpassCount || subpass == VK_SUBPASS_EXTERNAL,
                "a dependency names a subpass that does not exist");
      }
    }
    if (const auto* views = find_in_chain<VkRenderPassMultiviewCreateInfo>(
            info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO)) {
      require((views->subpassCount == 0 || views->subpassCount == info.subpassCount) &&
                  (views->dependencyCount == 0 || views->dependencyCount == info.dependencyCount),
              "its view masks do not match its subpasses");
    }
  }

  void compute(VkComputePipelineCreateInfo& info) const {
    require_layout(info.layout, clear_call_state(info));
    stages({&info.stage, 1});
    require(bits_of(info.stage.stage) == VK_SHADER_STAGE_COMPUTE_BIT, "its stage is not a compute stage");
  }

  void ray_tracing(VkRayTracingPipelineCreateInfoKHR& info) const {
    require_layout(info.layout, clear_call_state(info));
    stages({info.pStages, info.stageCount});
    for (const VkRayTracingShaderGroupCreateInfoKHR& group : std::span(info.pGroups, info.groupCount)) {
      for (const uint32_t stage :
           {group.generalShader, group.closestHitShader, group.anyHitShader, group.intersectionShader}) {
        require(stage < info.stageCount || stage == VK_SHADER_UNUSED_KHR, "a group uses a stage that does not exist");
      }
    }
  }

  void graphics(VkGraphicsPipelineCreateInfo& info) const {
    const VkFlags64 flags = clear_call_state(info);
    const VkShaderStageFlags present = stages({info.pStages, info.stageCount});
    if (const Object* pass = object_of(info.renderPass)) {
      const uint32_t subpasses = pass->kind == ObjectKind::RenderPass
                                     ? pass->as<VkRenderPassCreateInfo>().subpassCount
                                     : pass->as<VkRenderPassCreateInfo2>().subpassCount;
      require(info.subpass < subpasses, "its subpass does not exist");
    }
    if (info.pColorBlendState != nullptr && !is_dynamic(info, VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT)) {
      const auto* writes = find_in_chain<VkPipelineColorWriteCreateInfoEXT>(
          info.pColorBlendState->pNext, VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT);
      require(writes == nullptr || writes->attachmentCount == 0 || writes->pColorWriteEnables != nullptr,
              "\"colorWriteEnables\" is missing");
    }
    depth_clamp(info);
    const std::span own_stages(info.pStages, info.stageCount);
    if (!std::ranges::all_of(own_stages, [](const auto& stage) { return mappings_of(stage).empty(); })) {
      require_layout(info.layout, flags);
    }

    // Which state a library or a linked pipeline needs depends on the parts that it supplies.
    const auto* linked =
        find_in_chain<VkPipelineLibraryCreateInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    if ((flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0 || (linked != nullptr && linked->libraryCount > 0)) return;
    require_layout(info.layout, flags);
    whole_graphics_state(info, present);
  }

 private:
  void require(bool holds, std::string_view otherwise) const {
    if (!holds) throw Damaged("{}: {}", owner_, otherwise);
  }

  static void require_layout(VkPipelineLayout layout, VkFlags64 flags) {
    if (layout == VK_NULL_HANDLE && (flags & VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT) == 0)
      throw Damaged("missing pipeline layout");
  }

  // Returns the flags that count.
  template <class Info>
  static VkFlags64 clear_call_state(Info& info) {
    info.basePipelineIndex = -1;
    info.flags &= ~static_cast<VkFlags>(call_flags);
    auto* wide = const_cast<VkPipelineCreateFlags2CreateInfoKHR*>(find_in_chain<VkPipelineCreateFlags2CreateInfoKHR>(
        info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR));
    if (wide == nullptr) return info.flags;
    wide->flags &= ~call_flags;
    return wide->flags;
  }

  static bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, uint32_t state) {
    if (info.pDynamicState == nullptr) return false;
    return std::ranges::any_of(std::span(info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount),
                               [&](const VkDynamicState& listed) { return bits_of(listed) == state; });
  }

  VkShaderStageFlags stages(std::span<const VkPipelineShaderStageCreateInfo> stages) const {
    VkShaderStageFlags present = 0;
    for (const VkPipelineShaderStageCreateInfo& stage : stages) {
      if (stage.module == VK_NULL_HANDLE) throw Damaged("missing shader module");
      require(stage.pName != nullptr, "a stage has no entry point");
      const uint32_t bit = bits_of(stage.stage);
      require(bit != 0 && (bit & (bit - 1)) == 0 && bit <= INT32_MAX, "a stage is of no single kind");
      present |= bit;
      mappings(mappings_of(stage));
      const VkSpecializationInfo* constants = stage.pSpecializationInfo;
      if (constants == nullptr) continue;
      for (const VkSpecializationMapEntry& entry : std::span(constants->pMapEntries, constants->mapEntryCount)) {
        require(entry.size <= constants->dataSize && entry.offset <= constants->dataSize - entry.size,
                "a specialization constant lies outside its data");
      }
    }
    return present;
  }

  // What depends on the device or on the shader is checked before compiling.
  void mappings(std::span<const HeapMapping> all) const {
    for (const HeapMapping& mapping : all) {
      const MappingSource source = source_of(mapping);
      const VkSamplerCreateInfo* embedded = source.embedded_sampler;
      // Mesa takes a range of no bindings that starts at 0 for all of them.
      require(mapping.bindingCount != 0 || mapping.firstBinding != 0, "a mapping has no bindings");
      require(mapping.bindingCount <= 1 || (source.target == MappingSource::Target::Descriptor && embedded == nullptr),
              "a mapping of one buffer or sampler has several bindings");
      require(source.resource.is_aligned(), "a mapping reads at a misaligned offset");
      const uint32_t border = embedded != nullptr ? bits_of(embedded->borderColor) : 0;
      require(border <= VK_BORDER_COLOR_INT_OPAQUE_WHITE, "an embedded sampler has a custom border colour");
    }
    require(!any_overlap(all), "two mappings cover the same resource");
  }

  void depth_clamp(const VkGraphicsPipelineCreateInfo& info) const {
    if (info.pViewportState == nullptr || is_dynamic(info, VK_DYNAMIC_STATE_DEPTH_CLAMP_RANGE_EXT)) return;
    const auto* clamp = find_in_chain<VkPipelineViewportDepthClampControlCreateInfoEXT>(
        info.pViewportState->pNext, VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLAMP_CONTROL_CREATE_INFO_EXT);
    require(clamp == nullptr || clamp->pDepthClampRange != nullptr ||
                bits_of(clamp->depthClampMode) != VK_DEPTH_CLAMP_MODE_USER_DEFINED_RANGE_EXT,
            "\"depthClampRange\" is missing");
  }

  void whole_graphics_state(const VkGraphicsPipelineCreateInfo& info, VkShaderStageFlags present) const {
    require((present & (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_MESH_BIT_EXT)) != 0,
            "it has no vertex or mesh stage");
    const auto expect = [&](bool needed, const void* state, VkDynamicState unless, std::string_view name) {
      if (needed && state == nullptr && !is_dynamic(info, unless)) throw Damaged("{}: \"{}\" is missing", owner_, name);
    };
    const bool has_vertices = (present & VK_SHADER_STAGE_VERTEX_BIT) != 0;
    const bool tessellates = (present & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) != 0;
    const bool rasterizes = info.pRasterizationState != nullptr && !info.pRasterizationState->rasterizerDiscardEnable;
    expect(true, info.pRasterizationState, VK_DYNAMIC_STATE_POLYGON_MODE_EXT, "rasterizationState");
    expect(has_vertices, info.pVertexInputState, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, "vertexInputState");
    expect(has_vertices, info.pInputAssemblyState, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, "inputAssemblyState");
    expect(tessellates, info.pTessellationState, VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT, "tessellationState");
    expect(rasterizes, info.pViewportState, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, "viewportState");
    expect(rasterizes, info.pMultisampleState, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT, "multisampleState");
  }

  std::string_view owner_;
};

}  // namespace

void make_consistent(Object& object) {
  const Consistency check(object.kind);
  switch (object.kind) {
    case ObjectKind::SetLayout: return check.set_layout(object.as<VkDescriptorSetLayoutCreateInfo>());
    case ObjectKind::RenderPass: return check.render_pass(object.as<VkRenderPassCreateInfo>());
    case ObjectKind::RenderPass2: return check.render_pass(object.as<VkRenderPassCreateInfo2>());
    case ObjectKind::GraphicsPipeline: return check.graphics(object.as<VkGraphicsPipelineCreateInfo>());
    case ObjectKind::ComputePipeline: return check.compute(object.as<VkComputePipelineCreateInfo>());
    case ObjectKind::RayTracingPipeline: return check.ray_tracing(object.as<VkRayTracingPipelineCreateInfoKHR>());
    case ObjectKind::Sampler:
    case ObjectKind::PipelineLayout:
    case ObjectKind::ShaderModule: return;
  }
}

}  // namespace fossilstat::fossil
