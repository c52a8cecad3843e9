#include "compiler/rdna/emulator/transfer.h"

#include <cstring>

namespace fossilstat::rdna::emulator {

std::vector<Lanes> read_tuple(Wave& wave, isa::Reg first, unsigned count) {
  std::vector<Lanes> tuple;
  tuple.reserve(count);
  for (unsigned i = 0; i < count && first.present(); ++i) tuple.push_back(wave.read_vector(first + i, wave.exec()));
  return tuple;
}

Dwords dwords_of(const std::vector<Lanes>& tuple, unsigned lane) {
  Dwords dwords;
  for (size_t i = 0; i < tuple.size(); ++i) dwords.at(i) = tuple[i][lane];
  return dwords;
}

Access::Access(const isa::OpInfo& op) {
  const auto named = [&](std::string_view part) { return op.name.find(part) != std::string_view::npos; };
  const unsigned whole = isa::bytes(op.result != isa::Type::None ? op.result : op.sources[op.source_count - 1]);
  bytes = named("byte") || named("_b8") || named("_u8") || named("_i8") ? 1 : named("short") || named("16") ? 2 : whole;
  extends_sign = named("_sbyte") || named("_sshort") || named("read_i");
  keeps_other_half = named("_d16");
  high_half = named("_d16_hi");
}

Value Access::stored(Value data) const {
  const uint64_t mask = low_bits(8 * std::min(bytes, 4U));
  return {data.bits >> 16 * high_half & mask, data.undefined >> 16 * high_half & mask};
}

Value Access::loaded(Value data, Value old) const {
  const auto place = [&](uint64_t bits, uint64_t before) -> uint32_t {
    if (extends_sign) bits = sign_extend(bits, 8 * bytes);
    if (!keeps_other_half) return bits;
    return high_half ? bits << 16 | (before & 0xffff) : (bits & 0xffff) | (before & 0xffff0000);
  };
  return {place(data.bits, old.bits), place(data.undefined, old.undefined)};
}

Value read_bytes(std::span<const Value> dwords, uint32_t offset, unsigned bytes) {
  if (uint64_t{offset} + bytes > 4 * dwords.size()) return undefined_dword;
  const Value low = dwords[offset / 4];
  return (offset % 4 + bytes > 4 ? low.joined(dwords[offset / 4 + 1]) : low).field(8 * (offset % 4), 8 * bytes);
}

bool write_bytes(std::span<Value> dwords, uint32_t offset, unsigned bytes, Value value) {
  if (uint64_t{offset} + bytes > 4 * dwords.size()) return false;
  const unsigned at = offset % 4, here = std::min(bytes, 4 - at);
  dwords[offset / 4] = dwords[offset / 4].with_field(value, 8 * at, 8 * here);
  return here == bytes || write_bytes(dwords, offset + here, bytes - here, value.field(8 * here, 32));
}

uint64_t read_number(std::span<const uint8_t> bytes) {
  uint64_t number = 0;
  std::memcpy(&number, bytes.data(), bytes.size());
  return number;
}

void write_number(std::span<uint8_t> bytes, uint64_t number) { std::memcpy(bytes.data(), &number, bytes.size()); }

Value atomic_result(const Atomic& atomic, unsigned bytes, Value old, const Dwords& data) {
  return bytes == 8 ? atomic.apply(old, data[0].joined(data[1]), data[2].joined(data[3]))
                    : atomic.apply(old, data[0], data[1]);
}

Value narrowed(Value channel, bool is_integer) {
  return {is_integer ? channel.bits & 0xffff : half_bits(as_float(channel.bits)), channel.undefined != 0 ? 0xffffU : 0};
}

Value widened(Value half, const isa::BufferFormat& format) {
  const uint64_t bits = format.numeric == isa::Numeric::Uint   ? half.bits
                        : format.numeric == isa::Numeric::Sint ? sign_extend(half.bits, 16)
                                                               : float_bits(half_value(half.bits));
  return Value{bits, half.undefined != 0 ? all_lanes : 0}.dword(0);
}

Dwords unpack_halves(const Dwords& dwords) {
  return {dwords[0].field(0, 16), dwords[0].field(16, 16), dwords[1].field(0, 16), dwords[1].field(16, 16)};
}

Value pack_halves(const Dwords& halves, unsigned count, unsigned dword, Value old) {
  for (unsigned i = 2 * dword; i < std::min(2 * dword + 2, count); ++i)
    old = old.with_field(halves[i], 16 * (i % 2), 16);
  return old;
}

Texel swizzled(const Texel& texel, uint32_t selectors, uint32_t one) {
  Texel result;
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned selector = selectors >> 3 * i & 7;
    result[i] = selector >= 4 ? texel[selector - 4] : selector == 1 ? one : 0;
  }
  return result;
}

isa::BufferFormat known_format(unsigned number) {
  if (const auto format = isa::buffer_format(number)) return *format;
  throw lacks(fmt::format("format {}", number));
}

}  // namespace fossilstat::rdna::emulator
