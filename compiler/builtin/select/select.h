#pragma once

#include "compiler/builtin/ir/ir.h"
#include "compiler/builtin/mir/mir.h"

namespace fossilstat::builtin {

// Gives the structured machine program for a shader that opt::expand() has seen. Throws Unsupported, naming the
// operation, for what the hardware cannot do.
mir::Program select_instructions(const ir::Shader& shader);

// Removes the instructions of a structured program whose results nothing reads, and SCC results likewise.
void remove_dead_instructions(mir::Program& program);

}  // namespace fossilstat::builtin
