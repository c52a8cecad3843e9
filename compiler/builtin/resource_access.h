#pragma once

#include "compiler/builtin/abi/program_input.h"
#include "core/pipeline.h"

// How a captured stage finds its resources, and what it is promised when it misses them.
namespace fossilstat::builtin {

// The pipeline or library that holds a stage.
struct StageOwner {
  const Application& application;
  const void* chain;
  uint64_t flags;
};

// Fills the members of `input` about heaps, robustness and null descriptors.
void read_resource_access(const StageOwner& owner, const VkPipelineShaderStageCreateInfo& stage, StageInput& input);

// A vertex at the end of a buffer may have some of its attributes inside and some outside. Where robustBufferAccess2
// covers vertex input, each attribute therefore gets a descriptor of its own, numbered by its location.
void separate_robust_attributes(ProgramInput& program);

}  // namespace fossilstat::builtin
