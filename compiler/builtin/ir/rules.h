#pragma once

#include <array>
#include <span>
#include <string_view>

#include "compiler/builtin/ir/builder.h"
#include "compiler/builtin/ir/range.h"

// Algebraic simplification, which the Builder applies to each arithmetic instruction before it appends it.
namespace fossilstat::builtin::ir {

// What a pattern's variables, a to e, stand for.
struct Match {
  const Shader& shader;
  Type type;  // The result's.
  std::array<Value, 5> values;

  const Instr& operator[](char name) const { return shader[values[name - 'a']]; }
  uint64_t bits(char name) const { return (*this)[name].constant(); }
  unsigned width(char name) const { return (*this)[name].type.bits; }
  uint64_t possible(char name) const { return possible_bits(shader, values[name - 'a']); }
  uint64_t largest(char name) const { return largest_value(shader, values[name - 'a']); }
};

// A pattern is written like "iadd(iadd(a, #b), #c)". A letter matches any value, `#b` any constant and `?b` an
// undefined value. A number matches itself: as a float if it has a point. "@32" after a letter or an operation asks
// for that width, and in a replacement gives a conversion's. Operands that commute match in either order.
// A pattern that starts with "~" may change rounding, NaNs, infinities or the sign of zero, so it never matches an
// exact instruction. One that starts with "^" changes only the sign of a zero, which flag::either_zero allows. Its
// replacement is one operation, and takes the flags of the one that it replaces.
struct Rule {
  std::string_view pattern;
  std::string_view replacement;
  bool (*holds)(const Match&) = nullptr;
};

std::span<const Rule> algebraic_rules();

// The value of the first rule that matches, or no_value.
Value apply_rules(Builder& builder, Op op, Type type, Values operands, uint8_t flags);

}  // namespace fossilstat::builtin::ir
