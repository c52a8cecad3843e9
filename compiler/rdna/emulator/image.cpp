#include "compiler/rdna/emulator/image.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "compiler/rdna/emulator/transfer.h"

namespace fossilstat::rdna::emulator {
namespace {

using isa::Dim;
using Position = std::array<int, 3>;

// How many coordinates run across texels. One more may follow, for the layer or the face.
unsigned axes_of(Dim dim) { return dim == Dim::D3 ? 3 : dim == Dim::D1 || dim == Dim::D1Array ? 1 : 2; }
bool has_layers(Dim dim) {
  return dim == Dim::Cube || dim == Dim::D1Array || dim == Dim::D2Array || dim == Dim::D2MsaaArray;
}

template <size_t Size>
std::array<uint32_t, Size> read_descriptor(const Wave& wave, isa::Reg first) {
  std::array<uint32_t, Size> words{};
  for (unsigned i = 0; i < Size; ++i) words[i] = wave.read(first + i).defined("the descriptor");
  return words;
}

class ImageUnit {
 public:
  ImageUnit(Wave& wave, const isa::Instruction& in, Memory& memory)
      : wave_(wave),
        in_(in),
        op_(isa::info(in.op)),
        memory_(memory),
        parts_(isa::image_address(in.op, in.mods.dim)),
        axes_(axes_of(in.mods.dim)),
        samples_(op_.sources[1] != isa::Type::None),
        coordinates_at_(parts_.offset + parts_.bias + parts_.compare + parts_.gradients) {}

  void run() {
    const uint64_t lanes = wave_.exec();
    if (lanes != 0) read_descriptors();
    for (unsigned i = 0; i < in_.address_count; ++i)
      address_.push_back(wave_.read_vector(isa::vgpr(in_.address[i]), lanes));
    const auto data = read_tuple(wave_, in_.src[3], isa::source_dwords(in_, 3));
    const unsigned size = isa::result_dwords(in_);
    wave_.counters.issue(size != 0 ? Queue::VectorLoad : Queue::VectorStore);

    std::array<Dwords, wave_size> results;
    for_lanes(lanes, [&](unsigned lane) {
      results[lane] = op_.has(isa::flag::loads) ? read(lane) : modify(lane, dwords_of(data, lane));
    });
    for (unsigned i = 0; i < size; ++i) {
      Lanes& target = wave_.load_vector(in_.dst + i, Queue::VectorLoad, samples_);
      // The dword that tfe adds says that every texel was resident.
      for_lanes(lanes, [&](unsigned lane) { target[lane] = i < size - in_.mods.tfe ? results[lane][i] : Value{}; });
    }
  }

 private:
  void read_descriptors() {
    image_ = ImageDescriptor::unpack(read_descriptor<8>(wave_, in_.src[0]));
    format_ = known_format(image_.format);
    if (samples_) sampler_ = SamplerDescriptor::unpack(read_descriptor<4>(wave_, in_.src[1]));
    const bool fits = axes_ == axes_of(image_.dim) && (in_.mods.dim >= Dim::D2Msaa) == (image_.dim >= Dim::D2Msaa);
    if (!fits && in_.op != isa::Op::image_get_resinfo) throw Fault("the image has another dimension");
  }

  int integer(unsigned dword, unsigned lane) const { return static_cast<int32_t>(address_[dword][lane].bits); }
  double real(unsigned dword, unsigned lane) const { return as_float(address_[dword][lane].bits); }

  Value address_state(unsigned lane) const {
    Value state;
    for (const Lanes& dword : address_) state.undefined |= dword[lane].undefined;
    // Derivatives come from the quad's first three lanes, whether they are active or not.
    for (unsigned axis = 0; axis < axes_ && op_.has(isa::flag::derivatives); ++axis)
      for (unsigned corner = 0; corner < 3; ++corner)
        state.undefined |= address_[coordinates_at_ + axis][(lane & ~3U) + corner].undefined;
    return state;
  }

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

  std::optional<std::span<uint8_t>> addressed_bytes(unsigned lane) const {
    Position position{};
    for (unsigned axis = 0; axis < axes_; ++axis) position[axis] = integer(axis, lane);
    if (has_layers(in_.mods.dim)) position[2] = integer(axes_, lane);
    const unsigned last = integer(in_.address_count - 1, lane);
    return texel_bytes(position, parts_.lod != 0 ? last : 0, in_.mods.dim >= Dim::D2Msaa ? last : 0);
  }

  Texel texel_in(std::optional<std::span<uint8_t>> bytes) const {
    return swizzled(bytes ? unpack_texel(format_, *bytes) : Texel{}, image_.selectors, one_of(format_));
  }

  Dwords modify(unsigned lane, const Dwords& data) {
    address_state(lane).defined("the address");
    const auto bytes = addressed_bytes(lane);
    if (!bytes) return {};
    if (op_.has(isa::flag::atomic)) return apply_atomic(op_, *bytes, data);
    Texel texel{};
    for (unsigned channel = 0, next = 0; channel < format_.channels(); ++channel)
      if ((in_.mods.mask >> channel & 1) != 0) texel[channel] = data[next++].defined("the data");
    pack_texel(format_, texel, *bytes);
    return {};
  }

  Dwords read(unsigned lane) const {
    if (address_state(lane).undefined != 0) return undefined_dwords;
    const Texel texel = in_.op == isa::Op::image_get_resinfo ? size(integer(0, lane))
                        : samples_                           ? sample(lane)
                                                             : texel_in(addressed_bytes(lane));
    Dwords result;
    for (unsigned channel = 0, next = 0; channel < 4; ++channel) {
      if (!gathers() && (in_.mods.mask >> channel & 1) == 0) continue;
      const uint32_t half = one_of(format_) == 1 ? texel[channel] & 0xffff : half_bits(as_float(texel[channel]));
      if (in_.mods.d16)
        result[next / 2].bits |= half << 16 * (next % 2);
      else
        result[next].bits = texel[channel];
      ++next;
    }
    return result;
  }

  // A cube's layers are counted in faces, and a 1D array's are its second size.
  Texel size(unsigned level) const {
    if (level >= image_.levels) return {0, 0, 0, image_.levels};
    const auto [width, height, depth] = image_.extent(level);
    return {width, image_.dim == Dim::D1Array ? depth : height, depth, image_.levels};
  }

  bool gathers() const { return op_.name.starts_with("image_gather4"); }

  double level_of_detail(unsigned lane) const {
    if (parts_.lod != 0) return real(in_.address_count - 1, lane);
    if (parts_.gradients == 0 && !op_.has(isa::flag::derivatives)) return 0;
    std::array<double, 2> squares{};
    for (unsigned direction = 0; direction < 2; ++direction) {
      for (unsigned axis = 0; axis < axes_; ++axis) {
        const unsigned coordinate = coordinates_at_ + axis, quad = lane & ~3U;
        const double change = parts_.gradients != 0
                                  ? real(coordinates_at_ - parts_.gradients + direction * axes_ + axis, lane)
                                  : real(coordinate, quad + 1 + direction) - real(coordinate, quad);
        squares[direction] += std::pow(change * image_.extent(0)[axis], 2);
      }
    }
    const double lod =
        std::log2(std::max(squares[0], squares[1])) / 2 + (parts_.bias != 0 ? real(parts_.offset, lane) : 0);
    return parts_.clamp != 0 ? std::max(lod, real(in_.address_count - 1, lane)) : lod;
  }

  // The hardware truncates a layer and clamps it. For a cube it is 8 × layer + face, and the face survives clamping.
  int layer(unsigned lane) const {
    const int number = saturate(real(coordinates_at_ + axes_, lane), INT32_MIN, INT32_MAX), layers = image_.depth;
    return in_.mods.dim == Dim::Cube ? std::clamp(number >> 3, 0, layers / 6 - 1) * 6 + (number & 7)
                                     : std::clamp(number, 0, layers - 1);
  }

  // The texel at `corner` of a footprint, after wrapping and any comparison.
  Texel tap(unsigned lane, Position position, unsigned corner, unsigned level) const {
    for (unsigned axis = 0; axis < axes_; ++axis) {
      const int size = image_.extent(level)[axis], at = position[axis] + (corner >> axis & 1);
      position[axis] =
          sampler_.clamps || in_.mods.dim == Dim::Cube ? std::clamp(at, 0, size - 1) : (at % size + size) % size;
    }
    Texel texel = texel_in(texel_bytes(position, level));
    if (parts_.compare != 0) texel.fill(float_bits(real(parts_.offset + parts_.bias, lane) < as_float(texel[0])));
    return texel;
  }

  Texel sample(unsigned lane) const {
    const double lod = level_of_detail(lane);
    const unsigned level = saturate(std::ceil(lod + 0.5) - 1, 0, image_.levels - 1);
    if (in_.op == isa::Op::image_get_lod) return {float_bits(level), float_bits(lod)};

    Position position{0, 0, has_layers(in_.mods.dim) ? layer(lane) : 0};
    std::array<double, 3> weights{};
    for (unsigned axis = 0; axis < axes_; ++axis) {
      // A cube face's coordinates run from 1 to 2.
      double at = real(coordinates_at_ + axis, lane) - (in_.mods.dim == Dim::Cube ? 1 : 0);
      at = at * (in_.mods.unnormalized ? 1 : image_.extent(level)[axis]) - (sampler_.linear || gathers() ? 0.5 : 0);
      weights[axis] = at - std::floor(at);
      position[axis] = saturate(std::floor(at), -(1 << 30), 1 << 30) +
                       (parts_.offset != 0 ? sign_extend(integer(0, lane) >> 8 * axis, 6) : 0);
    }
    if (!gathers()) return sampler_.linear ? filter(lane, position, weights, level) : tap(lane, position, 0, level);
    const auto channel = [&](unsigned corner) {
      return tap(lane, position, corner, level)[std::countr_zero(in_.mods.mask)];
    };
    return {channel(2), channel(3), channel(1), channel(0)};
  }

  Texel filter(unsigned lane, const Position& position, const std::array<double, 3>& weights, unsigned level) const {
    std::array<double, 4> sum{};
    for (unsigned corner = 0; corner < 1U << axes_; ++corner) {
      double weight = 1;
      for (unsigned axis = 0; axis < axes_; ++axis)
        weight *= (corner >> axis & 1) != 0 ? weights[axis] : 1 - weights[axis];
      const Texel texel = tap(lane, position, corner, level);
      for (unsigned channel = 0; channel < 4; ++channel) sum[channel] += weight * as_float(texel[channel]);
    }
    return {float_bits(sum[0]), float_bits(sum[1]), float_bits(sum[2]), float_bits(sum[3])};
  }

  Wave& wave_;
  const isa::Instruction& in_;
  const isa::OpInfo& op_;
  Memory& memory_;
  isa::ImageAddress parts_;
  unsigned axes_;
  bool samples_;
  unsigned coordinates_at_;
  ImageDescriptor image_;
  isa::BufferFormat format_;
  SamplerDescriptor sampler_;
  std::vector<Lanes> address_;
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

void run_image(Wave& wave, const isa::Instruction& instruction, Memory& memory) {
  ImageUnit(wave, instruction, memory).run();
}

}  // namespace fossilstat::rdna::emulator
