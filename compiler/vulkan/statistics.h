#pragma once

#include "compiler/vulkan/objects.h"
#include "core/outcome.h"

namespace fossilstat::vulkan {

struct StageSource {
  VkShaderStageFlags stage = 0;
  std::string spirv;  // as text
};

// Of the pipeline and its libraries, by stage. Ask before creating them, which puts the driver's handles in their
// place.
std::vector<StageSource> stage_sources(const Pipeline& pipeline);

// Every statistic of every executable of a pipeline. Throws CompileError when the driver does not give them.
Outcome collect_statistics(const DriverObject& pipeline, Detail detail, std::span<const StageSource> sources);

}  // namespace fossilstat::vulkan
