#pragma once

#include "compiler/rdna/emulator/workgroup.h"

// The execution units. Each runs one instruction of its formats for one wave.
namespace fossilstat::rdna::emulator {

// Where s_getpc_b64 finds the code.
inline constexpr uint64_t code_address = 0x7000'0000'0000;

void run_scalar(Wave& wave, const isa::Instruction& instruction);
void run_vector(Wave& wave, const isa::Instruction& instruction, const FloatMode& mode);
void run_interpolation(Wave& wave, const isa::Instruction& instruction);
void run_export(Wave& wave, const isa::Instruction& instruction);
void run_scalar_memory(Wave& wave, const isa::Instruction& instruction, Workgroup& group);
void run_shared_memory(Wave& wave, const isa::Instruction& instruction, Workgroup& group);
void run_vector_memory(Wave& wave, const isa::Instruction& instruction, Workgroup& group);
void run_image(Wave& wave, const isa::Instruction& instruction, Memory& memory);

// One lane's arithmetic. Floats come and go as doubles, in which every narrower operation but fma can be rounded
// afterwards without error. Integers come extended according to their type, and leave unwrapped, so that a carry or a
// saturation can be seen.
struct Operands {
  std::array<double, 3> real{};
  std::array<int64_t, 3> integer{};
  unsigned lane = 0;
};
double float_result(isa::Op op, const Operands& operands);
int64_t integer_result(isa::Op op, const Operands& operands);
// Whether a comparison holds, given the relation of its operands.
template <class Number>
bool holds(uint8_t condition, Number a, Number b) {
  using namespace isa::relation;
  return (condition & (a < b ? less : a == b ? equal : a > b ? greater : unordered)) != 0;
}

// What memory holds after an atomic operation, which the mnemonic names. `compare` is for the exchanges that have one.
uint64_t atomic_result(const isa::OpInfo& op, unsigned width, uint64_t old, uint64_t data, uint64_t compare);

// The lowest and the highest set bit's distance from that end of `width` bits, or -1.
inline int64_t first_bit(uint64_t bits) { return bits == 0 ? -1 : std::countr_zero(bits); }
inline int64_t leading_bit(uint64_t bits, unsigned width) {
  return first_bit(bits) < 0 ? -1 : std::countl_zero(bits << (64 - width));
}
uint64_t reverse_bits(uint64_t bits, unsigned width);

}  // namespace fossilstat::rdna::emulator
