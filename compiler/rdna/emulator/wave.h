#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "compiler/rdna/emulator/counters.h"

namespace fossilstat::rdna::emulator {

inline constexpr unsigned wave_size = 64;
inline constexpr uint64_t all_lanes = ~uint64_t{0};

// The bits of the MODE register that the emulator follows. It always rounds to nearest even.
struct FloatMode {
  bool keep_denormals_32 = false;
  bool keep_denormals_16_64 = true;
};

// A number, and which of its bits come from registers or memory that nothing has written. Such bits may be copied and
// computed with. Using them to store, to address or to choose what runs is a Fault.
struct Value {
  uint64_t bits = 0;
  uint64_t undefined = 0;

  uint64_t defined(std::string_view use) const;
  Value dword(unsigned index) const { return {bits >> 32 * index & 0xffffffff, undefined >> 32 * index & 0xffffffff}; }
  Value joined(Value high) const { return {bits | high.bits << 32, undefined | high.undefined << 32}; }
};
inline constexpr Value undefined_dword = {0xdeadbeef, 0xffffffff};

using Lanes = std::array<Value, wave_size>;

template <class Action>
void for_lanes(uint64_t lanes, Action action) {
  for (; lanes != 0; lanes &= lanes - 1) action(static_cast<unsigned>(std::countr_zero(lanes)));
}

// One channel of a fragment shader's attribute, as the three vertices give it.
using Attribute = std::array<Value, 3>;

// What a wave has sent to one target. In a compressed export the first two channels hold pairs of halves.
struct Export {
  std::array<Lanes, 4> channels;
  uint8_t mask = 0;
  bool compressed = false;
  uint64_t lanes = 0;
};

// The state of one wave. Every register starts undefined; whoever launches the wave fills some.
class Wave {
 public:
  Wave(unsigned vgpr_count, unsigned scratch_bytes_per_lane);

  // A scalar operand of one or two dwords.
  Value read(isa::Reg reg, unsigned dwords = 1) const;
  void write(isa::Reg reg, Value value, unsigned dwords = 1);
  // A source of a scalar instruction, or one of a vector instruction that is the same in every lane.
  Value read_source(const isa::Instruction& instruction, unsigned source) const;

  // A VGPR, after checking that no load or export stands in the way of that use of those lanes.
  const Lanes& read_vector(isa::Reg reg, uint64_t lanes);
  Lanes& write_vector(isa::Reg reg, uint64_t lanes);
  // For the result of the operation last issued to the queue.
  Lanes& load_vector(isa::Reg reg, Queue queue, bool through_sampler = false);
  void load_scalar(isa::Reg reg, Value value);

  uint64_t exec() const;

  Value scc = {0, 1};
  size_t position = 0;  // of the next instruction, in dwords
  Counters counters;

  std::vector<Value> scratch;    // lane after lane, in dwords
  uint64_t scratch_address = 0;  // what FLAT_SCRATCH must hold for it to be reached
  std::array<Value, 2> flat_scratch = {undefined_dword, undefined_dword};

  std::vector<std::array<Attribute, 4>> attributes;  // of the wave's one primitive
  uint32_t primitive_mask = 0;                       // what M0 must hold for them to be reached

  std::map<unsigned, Export> exports;  // by target
  bool exported_done = false;
  uint64_t valid_pixels = 0;  // exec at the last export with `vm`

 private:
  Lanes& vector(isa::Reg reg);

  std::array<Value, 128> scalars_;
  std::vector<Lanes> vectors_;
};

}  // namespace fossilstat::rdna::emulator
