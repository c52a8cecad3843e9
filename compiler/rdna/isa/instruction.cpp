#include "compiler/rdna/isa/instruction.h"

#include <algorithm>
#include <bit>

namespace fossilstat::rdna::isa {
namespace {

constexpr uint16_t first_float_constant = 240;

// 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/(2 pi), in 16, 32 and 64 bits.
const std::array<uint64_t, 9>& float_constants(Type type) {
  static constexpr std::array<uint64_t, 9> halves = {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000,
                                                     0xc000, 0x4400, 0xc400, 0x3118};
  static constexpr std::array<uint64_t, 9> singles = {0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000,
                                                      0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983};
  static constexpr std::array<uint64_t, 9> doubles = {0x3fe0ULL << 48, 0xbfe0ULL << 48, 0x3ff0ULL << 48,
                                                      0xbff0ULL << 48, 0x4000ULL << 48, 0xc000ULL << 48,
                                                      0x4010ULL << 48, 0xc010ULL << 48, 0x3fc45f306dc9c882};
  if (type == Type::F16 || type == Type::PackedF16) return halves;
  return bytes(type) == 8 ? doubles : singles;
}

unsigned constant_bits(Type type) { return type == Type::Packed16 || type == Type::PackedF16 ? 16 : 8 * bytes(type); }

unsigned image_data_dwords(const Instruction& instruction) {
  const bool gathers = info(instruction.op).name.starts_with("image_gather4");
  const unsigned channels = gathers ? 4 : std::popcount(instruction.mods.mask);
  return (instruction.mods.d16 ? (channels + 1) / 2 : channels) + instruction.mods.tfe;
}

}  // namespace

std::optional<Reg> inline_constant(uint64_t bits, Type type) {
  const unsigned unused = 64 - std::clamp(constant_bits(type), 16U, 64U);
  const int64_t value = static_cast<int64_t>(bits << unused) >> unused;
  if (value >= 0 && value <= 64) return zero + value;
  if (value >= -16 && value < 0) return zero + (64 - value);
  // A 16-bit integer source would get the low half of the 32-bit float.
  if (constant_bits(type) == 16 && !is_float(type)) return std::nullopt;
  const auto& floats = float_constants(type);
  const auto* found = std::ranges::find(floats, bits << unused >> unused);
  if (found == floats.end()) return std::nullopt;
  return Reg{first_float_constant} + (found - floats.begin());
}

uint64_t inline_value(Reg constant, Type type) {
  if (constant.code >= first_float_constant) return float_constants(type).at(constant.code - first_float_constant);
  const int64_t value = constant.code <= 192 ? constant.code - 128 : 192 - constant.code;
  return bytes(type) == 8 ? static_cast<uint64_t>(value) : static_cast<uint32_t>(value);
}

unsigned result_dwords(const Instruction& instruction) {
  const OpInfo& op = info(instruction.op);
  if (op.has(flag::atomic) && op.format != Format::Ds && !instruction.mods.glc) return 0;
  if (op.result != Type::Varies)
    return dwords(op.result, instruction.wave_size) + (op.has(flag::loads) && instruction.mods.tfe);
  return image_data_dwords(instruction) / (instruction.op == Op::image_atomic_cmpswap ? 2 : 1);
}

unsigned source_dwords(const Instruction& instruction, unsigned source) {
  const OpInfo& op = info(instruction.op);
  if (op.format == Format::Exp) return exports_source(instruction.mods, source);
  if (op.sources[source] != Type::Varies) return dwords(op.sources[source], instruction.wave_size);
  if (op.format == Format::Mimg) return image_data_dwords(instruction);
  if (op.format == Format::Global) return instruction.src[1].present() ? 1 : 2;
  return instruction.mods.idxen + instruction.mods.offen;
}

bool has_scattered_address(const Instruction& instruction) {
  for (unsigned i = 1; i < instruction.address_count; ++i)
    if (instruction.address[i] != instruction.address[0] + i) return true;
  // The assembler can name no tuple of 9 to 15 registers.
  return (instruction.address_count > 8) != instruction.other_form;
}

unsigned address_dwords(const Instruction& instruction) {
  const OpInfo& op = info(instruction.op);
  // A node, the ray's extent and origin, and then its direction and the inverse of that.
  if (op.has(flag::traces))
    return (instruction.op == Op::image_bvh_intersect_ray ? 5 : 6) + (instruction.mods.a16 ? 3 : 6);
  const ImageAddress parts = image_address(instruction.op, instruction.mods.dim);
  const unsigned gradients = op.has(flag::half_gradients) ? (parts.gradients / 2 + 1) / 2 * 2 : parts.gradients;
  const unsigned last = parts.coordinates + parts.lod + parts.clamp;
  return parts.offset + parts.bias + parts.compare + gradients + (instruction.mods.a16 ? (last + 1) / 2 : last);
}

ImageAddress image_address(Op op, Dim dim) {
  if (op == Op::image_get_resinfo) return {.lod = 1};
  constexpr std::array<uint8_t, 8> coordinates = {1, 2, 3, 3, 2, 3, 3, 4};
  constexpr std::array<uint8_t, 8> gradients = {2, 4, 6, 4, 2, 4, 4, 4};
  ImageAddress address{.coordinates = coordinates[static_cast<unsigned>(dim)]};
  const unsigned code = info(op).code;
  if (op == Op::image_load_mip || op == Op::image_store_mip) address.lod = 1;
  if (code < 0x20 || op == Op::image_get_lod || info(op).has(flag::traces)) return address;
  // The low bits of a sampling opcode choose among: plain, cl, d, d_cl, l, b, b_cl and lz.
  const unsigned variant = code & 7;
  address.offset = code >> 4 & 1;
  address.compare = code >> 3 & 1;
  address.bias = variant == 5 || variant == 6;
  address.gradients = variant == 2 || variant == 3 ? gradients[static_cast<unsigned>(dim)] : 0;
  address.lod = variant == 4;
  address.clamp = variant == 1 || variant == 3 || variant == 6;
  return address;
}

}  // namespace fossilstat::rdna::isa
