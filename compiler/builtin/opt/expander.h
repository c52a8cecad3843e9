#pragma once

#include <array>

#include "compiler/builtin/ir/builder.h"
#include "compiler/builtin/opt/analysis.h"

namespace fossilstat::builtin::opt {

// Builds arithmetic from operations that the hardware has. What remains for instruction selection is:
//
//   8 and 16-bit integers   add, subtract, multiply, logic, select and conversions to 32 bits or less
//   64-bit integers         add, subtract, shifts and comparisons
//   floats                  all but division, sign and 64-bit roots; conversions with one end of 32 bits
class Expander {
 public:
  explicit Expander(ir::Builder& builder) : b_(builder) {}

  static bool needs_expansion(Op op, ir::Type result, ir::Type operand);

  Value alu(Op op, Value x, Value y = no_value, Value z = no_value);
  Value convert(Op op, ir::Type to, Value x);

 private:
  Value narrow(Op op, Value x, Value y);
  Value wide(Op op, Value x, Value y, Value z);
  Value wide_multiply_high(Op op, Value x, Value y);
  Value wide_to_float(Op op, ir::Type to, Value x);
  Value float_to_wide(Op op, Value x);

  Value divide(Op op, Value x, Value y);
  Value unsigned_by_constant(Value x, uint64_t divisor);
  Value signed_by_constant(Value x, int64_t divisor);
  std::array<Value, 2> unsigned_quotient_and_remainder(Value x, Value y);
  std::array<Value, 2> long_division(Value x, Value y);

  Value real(Op op, Value x, Value y);

  Value low(Value x) { return b_.alu(Op::Low, x); }
  Value high(Value x) { return b_.alu(Op::High, x); }
  Value pack(Value low, Value high) { return b_.alu(Op::Pack64, low, high); }
  Value like(Value x, uint64_t bits) { return b_.constant(b_.type(x), bits); }
  Value sign_of(Value x) { return alu(Op::IShr, x, b_.u32(b_.type(x).bits - 1)); }
  // `sign` is 0 or -1.
  Value apply_sign(Value x, Value sign) { return alu(Op::ISub, alu(Op::Xor, x, sign), sign); }

  ir::Builder& b_;
};

}  // namespace fossilstat::builtin::opt
