#include "compiler/rdna/execute/inputs.h"

#include <cmath>

#include "compiler/rdna/isa/buffer_format.h"

namespace fossilstat::rdna {
namespace {

enum class Floats : uint8_t { Unit, Signed, Wide, Round };

// Seeds take these in turn. Small integers keep loops short, large ones get past checks of bounds, and round floats
// meet tests for equality.
struct Profile {
  Floats floats;
  uint32_t least_integer, integers;
  uint32_t flags;  // the bits that may be set
  bool copies_are_floats;
};
constexpr std::array<Profile, 8> profiles = {{
    {Floats::Unit, 1, 4, ~0U, true},
    {Floats::Signed, 0, 3, ~0U, false},
    {Floats::Round, 0, 2, 0x03030303, true},
    {Floats::Wide, 20, 60, ~0U, true},
    {Floats::Signed, 0, 9, 0x000f0f1f, false},
    {Floats::Unit, 200, 400, ~0U, false},
    {Floats::Round, 0, 6, ~0U, true},
    {Floats::Signed, ~1U, 20, ~0U, true},
}};

const Profile& profile_of(unsigned seed) { return profiles[seed % profiles.size()]; }

}  // namespace

Inputs::Inputs(unsigned number) : seed(number), salt_(emulator::scramble(number)) {}

uint32_t Inputs::at(uint64_t place, Use use) {
  Made& made = made_[place];
  if (!made.is_made) made = {make(use, chance(place / 4)), true};
  return made.bits;
}

Use Inputs::use_of_image(uint64_t identity, Use use) { return image_uses_.try_emplace(identity, use).first->second; }

double Inputs::smooth(double fraction) const {
  return profile_of(seed).floats == Floats::Signed ? 2.5 * fraction - 1 : 0.02 + 0.96 * fraction;
}

double Inputs::real(uint64_t chance) const {
  constexpr std::array<double, 8> round = {0, 0, 1, 1, 2, 0.5, 3, -1};
  const double fraction = (emulator::signed_fraction(chance) + 1) / 2;
  switch (profile_of(seed).floats) {
    case Floats::Wide:
      return std::ldexp((chance & 48) == 0 ? -1 - fraction : 1 + fraction, static_cast<int>(chance & 15) - 7);
    case Floats::Round: return (chance & 24) == 0 ? fraction : round[chance & 7];
    default: return smooth(fraction);
  }
}

uint32_t Inputs::integer(uint64_t chance) const {
  return profile_of(seed).least_integer + (chance >> 32) % profile_of(seed).integers;
}

uint32_t Inputs::make(Use use, uint64_t chance) const {
  constexpr uint32_t vertex_stride = 64, four_floats = 77;
  const Profile& profile = profile_of(seed);
  if (use <= Use::Copied) use = profile.copies_are_floats ? Use::Float : Use::Integer;
  switch (use) {
    case Use::Flags: return chance & profile.flags;
    case Use::Integer: return integer(chance);
    case Use::Half:
      return emulator::half_bits(real(chance)) | emulator::half_bits(real(emulator::scramble(chance))) << 16;
    case Use::DoubleLow: return profile.floats == Floats::Round ? 0 : chance;
    case Use::DoubleHigh: return std::bit_cast<uint64_t>(real(chance)) >> 32;
    case Use::BufferHigh: return (chance & 0x3fff) | vertex_stride << 16;
    case Use::BufferSize: return 1 << 28;
    case Use::BufferLength: return 1024 + 256 * (chance & 15);
    case Use::BufferForm: return (isa::raw_buffer_word3 & ~(127U << 12)) | four_floats << 12;
    // A 2D array of up to 64 by 64 texels, with four levels. The low two bits of its width are in the word before.
    case Use::ImageHigh: return (chance & 0xff) | four_floats << 20 | 3U << 30;
    case Use::ImageSize: return (chance & 15) | (chance >> 4 & 63) << 14;
    case Use::ImageForm: return 0xfac | 3 << 16 | 13U << 28;
    case Use::ImageDepth: return 5;
    // No offset from it carries into the upper half.
    case Use::Address: return 0x10000000 + (chance & 0x3fffff00);
    default: return emulator::float_bits(real(chance));
  }
}

}  // namespace fossilstat::rdna
