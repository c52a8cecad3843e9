#include <bitset>

#include "compiler/builtin/backend/jumps.h"

// Removes the scalar instructions whose results nothing reads.
//
//   exec = s[0:1]; exec = s[2:3]; v_add ...     ->     exec = s[2:3]; v_add ...
//
// Exec is restored after every construct, whether or not a vector instruction follows. Only once the copies have been
// merged away does it show which of those writes nothing reads, and with them the masks that were saved for them.
//
// This is dead code elimination by strong liveness, on the hardware's registers: a read counts only if the instruction
// that makes it is needed.
namespace fossilstat::builtin::backend {
namespace {

// The scalar registers whose values are still wanted.
class LiveScalars {
 public:
  // Returns whether that added any.
  bool join(const LiveScalars& other) {
    const bool grows = (other.bits_ & ~bits_).any();
    bits_ |= other.bits_;
    return grows;
  }

  bool is_needed(const Instruction& instruction) const {
    if (!instruction.is_salu() || instruction.defs.empty()) return true;
    return (bits_ & written_by(instruction)).any();
  }

  void step_back_over(const Instruction& instruction) {
    bits_ &= ~written_by(instruction);
    for (const Operand& operand : instruction.operands) bits_ |= bits_of(operand);
    if (instruction.has(isa::flag::reads_exec)) bits_ |= bits_of(mir::lane_masks(instruction.wave_size).exec);
    if (instruction.has(isa::flag::reads_vcc)) bits_ |= bits_of(mir::physical(isa::vcc, instruction.wave_size / 32));
  }

 private:
  using Bits = std::bitset<128>;

  static Bits bits_of(const Operand& operand) {
    const Reg reg = operand.reg == isa::scc ? isa::null : operand.reg;  // which holds nothing itself
    return reg.is_scalar() && operand.reg != isa::null ? Bits((1U << operand.dwords()) - 1) << reg.code : Bits();
  }

  static Bits written_by(const Instruction& instruction) {
    Bits bits;
    for (const Operand& def : instruction.defs) bits |= bits_of(def);
    if (instruction.has(isa::flag::writes_exec)) bits |= bits_of(mir::lane_masks(instruction.wave_size).exec);
    if (instruction.has(isa::flag::writes_scc)) bits |= bits_of(scc_flag);
    return bits;
  }

  Bits bits_;
};

}  // namespace

void remove_dead_scalars(Program& program) {
  std::vector<LiveScalars> at_end(program.blocks.size());
  std::vector<std::vector<Instruction*>> needed(program.blocks.size());  // last first
  solve_backwards(program, [&](BlockId index, const auto& revisit) {
    LiveScalars live = at_end[index];
    needed[index].clear();
    const auto& instructions = program.blocks[index].instructions;
    for (size_t i = instructions.size(); i-- > 0;) {
      if (!live.is_needed(*instructions[i])) continue;
      live.step_back_over(*instructions[i]);
      needed[index].push_back(instructions[i]);
    }
    for (const BlockId before : program.blocks[index].linear_predecessors)
      if (at_end[before].join(live)) revisit(before);
  });
  for (BlockId index = 0; index < program.blocks.size(); ++index)
    program.blocks[index].instructions.assign(needed[index].rbegin(), needed[index].rend());
}

}  // namespace fossilstat::builtin::backend
