#pragma once

#include "compiler/rdna/execute/generated_world.h"

namespace fossilstat::rdna {

// What the launches of two binaries must agree on.
struct Occasion {
  Inputs& inputs;
  bool has_barrier = false, has_shared_memory = false;  // in either binary
  bool same_interface = true;                           // otherwise the driver's arguments are matched by their order
  std::bitset<256> epilog_inputs;
  std::bitset<256> loading;  // VGPRs whose loads a prolog leaves for the shader to wait on
  bool splits_fma = false;
};

// The invocations that one seed runs.
struct Crew {
  unsigned first = 0, count = 64;  // `first` counts from the start of the workgroup
};
Crew crew_of(const Binary& binary, const Occasion& occasion);

// Whether a geometry shader gets more primitives than its LDS may have been laid out for. That is what it takes to
// have two waves, which shows missing waits, but the outputs may then be anything.
bool may_be_overfull(const Binary& binary, const Occasion& occasion);

// Plays the hardware and the driver: fills the registers, the attributes and LDS. Returns each wave's live lanes.
std::vector<uint64_t> launch(const Shader& shader, const Occasion& occasion, emulator::Workgroup& group);

// The user SGPRs that the code reads, in order.
std::vector<isa::Reg> arguments_read(const Shader& shader);

}  // namespace fossilstat::rdna
