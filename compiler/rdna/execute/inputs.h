#pragma once

#include "compiler/rdna/emulator/sparse_words.h"
#include "compiler/rdna/execute/uses.h"

namespace fossilstat::rdna {

// Everything that a shader reads or writes has a place in one address space. Memory takes its lowest 48 bits.
enum class Space : uint8_t { Memory, Argument, Attribute, Texel, Export, Varying, Epilog, GlobalShared, Message };

constexpr uint64_t place_in(Space space, uint64_t dword) {
  return uint64_t{static_cast<uint8_t>(space)} << 56 | (4 * dword & emulator::low_bits(56));
}
constexpr Space space_of(uint64_t place) { return static_cast<Space>(place >> 56); }
constexpr uint64_t dword_of(uint64_t place) { return (place & emulator::low_bits(56)) / 4; }

// The generated inputs of one seed. A dword is made when it is first read, to suit that use, and then stays as it is
// for every run of either binary.
class Inputs {
 public:
  using Wishes = std::unordered_map<uint64_t, uint32_t>;  // by place
  Inputs(unsigned number, const Wishes& granted);

  uint32_t at(uint64_t place, Use use);
  // For an input that goes into that SGPR.
  uint32_t for_register(isa::Reg reg, uint64_t place, Use use);
  // If the SGPR still holds an input, asks for `wanted` in its place.
  bool wish(isa::Reg reg, uint32_t held, uint32_t wanted);
  // The use that an image's texels were first read for.
  Use use_of_image(uint64_t identity, Use use);

  uint64_t chance(uint64_t about) const { return emulator::scramble(about ^ salt_); }
  uint32_t make(Use use, uint64_t chance) const;
  // A value of the profile's range that follows `fraction`, which runs from 0 to 1, without a jump.
  double smooth(double fraction) const;

  size_t bytes() const { return made_.bytes(); }

  const unsigned seed;
  Wishes wishes;

 private:
  double real(uint64_t chance) const;
  uint32_t integer(uint64_t chance) const;

  struct Made {
    uint32_t bits = 0;
    bool is_made = false;
  };
  uint64_t salt_;
  emulator::SparseWords<Made> made_;
  std::array<uint64_t, 128> sources_{};  // of the SGPRs' last inputs
  std::unordered_map<uint64_t, Use> image_uses_;
};

}  // namespace fossilstat::rdna
