// Takes an image instruction's operands apart, and puts its results in their registers.

#include "compiler/rdna/emulator/transfer.h"

namespace fossilstat::rdna::emulator {
namespace {

class ImageUnit {
 public:
  ImageUnit(Wave& wave, const isa::Instruction& in, World& world)
      : wave_(wave), in_(in), op_(isa::info(in.op)), world_(world), lanes_(wave.exec()) {
    if (!op_.has(isa::flag::traces)) access_.parts = isa::image_address(in.op, in.mods.dim);
    access_.axes = axes_of(in.mods.dim);
    access_.samples = op_.sources[1] != isa::Type::None;
    access_.gathers = op_.name.starts_with("image_gather4");
    channel_mask_ = access_.gathers ? 15 : in.mods.mask;
  }

  void run() {
    if (lanes_ != 0) read_descriptors();
    for (unsigned i = 0; i < in_.address_count; ++i)
      address_[i] = &wave_.read_vector(isa::vgpr(in_.address[i]), lanes_);
    const auto data = read_tuple(wave_, in_.src[3], std::min(isa::source_dwords(in_, 3), 4U));
    const unsigned size = isa::result_dwords(in_);
    wave_.counters.issue(size != 0 ? Queue::VectorLoad : Queue::VectorStore);

    std::array<Dwords, max_lanes> results;
    for_lanes(lanes_, [&](unsigned lane) {
      results[lane] = op_.has(isa::flag::loads) ? read(lane) : change(lane, dwords_of(data, lane));
    });
    for (unsigned i = 0; i < size; ++i) {
      Lanes& target = wave_.load_vector(in_.dst + i, Queue::VectorLoad, access_.samples || op_.has(isa::flag::traces));
      for_lanes(lanes_, [&](unsigned lane) {
        // The dword that tfe adds says that every texel was resident.
        target[lane] = i == size - in_.mods.tfe ? Value{}
                       : in_.mods.d16 ? pack_halves(results[lane], std::popcount(channel_mask_), i, target[lane])
                                      : results[lane][i];
      });
    }
  }

 private:
  void read_descriptors() {
    for (unsigned i = 0; i < isa::dwords(op_.sources[0]); ++i)
      access_.image[i] = wave_.need(wave_.read(in_.src[0] + i), "the descriptor");
    for (unsigned i = 0; i < isa::dwords(op_.sources[1]); ++i)
      access_.sampler[i] = wave_.need(wave_.read(in_.src[1] + i), "the descriptor");
  }

  // The component that is `index` places after the start of a part of the address.
  double component(unsigned start, unsigned index, bool is_half, unsigned lane) {
    const Value value =
        is_half ? (*address_[start + index / 2])[lane].field(16 * (index % 2), 16) : (*address_[start + index])[lane];
    undefined_ |= value.undefined;
    if (access_.samples) return is_half ? half_value(value.bits) : as_float(value.bits);
    return is_half ? value.bits : static_cast<double>(static_cast<int32_t>(value.bits));
  }

  void read_address(unsigned lane) {
    const isa::ImageAddress& parts = access_.parts;
    const bool a16 = in_.mods.a16, g16 = op_.has(isa::flag::half_gradients);
    unsigned at = 0;
    undefined_ = 0;
    if (parts.offset != 0) {
      const Value packed = (*address_[at++])[lane];
      for (unsigned axis = 0; axis < access_.axes; ++axis)
        access_.offsets[axis] = sign_extend(packed.bits >> 8 * axis, 6);
      undefined_ |= packed.undefined & low_bits(8 * access_.axes);
    }
    if (parts.bias != 0) access_.bias = component(at++, 0, a16, lane);
    if (parts.compare != 0) access_.compare = component(at++, 0, false, lane);
    const unsigned each_way = parts.gradients / 2;
    for (unsigned direction = 0; direction < 2; ++direction, at += g16 ? (each_way + 1) / 2 : each_way)
      for (unsigned axis = 0; axis < each_way; ++axis)
        access_.gradients[direction][axis] = component(at, axis, g16, lane);
    for (unsigned i = 0; i < parts.coordinates; ++i) access_.coordinates[i] = component(at, i, a16, lane);
    if (parts.lod != 0) access_.lod = component(at, parts.coordinates, a16, lane);
    if (parts.clamp != 0) access_.clamp = component(at, parts.coordinates, a16, lane);
    if (!op_.has(isa::flag::derivatives)) return;

    // Derivatives come from the quad's first three lanes, whether they are active or not.
    const unsigned quad = lane & ~3U;
    access_.has_whole_quad = true;
    const uint64_t own = undefined_;
    for (unsigned axis = 0; axis < access_.axes; ++axis) {
      const uint64_t computed = lanes_ | wave_.last_written_lanes(isa::vgpr(in_.address[at + (a16 ? axis / 2 : axis)]));
      access_.has_whole_quad &= (computed >> quad & 7) == 7;
      const double corner = component(at, axis, a16, quad);
      for (unsigned direction = 0; direction < 2; ++direction)
        access_.gradients[direction][axis] = component(at, axis, a16, quad + 1 + direction) - corner;
    }
    // The source leaves such a derivative open, and one compiler's stale value is as good as another's none.
    if (wave_.model.tolerant && !access_.has_whole_quad) undefined_ = own;
  }

  Dwords change(unsigned lane, Dwords data) {
    read_address(lane);
    wave_.need({0, undefined_}, "the address");
    if (op_.has(isa::flag::atomic)) return world_.change_image(access_, data, {wave_, in_, lane});
    if (in_.mods.d16) data = unpack_halves(data);
    Dwords channels;
    for (unsigned channel = 0, next = 0; channel < 4; ++channel)
      if (lane_of(channel_mask_, channel)) channels[channel] = data[next++];
    return world_.change_image(access_, channels, {wave_, in_, lane});
  }

  Dwords read(unsigned lane) {
    read_address(lane);
    if (undefined_ != 0) return undefined_dwords;
    const ImageTexel texel = world_.read_image(access_, {wave_, in_, lane});
    Dwords result;
    for (unsigned channel = 0, next = 0; channel < 4; ++channel) {
      if (!lane_of(channel_mask_, channel)) continue;
      result[next++] = in_.mods.d16 ? narrowed(texel.channels[channel], texel.is_integer) : texel.channels[channel];
    }
    return result;
  }

  Wave& wave_;
  const isa::Instruction& in_;
  const isa::OpInfo& op_;
  World& world_;
  uint64_t lanes_;
  unsigned channel_mask_ = 0;
  std::array<const Lanes*, 13> address_{};
  ImageAccess access_;
  uint64_t undefined_ = 0;  // of the lane's address
};

}  // namespace

void run_image(Wave& wave, const isa::Instruction& instruction, World& world) {
  ImageUnit(wave, instruction, world).run();
}

}  // namespace fossilstat::rdna::emulator
