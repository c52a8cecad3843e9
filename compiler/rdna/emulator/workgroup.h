#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "compiler/rdna/emulator/local_memory.h"
#include "compiler/rdna/emulator/memory.h"
#include "compiler/rdna/emulator/visibility.h"

// Runs gfx1030 machine code more strictly than the hardware would.
namespace fossilstat::rdna::emulator {

// Where s_getpc_b64 finds the code.
inline constexpr uint64_t code_address = 0x7000'0000'0000;

// Decoded code, and what each of its waves is given.
class Program {
 public:
  // Throws Error for an unknown instruction, and Fault for one that breaks a rule of the hardware.
  explicit Program(std::span<const uint32_t> code, unsigned lane_count = max_lanes);

  struct Step {
    isa::Instruction instruction;
    uint32_t position = 0, next = 0;  // in dwords
  };
  std::span<const Step> steps() const { return steps_; }
  // Of the instruction that begins at that dword, if one does.
  std::optional<uint32_t> index_at(size_t position) const;
  std::string describe(uint32_t index) const;  // "byte 0x1c, `s_endpgm`"

  unsigned wave_size;
  FloatMode float_mode;
  unsigned vgpr_count = 256;
  bool has_shared_vgprs = false;
  unsigned shared_bytes = 0;
  unsigned scratch_bytes_per_lane = 0;
  bool spans_compute_units = true;  // otherwise its waves share a cache, and reach memory in order
  uint64_t step_limit = 1'000'000;  // instructions that one wave may run

 private:
  std::vector<Step> steps_;
  std::vector<uint32_t> index_at_;
};

// Waves that share LDS and barriers. A vertex or fragment wave is a workgroup by itself.
struct Workgroup {
  Workgroup(const Program& code, World& outside, size_t wave_count, const Model& model = {});

  // Runs every wave to its end. Throws Fault, which names the wave and the instruction.
  void run();

  const Program& program;
  World& world;
  std::vector<Wave> waves;
  LocalMemory shared;         // LDS
  LocalMemory global_shared;  // GDS
  Visibility visibility;
  using Watcher = std::function<void(const Wave&, const isa::Instruction&)>;
  Watcher watcher;  // called after each instruction
};

}  // namespace fossilstat::rdna::emulator
