#pragma once

#include "compiler/vulkan/objects.h"
#include "core/outcome.h"

namespace fossilstat::vulkan {

// Every statistic of every executable of a pipeline. Throws CompileError when the driver does not give them.
Outcome collect_statistics(const DriverObject& pipeline, Detail detail);

}  // namespace fossilstat::vulkan
