#pragma once

#include "compiler/vulkan/instance.h"
#include "core/process.h"
#include "core/run_info.h"

namespace fossilstat::vulkan {

// The first device that is the GPU asked for and has statistics. Throws Error, saying what there is, when none is.
PhysicalDevice choose_device(const Instance& instance, const CompilerSettings& settings,
                             const Environment& environment);

// Its driver must be loaded.
CompilerInfo describe_device(const PhysicalDevice& device, const Environment& environment);

// The files and folders through which the loaded drivers or a layer can be configured, whether they exist or not.
std::vector<Path> configuration_paths(const Environment& environment);
// "config PATH" and a digest for each file.
Facts configuration_facts(const std::vector<Path>& paths);

}  // namespace fossilstat::vulkan
