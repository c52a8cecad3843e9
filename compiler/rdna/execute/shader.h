#pragma once

#include "compiler/rdna/execute/binary.h"
#include "compiler/rdna/execute/uses.h"

namespace fossilstat::rdna {

// A binary that is ready to run.
struct Shader {
  // Throws Error for one that cannot be decoded, or is beyond a limit.
  explicit Shader(const Binary& source);

  // The use of that dword of the result of the instruction that the wave is running.
  Use use_of_result(const emulator::Wave& wave, unsigned dword) const {
    return uses.results[wave.trace.back().index][dword];
  }

  const Binary& binary;
  emulator::Program program;
  Uses uses;
  bool has_barrier = false;
  bool has_shared_memory = false;
};

}  // namespace fossilstat::rdna
