#pragma once

#include "compiler/rdna/execute/launch.h"

namespace fossilstat::rdna {

// A place in Export, Varying, Epilog or Message is an item and then a thread.
inline constexpr unsigned thread_bits = 10;

// One run of one binary, to its end or to a fault. Its exports stand beside its stores in `world.outputs`.
struct Run {
  Run(Shader& code, const Occasion& occasion, uint64_t step_limit, emulator::Model model = {},
      emulator::Workgroup::Watcher watcher = {});
  Run(const Run&) = delete;

  size_t steps() const;
  size_t work() const;  // about the time it took, in instructions on 64 lanes
  // The first wave's first use of an undefined value to address or to branch, or its first race, with the instruction.
  std::string lapse(std::optional<emulator::Wave::Lapse> emulator::Wave::*which) const;
  bool has_defined_output() const;

  std::string name_of(uint64_t place) const;  // "mrt0.x", "memory at 0x1000"

  Shader& shader;
  GeneratedWorld world;
  emulator::Workgroup group;
  std::optional<emulator::Fault> fault;
};

}  // namespace fossilstat::rdna
