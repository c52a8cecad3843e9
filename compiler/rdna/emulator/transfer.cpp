#include "compiler/rdna/emulator/transfer.h"

#include <cstring>

namespace fossilstat::rdna::emulator {

std::vector<Lanes> read_tuple(Wave& wave, isa::Reg first, unsigned count) {
  std::vector<Lanes> tuple;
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
  if (offset % bytes != 0) throw Fault("offset {} is not aligned", offset);
  if (offset / 4 >= dwords.size()) return undefined_dword;
  const Value dword = dwords[offset / 4];
  const unsigned at = 8 * (offset % 4);
  return {dword.bits >> at & low_bits(8 * bytes), dword.undefined >> at & low_bits(8 * bytes)};
}

void write_bytes(std::span<Value> dwords, uint32_t offset, unsigned bytes, Value value) {
  if (offset % bytes != 0) throw Fault("offset {} is not aligned", offset);
  if (offset / 4 >= dwords.size())
    throw Fault("offset {} is beyond the {} bytes it was given", offset, 4 * dwords.size());
  Value& dword = dwords[offset / 4];
  const unsigned at = 8 * (offset % 4);
  const uint64_t mask = low_bits(8 * bytes) << at;
  dword = {(dword.bits & ~mask) | (value.bits << at & mask),
           (dword.undefined & ~mask) | (value.undefined << at & mask)};
}

uint64_t read_number(std::span<const uint8_t> bytes) {
  uint64_t number = 0;
  std::memcpy(&number, bytes.data(), bytes.size());
  return number;
}

void write_number(std::span<uint8_t> bytes, uint64_t number) { std::memcpy(bytes.data(), &number, bytes.size()); }

Dwords apply_atomic(const isa::OpInfo& op, std::span<uint8_t> bytes, const Dwords& data) {
  const bool wide = bytes.size() == 8;
  const Value operand = wide ? data[0].joined(data[1]) : data[0], compare = wide ? data[2].joined(data[3]) : data[1];
  const Value old{read_number(bytes)};
  write_number(bytes,
               atomic_result(op, 8 * bytes.size(), old.bits, operand.defined("the data"), compare.defined("the data")));
  return {old.dword(0), old.dword(1)};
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
  throw Fault("the emulator lacks format {}", number);
}

}  // namespace fossilstat::rdna::emulator
