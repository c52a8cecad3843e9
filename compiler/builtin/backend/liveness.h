#pragma once

#include <algorithm>

#include "compiler/builtin/backend/passes.h"

namespace fossilstat::builtin::backend {

// Dwords in each register file.
struct Demand {
  int sgprs = 0, vgprs = 0;

  int& in(bool vector_file) { return vector_file ? vgprs : sgprs; }
  int in(bool vector_file) const { return vector_file ? vgprs : sgprs; }
  void add(mir::RegClass rc) { in(rc.is_vector) += rc.dwords; }
  void remove(mir::RegClass rc) { in(rc.is_vector) -= rc.dwords; }
  Demand& operator+=(Demand other) { return *this = {sgprs + other.sgprs, vgprs + other.vgprs}; }
  void raise_to(Demand other) { *this = {std::max(sgprs, other.sgprs), std::max(vgprs, other.vgprs)}; }
};

// A list of numbers for each key from 0 up, all in one array.
class Lists {
 public:
  struct Entry {
    uint32_t key, number;
  };
  Lists() = default;
  Lists(size_t key_count, const std::vector<Entry>& entries);

  std::span<const uint32_t> operator[](uint32_t key) const {
    return std::span(numbers_).subspan(first_[key], first_[key + 1] - first_[key]);
  }

 private:
  std::vector<uint32_t> first_, numbers_;
};

// Which temps are live at the borders of each block: VGPRs by the logical graph and SGPRs by the linear one.
struct Liveness {
  explicit Liveness(const Program& program);

  Lists live_in, live_out;        // by block
  std::vector<bool> is_variable;  // by temp: it has several definitions
};

// For each instruction, block by block, the registers in use just before it or just after, whichever is more.
std::vector<std::vector<Demand>> register_demand(const Program& program, const Liveness& liveness);
Demand peak_demand(const std::vector<std::vector<Demand>>& demand);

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

// Where each temp is live, in order of position.
class LiveRanges {
 public:
  LiveRanges(const Program& program, const Liveness& liveness);
  // One segment for each temp, which covers its whole life and any gaps in it. This takes linear time however many
  // temps are live across however many blocks, and does not number values.
  static LiveRanges hulls(const Program& program);

  Demand peak(const Program& program) const;
  std::span<const Segment> of(uint32_t temp) const {
    return std::span(segments_).subspan(first_[temp], first_[temp + 1] - first_[temp]);
  }
  uint32_t value(const Segment& segment, unsigned dword) const { return values_[segment.contents + dword]; }
  uint32_t position_count() const { return position_count_; }

 private:
  LiveRanges() = default;

  std::vector<uint32_t> values_;
  std::vector<Segment> segments_;
  std::vector<uint32_t> first_;
  uint32_t position_count_ = 0;
};

}  // namespace fossilstat::builtin::backend
