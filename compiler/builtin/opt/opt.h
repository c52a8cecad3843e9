#pragma once

#include <span>

#include "compiler/builtin/ir/ir.h"
#include "compiler/builtin/pass_row.h"

// The machine-independent optimiser. Each pass takes a shader in SSA form, and folds constants, applies the algebraic
// rules and numbers values as it rebuilds it.
namespace fossilstat::builtin::opt {

using Pass = PassRow<void (*)(ir::Shader&)>;

// These run before local arrays are given a place, since an unrolled loop may index them by constants.
std::span<const Pass> early_passes();

// In the order they run. They leave a shader that instruction selection accepts.
std::span<const Pass> passes();

// Removes dead code, dead control flow and phis that merge nothing, and turns jumps into ifs where it can.
void simplify(ir::Shader& shader);

// Writes out the iterations of short loops whose count is known.
void unroll(ir::Shader& shader);

// Keeps the scalars of shared memory in registers, if the workgroup is one wave.
void promote_shared_scalars(ir::Shader& shader);

// Frees loads from memory that the shader never writes to move and to use the scalar cache. Replaces others by an
// earlier load or store of the same place.
void reuse_loads(ir::Shader& shader);

// Computes the sizes of images from their descriptors.
void read_image_sizes(ir::Shader& shader);

// Replaces a reduction or scan of a value that all lanes agree on by that value, or by a multiple of it.
void fold_uniform_reductions(ir::Shader& shader);

// Loads the dword around a byte or a word that all lanes share, which the scalar unit can do.
void widen_scalar_loads(ir::Shader& shader);

// Replaces short ifs by selections.
void convert_ifs(ir::Shader& shader);

// Moves the constants of an address's sum to its end, where the access can hold them.
void gather_offsets(ir::Shader& shader);

// Writes out the operations that the hardware lacks.
void expand(ir::Shader& shader);

// Moves out of a loop what does not change in it, and out of an if what both arms compute and the scalar loads that
// an arm starts with.
void hoist(ir::Shader& shader);

// Loads a uniform again rather than keep it through a stretch where SGPRs run short.
void reload_uniforms(ir::Shader& shader);

// Joins accesses to neighbouring addresses, and leaves out the dwords and channels that nothing reads.
void merge_accesses(ir::Shader& shader);

// Moves values down to their first use, and into the arm that holds all their uses.
void sink(ir::Shader& shader);

}  // namespace fossilstat::builtin::opt
