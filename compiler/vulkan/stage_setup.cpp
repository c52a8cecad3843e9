#include "compiler/vulkan/stage_setup.h"

#include <algorithm>

#include "compiler/vulkan/pipeline_info.h"

namespace fossilstat::vulkan {
namespace {

std::span<const VkPipeline> libraries_of(const Object& pipeline) {
  const auto* linked = find_in_chain<VkPipelineLibraryCreateInfoKHR>(
      chain_of(pipeline), VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  return linked != nullptr ? elements(linked->pLibraries, linked->libraryCount) : std::span<const VkPipeline>();
}

bool has_static_vertex_input(const Object& pipeline) {
  const auto& info = pipeline.as<VkGraphicsPipelineCreateInfo>();
  const auto libraries = libraries_of(pipeline);
  const auto* parts = find_in_chain<VkGraphicsPipelineLibraryCreateInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
  const bool states_it = parts != nullptr
                             ? (parts->flags & VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT) != 0
                             : libraries.empty() && (flags_of(pipeline) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) == 0;
  if (states_it) return is_static(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT);
  return std::ranges::any_of(libraries, [](VkPipeline each) { return has_static_vertex_input(*object_of(each)); });
}

uint32_t static_patch_size(const Object& pipeline) {
  if (pipeline.kind != ObjectKind::GraphicsPipeline) return 0;
  const auto& info = pipeline.as<VkGraphicsPipelineCreateInfo>();
  const bool states_it =
      info.pTessellationState != nullptr && is_static(info, VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT);
  return states_it ? info.pTessellationState->patchControlPoints : 0;
}

// The pipeline or library whose creation compiles the vertex shader, or null when there is none.
const Object* vertex_compiler(const Object& pipeline) {
  const auto stages = stages_of(pipeline);
  if (std::ranges::count(stages, VK_SHADER_STAGE_VERTEX_BIT, &VkPipelineShaderStageCreateInfo::stage) != 0)
    return &pipeline;
  for (VkPipeline library : libraries_of(pipeline)) {
    const Object* found = vertex_compiler(*object_of(library));
    if (found == nullptr) continue;
    return (flags_of(pipeline) & VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT) != 0 ? &pipeline : found;
  }
  return nullptr;
}

}  // namespace

StageSetup stage_setup(const Pipeline& pipeline) {
  constexpr VkShaderStageFlags in_workgroups =
      VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
  constexpr VkShaderStageFlags tessellating =
      VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
  StageSetup setup;
  for (const Object* object : pipeline.objects) {
    if (!is_pipeline(object->kind)) continue;
    for (const VkPipelineShaderStageCreateInfo& stage : stages_of(*object)) {
      if ((stage.stage & tessellating) != 0)
        setup.patch_vertices = std::max(setup.patch_vertices, output_vertices_of(stage));
      if (stage.stage == VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) setup.drawn_vertices = static_patch_size(*object);
      if (stage.stage == VK_SHADER_STAGE_GEOMETRY_BIT) setup.emitted_vertices = output_vertices_of(stage);
      if ((stage.stage & in_workgroups) == 0) continue;
      if (const auto size = workgroup_size_of(stage)) setup.workgroup_sizes[stage.stage] = *size;
    }
  }
  if (pipeline.root().kind != ObjectKind::GraphicsPipeline) return setup;
  if (const Object* compiler = vertex_compiler(pipeline.root()))
    setup.knows_vertex_input = has_static_vertex_input(*compiler);
  return setup;
}

}  // namespace fossilstat::vulkan
