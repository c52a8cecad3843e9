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

// "config PATH" and a digest for each file through which a driver or a layer can be configured.
std::map<std::string, std::string> configuration_facts(const Environment& environment);

}  // namespace fossilstat::vulkan
