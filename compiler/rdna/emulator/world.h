#pragma once

#include "compiler/rdna/emulator/numbers.h"
#include "compiler/rdna/emulator/wave.h"

namespace fossilstat::rdna::emulator {

inline constexpr uint64_t address_mask = low_bits(48);

// Up to four dwords of one lane.
using Dwords = std::array<Value, 4>;
inline constexpr Dwords undefined_dwords = {undefined_dword, undefined_dword, undefined_dword, undefined_dword};

// Who reaches memory, and for which dword of the instruction's result or data.
struct Origin {
  const Wave& wave;
  const isa::Instruction& instruction;
  unsigned lane = 0;
  unsigned dword = 0;
};

// How many coordinates run across texels. One more may follow, for the layer or the face.
constexpr unsigned axes_of(isa::Dim dim) {
  return dim == isa::Dim::D3 ? 3 : dim == isa::Dim::D1 || dim == isa::Dim::D1Array ? 1 : 2;
}

// What one lane asks of an image, whatever the widths and places of the operands.
struct ImageAccess {
  std::array<uint32_t, 8> image{};
  std::array<uint32_t, 4> sampler{};
  isa::ImageAddress parts{};
  unsigned axes = 0;
  bool samples = false, gathers = false;

  std::array<double, 4> coordinates{};  // integers, unless it samples
  std::array<int, 3> offsets{};
  double bias = 0, compare = 0, lod = 0, clamp = 0;
  std::array<std::array<double, 3>, 2> gradients{};  // given, or taken across the quad
  bool has_whole_quad = true;  // the lanes that gradients came from have all computed their coordinates
};

struct ImageTexel {
  Dwords channels;
  bool is_integer = false;
};

// What lies outside a workgroup: memory and images.
class World {
 public:
  virtual ~World() = default;

  // Of up to four bytes.
  virtual Value load(uint64_t address, unsigned bytes, const Origin& origin) = 0;
  virtual void store(uint64_t address, unsigned bytes, Value value, const Origin& origin) = 0;

  virtual ImageTexel read_image(const ImageAccess& access, const Origin& origin) = 0;
  // `channels` are in their own places, and are halves with d16. An atomic instruction returns what the texel held.
  virtual Dwords change_image(const ImageAccess& access, const Dwords& channels, const Origin& origin) = 0;
};

}  // namespace fossilstat::rdna::emulator
