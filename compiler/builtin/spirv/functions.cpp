#include "compiler/builtin/spirv/functions.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <numbers>

namespace fossilstat::builtin::spirv {
namespace {

using std::numbers::pi;

// The highest power's coefficient comes first.
Value polynomial(Maths& m, Value x, std::initializer_list<double> coefficients) {
  Value sum = no_value;
  for (const double coefficient : coefficients) {
    sum = sum == no_value ? m.real(x, coefficient) : m.plus(m.mul(sum, x), coefficient);
  }
  return sum;
}

Value with_sign_of(Maths& m, Value magnitude, Value x) {
  return m.op(Op::Or, magnitude, m.op(Op::And, x, m.whole(x, uint64_t{1} << (m.b.type(x).bits - 1))));
}

// For a ratio in [0, 1], to 1e-5: Abramowitz and Stegun, 4.4.47.
Value small_arc_tangent(Maths& m, Value ratio) {
  return m.mul(ratio, polynomial(m, m.mul(ratio, ratio), {0.0208351, -0.0851330, 0.1801410, -0.3302995, 0.9998660}));
}

Value arc_tangent_of_one(Maths& m, Value x) {
  const Value size = m.abs(x);
  const Value angle = small_arc_tangent(m, m.op(Op::FMin, size, m.op(Op::FRcp, size)));
  return with_sign_of(m, m.select(m.op(Op::FLt, m.real(x, 1), size), m.plus(m.neg(angle), pi / 2), angle), x);
}

// Beyond a half, asin(x) = pi / 2 - 2 asin(sqrt((1 - x) / 2)). The coefficients are a least-squares fit.
Value arc_sine(Maths& m, Value x) {
  const Value size = m.abs(x);
  const Value is_small = m.less(size, 0.5);
  const Value rest = m.plus(m.scale(size, -0.5), 0.5);
  const Value square = m.select(is_small, m.mul(x, x), rest);
  const Value root = m.select(is_small, size, m.op(Op::FSqrt, rest));
  const Value angle = m.mul(root, polynomial(m, square, {0.0641043, 0.0718976, 0.1668018, 1}));
  return with_sign_of(m, m.select(is_small, angle, m.plus(m.scale(angle, -2), pi / 2)), x);
}

Value exponential(Maths& m, Value x) { return m.op(Op::FExp2, m.scale(x, std::numbers::log2e)); }
Value logarithm(Maths& m, Value x) { return m.scale(m.op(Op::FLog2, x), std::numbers::ln2); }
Value in_turns(Maths& m, Op op, Value x) { return m.op(op, m.scale(x, 0.5 / pi)); }

Value hyperbolic(Maths& m, Value x, double sign) {
  const Value rising = exponential(m, x);
  return m.scale(m.add(rising, m.scale(exponential(m, m.neg(x)), sign)), 0.5);
}

// The clamp keeps the exponential finite, where the result is 1 anyway.
Value hyperbolic_tangent(Maths& m, Value x) {
  const Value limited = m.op(Op::FMin, x, m.real(x, m.b.type(x) == ir::b16 ? 4.2 : 10));
  const Value grown = m.op(Op::FExp2, m.scale(limited, 2 * std::numbers::log2e));
  const Value below = m.plus(grown, -1);
  return m.div(below, m.plus(grown, 1));
}

Value area_function(Maths& m, Value x, double term) {
  return logarithm(m, m.add(x, m.op(Op::FSqrt, m.plus(m.mul(x, x), term))));
}

// The polynomials would lose too much in 16 bits.
template <class Function>
Value in_32_bits(Maths& m, Value x, Function function) {
  return m.resize_float(function(m.resize_float(x, ir::b32)), m.b.type(x));
}

}  // namespace

Value arc_tangent(Maths& m, Value y, Value x) {
  require(m.b.type(y) != ir::b64, "an elementary function takes no doubles");
  return in_32_bits(m, y, [&](Value rise) {
    const Value run = m.resize_float(x, ir::b32);
    const Value height = m.abs(rise);
    const Value width = m.abs(run);
    const Value shorter = m.op(Op::FMin, height, width);
    // The clamp turns the NaN of 0 / 0 into 0.
    Value angle = small_arc_tangent(m, m.op(Op::FSat, m.div(shorter, m.op(Op::FMax, height, width))));
    const Value is_steep = m.op(Op::FLt, width, height);
    angle = m.select(is_steep, m.plus(m.neg(angle), pi / 2), angle);
    const Value is_behind = m.less(run, 0);
    return with_sign_of(m, m.select(is_behind, m.plus(m.neg(angle), pi), angle), rise);
  });
}

Value power(Maths& m, Value base, Value exponent) {
  require(m.b.type(base) != ir::b64, "an elementary function takes no doubles");
  return m.op(Op::FExp2, m.mul(m.op(Op::FLog2, base), exponent));
}

Value elementary_function(Maths& m, uint32_t instruction, Value x) {
  require(m.b.type(x) != ir::b64, "an elementary function takes no doubles");
  switch (instruction) {
    case GLSLstd450Radians: return m.scale(x, pi / 180);
    case GLSLstd450Degrees: return m.scale(x, 180 / pi);
    case GLSLstd450Sin: return in_turns(m, Op::FSinTurns, x);
    case GLSLstd450Cos: return in_turns(m, Op::FCosTurns, x);
    case GLSLstd450Tan: {
      const Value sine = in_turns(m, Op::FSinTurns, x);
      return m.div(sine, in_turns(m, Op::FCosTurns, x));
    }
    case GLSLstd450Asin: return in_32_bits(m, x, [&](Value wide) { return arc_sine(m, wide); });
    case GLSLstd450Acos: return in_32_bits(m, x, [&](Value wide) { return m.plus(m.neg(arc_sine(m, wide)), pi / 2); });
    case GLSLstd450Atan: return in_32_bits(m, x, [&](Value wide) { return arc_tangent_of_one(m, wide); });
    case GLSLstd450Sinh: return hyperbolic(m, x, -1);
    case GLSLstd450Cosh: return hyperbolic(m, x, 1);
    case GLSLstd450Tanh: return hyperbolic_tangent(m, x);
    case GLSLstd450Asinh: return with_sign_of(m, area_function(m, m.abs(x), 1), x);
    case GLSLstd450Acosh: return area_function(m, x, -1);
    case GLSLstd450Atanh: {
      const Value above = m.plus(x, 1);
      return m.scale(logarithm(m, m.div(above, m.plus(m.neg(x), 1))), 0.5);
    }
    case GLSLstd450Exp: return exponential(m, x);
    case GLSLstd450Log: return logarithm(m, x);
    case GLSLstd450Exp2: return m.op(Op::FExp2, x);
    case GLSLstd450Log2: return m.op(Op::FLog2, x);
    default: return no_value;
  }
}

}  // namespace fossilstat::builtin::spirv
