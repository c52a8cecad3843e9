#pragma once

#include <span>

#include "compiler/vulkan/check.h"
#include "core/pipeline.h"

// What the three kinds of pipeline create-info have in common.
namespace fossilstat::vulkan {

constexpr bool is_pipeline(ObjectKind kind) { return kind >= ObjectKind::GraphicsPipeline; }

// Calls visit(info) with the create-info of a pipeline.
template <class Visit>
decltype(auto) visit_pipeline(const Object& pipeline, Visit visit) {
  switch (pipeline.kind) {
    case ObjectKind::GraphicsPipeline: return visit(pipeline.as<VkGraphicsPipelineCreateInfo>());
    case ObjectKind::ComputePipeline: return visit(pipeline.as<VkComputePipelineCreateInfo>());
    default: return visit(pipeline.as<VkRayTracingPipelineCreateInfoKHR>());
  }
}

std::span<const VkPipelineShaderStageCreateInfo> stages_of(const Object& pipeline);

// These two use the 64-bit flags in the chain when there are any.
uint64_t flags_of(const Object& pipeline);
void set_flags(Object& pipeline, uint64_t flags);

// Makes a captured pipeline one that is compiled by itself, whatever any cache holds, and that keeps its statistics.
// Like Fossilize, it drops the link to a base pipeline, which is only a hint.
void prepare_for_statistics(Object& pipeline, bool keep_assembly);

}  // namespace fossilstat::vulkan
