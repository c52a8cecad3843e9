#pragma once

#include <array>
#include <cstdint>

#include "compiler/rdna/isa/instruction.h"

namespace fossilstat::rdna::emulator {

// What the emulator reads of an image descriptor, in the hardware's fields. The texels are not tiled: level follows
// level, each with its layers or slices, their rows, and in each texel its samples.
struct ImageDescriptor {
  uint64_t address = 0;  // aligned to 256 bytes
  unsigned format = 0;   // see isa::buffer_format
  isa::Dim dim = isa::Dim::D2;
  unsigned width = 1, height = 1;
  unsigned depth = 1;  // slices or layers, each face of a cube being one
  unsigned levels = 1;
  unsigned samples = 1;
  uint32_t selectors = 0xfac;

  std::array<unsigned, 3> extent(unsigned level) const;
  uint64_t texels_before(unsigned level) const;

  std::array<uint32_t, 8> pack() const;
  // Throws Fault unless the words are an image's.
  static ImageDescriptor unpack(const std::array<uint32_t, 8>& words);
};

// Likewise for a sampler. Levels are always chosen by rounding, and comparisons are "less".
struct SamplerDescriptor {
  bool clamps = false;  // to the edge; otherwise it repeats
  bool linear = false;

  std::array<uint32_t, 4> pack() const;
  static SamplerDescriptor unpack(const std::array<uint32_t, 4>& words);
};

}  // namespace fossilstat::rdna::emulator
