#pragma once

#include "compiler/gl/egl.h"
#include "core/gl_program.h"
#include "core/outcome.h"

namespace fossilstat::gl {

// Makes current the context that `run` gives the program. Throws Unsupported when that lacks what the program requires.
void use_context_for(Display& display, const GlProgram& program);

// In that context. The outcome has no shaders, as those are in the driver's messages. A failed one has the driver's
// log.
Outcome link_program(const Functions& call, const GlProgram& program);

}  // namespace fossilstat::gl
