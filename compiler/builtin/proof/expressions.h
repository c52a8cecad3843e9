#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/builtin/proof/dice.h"

// Random GLSL expressions that have exactly one right value. Nothing is undefined, and floats stay on a grid on which
// no operation rounds, so that they can steer control flow whichever way a compiler fuses or reorders them.
namespace fossilstat::builtin::proof {

struct ValueType {
  enum Kind : uint8_t { Boolean, Unsigned, Signed, Float };
  Kind kind = Unsigned;
  unsigned bits = 32;
  unsigned components = 1;

  std::string name() const;
  bool is_integer() const { return kind == Unsigned || kind == Signed; }
  bool operator==(const ValueType&) const = default;
};
inline constexpr ValueType bool_type{ValueType::Boolean}, uint_type{}, float_type{ValueType::Float};

// How far a value may differ between invocations. A Scalar variable is only given Scalar values, but in any control
// flow, so whether it stays the same is for the compiler to find out.
enum class Spread : uint8_t { Uniform, Scalar, Divergent };

// A variable, or a pattern that reads memory.
struct Leaf {
  std::string text;
  ValueType type;
  Spread spread = Spread::Divergent;
  bool assignable = false;
};

class Expressions {
 public:
  explicit Expressions(Dice& dice) : dice_(dice) {}

  // Fills in a pattern. With T for `type`:
  //   $T its name           $k a constant        $v any value of it      $= the last $v or $w again
  //   $w a float off the grid, but exact         $s a shift count        $M its largest signed value
  //   $b a bool             $u a uint            $f a float on the grid  $e a value of T's component type
  //   $I, $F a scalar integer or float of any type in use                $W such a float off the grid
  std::string expand(std::string_view pattern, ValueType type, Spread spread, int depth);

  // A uint that tells values apart.
  static std::string bits_of(const Leaf& leaf);

  std::vector<ValueType> types;  // besides bool
  std::vector<Leaf> leaves;

 private:
  std::string value(ValueType type, Spread spread, int depth);
  std::string leaf(ValueType type, Spread spread, int depth);
  std::string constant(ValueType type);
  std::string exact_float(ValueType type, Spread spread, int depth);
  std::string any_scalar(bool is_float, std::string_view pattern, Spread spread, int depth);
  std::string boolean(Spread spread, int depth);

  Dice& dice_;
};

}  // namespace fossilstat::builtin::proof
