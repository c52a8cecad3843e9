#pragma once

#include <variant>

#include "core/gl_program.h"
#include "core/pipeline.h"

namespace fossilstat {

// What a corpus holds and a compiler takes. Each has one outcome in a run.
using Item = std::variant<Pipeline, GlProgram>;

}  // namespace fossilstat
