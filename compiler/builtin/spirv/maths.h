#pragma once

#include <array>
#include <initializer_list>

#include "compiler/builtin/ir/builder.h"
#include "compiler/builtin/spirv/module.h"

namespace fossilstat::builtin::spirv {

using ir::no_value;
using ir::Op;
using ir::Value;
using ir::Values;

// The leaves of a scalar, vector or matrix. Going beyond them is an error in the module, so code that takes two
// vectors need not compare their lengths.
class Components {
 public:
  Components() = default;
  Components(std::initializer_list<Value> values) { append({values.begin(), values.size()}); }
  explicit Components(Values values) { append(values); }

  uint32_t size() const { return size_; }
  Value operator[](uint32_t index) const {
    require(index < size_, "an operand has too few components");
    return values_[index];
  }
  void push_back(Value value) {
    require(size_ < values_.size(), "an operand has too many components");
    values_[size_++] = value;
  }
  void append(Values values) {
    for (const Value value : values) push_back(value);
  }
  const Value* begin() const { return values_.data(); }
  const Value* end() const { return values_.data() + size_; }

  // The first `count`, from `first` on.
  Components slice(uint32_t first, uint32_t count) const {
    Components part;
    for (uint32_t i = 0; i < count; ++i) part.push_back((*this)[first + i]);
    return part;
  }
  template <class Function>
  Components map(Function function) const {
    Components results;
    for (const Value value : *this) results.push_back(function(value));
    return results;
  }

  template <class Function>
  Components zip(const Components& other, Function function) const {
    Components results;
    for (uint32_t i = 0; i < size_; ++i) results.push_back(function(values_[i], other[i]));
    return results;
  }

 private:
  std::array<Value, 16> values_;
  uint32_t size_ = 0;
};

// Scalar arithmetic in the IR's operations. Operands of unequal widths are an error in the module.
class Maths {
 public:
  // The algebraic rules can wait for SSA form, where they see through variables.
  explicit Maths(ir::Shader& shader) : b(shader, {.simplify = false}) {}

  // For operations whose operands all have one width.
  Value op(Op operation, Value x, Value y = no_value, Value z = no_value);
  Value select(Value condition, Value yes, Value no);
  Value shift(Op operation, Value x, Value count) { return b.alu(operation, x, resize(count, ir::b32)); }
  Value shift_by(Op operation, Value x, uint32_t count) { return b.alu(operation, x, b.u32(count)); }
  Value resize(Value x, ir::Type to, bool is_signed = false);
  Value resize_float(Value x, ir::Type to);
  // Constants as wide as `like`.
  Value real(Value like, double number) { return b.real(b.type(like), number); }
  Value whole(Value like, uint64_t number);

  Value add(Value x, Value y) { return op(Op::FAdd, x, y); }
  Value sub(Value x, Value y) { return op(Op::FSub, x, y); }
  Value mul(Value x, Value y) { return op(Op::FMul, x, y); }
  Value div(Value x, Value y) { return op(Op::FDiv, x, y); }
  Value neg(Value x) { return op(Op::FNeg, x); }
  Value abs(Value x) { return op(Op::FAbs, x); }
  Value scale(Value x, double factor) { return mul(x, real(x, factor)); }
  Value plus(Value x, double term) { return add(x, real(x, term)); }
  Value less(Value x, double bound) { return op(Op::FLt, x, real(x, bound)); }
  Value dot(const Components& x, const Components& y);

  // The same bits as components of another width, lowest first.
  Components reinterpret(const Components& from, ir::Type to);
  // candidates[index], for an index within them.
  Value choose(Values candidates, Value index);

  ir::Builder b;
  uint8_t leeway = 0;  // with b.exact: flag::contracts and flag::either_zero, for sums, products and fmas
};

}  // namespace fossilstat::builtin::spirv
