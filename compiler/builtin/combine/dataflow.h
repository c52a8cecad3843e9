#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <vector>

namespace fossilstat::builtin::combine {

using isa::Op;
using mir::Instruction;
using mir::Operand;

// An operand with its input modifiers.
struct Source {
  Operand operand;
  bool neg = false;
  bool abs = false;
};

inline Source source_of(const Instruction& instruction, unsigned index) {
  return {instruction.operands[index], (instruction.mods.neg >> index & 1) != 0,
          (instruction.mods.abs >> index & 1) != 0};
}

// `inner` as it is read through the modifiers of `outer`.
inline Source seen_through(Source outer, Source inner) {
  return {inner.operand, outer.neg != (inner.neg && !outer.abs), outer.abs || inner.abs};
}

// Vector arithmetic that writes all of its result, and in each lane from that lane alone.
bool is_lanewise(const Instruction& instruction);
// The same with neither selects nor output modifiers, or scalar arithmetic whose SCC goes unread.
bool is_plain(const Instruction& instruction);

// An instruction that is being considered. Most are thrown away, so it holds its own operands.
class Draft : public Instruction {
 public:
  explicit Draft(const Instruction& instruction);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  void set_source(unsigned index, Source source);
  // Keeps the results and the output modifiers.
  void become(Op other, std::initializer_list<Source> sources);
  bool is_legal() const { return mir::broken_rule(*this).empty(); }

 private:
  std::array<Operand, 4> storage_;
};

// Who writes each temp of a structured program and how often it is read, kept up to date through rewrites.
class Dataflow {
 public:
  explicit Dataflow(mir::Program& program);

  mir::Program& program() const { return program_; }
  // Null for anything but an instruction's first result.
  Instruction* producer(const Operand& operand) const {
    return operand.is_temp() ? temps_[operand.id()].producer : nullptr;
  }
  uint32_t uses(const Operand& temp) const { return temps_[temp.id()].uses; }
  bool in_same_loop(const Instruction& first, const Instruction& second) const {
    return temps_[first.defs[0].id()].loop == temps_[second.defs[0].id()].loop;
  }

  // Both refuse a draft that the hardware cannot encode.
  bool replace(Instruction& instruction, const Draft& draft);
  // The draft takes the place of `producer` and the result of `user`, which was all that read the producer.
  bool absorb(Instruction& producer, const Draft& draft, Instruction& user);
  // For a draft with a literal too many: `producer`, which only `instruction` read, copies one into an SGPR instead.
  bool replace_with_copy(Instruction& instruction, Draft& draft, Instruction& producer);
  // Removes the instructions that the rewrites have left unread.
  void sweep();

 private:
  struct TempInfo {
    Instruction* producer = nullptr;
    uint32_t uses = 0;
    uint32_t loop = 0;
  };

  void release(std::span<const Operand> operands);

  mir::Program& program_;
  std::vector<TempInfo> temps_;
  std::vector<Instruction*> unread_;
};

}  // namespace fossilstat::builtin::combine
