#include "compiler/builtin/resource_access.h"

namespace fossilstat::builtin {
namespace {

VkPhysicalDeviceRobustness2FeaturesEXT robustness_features(const Application& application) {
  const auto* found = find_in_chain<VkPhysicalDeviceRobustness2FeaturesEXT>(
      application.features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT);
  return found != nullptr ? *found : VkPhysicalDeviceRobustness2FeaturesEXT{};
}

// A stage's own structure takes the place of its pipeline's.
VkPipelineRobustnessCreateInfoEXT robustness_asked_for(const void* stage_chain, const void* pipeline_chain) {
  for (const void* chain : {stage_chain, pipeline_chain}) {
    if (const auto* found = find_in_chain<VkPipelineRobustnessCreateInfoEXT>(
            chain, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT)) {
      return *found;
    }
  }
  return {};
}

}  // namespace

void read_resource_access(const StageOwner& owner, const VkPipelineShaderStageCreateInfo& stage, StageInput& input) {
  input.uses_heaps = (owner.flags & VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT) != 0;
  if (input.uses_heaps) input.mappings = mappings_of(stage);

  const VkPhysicalDeviceRobustness2FeaturesEXT features = robustness_features(owner.application);
  const VkPipelineRobustnessCreateInfoEXT asked = robustness_asked_for(stage.pNext, owner.chain);
  const auto is_exact = [&](VkPipelineRobustnessBufferBehaviorEXT behaviour) {
    if (behaviour == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT)
      return features.robustBufferAccess2 != 0;
    return behaviour == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT;
  };
  input.robustness = {.buffers = is_exact(asked.storageBuffers) || is_exact(asked.uniformBuffers),
                      .vertex_input = is_exact(asked.vertexInputs),
                      .null_descriptors = features.nullDescriptor != 0};
}

void separate_robust_attributes(ProgramInput& program) {
  if (!program.vertex_attributes || program.stages.empty() || !program.stages.front().robustness.vertex_input) return;
  for (VertexAttribute& attribute : *program.vertex_attributes) attribute.binding = attribute.location;
}

}  // namespace fossilstat::builtin
