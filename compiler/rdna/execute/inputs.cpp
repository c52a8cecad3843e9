#include "compiler/rdna/execute/inputs.h"

#include <cmath>

#include "compiler/rdna/isa/buffer_format.h"

namespace fossilstat::rdna {
namespace {

enum class Floats : uint8_t { Unit, Signed, Wide, Round, Bits, Tiny, Mixed };

struct IntegerRange {
  uint32_t least, count;
};
// Small ones keep loops short, and large ones get past checks of bounds. A count of zero is all of them.
constexpr std::array<IntegerRange, 9> integer_ranges = {
    {{1, 4}, {0, 3}, {0, 2}, {20, 60}, {0, 9}, {200, 400}, {~1U, 20}, {0, 0}, {1, 1}}};
// Bits that may be set, and bits that are. Packed fields are mostly small, and some are small and negative.
constexpr std::array<std::array<uint32_t, 2>, 5> flag_masks = {
    {{~0U, 0}, {~0U, 0xf8000008}, {0x03030303, 0}, {~0U, 0xfc000008}, {0x000f0f1f, 0}}};

// Seeds go through each list in turn. The lengths have no common factor, so they meet in every way.
Floats floats_of(unsigned seed) { return static_cast<Floats>(seed % 7); }

}  // namespace

Inputs::Inputs(unsigned number, const Wishes& granted) : seed(number), salt_(emulator::scramble(number)) {
  for (const auto& [place, bits] : granted) made_[place] = {bits, true};
}

uint32_t Inputs::for_register(isa::Reg reg, uint64_t place, Use use) {
  sources_[reg.code % sources_.size()] = is_handle(use) ? 0 : place;
  return at(place, use);
}

bool Inputs::wish(isa::Reg reg, uint32_t held, uint32_t wanted) {
  const uint64_t place = reg.is_scalar() ? sources_[reg.code] : 0;
  if (place == 0 || made_.at(place).bits != held) return false;
  // A switch asks for each of its cases.
  if (held != wanted && (!wishes.contains(place) || chance(wanted) % 2 == 0)) wishes[place] = wanted;
  return true;
}

uint32_t Inputs::at(uint64_t place, Use use) {
  Made& made = made_[place];
  if (!made.is_made) made = {make(use, chance(place / 4)), true};
  return made.bits;
}

Use Inputs::use_of_image(uint64_t identity, Use use) { return image_uses_.try_emplace(identity, use).first->second; }

double Inputs::smooth(double fraction) const {
  return floats_of(seed) == Floats::Signed ? 2.5 * fraction - 1 : 0.02 + 0.96 * fraction;
}

double Inputs::real(uint64_t chance) const {
  constexpr std::array<double, 8> round = {0, 0, 1, 1, 2, 0.5, 3, -1};
  const double fraction = (emulator::signed_fraction(chance) + 1) / 2;
  const Floats floats =
      floats_of(seed) == Floats::Mixed ? static_cast<Floats>((chance >> 8 & 255) % 6) : floats_of(seed);
  // Round floats meet tests for equality, and tiny ones tests for nearness.
  switch (floats) {
    case Floats::Wide:
      return std::ldexp((chance & 48) == 0 ? -1 - fraction : 1 + fraction, static_cast<int>(chance & 15) - 7);
    case Floats::Round: return (chance & 24) == 0 ? fraction : round[chance & 7];
    case Floats::Bits: return (chance & 3) != 0 ? salt_ & 1 : ~salt_ & 1;
    case Floats::Tiny: return std::ldexp(1 + fraction, -2 - static_cast<int>((salt_ & 7) + (chance & 3)));
    default: return smooth(fraction);
  }
}

uint32_t Inputs::integer(uint64_t chance) const {
  const auto [least, count] = integer_ranges[seed % integer_ranges.size()];
  return count != 0 ? least + (chance >> 32) % count : chance >> 32 >> (chance & 1) * (chance >> 1 & 31);
}

uint32_t Inputs::make(Use use, uint64_t chance) const {
  constexpr uint32_t vertex_stride = 64, four_floats = 77;
  if (use <= Use::Copied) use = seed % 4 != 1 ? Use::Float : Use::Integer;
  switch (use) {
    case Use::Flags:
      return (chance & flag_masks[seed % flag_masks.size()][0]) | flag_masks[seed % flag_masks.size()][1];
    case Use::Integer: return integer(chance);
    case Use::Half:
      return emulator::half_bits(real(chance)) | emulator::half_bits(real(emulator::scramble(chance))) << 16;
    case Use::DoubleLow: return floats_of(seed) == Floats::Round || floats_of(seed) == Floats::Bits ? 0 : chance;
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
