// An instruction has room for one literal of 32 bits, so selection copies any other constant into SGPRs for each use.
// An address must be in a VGPR, even a constant one. Neighbouring uses can share one copy.
//
//   s = K; x = f(s); t = K; y = g(t)     ->     s = K; x = f(s); y = g(s)
//
// This is local value numbering with a small table, from which the least recently used constant goes first.
namespace fossilstat::builtin::combine {
namespace {

// These bound the registers that sharing keeps busy, and for how many instructions without a use.
struct Patience {
  size_t held_constants, idle_distance;
};
constexpr Patience scalar_patience = {12, 256}, vector_patience = {2, 48};

struct HeldConstant {
  mir::Operand constant;
  mir::Operand temp;
  size_t last_use;
  size_t depth;
};

bool copies_constant(const mir::Instruction& instruction, bool to_vgpr) {
  return instruction.pseudo == mir::Pseudo::Copy && instruction.operands[0].is_constant() &&
         instruction.defs[0].is_vgpr() == to_vgpr;
}

void share_copies(mir::Program& program, bool of_vgprs) {
  const Patience patience = of_vgprs ? vector_patience : scalar_patience;
  if (std::ranges::count_if(program.body(),
                            [&](const mir::Instruction* at) { return copies_constant(*at, of_vgprs); }) < 2)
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
    if (!copies_constant(*instruction, of_vgprs)) continue;
    std::erase_if(held, [&](const HeldConstant& each) { return position - each.last_use > patience.idle_distance; });
    const auto known = std::ranges::find(held, instruction->operands[0], &HeldConstant::constant);
    if (known != held.end()) {
      known->last_use = position;
      replacements[instruction->defs[0].id()] = known->temp.id();
      instruction = nullptr;
      continue;
    }
    if (held.size() == patience.held_constants) held.erase(std::ranges::min_element(held, {}, &HeldConstant::last_use));
    held.push_back({instruction->operands[0], instruction->defs[0], position, depth});
  }
  std::erase(program.body(), nullptr);
  for (const mir::Instruction* instruction : program.body()) {
    for (mir::Operand& operand : instruction->operands) {
      if (operand.is_temp() && replacements[operand.id()] != 0) operand.bits = replacements[operand.id()];
    }
  }
}

}  // namespace

void share_constants(mir::Program& program) {
  for (const bool of_vgprs : {false, true}) share_copies(program, of_vgprs);
}

}  // namespace fossilstat::builtin::combine
