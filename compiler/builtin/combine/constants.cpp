// A constant that no instruction can hold is copied into SGPRs for each use. Neighbouring uses can share one copy.
#include <algorithm>

#include "compiler/builtin/combine/combine.h"

// An instruction has room for one literal of 32 bits, so selection copies any other constant into SGPRs for each use.
// Neighbouring uses can share one copy.
//
//   s = K; x = f(s); t = K; y = g(t)     ->     s = K; x = f(s); y = g(s)
//
// This is local value numbering with a small table, from which the least recently used constant goes first.
namespace fossilstat::builtin::combine {
namespace {

// These bound the SGPRs that sharing keeps busy, and for how many instructions without a use.
constexpr size_t max_held_constants = 12;
constexpr size_t max_idle_distance = 256;

struct HeldConstant {
  mir::Operand constant;
  mir::Operand temp;
  size_t last_use;
  size_t depth;
};

bool copies_constant(const mir::Instruction& instruction) {
  return instruction.pseudo == mir::Pseudo::Copy && instruction.operands[0].is_constant() &&
         instruction.defs[0].is_sgpr();
}

}  // namespace

void share_constants(mir::Program& program) {
  if (std::ranges::count_if(program.body(), [](const mir::Instruction* at) { return copies_constant(*at); }) < 2)
    return;
  std::vector<uint32_t> replacements(program.temp_count());
  std::vector<HeldConstant> held;
  size_t position = 0;
  size_t depth = 0;
  for (mir::Instruction*& instruction : program.body()) {
    ++position;
    const mir::Pseudo pseudo = instruction->pseudo;
    if (pseudo == mir::Pseudo::If) ++depth;
    if (pseudo == mir::Pseudo::Else || pseudo == mir::Pseudo::EndIf) {
      std::erase_if(held, [&](const HeldConstant& each) { return each.depth == depth; });
    }
    if (pseudo == mir::Pseudo::EndIf) --depth;
    // A constant from outside a loop would be held throughout it.
    if (pseudo == mir::Pseudo::Loop || pseudo == mir::Pseudo::EndLoop) held.clear();
    if (!copies_constant(*instruction)) continue;
    std::erase_if(held, [&](const HeldConstant& each) { return position - each.last_use > max_idle_distance; });
    const auto known = std::ranges::find(held, instruction->operands[0], &HeldConstant::constant);
    if (known != held.end()) {
      known->last_use = position;
      replacements[instruction->defs[0].id()] = known->temp.id();
      instruction = nullptr;
      continue;
    }
    if (held.size() == max_held_constants) held.erase(std::ranges::min_element(held, {}, &HeldConstant::last_use));
    held.push_back({instruction->operands[0], instruction->defs[0], position, depth});
  }
  std::erase(program.body(), nullptr);
  for (const mir::Instruction* instruction : program.body()) {
    for (mir::Operand& operand : instruction->operands) {
      if (operand.is_temp() && replacements[operand.id()] != 0) operand.bits = replacements[operand.id()];
    }
  }
}

}  // namespace fossilstat::builtin::combine
