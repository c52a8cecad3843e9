#pragma once

#include <boost/container/small_vector.hpp>

#include "compiler/builtin/backend/passes.h"

// Which temps are live where, by iterative dataflow analysis over the blocks.
namespace fossilstat::builtin::backend {

// Dwords in each register file.
struct Demand {
  int sgprs = 0, vgprs = 0;

  int& in(bool vector_file) { return vector_file ? vgprs : sgprs; }
  int in(bool vector_file) const { return vector_file ? vgprs : sgprs; }
  bool fits_in(Demand limit) const { return sgprs <= limit.sgprs && vgprs <= limit.vgprs; }
  bool is_growth() const { return sgprs > 0 || vgprs > 0; }  // of a change
  void add(mir::RegClass rc) { in(rc.is_vector) += rc.dwords; }
  void remove(mir::RegClass rc) { in(rc.is_vector) -= rc.dwords; }
  Demand& operator+=(Demand other) { return *this = {sgprs + other.sgprs, vgprs + other.vgprs}; }
  void raise_to(Demand other) { *this = {std::max(sgprs, other.sgprs), std::max(vgprs, other.vgprs)}; }
};

using Temps = std::vector<uint32_t>;  // in rising order

// Which temps are live at the borders of each block: VGPRs by the logical graph and SGPRs by the linear one.
class Liveness {
 public:
  explicit Liveness(const Program& program);

  const Temps& live_in(BlockId block) const { return in_[block]; }
  const Temps& live_out(BlockId block) const { return out_[block]; }
  bool is_variable(uint32_t temp) const { return is_variable_[temp]; }  // it has several definitions

 private:
  std::vector<Temps> find_reads_and_writes(const Program& program);

  std::vector<Temps> in_, out_;
  std::vector<bool> is_variable_;
};

struct RegisterDemand {
  RegisterDemand(const Program& program, const Liveness& liveness);

  // For each instruction, the registers in use just before it or just after, whichever is more.
  std::vector<std::vector<Demand>> by_block;
  Demand peak;
};

// Gives the same number to dwords that are copies of each other, and so may share a register. It is shown the blocks
// in their order.
class ValueNumbers {
 public:
  ValueNumbers(const Program& program, const Liveness& liveness);

  void enter(BlockId block);
  void define(const Instruction& instruction);
  // Names what the temp holds now, for value(); stays valid when a variable is written again.
  uint32_t contents(uint32_t temp) const { return contents_[temp]; }
  uint32_t value(uint32_t contents, unsigned dword) const { return values_[contents + dword]; }
  std::vector<uint32_t> release() { return std::move(values_); }

 private:
  uint32_t fresh(unsigned dwords);

  const Program& program_;
  const Liveness& liveness_;
  std::vector<uint32_t> contents_, values_;
};

// Positions count up through the program. An instruction reads at an even one and writes at the next.
struct Segment {
  uint32_t start, end;
  uint32_t contents;
};
using Segments = boost::container::small_vector<Segment, 1>;

// Where each temp is live, in order of position.
class LiveRanges {
 public:
  LiveRanges(const Program& program, const Liveness& liveness);
  // One segment for each temp, which covers its whole life and any gaps in it. This takes linear time however many
  // temps are live across however many blocks, and does not number values.
  static LiveRanges hulls(const Program& program);

  Demand peak(const Program& program) const;
  const Segments& of(uint32_t temp) const { return segments_[temp]; }
  uint32_t value(const Segment& segment, unsigned dword) const { return values_[segment.contents + dword]; }
  uint32_t position_count() const { return position_count_; }

 private:
  LiveRanges() = default;

  std::vector<uint32_t> values_;
  std::vector<Segments> segments_;
  uint32_t position_count_ = 0;
};

}  // namespace fossilstat::builtin::backend
