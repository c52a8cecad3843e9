#pragma once

#include <vector>

#include "compiler/builtin/abi/program_input.h"
#include "core/pipeline.h"

namespace fossilstat::builtin {

// What there is to compile in a captured pipeline, whose modules the result points into. That is one program, or one
// for each stage where libraries are linked without optimisation, or none for a library that has no shaders.
// Throws Unsupported, naming the stage, or Damaged.
std::vector<ProgramInput> programs_of(const Pipeline& pipeline);

}  // namespace fossilstat::builtin
