#pragma once

#include "compiler/rdna/emulator/arithmetic.h"
#include "compiler/rdna/emulator/units.h"

// What the units that reach memory have in common.
namespace fossilstat::rdna::emulator {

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

// Up to four bytes of LDS or scratch memory, at any alignment. Beyond the end there is nothing defined to read, and a
// write is dropped and returns false.
Value read_bytes(std::span<const Value> dwords, uint32_t offset, unsigned bytes);
bool write_bytes(std::span<Value> dwords, uint32_t offset, unsigned bytes, Value value);

uint64_t read_number(std::span<const uint8_t> bytes);
void write_number(std::span<uint8_t> bytes, uint64_t number);

// What a buffer's, a global or an image's atomic instruction leaves in memory.
Value atomic_result(const Atomic& atomic, unsigned bytes, Value old, const Dwords& data);

// A channel as a d16 instruction has it in its register, and back.
Value narrowed(Value channel, bool is_integer);
Value widened(Value half, const isa::BufferFormat& format);
// A d16 instruction has two channels in each dword. A half that it does not load keeps what it held.
Dwords unpack_halves(const Dwords& dwords);
Value pack_halves(const Dwords& halves, unsigned count, unsigned dword, Value old);

// A texel through the four 3-bit selectors of a descriptor.
Texel swizzled(const Texel& texel, uint32_t selectors, uint32_t one);
isa::BufferFormat known_format(unsigned number);

}  // namespace fossilstat::rdna::emulator
