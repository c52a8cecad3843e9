#pragma once

#include <cstdint>

#include "compiler/rdna/isa/instruction.h"

namespace fossilstat::builtin::mir {

// A register file and a size. Values narrower than a dword take a whole one, with anything in the bits above them.
struct RegClass {
  uint8_t dwords = 0;
  bool is_vector = false;

  constexpr bool operator==(const RegClass&) const = default;
};

constexpr RegClass sgprs(unsigned dwords) { return {static_cast<uint8_t>(dwords), false}; }
constexpr RegClass vgprs(unsigned dwords) { return {static_cast<uint8_t>(dwords), true}; }
inline constexpr RegClass s1 = sgprs(1), s2 = sgprs(2), s4 = sgprs(4), s8 = sgprs(8);
inline constexpr RegClass v1 = vgprs(1), v2 = vgprs(2), v3 = vgprs(3), v4 = vgprs(4);

// A virtual register. Ids start at 1.
struct Temp {
  uint32_t id = 0;
  RegClass rc;

  constexpr explicit operator bool() const { return id != 0; }
  constexpr bool operator==(const Temp&) const = default;
};

// What an instruction reads or writes.
struct Operand {
  enum class Kind : uint8_t { Absent, Temp, Constant, Undefined, Register };

  uint64_t bits = 0;  // a constant's bits, or a temp's id
  RegClass rc;        // s1 or s2 for a constant
  Kind kind = Kind::Absent;
  isa::Reg reg;  // where it is: known for SCC, M0, exec and arguments, and after allocation for all

  constexpr Operand() = default;
  constexpr Operand(Temp temp, isa::Reg where = {}) : bits(temp.id), rc(temp.rc), kind(Kind::Temp), reg(where) {}
  constexpr Operand(Kind of, uint64_t value, RegClass size, isa::Reg where = {})
      : bits(value), rc(size), kind(of), reg(where) {}

  constexpr bool is_absent() const { return kind == Kind::Absent; }
  constexpr bool is_temp() const { return kind == Kind::Temp; }
  constexpr bool is_constant() const { return kind == Kind::Constant; }
  constexpr bool is_constant(uint64_t value) const { return is_constant() && bits == value; }
  constexpr bool is_undefined() const { return kind == Kind::Undefined; }
  constexpr bool is_vgpr() const { return rc.is_vector; }
  constexpr bool is_sgpr() const { return (kind == Kind::Temp || kind == Kind::Register) && !rc.is_vector; }
  constexpr uint32_t id() const { return static_cast<uint32_t>(bits); }
  constexpr Temp temp() const { return {id(), rc}; }
  constexpr unsigned dwords() const { return rc.dwords; }

  constexpr bool operator==(const Operand&) const = default;
};

// The assembler makes a constant inline where the source's type allows, and otherwise the literal. A 64-bit source
// takes only inline constants, and doubles whose low half is zero; pseudo instructions take any.
constexpr Operand constant(uint32_t bits) { return {Operand::Kind::Constant, bits, s1}; }
constexpr Operand constant64(uint64_t bits) { return {Operand::Kind::Constant, bits, s2}; }
constexpr Operand undefined(RegClass rc) { return {Operand::Kind::Undefined, 0, rc}; }
constexpr Operand physical(isa::Reg reg, unsigned dwords = 1) {
  return {Operand::Kind::Register, 0, {static_cast<uint8_t>(dwords), reg.is_vgpr()}, reg};
}

inline constexpr Operand absent;

}  // namespace fossilstat::builtin::mir
