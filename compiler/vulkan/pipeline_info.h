#pragma once

#include <span>

#include "compiler/vulkan/check.h"
#include "core/pipeline.h"

// What the three kinds of pipeline create-info have in common.
namespace fossilstat::vulkan {

constexpr bool is_pipeline(ObjectKind kind) { return kind >= ObjectKind::GraphicsPipeline; }

// The start of its pNext chain.
const void*& chain_of(const Object& pipeline);
std::span<const VkPipelineShaderStageCreateInfo> stages_of(const Object& pipeline);

// A value that is set when drawing means nothing in the create-info.
bool is_static(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state);

// These two use the 64-bit flags in the chain when there are any.
uint64_t flags_of(const Object& pipeline);
void add_flags(Object& pipeline, VkPipelineCreateFlags flags);

}  // namespace fossilstat::vulkan
