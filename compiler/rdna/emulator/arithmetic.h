#pragma once

#include "compiler/rdna/emulator/wave.h"

// What the opcodes compute, apart from where their operands are and how they are modified.
namespace fossilstat::rdna::emulator {

// Floats come and go as doubles, in which every narrower operation but fma can be rounded afterwards without error.
// Integers come extended according to their type, and leave unwrapped, so that a carry or a saturation can be seen.
using Reals = std::array<double, max_lanes>;
using Integers = std::array<int64_t, max_lanes>;
inline constexpr Reals no_reals{};
inline constexpr Integers no_integers{};

// Rounded: to the nearest float. Unrounded: as well as a double allows. Split: the product is rounded by itself.
enum class Fusion : uint8_t { Rounded, Unrounded, Split };

struct Operands {
  unsigned first = 0, end = 1;  // the lanes to compute
  std::array<const double*, 3> real = {no_reals.data(), no_reals.data(), no_reals.data()};
  std::array<const int64_t*, 3> integer = {no_integers.data(), no_integers.data(), no_integers.data()};
  Fusion fusion = Fusion::Rounded;
};
void float_results(isa::Op op, const Operands& operands, double* results);
void integer_results(isa::Op op, const Operands& operands, int64_t* results);

// Which bits of one lane's result are undefined, given its sources.
uint64_t undefined_result(isa::Op op, const std::array<Value, 3>& sources);

// Whether a comparison holds, given the relation of its operands.
template <class Number>
bool holds(uint8_t condition, Number a, Number b) {
  using namespace isa::relation;
  return (condition & ((a < b) * less | (a == b) * equal | (a > b) * greater | !(a <= b || a > b) * unordered)) != 0;
}

// The bit of v_cmp_class's mask that a float falls under.
unsigned class_of(uint64_t bits, unsigned width);

// An atomic operation, which the mnemonic names.
class Atomic {
 public:
  Atomic(const isa::OpInfo& op, unsigned width);
  // What memory holds afterwards. `compare` is for the exchanges that have one.
  Value apply(Value old, Value data, Value compare) const;

 private:
  enum class Kind : uint8_t { CompareAndSwap, Swap, Add, Subtract, Minimum, Maximum, And, Xor, Or };
  uint64_t combine(uint64_t old, uint64_t data, uint64_t compare) const;

  Kind kind_ = Kind::Or;
  unsigned width_;
  bool is_float_, is_signed_;
};

// The lowest and the highest set bit's distance from that end of `width` bits, or -1.
inline int64_t first_bit(uint64_t bits) { return bits == 0 ? -1 : std::countr_zero(bits); }
inline int64_t leading_bit(uint64_t bits, unsigned width) {
  return first_bit(bits) < 0 ? -1 : std::countl_zero(bits << (64 - width));
}
uint64_t reverse_bits(uint64_t bits, unsigned width);

}  // namespace fossilstat::rdna::emulator
