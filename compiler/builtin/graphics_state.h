#pragma once

#include <span>

#include "compiler/builtin/abi/program_input.h"

// What the parts of a graphics pipeline's state mean for its code.
namespace fossilstat::builtin {

// An array that Vulkan may ignore is null whatever its count.
template <class Element>
std::span<const Element> listed(const Element* first, uint32_t count) {
  return {first, first != nullptr ? count : 0};
}

// Each takes the create-info that supplied that part.
void read_vertex_input(const VkGraphicsPipelineCreateInfo& info, ProgramInput& program);
void read_patch_size(const VkGraphicsPipelineCreateInfo& info, ProgramInput& program);
void read_rasterisation(const VkGraphicsPipelineCreateInfo& info, ProgramInput& program);
void read_multisampling(const VkGraphicsPipelineCreateInfo& info, ProgramInput& program);
void read_fragment_output(const VkGraphicsPipelineCreateInfo& info, ProgramInput& program);
// Whether a stage decides what kind of primitive is drawn, and not the topology.
bool makes_primitives(const VkGraphicsPipelineCreateInfo& info);
// Whether lines may be drawn whose coverage the fragment shader would have to turn into alpha.
bool smooths_lines(const VkGraphicsPipelineCreateInfo& rasterisation, const VkGraphicsPipelineCreateInfo* input);
bool has_views(const VkGraphicsPipelineCreateInfo& info);

}  // namespace fossilstat::builtin
