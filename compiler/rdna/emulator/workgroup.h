#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "compiler/rdna/emulator/memory.h"
#include "compiler/rdna/emulator/wave.h"

// Runs gfx1030 machine code, in wave64, more strictly than the hardware would.
namespace fossilstat::rdna::emulator {

// Decoded code, and what each of its waves is given.
class Program {
 public:
  // Throws Error for an unknown instruction, and Fault for one that breaks a rule of the hardware.
  explicit Program(std::span<const uint32_t> code);

  struct Step {
    isa::Instruction instruction;
    size_t next = 0;
  };
  // Throws Fault unless an instruction begins at that dword.
  const Step& at(size_t position) const;

  FloatMode float_mode;
  unsigned vgpr_count = 256;
  unsigned shared_bytes = 0;
  unsigned scratch_bytes_per_lane = 0;
  uint64_t step_limit = 1'000'000;  // instructions that one wave may run

 private:
  std::vector<Step> steps_;
  std::vector<uint32_t> step_at_;
};

// Finds a wave reading what another has stored, with no wait for the store and barrier in between.
class Visibility {
 public:
  explicit Visibility(size_t wave_count) : published_(wave_count) {}

  // Addresses of LDS and of other memory do not overlap.
  void store(size_t wave, uint64_t address, Queue queue, uint32_t number);
  void check_load(size_t wave, uint64_t address) const;
  void pass_barrier(std::span<const Wave> waves);

 private:
  struct Store {
    size_t wave;
    Queue queue;
    uint32_t number;
  };
  std::unordered_map<uint64_t, Store> last_stores_;
  std::vector<std::array<uint32_t, queue_count>> published_;
};

// Waves that share LDS and barriers. A vertex or fragment wave is a workgroup by itself.
struct Workgroup {
  Workgroup(const Program& code, Memory& address_space, size_t wave_count);

  // Runs every wave to its end. Throws Fault, which names the wave and the instruction.
  void run();

  const Program& program;
  Memory& memory;
  std::vector<Wave> waves;
  std::vector<Value> shared;  // in dwords
  Visibility visibility;
  // Dwords that vector stores have changed, of which the scalar cache may hold an older copy.
  std::unordered_set<uint64_t> stale_dwords;
};

}  // namespace fossilstat::rdna::emulator
