#pragma once

#include "compiler/builtin/abi/program_input.h"
#include "compiler/builtin/lower/records.h"

// The passes that fit a shader to its pipeline and the ABI. Each takes and leaves SSA form, and together they remove
// the operations of front_ops.h.
namespace fossilstat::builtin::lower {

// Puts each indexed variable in registers, a constant table or scratch memory.
void lower_locals(ir::Shader& shader);

// Turns a fragment shader's outputs into exports, in the attachments' formats.
void export_fragment_outputs(ir::Shader& fragment, const ProgramInput& program);

// Has the stage before compute what it can of the fragment shader's values, and reads uniform varyings as flat.
// `earlier` are the stages before the producer, in their order.
void move_varyings(ir::Shader& producer, ir::Shader& fragment, std::span<const ir::Shader* const> earlier = {});

// Gives the fragment shader the constants that the stage before it would send, reads equal varyings once, and chooses
// packed parameters for the rest.
void link_varyings(ir::Shader& producer, ir::Shader& fragment);

// Gives a control or a geometry shader the constants that the stage before it would send.
void forward_constants(const ir::Shader& producer, ir::Shader& consumer);

// Chooses parameters without looking at the other stage: a whole location each, in order.
void list_varyings(ir::Shader& shader, const ProgramInput& program);

// These four follow the parameters that were chosen. The second is for a vertex or an evaluation shader that comes
// last.
void interpolate_inputs(ir::Shader& fragment);
void export_outputs(ir::Shader& shader, const ProgramInput& program);
void drop_geometry_outputs(ir::Shader& geometry, const ProgramInput& program);
void lower_mesh(ir::Shader& mesh, const ProgramInput& program);

void fetch_attributes(ir::Shader& vertex, const ProgramInput& program);

// Makes an evaluation shader load its inputs from the patch ring, and returns the slots that the ring must hold.
ByRate<Slots> read_patches(ir::Shader& evaluation, const ir::Shader& control);
void drop_control_outputs(ir::Shader& control, const ByRate<Slots>& passed_on);

// These two put the first shader, which must store only what the second reads, into the second.
void merge_hull(const ir::Shader& vertex, ir::Shader& control, const ByRate<Slots>& passed_on,
                const ProgramInput& program);
void merge_geometry(const ir::Shader& first, ir::Shader& geometry, const ProgramInput& program);

// Brings descriptors that are chosen by a vector register into scalar ones.
void lower_descriptor_indices(ir::Shader& shader);

// Takes push constants from the user SGPRs that are left.
void inline_push_constants(ir::Shader& shader);

}  // namespace fossilstat::builtin::lower
