#include <bitset>
#include <utility>

#include "compiler/builtin/backend/jumps.h"

// Exec is restored after every construct, whether or not a vector instruction follows. Only once the copies have been
// merged away does it show which of those writes nothing reads, and with them the masks that were saved for them.
namespace fossilstat::builtin::backend {
namespace {

// The scalar registers whose values are still wanted.
class LiveScalars {
 public:
  bool operator==(const LiveScalars&) const = default;
  void join(const LiveScalars& other) { bits_ |= other.bits_; }

  bool is_needed(const Instruction& instruction) const {
    if (!instruction.is_salu() || instruction.defs.empty()) return true;
    return (bits_ & written_by(instruction)).any();
  }

  void step_back_over(const Instruction& instruction) {
    bits_ &= ~written_by(instruction);
    for (const Operand& operand : instruction.operands) bits_ |= bits_of(operand);
    if (instruction.has(isa::flag::reads_exec)) bits_ |= bits_of(mir::exec_mask);
    if (instruction.has(isa::flag::reads_vcc)) bits_ |= bits_of(mir::physical(isa::vcc, 2));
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
    if (instruction.has(isa::flag::writes_exec)) bits |= bits_of(mir::exec_mask);
    if (instruction.has(isa::flag::writes_scc)) bits |= bits_of(scc_flag);
    return bits;
  }

  Bits bits_;
};

std::vector<LiveScalars> live_at_ends(const Program& program) {
  std::vector<LiveScalars> at_end(program.blocks.size());
  std::vector<bool> is_stale(program.blocks.size(), true);
  for (bool again = true; std::exchange(again, false);)
    for (BlockId index = program.blocks.size(); index-- > 1;) {
      if (!is_stale[index]) continue;
      is_stale[index] = false;
      const Block& block = program.blocks[index];
      LiveScalars live = at_end[index];
      for (auto at = block.instructions.rbegin(); at != block.instructions.rend(); ++at)
        if (live.is_needed(**at)) live.step_back_over(**at);
      for (const BlockId before : block.linear_predecessors) {
        const LiveScalars old = at_end[before];
        at_end[before].join(live);
        if (at_end[before] == old) continue;
        is_stale[before] = true;
        again |= before >= index;
      }
    }
  return at_end;
}

}  // namespace

void remove_dead_scalars(Program& program) {
  const std::vector<LiveScalars> at_end = live_at_ends(program);
  for (BlockId index = 0; index < program.blocks.size(); ++index) {
    auto& instructions = program.blocks[index].instructions;
    LiveScalars live = at_end[index];
    for (auto at = instructions.rbegin(); at != instructions.rend(); ++at) {
      if (live.is_needed(**at))
        live.step_back_over(**at);
      else
        *at = nullptr;
    }
    std::erase(instructions, nullptr);
  }
}

}  // namespace fossilstat::builtin::backend
