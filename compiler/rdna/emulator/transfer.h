#pragma once

#include "compiler/rdna/emulator/numbers.h"
#include "compiler/rdna/emulator/units.h"

// What the units that reach memory have in common.
namespace fossilstat::rdna::emulator {

// Up to four dwords of one lane.
using Dwords = std::array<Value, 4>;
inline constexpr Dwords undefined_dwords = {undefined_dword, undefined_dword, undefined_dword, undefined_dword};

// The VGPRs of an operand, which are read before any result is written.
std::vector<Lanes> read_tuple(Wave& wave, isa::Reg first, unsigned count);
Dwords dwords_of(const std::vector<Lanes>& tuple, unsigned lane);

// How much an untyped load or store moves, and which part of the register it uses.
struct Access {
  explicit Access(const isa::OpInfo& op);

  Value stored(Value data) const;
  Value loaded(Value data, Value old) const;

  unsigned bytes;
  bool extends_sign, keeps_other_half, high_half;
};

// A field of up to four bytes in memory that tracks undefined bits.
Value read_bytes(std::span<const Value> dwords, uint32_t offset, unsigned bytes);
void write_bytes(std::span<Value> dwords, uint32_t offset, unsigned bytes, Value value);

uint64_t read_number(std::span<const uint8_t> bytes);
void write_number(std::span<uint8_t> bytes, uint64_t number);

// Applies a buffer's, a global or an image's atomic instruction, and returns what memory held.
Dwords apply_atomic(const isa::OpInfo& op, std::span<uint8_t> bytes, const Dwords& data);

// A texel through the four 3-bit selectors of a descriptor.
Texel swizzled(const Texel& texel, uint32_t selectors, uint32_t one);
isa::BufferFormat known_format(unsigned number);

}  // namespace fossilstat::rdna::emulator
