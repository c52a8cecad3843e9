#include <utility>

#include "compiler/builtin/ir/fold.h"
#include "compiler/builtin/opt/expander.h"
#include "core/error.h"

namespace fossilstat::builtin::opt {

using ir::b16;
using ir::b32;
using ir::b64;

namespace {

bool is_division(Op op) { return op >= Op::UDiv && op <= Op::IMod; }
bool is_shift(Op op) { return op == Op::Shl || op == Op::IShr || op == Op::UShr; }
bool is_comparison(Op op) { return op >= Op::IEq && op <= Op::UGe; }
bool is_bitwise(Op op) { return (op >= Op::And && op <= Op::Not) || op == Op::Select; }

bool reads_signed(Op op) {
  switch (op) {
    case Op::IMulHigh:
    case Op::IDiv:
    case Op::IRem:
    case Op::IMod:
    case Op::IAbs:
    case Op::IMin:
    case Op::IMax:
    case Op::IShr:
    case Op::IFindMsb:
    case Op::ILt:
    case Op::IGe: return true;
    default: return false;
  }
}

}  // namespace

bool Expander::needs_expansion(Op op, ir::Type result, ir::Type operand) {
  switch (op) {
    case Op::U2U:
    case Op::I2I: return result == b64 || operand == b64;
    case Op::F2F: return result != b32 && operand != b32;
    case Op::I2F:
    case Op::U2F: return operand != b32 || result == b16;
    case Op::F2I:
    case Op::F2U: return result != b32 || operand == b16;
    case Op::FSub:
    case Op::FDiv:
    case Op::FSign: return true;
    case Op::FRcp:
    case Op::FRsq:
    case Op::FSqrt: return operand == b64;
    case Op::FrexpExp:
    case Op::Ldexp: return operand == b16;
    case Op::Select: return result == b64;
    case Op::IAdd:
    case Op::ISub: return false;
    default: break;
  }
  if (has_trait(op, ir::trait::floating) || op >= Op::Pack64 || operand == ir::b1) return false;
  if (operand == b64) return !is_shift(op) && !is_comparison(op);
  return operand == b32 ? is_division(op) : op != Op::IMul && !is_bitwise(op);
}

Value Expander::alu(Op op, Value x, Value y, Value z) {
  const ir::Type type = b_.type(op == Op::Select ? y : x);
  if (!needs_expansion(op, type, type)) return b_.alu(op, x, y, z);
  if (has_trait(op, ir::trait::floating)) return real(op, x, y);
  if (type.bits < 32) return narrow(op, x, y);
  return is_division(op) ? divide(op, x, y) : wide(op, x, y, z);
}

Value Expander::convert(Op op, ir::Type to, Value x) {
  const ir::Type from = b_.type(x);
  if (!needs_expansion(op, to, from)) return b_.convert(op, to, x);
  switch (op) {
    case Op::U2U:
    case Op::I2I: {
      if (from == b64) return to == b64 ? x : b_.convert(Op::U2U, to, low(x));
      const Value word = b_.convert(op, b32, x);
      return pack(word, op == Op::I2I ? sign_of(word) : b_.u32(0));
    }
    case Op::F2F: return b_.convert(op, to, b_.convert(op, b32, x));
    case Op::I2F:
    case Op::U2F:
      if (to == b16) return b_.convert(Op::F2F, to, convert(op, b32, x));
      if (from == b64) return wide_to_float(op, to, x);
      return b_.convert(op, to, b_.convert(op == Op::I2F ? Op::I2I : Op::U2U, b32, x));
    default:
      if (from == b16) return convert(op, to, b_.convert(Op::F2F, b32, x));
      return to == b64 ? float_to_wide(op, x) : b_.convert(Op::U2U, to, b_.convert(op, b32, x));
  }
}

Value Expander::narrow(Op op, Value x, Value y) {
  const ir::Type type = b_.type(x);
  const auto extend = [&](Value value) { return b_.convert(reads_signed(op) ? Op::I2I : Op::U2U, b32, value); };
  x = extend(x);
  if (y != no_value) y = is_shift(op) ? b_.alu(Op::And, y, b_.u32(type.bits - 1)) : extend(y);
  Value result = no_value;
  if (op == Op::UMulHigh || op == Op::IMulHigh) {
    result = b_.alu(Op::UShr, b_.alu(Op::IMul, x, y), b_.u32(type.bits));
  } else if (op == Op::BitReverse) {
    result = b_.alu(Op::UShr, b_.alu(op, x), b_.u32(32 - type.bits));
  } else {
    result = alu(op, x, y);
  }
  return info(op).result == ir::ResultRule::First ? b_.convert(Op::U2U, type, result) : result;
}

Value Expander::wide(Op op, Value x, Value y, Value z) {
  const auto is_zero = [&](Value word) { return b_.alu(Op::IEq, word, b_.u32(0)); };
  // A search that fails gives -1, which the `or` keeps.
  const auto in_high_half = [&](Value position) { return b_.alu(Op::Or, position, b_.u32(32)); };
  switch (op) {
    case Op::And:
    case Op::Or:
    case Op::Xor: {
      const Value low_half = b_.alu(op, low(x), low(y));
      return pack(low_half, b_.alu(op, high(x), high(y)));
    }
    case Op::Not: return wide(Op::Xor, x, like(x, UINT64_MAX), no_value);
    case Op::Select: {
      const Value low_half = b_.select(x, low(y), low(z));
      return pack(low_half, b_.select(x, high(y), high(z)));
    }
    case Op::IMul: {
      const Value crossed = b_.alu(Op::IAdd, b_.alu(op, low(x), high(y)), b_.alu(op, high(x), low(y)));
      const Value high_half = b_.alu(Op::IAdd, b_.alu(Op::UMulHigh, low(x), low(y)), crossed);
      return pack(b_.alu(op, low(x), low(y)), high_half);
    }
    case Op::UMulHigh:
    case Op::IMulHigh: return wide_multiply_high(op, x, y);
    case Op::IAbs: return apply_sign(x, sign_of(x));
    case Op::IMin: return alu(Op::Select, b_.alu(Op::ILt, x, y), x, y);
    case Op::IMax: return alu(Op::Select, b_.alu(Op::ILt, x, y), y, x);
    case Op::UMin: return alu(Op::Select, b_.alu(Op::ULt, x, y), x, y);
    case Op::UMax: return alu(Op::Select, b_.alu(Op::ULt, x, y), y, x);
    case Op::BitReverse: return pack(b_.alu(op, high(x)), b_.alu(op, low(x)));
    case Op::BitCount: return b_.alu(Op::IAdd, b_.alu(op, low(x)), b_.alu(op, high(x)));
    case Op::FindLsb: return b_.alu(Op::UMin, b_.alu(op, low(x)), in_high_half(b_.alu(op, high(x))));
    case Op::UFindMsb: return b_.select(is_zero(high(x)), b_.alu(op, low(x)), in_high_half(b_.alu(op, high(x))));
    case Op::IFindMsb: return alu(Op::UFindMsb, alu(Op::Xor, x, sign_of(x)));
    default: throw Unsupported("{} of 64-bit integers", info(op).name);
  }
}

Value Expander::wide_multiply_high(Op op, Value x, Value y) {
  const auto widen = [&](Value word) { return pack(word, b_.u32(0)); };
  const auto product = [&](Value p, Value q) { return alu(Op::IMul, widen(p), widen(q)); };
  const Value first = b_.alu(Op::IAdd, product(high(x), low(y)), widen(high(product(low(x), low(y)))));
  const Value second = b_.alu(Op::IAdd, product(low(x), high(y)), widen(low(first)));
  const Value carries = b_.alu(Op::IAdd, widen(high(first)), widen(high(second)));
  const Value result = b_.alu(Op::IAdd, product(high(x), high(y)), carries);
  if (op == Op::UMulHigh) return result;
  const Value excess = b_.alu(Op::IAdd, alu(Op::And, sign_of(x), y), alu(Op::And, sign_of(y), x));
  return b_.alu(Op::ISub, result, excess);
}

Value Expander::wide_to_float(Op op, ir::Type to, Value x) {
  if (to == b64) {
    const Value upper = b_.alu(Op::Ldexp, b_.convert(op, to, high(x)), b_.u32(32));
    return b_.alu(Op::FAdd, upper, b_.convert(Op::U2F, to, low(x)));
  }
  if (op == Op::I2F) {
    const Value sign = b_.alu(Op::And, high(x), b_.u32(0x80000000));
    return b_.alu(Op::Or, wide_to_float(Op::U2F, to, alu(Op::IAbs, x)), sign);
  }
  // Keep the top 32 significant bits, with a sticky one for the rest so that there is only one rounding.
  const Value dropped = b_.alu(Op::IAdd, b_.alu(Op::UFindMsb, high(x)), b_.u32(1));
  const Value moved = b_.alu(Op::Shl, x, b_.alu(Op::ISub, b_.u32(32), dropped));
  const Value top = b_.alu(Op::Or, high(moved), b_.alu(Op::UMin, low(moved), b_.u32(1)));
  return b_.alu(Op::Ldexp, b_.convert(Op::U2F, to, top), dropped);
}

Value Expander::float_to_wide(Op op, Value x) {
  const ir::Type type = b_.type(x);
  const bool was_exact = std::exchange(b_.exact, true);
  const Value whole = b_.alu(Op::FTrunc, b_.alu(Op::FAbs, x));
  const Value upper = b_.alu(Op::FFloor, b_.alu(Op::FMul, whole, b_.real(type, 0x1p-32)));
  const Value lower = b_.alu(Op::FFma, upper, b_.real(type, -0x1p32), whole);
  b_.exact = was_exact;
  const Value magnitude = pack(b_.convert(Op::F2U, b32, lower), b_.convert(Op::F2U, b32, upper));
  if (op == Op::F2U) return magnitude;
  const Value sign = sign_of(type == b64 ? high(x) : x);
  return apply_sign(magnitude, pack(sign, sign));
}

Value Expander::real(Op op, Value x, Value y) {
  const ir::Type type = b_.type(x);
  if (op == Op::FSub) return b_.alu(Op::FAdd, x, b_.alu(Op::FNeg, y));
  if (op == Op::FDiv && type != b64) return b_.alu(Op::FMul, x, b_.alu(Op::FRcp, y));
  if (op == Op::FrexpExp) return b_.alu(op, b_.convert(Op::F2F, b32, x));
  if (op == Op::Ldexp) return b_.convert(Op::F2F, type, b_.alu(op, b_.convert(Op::F2F, b32, x), y));

  const bool was_exact = std::exchange(b_.exact, true);
  const auto number = [&](double value) { return b_.real(type, value); };
  const auto multiply = [&](Value p, Value q) { return b_.alu(Op::FMul, p, q); };
  const auto residual = [&](Value p, Value q, Value goal) { return b_.alu(Op::FFma, b_.alu(Op::FNeg, p), q, goal); };
  // Refinement turns a zero or an infinity into NaN, and then the first guess was right.
  const auto refined_or = [&](Value refined, Value guess) {
    return alu(Op::Select, b_.alu(Op::FLg, refined, number(0)), refined, guess);
  };
  Value result = no_value;
  if (op == Op::FSign && type == b32) {
    // Adding zero clears the sign of -0. Then the bits, as an integer, have the float's sign.
    const Value bits = b_.alu(Op::FAdd, x, number(0));
    result = b_.convert(Op::I2F, type, b_.alu(Op::IMin, b_.alu(Op::IMax, bits, b_.u32(UINT32_MAX)), b_.u32(1)));
  } else if (op == Op::FSign) {
    const Value unless_positive = alu(Op::Select, b_.alu(Op::FLt, x, number(0)), number(-1), number(0));
    result = alu(Op::Select, b_.alu(Op::FLt, number(0), x), number(1), unless_positive);
  } else if (op == Op::FRcp) {
    const Value guess = result = b_.alu(Op::FRcpRough, x);
    for (int step = 0; step < 2; ++step) result = b_.alu(Op::FFma, residual(x, result, number(1)), result, result);
    result = refined_or(result, guess);
  } else if (op == Op::FDiv) {
    const Value inverse = real(Op::FRcp, y, no_value);
    const Value guess = multiply(x, inverse);
    result = refined_or(b_.alu(Op::FFma, residual(y, guess, x), inverse, guess), guess);
  } else {
    const Value guess = result = b_.alu(Op::FRsqRough, x);
    for (int step = 0; step < 2; ++step) {
      result =
          b_.alu(Op::FFma, residual(multiply(x, result), result, number(1)), multiply(result, number(0.5)), result);
    }
    if (op == Op::FRsq) {
      result = refined_or(result, guess);
    } else {
      const Value root = multiply(x, result);
      const Value refined = b_.alu(Op::FFma, residual(root, root, x), multiply(result, number(0.5)), root);
      const Value is_own_root = b_.alu(Op::Or, b_.alu(Op::FEq, x, number(0)), b_.alu(Op::FEq, guess, number(0)));
      result = alu(Op::Select, is_own_root, x, refined);
    }
  }
  b_.exact = was_exact;
  return result;
}

}  // namespace fossilstat::builtin::opt
