#pragma once

#include <memory>
#include <vector>

#include "compiler/compiler.h"
#include "core/process.h"

namespace fossilstat {

// For the parent; it loads no driver. `settings.compiler` is "radv" or "vulkan", and `environment` is the user's with
// --env applied. Returns the workers' whole environment, with alternatives after it: use the first in which a worker's
// describe() succeeds, and when none does, report the last one's error. Throws Error for a driver or library that is
// not there.
std::vector<Environment> vulkan_environments(const CompilerSettings& settings, const Environment& environment);

// For a worker that was started in one of those environments. It, or describe(), throws Error when there is no
// loader, no driver, no statistics, or a device other than the GPU that was asked for.
std::unique_ptr<Compiler> make_vulkan_compiler(const CompilerSettings& settings);

}  // namespace fossilstat
