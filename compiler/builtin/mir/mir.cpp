#include "compiler/builtin/mir/mir.h"

#include <algorithm>

namespace fossilstat::builtin::mir {

bool Instruction::has_side_effects() const {
  if (is_pseudo()) return defs.empty() || pseudo == Pseudo::Start;
  return defs.empty() || is_volatile || has(isa::flag::stores | isa::flag::atomic | isa::flag::writes_exec) ||
         !defs[0].is_temp();
}

Operand* Instruction::tied_operand() const {
  if (is_pseudo() || defs.empty()) return nullptr;
  const isa::OpInfo& opcode = isa::info(op);
  if (opcode.has(isa::flag::tied)) return &operands[opcode.source_count];
  const bool returns_in_data = opcode.format == isa::Format::Mubuf || opcode.format == isa::Format::Mimg;
  return returns_in_data && (opcode.has(isa::flag::atomic) || mods.tfe) ? &operands[3] : nullptr;
}

std::span<Operand> Program::store(std::span<const Operand> operands) {
  auto* first = static_cast<Operand*>(arena_->allocate(operands.size_bytes(), alignof(Operand)));
  std::uninitialized_copy(operands.begin(), operands.end(), first);
  return {first, operands.size()};
}

Instruction* Program::create(Opcode opcode, std::span<const Operand> defs, std::span<const Operand> operands) {
  auto* instruction = new (arena_->allocate(sizeof(Instruction), alignof(Instruction)))
      Instruction{.op = opcode.op, .pseudo = opcode.pseudo, .defs = store(defs), .operands = store(operands)};
  instruction->wave_size = info.target.wave_size;
  if (instruction->has(isa::flag::reads_scc | isa::flag::reads_m0) && !operands.empty())
    instruction->operands.back().reg = instruction->has(isa::flag::reads_scc) ? isa::scc : isa::m0;
  return instruction;
}

Instruction* Program::clone(const Instruction& instruction) {
  auto* twin = new (arena_->allocate(sizeof(Instruction), alignof(Instruction))) Instruction(instruction);
  twin->defs = store(instruction.defs);
  twin->operands = store(instruction.operands);
  return twin;
}

std::string_view name_of(Pseudo pseudo) {
  static constexpr std::array<std::string_view, pseudo_count> names = {"",
                                                                       "p_start",
                                                                       "p_copy",
                                                                       "p_create_vector",
                                                                       "p_split_vector",
                                                                       "p_extract_vector",
                                                                       "p_phi",
                                                                       "p_mask_phi",
                                                                       "p_if",
                                                                       "p_else",
                                                                       "p_end_if",
                                                                       "p_loop",
                                                                       "p_end_loop",
                                                                       "p_break",
                                                                       "p_continue",
                                                                       "p_discard",
                                                                       "p_demote",
                                                                       "p_is_helper",
                                                                       "p_barrier",
                                                                       "p_reduce",
                                                                       "p_inclusive_scan",
                                                                       "p_exclusive_scan",
                                                                       "p_shuffle",
                                                                       "p_spill",
                                                                       "p_reload"};
  return names[static_cast<unsigned>(pseudo)];
}

std::string_view name_of(const Instruction& instruction) {
  return instruction.is_pseudo() ? name_of(instruction.pseudo) : isa::info(instruction.op).name;
}

std::vector<uint32_t> count_uses(const Program& program) {
  std::vector<uint32_t> uses(program.temp_count());
  for (const Block& block : program.blocks)
    for (const Instruction* instruction : block.instructions)
      for (const Operand& operand : instruction->operands)
        if (operand.is_temp()) ++uses[operand.id()];
  return uses;
}

}  // namespace fossilstat::builtin::mir
