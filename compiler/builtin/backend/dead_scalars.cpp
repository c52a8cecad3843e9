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

// Sweeps backwards, and goes round each loop again at once. Returns whether each instruction of the program is needed.
std::vector<uint8_t> find_needed(const Program& program) {
  std::vector<uint32_t> ends;
  ends.reserve(program.blocks.size());
  uint32_t count = 0;
  for (const Block& block : program.blocks) ends.push_back(count += block.instructions.size());
  std::vector<uint8_t> needed(count), is_stale(program.blocks.size(), 1);
  std::vector<LiveScalars> at_end(program.blocks.size());
  for (BlockId next = program.blocks.size(); next > 0;) {
    const BlockId index = --next;
    if (std::exchange(is_stale[index], 0) == 0) continue;
    const Block& block = program.blocks[index];
    LiveScalars live = at_end[index];
    uint32_t position = ends[index];
    for (const Instruction* instruction : std::views::reverse(block.instructions)) {
      needed[--position] = live.is_needed(*instruction);
      if (needed[position] != 0) live.step_back_over(*instruction);
    }
    for (const BlockId before : block.linear_predecessors) {
      const LiveScalars old = at_end[before];
      at_end[before].join(live);
      if (at_end[before] == old) continue;
      is_stale[before] = 1;
      next = std::max(next, before + 1);
    }
  }
  return needed;
}

}  // namespace

void remove_dead_scalars(Program& program) {
  const std::vector<uint8_t> needed = find_needed(program);
  auto is_needed = needed.begin();
  for (Block& block : program.blocks) {
    for (Instruction*& instruction : block.instructions)
      if (*is_needed++ == 0) instruction = nullptr;
    std::erase(block.instructions, nullptr);
  }
}

}  // namespace fossilstat::builtin::backend
