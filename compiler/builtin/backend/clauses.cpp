#include <algorithm>

#include "compiler/builtin/backend/timing.h"

// Marks each run of like loads as a clause, greedily from its first. No other wave's memory instructions come between
// the loads of a clause, which helps the caches when they read neighbouring addresses.
//
//   load a; load b; load c     ->     s_clause 2; load a; load b; load c
namespace fossilstat::builtin::backend {

void form_clauses(Program& program) {
  constexpr size_t longest_clause = 63;
  for (Block& block : program.blocks) {
    const auto& code = block.instructions;
    size_t index = 0, clause_end = 0;
    rewrite_block(program, block, [&](Builder& builder, Instruction& first) {
      if (index >= clause_end) {
        while (clause_end < code.size() && clause_end - index < longest_clause &&
               code[clause_end]->has(isa::flag::loads) && belong_in_one_clause(first, *code[clause_end]))
          ++clause_end;
        if (clause_end - index > 1)
          builder.emit(Op::s_clause).mods.offset = static_cast<int32_t>(clause_end - index - 1);
      }
      clause_end = std::max(clause_end, ++index);
      builder.append(&first);
    });
  }
}

}  // namespace fossilstat::builtin::backend
