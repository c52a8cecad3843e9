#pragma once

#include "compiler/compiler.h"

namespace fossilstat::vulkan {

// Compiles a compute pipeline that does nothing.
Outcome compile_empty_shader(Compiler& compiler, Detail detail = Detail::Statistics,
                             const Application& application = {});

}  // namespace fossilstat::vulkan
