#pragma once

#include <string_view>

#include "core/pipeline.h"

namespace fossilstat {

// Decodes what Archive::bundle made. The result does not point into `bundle`. Throws Damaged, or Unsupported for
// a structure that we do not know.
//
// An array pointer is null or covers its count, and is null beside a count above zero only where Vulkan may ignore
// it. Every stage has a module. As in fossilize-replay, a derivative is made a pipeline of its own, and flags that
// only steer the application's call (capture, fail if not cached) are cleared.
Pipeline load_pipeline(std::string_view bundle);

}  // namespace fossilstat
