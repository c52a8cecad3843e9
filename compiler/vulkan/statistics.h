#pragma once

#include "compiler/vulkan/objects.h"
#include "compiler/vulkan/stage_setup.h"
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

// The same, with each executable's machine code. For one that lacks it, the outcome's reason says why. With
// `from_listings`, the pipeline must have been created to keep them.
Outcome collect_code(const DriverObject& pipeline, const StageSetup& setup, bool from_listings);

}  // namespace fossilstat::vulkan
