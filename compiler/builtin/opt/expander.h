#pragma once

#include <array>

#include "compiler/builtin/ir/builder.h"

namespace fossilstat::builtin::opt {

// Builds arithmetic from operations that the hardware has. What remains for instruction selection is:
//
//   8 and 16-bit integers   add, subtract, multiply, logic, select and conversions to 32 bits or less
//   64-bit integers         add, subtract, shifts and comparisons
//   floats                  all but division, sign and 64-bit roots; conversions with one end of 32 bits
class Expander {
 public:
  using Value = ir::Value;

  explicit Expander(ir::Builder& builder) : b_(builder) {}

  static bool needs_expansion(ir::Op op, ir::Type result, ir::Type operand);

  Value alu(ir::Op op, Value x, Value y = ir::no_value, Value z = ir::no_value);
  Value convert(ir::Op op, ir::Type to, Value x);

 private:
  Value narrow(ir::Op op, Value x, Value y);
  Value wide(ir::Op op, Value x, Value y, Value z);
  Value wide_multiply_high(ir::Op op, Value x, Value y);
  Value wide_to_float(ir::Op op, ir::Type to, Value x);
  Value float_to_wide(ir::Op op, Value x);

  Value divide(ir::Op op, Value x, Value y);
  Value unsigned_by_constant(Value x, uint64_t divisor);
  Value signed_by_constant(Value x, int64_t divisor);
  std::array<Value, 2> unsigned_quotient_and_remainder(Value x, Value y);
  std::array<Value, 2> long_division(Value x, Value y);

  Value real(ir::Op op, Value x, Value y);

  Value low(Value x) { return b_.alu(ir::Op::Low, x); }
  Value high(Value x) { return b_.alu(ir::Op::High, x); }
  Value pack(Value low, Value high) { return b_.alu(ir::Op::Pack64, low, high); }
  Value like(Value x, uint64_t bits) { return b_.constant(b_.type(x), bits); }
  Value sign_of(Value x) { return alu(ir::Op::IShr, x, b_.u32(b_.type(x).bits - 1)); }
  // `sign` is 0 or -1.
  Value apply_sign(Value x, Value sign) { return alu(ir::Op::ISub, alu(ir::Op::Xor, x, sign), sign); }

  ir::Builder& b_;
};

}  // namespace fossilstat::builtin::opt
