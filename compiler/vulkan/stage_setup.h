#pragma once

#include <map>

#include "compiler/vulkan/check.h"

namespace fossilstat::vulkan {

// What a pipeline's create-info says of how its shaders are launched.
struct StageSetup {
  std::map<VkShaderStageFlags, WorkgroupSize> workgroup_sizes;  // where the module states them
  uint32_t drawn_vertices = 0, patch_vertices = 0, emitted_vertices = 0;
  bool knows_vertex_input = true;  // when the vertex shader is compiled
};

// Ask after checking the pipeline and before creating it, which puts the driver's handles in place of its parts.
StageSetup stage_setup(const Pipeline& pipeline);

}  // namespace fossilstat::vulkan
