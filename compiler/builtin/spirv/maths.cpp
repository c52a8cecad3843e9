#include "compiler/builtin/spirv/maths.h"

namespace fossilstat::builtin::spirv {
namespace {

Components split_halves(Maths& m, const Components& wholes) {
  Components halves;
  for (const Value value : wholes) {
    const ir::Type half = ir::scalar(m.b.type(value).bits / 2);
    if (half == ir::b32) {
      halves.append({{m.op(Op::Low, value), m.op(Op::High, value)}});
    } else {
      halves.append({{m.resize(value, half), m.resize(m.shift_by(Op::UShr, value, half.bits), half)}});
    }
  }
  return halves;
}

Value join_halves(Maths& m, Value low, Value high) {
  if (m.b.type(low) == ir::b32) return m.op(Op::Pack64, low, high);
  if (m.b.type(low) == ir::b16) return m.op(Op::Pack32, low, high);
  return m.op(Op::Or, m.resize(low, ir::b16), m.shift_by(Op::Shl, m.resize(high, ir::b16), 8));
}

}  // namespace

Value Maths::op(Op operation, Value x, Value y, Value z) {
  require((y == no_value || b.type(y) == b.type(x)) && (z == no_value || b.type(z) == b.type(x)),
          "operands differ in width");
  if (leeway == 0 || !b.exact || operation < Op::FAdd || operation > Op::FFma) return b.alu(operation, x, y, z);
  if (operation == Op::FSub) return add(x, neg(y));
  const std::array operands = {x, y, z};
  return b.emit(operation, ir::no_type, Values(operands).first(ir::info(operation).operands),
                {.flags = static_cast<uint8_t>(ir::flag::exact | leeway)});
}

Value Maths::select(Value condition, Value yes, Value no) {
  require(b.type(yes) == b.type(no), "operands differ in width");
  return b.select(condition, yes, no);
}

Value Maths::resize(Value x, ir::Type to, bool is_signed) {
  return b.type(x) == to ? x : b.convert(is_signed ? Op::I2I : Op::U2U, to, x);
}

Value Maths::resize_float(Value x, ir::Type to) { return b.type(x) == to ? x : b.convert(Op::F2F, to, x); }

Value Maths::whole(Value like, uint64_t number) {
  const ir::Type type = b.type(like);
  return b.constant(type, number & UINT64_MAX >> (64 - type.bits));
}

Value Maths::dot(const Components& x, const Components& y) {
  Value sum = mul(x[0], y[0]);
  for (uint32_t i = 1; i < x.size(); ++i) sum = add(sum, mul(x[i], y[i]));
  return sum;
}

Components Maths::reinterpret(const Components& from, ir::Type to) {
  const ir::Type type = b.type(from[0]);
  require(type.bits >= 8 && to.bits >= 8, "a boolean has no bits to reinterpret");
  if (type == to) return from;
  Components next;
  if (type == ir::b32 && to == ir::b8) {
    for (const Value word : from) {
      for (uint32_t bit = 0; bit < 32; bit += 8) next.push_back(resize(shift_by(Op::UShr, word, bit), to));
    }
  } else if (type.bits > to.bits) {
    next = split_halves(*this, from);
  } else if (type == ir::b8 && to.bits >= 32) {
    for (uint32_t i = 0; i < from.size(); i += 4) {
      Value word = resize(from[i], ir::b32);
      for (uint32_t byte = 1; byte < 4; ++byte) {
        word = op(Op::Or, word, shift_by(Op::Shl, resize(from[i + byte], ir::b32), 8 * byte));
      }
      next.push_back(word);
    }
  } else {
    for (uint32_t i = 0; i < from.size(); i += 2) next.push_back(join_halves(*this, from[i], from[i + 1]));
  }
  return reinterpret(next, to);
}

Value Maths::choose(Values candidates, Value index) {
  Value chosen = candidates[0];
  for (uint32_t i = 1; i < candidates.size(); ++i)
    chosen = select(op(Op::IEq, index, whole(index, i)), candidates[i], chosen);
  return chosen;
}

}  // namespace fossilstat::builtin::spirv
