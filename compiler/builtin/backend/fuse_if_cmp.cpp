#include <utility>

#include "compiler/builtin/backend/passes.h"

// Sinks a comparison to the if, discard or demote that is its only use, and marks the two as fused.
//
//   c = cmp a, b; ...; if c     ->     ...; c = cmp a, b; if c fused
//
// The boolean then needs no register: it is SCC at the branch, or v_cmpx writes it straight into exec.
namespace fossilstat::builtin::backend {
namespace {

bool takes_condition(const Instruction& instruction) {
  const Pseudo pseudo = instruction.pseudo;
  return (pseudo == Pseudo::If || pseudo == Pseudo::Discard || pseudo == Pseudo::Demote) &&
         instruction.operands[0].is_temp();
}

bool is_fusible_comparison(const Instruction& instruction) {
  return instruction.is(Format::Sopc) || (instruction.is(Format::Vopc) && instruction.encoding != isa::Encoding::Sdwa);
}

}  // namespace

void fuse_comparisons(Program& program) {
  std::vector<Instruction*>& body = program.body();
  const std::vector<uint32_t> uses = mir::count_uses(program);
  std::vector<Instruction*> result;
  result.reserve(body.size());
  std::vector<uint32_t> position_after(program.temp_count());  // of the comparison that defines each temp
  uint32_t run_start = 0;  // a comparison does not cross a marker, which could take it into a loop
  for (Instruction* instruction : program.body()) {
    if (takes_condition(*instruction)) {
      const uint32_t condition = instruction->operands[0].id();
      if (uses[condition] == 1 && position_after[condition] > run_start) {
        Instruction* comparison = std::exchange(result[position_after[condition] - 1], nullptr);
        result.push_back(comparison);
        instruction->fused = true;
      }
    }
    result.push_back(instruction);
    if (instruction->is_marker()) run_start = result.size();
    if (is_fusible_comparison(*instruction)) position_after[instruction->defs[0].id()] = result.size();
  }
  std::erase(result, nullptr);
  body = std::move(result);
}

}  // namespace fossilstat::builtin::backend
