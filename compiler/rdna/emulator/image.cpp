// Images in memory, as the tests' driver lays them out.

#include "compiler/rdna/emulator/image.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "compiler/rdna/emulator/transfer.h"

namespace fossilstat::rdna::emulator {
namespace {

using isa::Dim;
using Position = std::array<int, 3>;

bool has_layers(Dim dim) {
  return dim == Dim::Cube || dim == Dim::D1Array || dim == Dim::D2Array || dim == Dim::D2MsaaArray;
}

class StoredImage {
 public:
  StoredImage(Memory& memory, const ImageAccess& access, const isa::Instruction& in)
      : memory_(memory),
        access_(access),
        in_(in),
        axes_(access.axes),
        image_(ImageDescriptor::unpack(access.image)),
        format_(known_format(image_.format)) {
    if (access.samples) sampler_ = SamplerDescriptor::unpack(access.sampler);
    const bool fits = axes_ == axes_of(image_.dim) && (in.mods.dim >= Dim::D2Msaa) == (image_.dim >= Dim::D2Msaa);
    if (!fits && in.op != isa::Op::image_get_resinfo) throw Fault("the image has another dimension");
  }

  ImageTexel read() const {
    const Texel texel = in_.op == isa::Op::image_get_resinfo ? size(static_cast<int>(access_.lod))
                        : access_.samples                    ? sample()
                                                             : texel_in(addressed_bytes());
    return {{{{texel[0]}, {texel[1]}, {texel[2]}, {texel[3]}}}, one_of(format_) == 1};
  }

  Dwords change(const Dwords& data) {
    const auto bytes = addressed_bytes();
    if (!bytes) return {};
    const isa::OpInfo& op = isa::info(in_.op);
    if (op.has(isa::flag::atomic)) {
      const Value old{read_number(*bytes)};
      write_number(*bytes, atomic_result(Atomic(op, 8 * bytes->size()), bytes->size(), old, data).defined("the data"));
      return {old.dword(0), old.dword(1)};
    }
    Texel texel{};
    for (unsigned i = 0; i < format_.channels(); ++i)
      texel[i] = (in_.mods.d16 ? widened(data[i], format_) : data[i]).defined("the data");
    pack_texel(format_, texel, *bytes);
    return {};
  }

 private:
  std::optional<std::span<uint8_t>> texel_bytes(const Position& position, unsigned level, unsigned sample = 0) const {
    if (level >= image_.levels || sample >= image_.samples) return std::nullopt;
    const auto extent = image_.extent(level);
    uint64_t index = 0;
    for (unsigned axis = 3; axis-- > 0;) {
      if (static_cast<unsigned>(position[axis]) >= extent[axis]) return std::nullopt;
      index = index * extent[axis] + position[axis];
    }
    return memory_.at(
        image_.address + ((image_.texels_before(level) + index) * image_.samples + sample) * format_.bytes(),
        format_.bytes());
  }

  std::optional<std::span<uint8_t>> addressed_bytes() const {
    Position position{};
    for (unsigned axis = 0; axis < axes_; ++axis) position[axis] = static_cast<int>(access_.coordinates[axis]);
    if (has_layers(in_.mods.dim)) position[2] = static_cast<int>(access_.coordinates[axes_]);
    const int sample =
        in_.mods.dim >= Dim::D2Msaa ? static_cast<int>(access_.coordinates[access_.parts.coordinates - 1]) : 0;
    return texel_bytes(position, static_cast<int>(access_.lod), sample);
  }

  Texel texel_in(std::optional<std::span<uint8_t>> bytes) const {
    return swizzled(bytes ? unpack_texel(format_, *bytes) : Texel{}, image_.selectors, one_of(format_));
  }

  // A cube's layers are counted in faces, and a 1D array's are its second size.
  Texel size(unsigned level) const {
    if (level >= image_.levels) return {0, 0, 0, image_.levels};
    const auto [width, height, depth] = image_.extent(level);
    return {width, image_.dim == Dim::D1Array ? depth : height, depth, image_.levels};
  }

  double level_of_detail() const {
    if (access_.parts.lod != 0) return access_.lod;
    if (access_.parts.gradients == 0 && !isa::info(in_.op).has(isa::flag::derivatives)) return 0;
    std::array<double, 2> squares{};
    for (unsigned direction = 0; direction < 2; ++direction)
      for (unsigned axis = 0; axis < axes_; ++axis)
        squares[direction] += std::pow(access_.gradients[direction][axis] * image_.extent(0)[axis], 2);
    const double lod = std::log2(std::max(squares[0], squares[1])) / 2 + access_.bias;
    return access_.parts.clamp != 0 ? std::max(lod, access_.clamp) : lod;
  }

  // The hardware truncates a layer and clamps it. For a cube it is 8 × layer + face, and the face survives clamping.
  int layer() const {
    const int number = saturate(access_.coordinates[axes_], INT32_MIN, INT32_MAX), layers = image_.depth;
    return in_.mods.dim == Dim::Cube ? std::clamp(number >> 3, 0, layers / 6 - 1) * 6 + (number & 7)
                                     : std::clamp(number, 0, layers - 1);
  }

  // The texel at `corner` of a footprint, after wrapping and any comparison.
  Texel tap(Position position, unsigned corner, unsigned level) const {
    for (unsigned axis = 0; axis < axes_; ++axis) {
      const int size = image_.extent(level)[axis], at = position[axis] + (corner >> axis & 1);
      position[axis] =
          sampler_.clamps || in_.mods.dim == Dim::Cube ? std::clamp(at, 0, size - 1) : (at % size + size) % size;
    }
    Texel texel = texel_in(texel_bytes(position, level));
    if (access_.parts.compare != 0) texel.fill(float_bits(access_.compare < as_float(texel[0])));
    return texel;
  }

  Texel sample() const {
    const double lod = level_of_detail();
    const unsigned level = saturate(std::ceil(lod + 0.5) - 1, 0, image_.levels - 1);
    if (in_.op == isa::Op::image_get_lod) return {float_bits(level), float_bits(lod)};

    Position position{0, 0, has_layers(in_.mods.dim) ? layer() : 0};
    std::array<double, 3> weights{};
    for (unsigned axis = 0; axis < axes_; ++axis) {
      // A cube face's coordinates run from 1 to 2.
      double at = access_.coordinates[axis] - (in_.mods.dim == Dim::Cube ? 1 : 0);
      at = at * (in_.mods.unnormalized ? 1 : image_.extent(level)[axis]) -
           (sampler_.linear || access_.gathers ? 0.5 : 0);
      weights[axis] = at - std::floor(at);
      position[axis] = saturate(std::floor(at), -(1 << 30), 1 << 30) + access_.offsets[axis];
    }
    if (!access_.gathers) return sampler_.linear ? filter(position, weights, level) : tap(position, 0, level);
    const auto channel = [&](unsigned corner) { return tap(position, corner, level)[std::countr_zero(in_.mods.mask)]; };
    return {channel(2), channel(3), channel(1), channel(0)};
  }

  Texel filter(const Position& position, const std::array<double, 3>& weights, unsigned level) const {
    std::array<double, 4> sum{};
    for (unsigned corner = 0; corner < 1U << axes_; ++corner) {
      double weight = 1;
      for (unsigned axis = 0; axis < axes_; ++axis)
        weight *= (corner >> axis & 1) != 0 ? weights[axis] : 1 - weights[axis];
      const Texel texel = tap(position, corner, level);
      for (unsigned channel = 0; channel < 4; ++channel) sum[channel] += weight * as_float(texel[channel]);
    }
    return {float_bits(sum[0]), float_bits(sum[1]), float_bits(sum[2]), float_bits(sum[3])};
  }

  Memory& memory_;
  const ImageAccess& access_;
  const isa::Instruction& in_;
  unsigned axes_;
  ImageDescriptor image_;
  isa::BufferFormat format_;
  SamplerDescriptor sampler_;
};

}  // namespace

std::array<unsigned, 3> ImageDescriptor::extent(unsigned level) const {
  return {std::max(width >> level, 1U), std::max(height >> level, 1U),
          dim == Dim::D3 ? std::max(depth >> level, 1U) : depth};
}

uint64_t ImageDescriptor::texels_before(unsigned level) const {
  uint64_t texels = 0;
  for (unsigned i = 0; i < level; ++i) texels += uint64_t{extent(i)[0]} * extent(i)[1] * extent(i)[2];
  return texels;
}

std::array<uint32_t, 8> ImageDescriptor::pack() const {
  // A multisampled image keeps the logarithm of its sample count where others have their last level.
  const uint32_t last_level = dim >= Dim::D2Msaa ? std::countr_zero(samples) : levels - 1;
  return {static_cast<uint32_t>(address >> 8),
          static_cast<uint32_t>(address >> 40 & 255) | format << 20 | (width - 1) << 30,
          (width - 1) >> 2 | (height - 1) << 14 | 1U << 31,
          selectors | last_level << 16 | (8 + static_cast<uint32_t>(dim)) << 28,
          depth - 1,
          last_level << 4};
}

ImageDescriptor ImageDescriptor::unpack(const std::array<uint32_t, 8>& words) {
  const auto dim = static_cast<Dim>(words[3] >> 28 & 7);
  const unsigned last_level = words[3] >> 16 & 15;
  const ImageDescriptor image = {.address = uint64_t{words[0]} << 8 | uint64_t{words[1] & 255} << 40,
                                 .format = words[1] >> 20 & 511,
                                 .dim = dim,
                                 .width = (words[1] >> 30 | (words[2] & 0xfff) << 2) + 1,
                                 .height = (words[2] >> 14 & 0x3fff) + 1,
                                 .depth = (words[4] & 0x1fff) + 1,
                                 .levels = dim >= Dim::D2Msaa ? 1 : last_level + 1,
                                 .samples = dim >= Dim::D2Msaa ? 1U << last_level : 1,
                                 .selectors = words[3] & 0xfff};
  if (image.pack() != words) throw Fault("the descriptor is not an image's");
  return image;
}

std::array<uint32_t, 4> SamplerDescriptor::pack() const {
  constexpr uint32_t clamp_to_edge = 0222, compare_less = 1 << 12, any_lod = 0xfff << 12, bilinear = 5 << 20,
                     nearest_level = 1 << 26;
  return {(clamps ? clamp_to_edge : 0) | compare_less, any_lod, (linear ? bilinear : 0) | nearest_level, 0};
}

SamplerDescriptor SamplerDescriptor::unpack(const std::array<uint32_t, 4>& words) {
  const SamplerDescriptor sampler = {.clamps = (words[0] & 7) != 0, .linear = (words[2] >> 20 & 3) != 0};
  if (sampler.pack() != words) throw Fault("the descriptor is not a sampler's");
  return sampler;
}

// A null descriptor reads as zero, and drops writes.
ImageTexel Memory::read_image(const ImageAccess& access, const Origin& origin) {
  if (isa::info(origin.instruction.op).has(isa::flag::traces)) throw lacks("acceleration structures");
  return access.image == ImageAccess{}.image ? ImageTexel{} : StoredImage(*this, access, origin.instruction).read();
}

Dwords Memory::change_image(const ImageAccess& access, const Dwords& channels, const Origin& origin) {
  return access.image == ImageAccess{}.image ? Dwords{}
                                             : StoredImage(*this, access, origin.instruction).change(channels);
}

}  // namespace fossilstat::rdna::emulator
