#pragma once

#include <cstring>
#include <numeric>

#include "compiler/rdna/emulator/workgroup.h"
#include "compiler/rdna/isa/buffer_format.h"
#include "compiler/rdna/isa/tests/llvm.h"

namespace fossilstat::rdna::emulator {

// Runs code that gets a buffer's descriptor in s[0:3], its address in s[4:5] and its invocation's number in v0, and
// returns what the buffer then holds.
inline std::vector<uint32_t> run_kernel(const llvm::Assembled& kernel, std::vector<uint32_t> buffer, unsigned waves = 1,
                                        unsigned wave_size = 64) {
  if (!kernel.errors.empty()) throw Error("{}", kernel.errors);
  Program program(kernel.code, wave_size);
  program.vgpr_count = 64;
  program.shared_bytes = 1024;
  program.step_limit = 100'000;
  Memory memory(0x1234);
  const uint64_t address = memory.allocate(bytes_of(buffer));
  const auto descriptor = isa::raw_buffer_descriptor(address, 4 * buffer.size());
  Workgroup group(program, memory, waves);
  for (unsigned index = 0; index < waves; ++index) {
    Wave& wave = group.waves[index];
    wave.write(isa::exec, {all_lanes}, 2);
    for (unsigned i = 0; i < 4; ++i) wave.write(isa::sgpr(i), {descriptor[i]});
    wave.write(isa::sgpr(4), {address}, 2);
    for_lanes(all_lanes,
              [&](unsigned lane) { wave.write_vector(isa::vgpr(0), all_lanes)[lane] = {index * wave_size + lane}; });
  }
  group.run();
  std::memcpy(buffer.data(), memory.at(address, 4 * buffer.size()).data(), 4 * buffer.size());
  return buffer;
}

}  // namespace fossilstat::rdna::emulator
