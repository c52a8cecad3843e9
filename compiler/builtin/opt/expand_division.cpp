#include <bit>
#include <utility>

#include "compiler/builtin/ir/fold.h"
#include "compiler/builtin/ir/range.h"
#include "compiler/builtin/opt/expander.h"

namespace fossilstat::builtin::opt {

Value Expander::divide(Op op, Value x, Value y) {
  const bool is_signed = op != Op::UDiv && op != Op::UMod;
  const bool wants_quotient = op == Op::UDiv || op == Op::IDiv;
  Value remainder = no_value;
  if (const auto divisor = b_.as_constant(y); divisor && *divisor != 0) {
    const Value quotient = is_signed ? signed_by_constant(x, ir::sign_extend(*divisor, b_.type(x).bits))
                                     : unsigned_by_constant(x, *divisor);
    if (wants_quotient) return quotient;
    remainder = b_.alu(Op::ISub, x, alu(Op::IMul, quotient, y));
  } else if (is_signed) {
    const auto [quotient, rest] = unsigned_quotient_and_remainder(alu(Op::IAbs, x), alu(Op::IAbs, y));
    if (wants_quotient) return apply_sign(quotient, sign_of(alu(Op::Xor, x, y)));
    remainder = apply_sign(rest, sign_of(x));
  } else {
    return unsigned_quotient_and_remainder(x, y)[wants_quotient ? 0 : 1];
  }
  if (op != Op::IMod) return remainder;
  const Value zero = like(x, 0);
  const auto divisor = b_.as_constant(y);
  const Value has_wrong_sign =
      divisor && ir::sign_extend(*divisor, b_.type(x).bits) > 0
          ? b_.alu(Op::ILt, remainder, zero)
          : b_.alu(Op::And, b_.alu(Op::ILt, alu(Op::Xor, remainder, y), zero), b_.alu(Op::INe, remainder, zero));
  return alu(Op::Select, has_wrong_sign, b_.alu(Op::IAdd, remainder, y), remainder);
}

// Granlund and Montgomery, "Division by invariant integers using multiplication", sections 4 and 5.
Value Expander::unsigned_by_constant(Value x, uint64_t divisor) {
  const unsigned bits = b_.type(x).bits;
  const unsigned log = std::bit_width(divisor - 1);
  if (std::has_single_bit(divisor)) return b_.alu(Op::UShr, x, b_.u32(log));
  const uint64_t largest = ir::largest_value(b_.shader(), x);
  // A small dividend needs only the low half of a product, which is four times as fast.
  for (unsigned shift = log; bits == 32 && shift < 32; ++shift) {
    const uint64_t factor = (uint64_t{1} << shift) / divisor + 1;
    const uint64_t error = factor * divisor - (uint64_t{1} << shift);
    if (factor * largest > UINT32_MAX) break;
    if (error * largest >> shift == 0) return b_.alu(Op::UShr, b_.alu(Op::IMul, x, like(x, factor)), b_.u32(shift));
  }
  for (unsigned shift = 0; shift < log; ++shift) {
    const __uint128_t scale = __uint128_t{1} << (bits + shift);
    const __uint128_t factor = scale / divisor + 1;
    if ((factor * divisor - scale) * largest >= scale) continue;
    return b_.alu(Op::UShr, alu(Op::UMulHigh, x, like(x, static_cast<uint64_t>(factor))), b_.u32(shift));
  }
  const __uint128_t factor = (((__uint128_t{1} << log) - divisor) << bits) / divisor + 1;
  const Value part = alu(Op::UMulHigh, x, like(x, static_cast<uint64_t>(factor)));
  const Value mean = b_.alu(Op::IAdd, part, b_.alu(Op::UShr, b_.alu(Op::ISub, x, part), b_.u32(1)));
  return b_.alu(Op::UShr, mean, b_.u32(log - 1));
}

Value Expander::signed_by_constant(Value x, int64_t divisor) {
  const unsigned bits = b_.type(x).bits;
  const uint64_t magnitude = divisor < 0 ? 0 - static_cast<uint64_t>(divisor) : divisor;
  const unsigned log = std::bit_width(magnitude - 1);
  Value quotient = x;
  if (log != 0 && std::has_single_bit(magnitude)) {
    const Value bias = b_.alu(Op::UShr, log == 1 ? x : sign_of(x), b_.u32(bits - log));
    quotient = b_.alu(Op::IShr, b_.alu(Op::IAdd, x, bias), b_.u32(log));
  } else if (log != 0) {
    unsigned shift = 0;
    const auto scale = [&] { return __uint128_t{1} << (bits + shift); };
    while (magnitude - scale() % magnitude > __uint128_t{2} << shift) ++shift;
    const auto factor = static_cast<uint64_t>(scale() / magnitude + 1);
    Value product = alu(Op::IMulHigh, x, like(x, factor));
    if (ir::sign_extend(factor, bits) < 0) product = b_.alu(Op::IAdd, product, x);
    quotient = b_.alu(Op::ISub, b_.alu(Op::IShr, product, b_.u32(shift)), sign_of(x));
  }
  return divisor < 0 ? b_.alu(Op::ISub, like(x, 0), quotient) : quotient;
}

// A float's reciprocal, scaled to fall just short of 2^32 / y, and one Newton step leave the quotient at most two low.
std::array<Value, 2> Expander::unsigned_quotient_and_remainder(Value x, Value y) {
  if (b_.type(x) == ir::b64) return long_division(x, y);
  const bool was_exact = std::exchange(b_.exact, true);
  const Value reciprocal = b_.alu(Op::FRcp, b_.convert(Op::U2F, ir::b32, y));
  Value inverse = b_.convert(Op::F2U, ir::b32, b_.alu(Op::FMul, reciprocal, b_.f32(0x1p32F - 512)));
  b_.exact = was_exact;
  const Value error = b_.alu(Op::IMul, b_.alu(Op::ISub, b_.u32(0), y), inverse);
  inverse = b_.alu(Op::IAdd, inverse, b_.alu(Op::UMulHigh, inverse, error));
  Value quotient = b_.alu(Op::UMulHigh, x, inverse);
  Value remainder = b_.alu(Op::ISub, x, b_.alu(Op::IMul, quotient, y));
  for (int step = 0; step < 2; ++step) {
    quotient = b_.alu(Op::IAdd, quotient, b_.select(b_.alu(Op::UGe, remainder, y), b_.u32(1), b_.u32(0)));
    // Where the subtraction wraps, it gives more than the remainder.
    remainder = b_.alu(Op::UMin, remainder, b_.alu(Op::ISub, remainder, y));
  }
  return {quotient, remainder};
}

// One bit in each iteration: the dividend leaves `bits` at the top as the quotient enters at the bottom.
std::array<Value, 2> Expander::long_division(Value x, Value y) {
  const Value one = b_.u32(1);
  const std::vector<Value> state = b_.begin_loop(std::array{x, like(x, 0), b_.u32(0)});
  const Value bits = state[0];
  const Value remainder = state[1];
  b_.begin_if(b_.alu(Op::IEq, state[2], b_.u32(64)));
  b_.break_loop(std::array{bits, remainder});
  b_.end_if();
  const Value trial = alu(Op::Or, b_.alu(Op::Shl, remainder, one), b_.alu(Op::UShr, bits, b_.u32(63)));
  const Value fits = b_.alu(Op::UGe, trial, y);
  const Value next_bits = alu(Op::Or, b_.alu(Op::Shl, bits, one), pack(b_.select(fits, one, b_.u32(0)), b_.u32(0)));
  const Value next_remainder = alu(Op::Select, fits, b_.alu(Op::ISub, trial, y), trial);
  b_.continue_loop(std::array{next_bits, next_remainder, b_.alu(Op::IAdd, state[2], one)});
  const std::vector<Value> results = b_.end_loop();
  return {results[0], results[1]};
}

}  // namespace fossilstat::builtin::opt
