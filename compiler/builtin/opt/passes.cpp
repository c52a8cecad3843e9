#include "compiler/builtin/opt/opt.h"

namespace fossilstat::builtin::opt {

std::span<const Pass> early_passes() {
  static constexpr Pass table[] = {
      {"simplify-early", "bring loops to the form that unrolling knows", true, simplify},
      {"unroll", "write out short loops whose count is known", true, unroll},
  };
  return table;
}

std::span<const Pass> passes() {
  static constexpr Pass table[] = {
      {"shared-scalars", "keep shared scalars in registers if the workgroup is one wave", true, promote_shared_scalars},
      {"reuse-loads", "find the loads that nothing can change, and drop repeated ones", true, reuse_loads},
      {"image-sizes", "read the sizes of images from their descriptors", true, read_image_sizes},
      {"uniform-reductions", "count lanes rather than reduce a value that they agree on", true,
       fold_uniform_reductions},
      {"if-convert", "replace short ifs by selections", true, convert_ifs},
      {"simplify", "remove dead code and control flow, and turn jumps into ifs", true, simplify},
      {"offsets", "gather the constants of an address where the access can hold them", true, gather_offsets},
      {"scalar-bytes", "load uniform bytes and words with the scalar unit", true, widen_scalar_loads},
      {"expand", "write out division, 64-bit and narrow integers, and double roots", false, expand},
      {"hoist", "move invariant values out of loops, and common ones out of ifs", true, hoist},
      {"reload-uniforms", "load a uniform again rather than keep it where SGPRs run short", true, reload_uniforms},
      {"merge-accesses", "join neighbouring loads and stores, and drop unread channels", true, merge_accesses},
      {"sink", "move values down to where they are used", true, sink},
  };
  return table;
}

}  // namespace fossilstat::builtin::opt
