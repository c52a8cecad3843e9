#include "compiler/rdna/execute/generated_world.h"

#include <cmath>
#include <cstring>

#include "compiler/rdna/emulator/transfer.h"

namespace fossilstat::rdna {
namespace {

using emulator::Dwords;
using emulator::ImageAccess;
using emulator::ImageTexel;
using emulator::Origin;
using emulator::scramble;
using emulator::Value;

constexpr size_t max_world_bytes = 128 << 20;
constexpr uint64_t constants_address = 0x8000'0000'0000 | constants_pointer;

uint64_t hash_of(std::span<const uint32_t> words, uint64_t hash = 0) {
  for (const uint32_t word : words) hash = (hash + word) * 0x9e3779b97f4a7c15 + (hash >> 32);
  return scramble(hash);
}

// A driver changes bits of the last words, to switch compression off for a store.
uint64_t identity_of(const ImageAccess& access) { return hash_of(std::span(access.image).first(5)); }

uint64_t texel_place(const ImageAccess& access, uint64_t identity) {
  std::array<uint32_t, 5> position = {static_cast<uint32_t>(static_cast<int64_t>(access.lod))};
  for (unsigned i = 0; i < access.parts.coordinates; ++i) position[i + 1] = static_cast<int64_t>(access.coordinates[i]);
  // Four neighbours share a page.
  const uint32_t neighbour = position[1] % 4;
  position[1] /= 4;
  return place_in(Space::Texel, hash_of(position, identity) << 4 | neighbour << 2);
}

// Like a sine from 0 to 1, with a period of 1.
double wave_shape(double phase) {
  const double t =
      std::abs(phase) < 0x1p40 ? std::abs(2 * (phase - static_cast<double>(static_cast<int64_t>(phase)))) : 0;
  const double rise = t < 1 ? t : 2 - t;
  return rise * rise * (3 - 2 * rise);
}

// What the bytes of a vertex attribute should look like.
Use use_of_format(unsigned number, Use use) {
  const isa::BufferFormat format = emulator::known_format(number);
  if (format.bits[0] == 32) return use;
  return format.numeric == isa::Numeric::Float && format.bits[0] == 16 ? Use::Half : Use::Flags;
}

// From the descriptor's fields, which a shader may read in place of asking.
ImageTexel size_of(const ImageAccess& access, const Origin& origin) {
  const std::array<uint32_t, 8>& words = access.image;
  const isa::Dim dim = origin.instruction.mods.dim;
  const uint32_t first = words[3] >> 12 & 15, last = words[3] >> 16 & 15, lod = static_cast<int64_t>(access.lod);
  const bool has_samples = dim >= isa::Dim::D2Msaa;
  if (!has_samples && uint64_t{first} + lod > last) {
    const Value open = origin.wave.garbled({}, origin.lane);
    return {{open, open, open, {last - first + 1}}, true};
  }
  const auto at_level = [&](uint32_t size) {
    return Value{std::max((size + 1) >> (has_samples ? 0 : first + lod), 1U)};
  };
  const Value layers = {(words[4] & 0x1fff) - (words[4] >> 16 & 0x1fff) + 1};
  return {{at_level(words[1] >> 30 | (words[2] & 0xfff) << 2),
           dim == isa::Dim::D1Array ? layers : at_level(words[2] >> 14 & 0x3fff),
           dim == isa::Dim::D3 ? at_level(words[4] & 0x1fff) : layers,
           {has_samples ? 1 : last - first + 1}},
          true};
}

uint32_t bits_of_bytes(uint8_t byte_mask) { return (byte_mask * 0x204081U & 0x01010101) * 0xff; }

}  // namespace

std::optional<uint32_t> GeneratedWorld::constant_at(uint64_t address) const {
  const Binary& binary = shader_.binary;
  if (const uint64_t at = (address - emulator::code_address) / 4; at < (1 << 22))
    return at < binary.words.size() ? binary.words[at] : 0;
  const uint64_t at = address - constants_address;
  if (at >= binary.constants.size()) return std::nullopt;
  return emulator::read_number(
      std::span(binary.constants).subspan(at, std::min<size_t>(4, binary.constants.size() - at)));
}

std::optional<Value> GeneratedWorld::value_at(uint64_t place, Use use) const {
  const Output output = outputs.at(place);
  if (output.byte_mask == 15) return Value{output.bits, output.undefined};
  if (space_of(place) != Space::Memory && space_of(place) != Space::Texel) return std::nullopt;
  const bool may_be_constant = place >> 32 == emulator::code_address >> 32 || place >> 24 == constants_address >> 24;
  const std::optional<uint32_t> constant = may_be_constant ? constant_at(place) : std::nullopt;
  return Value{output.bits | ((constant ? *constant : inputs_.at(place, use)) & ~bits_of_bytes(output.byte_mask)),
               output.undefined};
}

Value GeneratedWorld::read_dword(uint64_t place, Use use) {
  if (inputs_.bytes() > max_world_bytes)
    throw emulator::Fault("it reaches too much memory").as(emulator::Fault::Kind::Endless);
  if (outputs.at(place).byte_mask != 0) outputs[place].was_read = true;
  return *value_at(place, use);
}

void GeneratedWorld::write_dword(uint64_t place, unsigned bytes, Value value, const Origin& origin) {
  if (outputs.bytes() > max_world_bytes)
    throw emulator::Fault("it reaches too much memory").as(emulator::Fault::Kind::Endless);
  Output& output = outputs[place];
  const uint8_t byte_mask = emulator::low_bits(bytes) << place % 4;
  const Value now = Value{output.bits, output.undefined}.with_field(value, 8 * (place % 4), 8 * bytes);
  const bool by_another =
      (output.byte_mask & byte_mask) != 0 && (output.wave != origin.wave.number || output.lane != origin.lane);
  output = {.bits = static_cast<uint32_t>(now.bits),
            .undefined = static_cast<uint32_t>(now.undefined),
            .step = static_cast<uint32_t>(origin.wave.trace.size() - 1),
            .reg = (origin.instruction.src[3] + origin.dword).code,
            .wave = static_cast<uint8_t>(origin.wave.number),
            .lane = static_cast<uint8_t>(origin.lane),
            .byte_mask = static_cast<uint8_t>(output.byte_mask | byte_mask),
            .is_raced = output.is_raced || (by_another && !output.was_read && now.bits != output.bits),
            .history = output.history + static_cast<uint32_t>(scramble(value.bits & ~value.undefined))};
}

Value GeneratedWorld::load(uint64_t address, unsigned bytes, const Origin& origin) {
  const isa::Instruction& in = origin.instruction;
  Use use = shader_.use_of_result(origin.wave, origin.dword);
  if (isa::info(in.op).format == isa::Format::Mtbuf) use = use_of_format(in.mods.format, use);
  if (bytes < 4 && use != Use::Half) use = Use::Flags;
  if (isa::info(in.op).format == isa::Format::Smem) {
    if (is_handle(use)) descriptor_places.insert(address);
    inputs_.for_register(in.dst + origin.dword, address, use);
  }
  const unsigned at = address % 4;
  const Value low = read_dword(address - at, use);
  return (at + bytes > 4 ? low.joined(read_dword((address - at + 4) & emulator::address_mask, use)) : low)
      .field(8 * at, 8 * bytes);
}

void GeneratedWorld::store(uint64_t address, unsigned bytes, Value value, const Origin& origin) {
  const unsigned here = std::min<unsigned>(bytes, 4 - address % 4);
  write_dword(address, here, value, origin);
  if (here < bytes)
    write_dword((address + here) & emulator::address_mask, bytes - here, value.field(8 * here, 32), origin);
}

// A smooth function of all that the lane gives, so that an error of rounding in a coordinate stays a small one.
ImageTexel GeneratedWorld::sample(const ImageAccess& access, const Origin& origin, bool is_integer) const {
  const uint64_t chance = sampled_.chance;
  double phase = 0.11 * (access.bias + access.lod) + 0.07 * access.clamp + 0.41 * access.compare;
  for (unsigned axis = 0; axis < 4; ++axis) phase += (0.53 + 0.19 * axis) * access.coordinates[axis];
  for (unsigned axis = 0; axis < 3; ++axis)
    phase +=
        (0.031 + 0.013 * axis) * (access.offsets[axis] + access.gradients[0][axis] + 0.7 * access.gradients[1][axis]);
  const emulator::Model& model = origin.wave.model;
  const bool is_open = model.garbles && !access.has_whole_quad;
  if (is_open) phase += emulator::as_float(origin.wave.garbled({}, origin.lane).bits);
  const unsigned gathered = access.gathers ? origin.instruction.mods.mask : 0;
  ImageTexel texel{.is_integer = is_integer};
  for (unsigned channel = 0; channel < 4; ++channel) {
    if (!access.gathers && !emulator::lane_of(origin.instruction.mods.mask, channel)) continue;
    const double fraction =
        is_open && model.seed % 4 < 2
            ? model.seed % 4
            : wave_shape(phase * (1 + 0.23 * channel) + (chance >> 12 * channel & 4095) / 4096.0 + 0.17 * gathered);
    texel.channels[channel] = {is_integer
                                   ? inputs_.make(Use::Integer, scramble(chance + static_cast<unsigned>(8 * fraction)))
                                   : emulator::float_bits(inputs_.smooth(fraction))};
  }
  return texel;
}

ImageTexel GeneratedWorld::read_image(const ImageAccess& access, const Origin& origin) {
  const isa::Instruction& in = origin.instruction;
  constexpr Value no_node = {0xffffffff};
  if (isa::info(in.op).has(isa::flag::traces)) return {{no_node, no_node, no_node, no_node}, true};
  if (in.op == isa::Op::image_get_resinfo) return size_of(access, origin);
  if (sampled_.wave != &origin.wave || sampled_.step != origin.wave.trace.size()) {
    Use wanted = Use::None;
    for (unsigned i = 0; i < 4; ++i) wanted = std::max(wanted, shader_.use_of_result(origin.wave, i));
    const bool is_integer = wanted == Use::Integer || wanted == Use::Flags;
    const uint64_t identity = identity_of(access);
    sampled_ = {&origin.wave, origin.wave.trace.size(), identity,
                inputs_.chance(hash_of(access.sampler, hash_of(access.image))),
                inputs_.use_of_image(identity, is_integer ? Use::Integer : Use::Float)};
  }
  const Use use = sampled_.use;
  if (access.samples) return sample(access, origin, use == Use::Integer);
  ImageTexel texel{.is_integer = use == Use::Integer};
  const uint64_t place = texel_place(access, sampled_.identity);
  for (unsigned channel = 0; channel < 4; ++channel)
    if (emulator::lane_of(in.mods.mask, channel)) texel.channels[channel] = read_dword(place + 4 * channel, use);
  return texel;
}

Dwords GeneratedWorld::change_image(const ImageAccess& access, const Dwords& channels, const Origin& origin) {
  const isa::Instruction& in = origin.instruction;
  const uint64_t place = texel_place(access, identity_of(access));
  if (isa::info(in.op).has(isa::flag::atomic)) {
    const unsigned dwords = std::popcount(in.mods.mask) > (in.op == isa::Op::image_atomic_cmpswap ? 2 : 1) ? 2 : 1;
    Dwords old;
    for (unsigned i = 0; i < dwords; ++i) old[i] = read_dword(place + 4 * i, Use::Integer);
    const Value now = emulator::atomic_result(emulator::Atomic(isa::info(in.op), 32 * dwords), 4 * dwords,
                                              old[0].joined(old[1]), channels);
    for (unsigned i = 0; i < dwords; ++i)
      write_dword(place + 4 * i, 4, now.dword(i), {origin.wave, in, origin.lane, i});
    return old;
  }
  for (unsigned channel = 0, next = 0; channel < 4; ++channel) {
    if (!emulator::lane_of(in.mods.mask, channel)) continue;
    const Value value =
        in.mods.d16 ? emulator::widened(channels[channel], {.numeric = isa::Numeric::Float}) : channels[channel];
    write_dword(place + 4 * channel, 4, value, {origin.wave, in, origin.lane, next++ / (in.mods.d16 ? 2 : 1)});
  }
  return {};
}

}  // namespace fossilstat::rdna
