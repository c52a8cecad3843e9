#include "compiler/builtin/backend/backend.h"

#include "compiler/builtin/backend/passes.h"

namespace fossilstat::builtin::backend {

std::span<const Pass> passes() {
  static constexpr Pass table[] = {
      {"constant-exec", "save no mask at a branch where every lane is known to be active", true, mark_constant_exec},
      {"fuse-if-cmp", "fuse a comparison into its if, break or discard", true, fuse_comparisons},
      {"exec-masks", "turn ifs, loops and phis into blocks, exec masks and copies", false, lower_control_flow},
      {"special-registers", "move values into and out of SCC and M0", false, place_special_registers},
      {"spill", "measure register demand, and spill what does not fit", false, spill},
      {"schedule", "hide latency with the registers that cost no wave", true, schedule},
      {"allocate", "coalesce temps and give them registers", false, allocate_registers},
      {"lower-pseudos", "expand copies, spills, barriers and reductions", false, lower_pseudos},
      {"shrink", "choose the short forms: VOP2, fmac, fmaak, fmamk, SOPK and branches on VCC", true, shrink_encodings},
      {"dead-scalars", "remove the writes to exec and to SGPRs that nothing reads", true, remove_dead_scalars},
      {"thread-jumps", "drop jumps to the next instruction and jumps to jumps", true, thread_jumps},
      {"branch-removal", "run through a short arm instead of jumping over it", true, remove_branches},
      {"waits", "wait for memory results before they are used", false, insert_waits},
      {"clauses", "group neighbouring loads with s_clause", true, form_clauses},
  };
  return table;
}

}  // namespace fossilstat::builtin::backend
