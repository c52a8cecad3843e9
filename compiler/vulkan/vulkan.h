#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/compiler.h"
#include "core/process.h"

namespace fossilstat {

// For the parent; it loads no driver. `environment` is the user's with
// --env applied. Returns the workers' whole environment, with alternatives after it: use the first in which a worker's
// describe() succeeds. Throws Error for a driver or library that is not there.
std::vector<Environment> vulkan_environments(const CompilerSettings& settings, const Environment& environment);

// The message for the user when no alternative worked. `failures` has, for each one `tried`, the worker's error, or
// how it died and what it printed: drivers abort on a GPU that they do not know.
std::string explain_vulkan_failure(const CompilerSettings& settings, const std::vector<Environment>& tried,
                                   const std::vector<std::string>& failures);

// For a worker that was started in one of those environments. It, or describe(), throws Error when there is no
// loader, no driver, no statistics, or a device other than the GPU that was asked for.
std::unique_ptr<Compiler> make_vulkan_compiler(const CompilerSettings& settings);

}  // namespace fossilstat
