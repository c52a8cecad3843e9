#pragma once

#include "compiler/builtin/abi/program_input.h"
#include "compiler/builtin/ir/ir.h"

// The passes that fit a shader to its pipeline and the ABI. Each takes and leaves SSA form, and together they remove
// the operations of front_ops.h.
namespace fossilstat::builtin::lower {

// Puts each indexed variable in registers, a constant table or scratch memory.
void lower_locals(ir::Shader& shader);

// Turns a fragment shader's outputs into exports, in the attachments' formats.
void export_fragment_outputs(ir::Shader& fragment, const ProgramInput& program);

// Has the stage before compute what it can of the fragment shader's values, and reads uniform varyings as flat.
void move_varyings(ir::Shader& producer, ir::Shader& fragment);

// Gives the fragment shader the constants that the vertex shader would send, reads equal varyings once, and chooses
// packed parameters for the rest.
void link_varyings(ir::Shader& vertex, ir::Shader& fragment);

// Chooses parameters without looking at the other stage: a whole location each, in order.
void list_varyings(ir::Shader& shader, const ProgramInput& program);

// These two follow the parameters that were chosen.
void interpolate_inputs(ir::Shader& fragment);
void lower_vertex_interface(ir::Shader& vertex, const ProgramInput& program);

// Brings descriptors that are chosen by a vector register into scalar ones.
void lower_descriptor_indices(ir::Shader& shader);

// Takes push constants from the user SGPRs that are left.
void inline_push_constants(ir::Shader& shader);

}  // namespace fossilstat::builtin::lower
