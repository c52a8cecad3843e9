#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/rdna/emulator/counters.h"
#include "compiler/rdna/emulator/fault.h"
#include "compiler/rdna/emulator/numbers.h"

namespace fossilstat::rdna::emulator {

inline constexpr unsigned max_lanes = 64;
inline constexpr uint64_t all_lanes = ~uint64_t{0};

// The bits of the MODE register that the emulator follows.
struct FloatMode {
  bool keep_denormals_32 = false;
  bool keep_denormals_16_64 = true;
  Rounding rounding_32 = Rounding::Nearest;
  Rounding rounding_16_64 = Rounding::Nearest;  // doubles always round to nearest

  // Each takes four bits of the register.
  void set_rounding(unsigned bits);
  void set_denormals(unsigned bits);
};

// How the emulator behaves where the hardware or a compiler has a choice.
struct Model {
  // Inputs that nobody made for the shader lead it astray. With this, what would be a Fault of addresses or of
  // undefined values is noted in Wave::strayed, and the wave goes on.
  bool tolerant = false;
  bool splits_fma = false;  // rounds the product, as code without contraction does
  bool never_flushes = false;
  // A float result that had to be rounded moves by up to this many units in its last place.
  unsigned rounding_error = 0;
  // Changes what Vulkan leaves open: NaNs, infinities, the sign of zero, denormals, and what inactive lanes give.
  bool garbles = false;
  bool last_wave_first = false;
  uint64_t seed = 0;
};

// A number, and which of its bits come from registers or memory that nothing has written. Such bits may be copied and
// computed with. Using them to store, to address or to choose what runs is a Fault.
struct Value {
  uint64_t bits = 0;
  uint64_t undefined = 0;

  uint64_t defined(std::string_view use) const;
  Value dword(unsigned index) const { return {bits >> 32 * index & 0xffffffff, undefined >> 32 * index & 0xffffffff}; }
  Value joined(Value high) const { return {bits | high.bits << 32, undefined | high.undefined << 32}; }
  Value field(unsigned at, unsigned width) const {
    return {bits >> at & low_bits(width), undefined >> at & low_bits(width)};
  }
  Value with_field(Value part, unsigned at, unsigned width) const {
    const uint64_t mask = low_bits(width) << at;
    return {(bits & ~mask) | (part.bits << at & mask), (undefined & ~mask) | (part.undefined << at & mask)};
  }
};
inline constexpr Value undefined_dword = {0xdeadbeef, 0xffffffff};

using Lanes = std::array<Value, max_lanes>;

constexpr bool lane_of(uint64_t lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }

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
  uint32_t step = 0;  // its place in the wave's trace
};

// The state of one wave. Every register starts undefined; whoever launches the wave fills some.
class Wave {
 public:
  Wave(unsigned vgpr_count, unsigned scratch_bytes_per_lane, unsigned lane_count = max_lanes);

  // Adds, behind its own, eight VGPRs that the two halves of a wave64 have in common.
  void add_shared_vgprs();

  // A scalar operand of one or two dwords.
  Value read(isa::Reg reg, unsigned dwords = 1) const;
  void write(isa::Reg reg, Value value, unsigned dwords = 1);
  // A source of a scalar instruction, or one of a vector instruction that is the same in every lane.
  Value read_source(const isa::Instruction& instruction, unsigned source) const;

  // A VGPR, after checking that no load or export stands in the way of that use of those lanes.
  const Lanes& read_vector(isa::Reg reg, uint64_t lanes);
  Lanes& write_vector(isa::Reg reg, uint64_t lanes);
  Value peek(isa::Reg reg, unsigned lane) const {
    return reg.index() < vectors_.size() ? vectors_[reg.index()][lane] : undefined_dword;
  }
  uint64_t last_written_lanes(isa::Reg reg) const { return last_written_lanes_[reg.index()]; }
  // For the result of the operation last issued to the queue.
  Lanes& load_vector(isa::Reg reg, Queue queue, bool through_sampler = false);
  void load_scalar(isa::Reg reg, Value value);

  Value exec_value() const { return scalars_[isa::exec.code].joined(scalars_[isa::exec_hi.code]).field(0, size); }
  uint64_t exec() { return exec_value().undefined == 0 ? exec_value().bits : need(exec_value(), "exec"); }
  unsigned mask_dwords() const { return size / 32; }

  // For a value that addresses something or chooses what runs.
  uint64_t need(Value value, std::string_view use) {
    if (value.undefined != 0 && !strayed) stray_by(value, use);
    return value.bits;
  }
  // Throws the fault unless the model is tolerant.
  void stray(const Fault& fault);
  // What the model makes of a value that Vulkan leaves open.
  Value garbled(Value value, unsigned lane) const;

  unsigned size;        // in lanes
  unsigned number = 0;  // in its workgroup
  Model model;
  FloatMode float_mode;
  Value scc = {0, 1};
  size_t position = 0;  // of the next instruction, in dwords
  Counters counters;

  std::vector<Value> scratch;    // lane after lane, in dwords
  uint64_t scratch_address = 0;  // what FLAT_SCRATCH must hold for it to be reached
  std::array<Value, 2> flat_scratch = {undefined_dword, undefined_dword};

  std::vector<std::array<Attribute, 4>> attributes;  // of the wave's one primitive
  uint32_t primitive_mask = 0;                       // what M0 must hold for them to be reached

  std::map<unsigned, Export> exports;  // by target
  bool exported_done = false;          // of positions or pixels
  uint64_t valid_pixels = all_lanes;   // exec at the last export with `vm`
  std::optional<uint32_t> allocation;  // what it asked for with isa::message_allocate
  std::vector<uint32_t> messages;      // the others that it sent
  bool has_left = false;               // it ended in a jump to code that is not there, such as an epilog

  struct Executed {
    uint32_t index;  // among the program's instructions
    uint64_t exec;
  };
  std::vector<Executed> trace;
  struct Lapse {
    std::string what;
    uint32_t step;  // its place in the trace
  };
  std::optional<Lapse> strayed, raced;  // the first of each

 private:
  void stray_by(Value value, std::string_view use);
  Lanes& vector(isa::Reg reg, uint64_t written_lanes);

  std::array<Value, 128> scalars_;
  std::vector<Lanes> vectors_;
  std::array<uint64_t, 256> last_written_lanes_{};
  std::vector<uint64_t> unmirrored_;  // by shared VGPR: lanes whose twins have yet to get what was written
};

}  // namespace fossilstat::rdna::emulator
