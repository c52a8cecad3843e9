#pragma once

#include <array>
#include <optional>
#include <span>

#include "compiler/vulkan/shader_resources.h"
#include "compiler/vulkan/support.h"
#include "core/pipeline.h"

// A driver may crash on what it does not support, so it sees only objects that have passed these checks. Each throws
// Unsupported, or Damaged for an object that no device could take.
namespace fossilstat::vulkan {

// Checks the object itself, whose handles must still lead to Objects, and not the objects that it refers to.
void check_object(const Support& support, const Object& object);

// The parts of that check.
void check_chain(const Support& support, const void* next);
void check_view_mask(const Support& support, uint32_t mask);
void check_sampler(const Support& support, const VkSamplerCreateInfo& info);
void check_set_layout(const Support& support, const VkDescriptorSetLayoutCreateInfo& info);
void check_pipeline_layout(const Support& support, const VkPipelineLayoutCreateInfo& info);
void check_render_pass(const Support& support, const VkRenderPassCreateInfo& info);
void check_render_pass(const Support& support, const VkRenderPassCreateInfo2& info);
void check_module(const Support& support, const VkShaderModuleCreateInfo& info);
void check_stage(const Support& support, const VkPipelineShaderStageCreateInfo& stage, bool uses_heaps);
void check_mappings(const Support& support, const VkPipelineShaderStageCreateInfo& stage);
void check_mapped_resources(const Support& support, const VkPipelineShaderStageCreateInfo& stage,
                            const ShaderResources& resources);

using WorkgroupSize = std::array<uint32_t, 3>;
// After specialization. Nothing when the module has no size or computes it.
std::optional<WorkgroupSize> workgroup_size_of(const VkPipelineShaderStageCreateInfo& stage);
uint32_t output_vertices_of(const VkPipelineShaderStageCreateInfo& stage);  // 0 if it states none

// An array of a create-info structure. One that Vulkan ignores may be null whatever its count.
template <class Element>
std::span<const Element> elements(const Element* first, uint32_t count) {
  return {first, first != nullptr ? count : 0};
}

}  // namespace fossilstat::vulkan
