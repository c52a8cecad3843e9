#include <algorithm>

#include "compiler/builtin/backend/passes.h"

// Puts values into SCC and M0. Each is a single register, so the allocator does not hand them out, and most scalar
// arithmetic overwrites SCC. A value that has to outlive its stay there is kept in an ordinary SGPR:
//
//   c = s_cmp a, b              scc = s_cmp a, b; c = s_cselect 1, 0, scc
//   x = s_add a, b       ->     x = s_add a, b
//   y = s_cselect x, a, c       scc = s_cmp_lg c, 0; y = s_cselect x, a, scc
//
// A forward walk of each block follows what the two registers hold.
namespace fossilstat::builtin::backend {
namespace {

Operand* operand_in(std::span<Operand> operands, Reg reg) {
  const bool found = !operands.empty() && operands.back().reg == reg && operands.back().kind != Operand::Kind::Register;
  return found ? &operands.back() : nullptr;
}

bool is_same_value(const Operand& a, const Operand& b) { return a.kind == b.kind && a.bits == b.bits; }

Operand anywhere(Operand operand) {
  operand.reg = isa::no_reg;
  return operand;
}

// Follows which value SCC holds through a block.
class SccTracker {
 public:
  // Whether the instruction's SCC operand must be put there first.
  bool step(const Instruction& instruction) {
    const Operand* read = operand_in(instruction.operands, isa::scc);
    const bool missing = read != nullptr && !is_same_value(*read, held_);
    if (missing) held_ = *read;
    const Operand* written = operand_in(instruction.defs, isa::scc);
    if (written != nullptr)
      held_ = *written;
    else if (instruction.has(isa::flag::writes_scc) || instruction.is_reduction())
      held_ = {};
    return missing;
  }

 private:
  Operand held_;
};

void place_scc(Program& program) {
  std::vector<bool> needs_sgpr(program.temp_count()), is_read(program.temp_count());
  for (const Block& block : program.blocks) {
    SccTracker tracker;
    for (const Instruction* instruction : block.instructions) {
      const bool missing = tracker.step(*instruction);
      for (const Operand& operand : instruction->operands) {
        if (!operand.is_temp()) continue;
        is_read[operand.id()] = true;
        if (missing || operand.reg != isa::scc) needs_sgpr[operand.id()] = true;
      }
    }
  }
  for (Block& block : program.blocks) {
    SccTracker tracker;
    rewrite_block(program, block, [&](Builder& builder, Instruction& instruction) {
      const bool missing = tracker.step(instruction);
      if (Operand* read = operand_in(instruction.operands, isa::scc)) {
        if (missing) builder.emit(Op::s_cmp_lg_u32, {scc_flag}, {anywhere(*read), mir::constant(0)});
        *read = scc_flag;
      }
      builder.append(&instruction);
      Operand* written = operand_in(instruction.defs, isa::scc);
      if (written == nullptr) return;
      const Temp flag = written->temp();
      *written = scc_flag;
      if (!is_read[flag.id]) instruction.defs = instruction.defs.first(instruction.defs.size() - 1);
      if (needs_sgpr[flag.id]) builder.emit(Op::s_cselect_b32, {flag}, {mir::constant(1), mir::constant(0), scc_flag});
    });
  }
}

// The one argument that is all M0 ever holds, if there is such.
Operand only_m0_value(const Program& program) {
  Operand only;
  for (const Block& block : program.blocks)
    for (const Instruction* instruction : block.instructions)
      if (const Operand* read = operand_in(instruction->operands, isa::m0)) {
        if (!only.is_absent() && !is_same_value(*read, only)) return {};
        only = anywhere(*read);
      }
  const auto arguments = program.body()[0]->defs;
  return std::ranges::any_of(arguments, [&](const Operand& def) { return is_same_value(def, only); }) ? only
                                                                                                      : Operand();
}

void place_m0(Program& program) {
  const Operand m0 = mir::physical(isa::m0), always = only_m0_value(program);
  for (Block& block : program.blocks) {
    Operand held = always;
    rewrite_block(program, block, [&](Builder& builder, Instruction& instruction) {
      if (Operand* read = operand_in(instruction.operands, isa::m0)) {
        if (!is_same_value(*read, held)) builder.emit(Pseudo::Copy, {m0}, {held = anywhere(*read)});
        *read = m0;
      }
      builder.append(&instruction);
      if (instruction.pseudo == Pseudo::Start && !always.is_absent()) builder.emit(Pseudo::Copy, {m0}, {always});
    });
  }
}

// Reductions expand to several instructions, which need registers to work in.
void reserve_reduction_registers(Program& program) {
  for (const Block& block : program.blocks)
    for (Instruction* instruction : block.instructions) {
      if (!instruction->is_reduction()) continue;
      const std::array<Operand, 2> defs = {instruction->defs[0], program.make_temp(mir::s4)};
      instruction->defs = program.store(defs);
      program.usage.reduction_vgprs = std::max<unsigned>(program.usage.reduction_vgprs, 2 * defs[0].dwords());
    }
}

}  // namespace

void place_special_registers(Program& program) {
  place_scc(program);
  if (program.info.stage == Stage::Fragment || is_merged(program.info.stage)) place_m0(program);
  reserve_reduction_registers(program);
}

}  // namespace fossilstat::builtin::backend
