// OpExtInst: GLSL.std.450 and AMD's minima and maxima of three.
#include <spirv/unified1/AMD_shader_trinary_minmax.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "compiler/builtin/spirv/functions.h"
#include "compiler/builtin/spirv/matrix.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::builtin::spirv {
namespace {

struct DirectFunction {
  uint32_t instruction;
  Op op;
};

constexpr DirectFunction direct_functions[] = {
    {GLSLstd450Round, Op::FRoundEven},  {GLSLstd450RoundEven, Op::FRoundEven},
    {GLSLstd450Trunc, Op::FTrunc},      {GLSLstd450FAbs, Op::FAbs},
    {GLSLstd450SAbs, Op::IAbs},         {GLSLstd450FSign, Op::FSign},
    {GLSLstd450Floor, Op::FFloor},      {GLSLstd450Ceil, Op::FCeil},
    {GLSLstd450Fract, Op::FFract},      {GLSLstd450Sqrt, Op::FSqrt},
    {GLSLstd450InverseSqrt, Op::FRsq},  {GLSLstd450FMin, Op::FMin},
    {GLSLstd450UMin, Op::UMin},         {GLSLstd450SMin, Op::IMin},
    {GLSLstd450FMax, Op::FMax},         {GLSLstd450UMax, Op::UMax},
    {GLSLstd450SMax, Op::IMax},         {GLSLstd450Fma, Op::FFma},
    {GLSLstd450NMin, Op::FMin},         {GLSLstd450NMax, Op::FMax},
    {GLSLstd450FindILsb, Op::FindLsb},  {GLSLstd450FindSMsb, Op::IFindMsb},
    {GLSLstd450FindUMsb, Op::UFindMsb},
};

Kind operand_kind(Op op) { return has_trait(op, ir::trait::floating) ? Kind::Float : Kind::Int; }

// `function` of the components of three operands.
template <class Function>
Components on_triples(Context& c, Instruction in, Kind kind, Function function) {
  const Components x = c.numbers(in[5], kind);
  const Components y = c.numbers(in[6], kind);
  const Components z = c.numbers(in[7], kind);
  Components results;
  for (uint32_t i = 0; i < x.size(); ++i) results.push_back(function(x[i], y[i], z[i]));
  return results;
}

Components apply_direct_function(Context& c, Instruction in, Op op) {
  const Kind kind = operand_kind(op);
  const int operands = ir::info(op).operands;
  if (operands == 3) return on_triples(c, in, kind, [&](Value x, Value y, Value z) { return c.op(op, x, y, z); });
  const Components first = c.numbers(in[5], kind);
  if (operands == 2) return first.zip(c.numbers(in[6], kind), [&](Value x, Value y) { return c.op(op, x, y); });
  return first.map([&](Value x) { return c.resize(c.op(op, x), c.b.type(x), true); });
}

Components clamp_between(Context& c, Instruction in, Op least, Op most) {
  return on_triples(c, in, operand_kind(least),
                    [&](Value x, Value low, Value high) { return c.op(least, c.op(most, x, low), high); });
}

Value mix(Context& c, Value x, Value y, Value weight) {
  if (!c.b.exact) return c.add(x, c.mul(c.sub(y, x), weight));
  const Value first = c.mul(x, c.plus(c.neg(weight), 1));
  return c.add(first, c.mul(y, weight));
}

Value smooth_step(Context& c, Value low, Value high, Value x) {
  const Value above = c.sub(x, low);
  const Value t = c.op(Op::FSat, c.div(above, c.sub(high, low)));
  const Value square = c.mul(t, t);
  return c.mul(square, c.plus(c.scale(t, -2), 3));
}

Value length_of(Context& c, const Components& x) { return x.size() == 1 ? c.abs(x[0]) : c.op(Op::FSqrt, c.dot(x, x)); }

Components normalized(Context& c, const Components& x) {
  if (x.size() == 1) return {c.op(Op::FSign, x[0])};
  const Value factor = c.op(Op::FRsq, c.dot(x, x));
  return x.map([&](Value component) { return c.mul(component, factor); });
}

Components cross_product(Context& c, const Components& x, const Components& y) {
  Components product;
  for (uint32_t i = 0; i < 3; ++i) {
    const Value first = c.mul(x[(i + 1) % 3], y[(i + 2) % 3]);
    product.push_back(c.sub(first, c.mul(x[(i + 2) % 3], y[(i + 1) % 3])));
  }
  return product;
}

Components reflect(Context& c, const Components& incident, const Components& normal) {
  const Value factor = c.scale(c.dot(normal, incident), 2);
  return incident.zip(normal, [&](Value i, Value n) { return c.sub(i, c.mul(factor, n)); });
}

Components refract(Context& c, const Components& incident, const Components& normal, Value given_ratio) {
  const Value ratio = c.resize_float(given_ratio, c.b.type(incident[0]));
  const Value cosine = c.dot(normal, incident);
  const Value sine_squared = c.plus(c.neg(c.mul(cosine, cosine)), 1);
  const Value k = c.plus(c.neg(c.mul(c.mul(ratio, ratio), sine_squared)), 1);
  const Value root = c.op(Op::FSqrt, k);
  const Value factor = c.add(c.mul(ratio, cosine), root);
  const Value is_reflected = c.less(k, 0);
  return incident.zip(normal, [&](Value i, Value n) {
    const Value along = c.mul(ratio, i);
    const Value bent = c.sub(along, c.mul(factor, n));
    return c.select(is_reflected, c.real(i, 0), bent);
  });
}

// Modf and Frexp, whose second result is a structure's second member or goes through a pointer.
Components split_floats(Context& c, Instruction in) {
  const bool is_modf = in[4] == GLSLstd450Modf || in[4] == GLSLstd450ModfStruct;
  const bool stores = in[4] == GLSLstd450Modf || in[4] == GLSLstd450Frexp;
  const Components x = c.floats(in[5]);
  require(stores || c.type(in[1]).members.size() == 2, "a result does not match its type");
  const Type& second_type = stores ? *c.pointer(in[6]).type : *c.type(in[1]).members[1].type;
  require(second_type.bits >= 8, "a result does not match its type");
  const Components second = x.map([&](Value value) {
    return is_modf ? c.op(Op::FTrunc, value) : c.resize(c.op(Op::FrexpExp, value), second_type.leaf_type(), true);
  });
  Components first = x.zip(
      second, [&](Value value, Value whole) { return is_modf ? c.sub(value, whole) : c.op(Op::FrexpMant, value); });
  if (stores) {
    store(c, c.pointer(in[6]), second);
  } else {
    first.append(second);
  }
  return first;
}

Components floats_32(Context& c, Id id) {
  require(c.type_of(id).bits == 32, "an operand has the wrong type");
  return c.floats(id);
}

Value pack_pair(Context& c, Op op, Id id) {
  const Components pair = floats_32(c, id);
  return c.op(op, pair[0], pair[1]);
}

Value pack_bytes(Context& c, const Components& x, bool is_signed) {
  Value word = c.b.u32(0);
  for (uint32_t i = 0; i < 4; ++i) {
    const Value clamped = is_signed ? c.op(Op::FMax, x[i], c.b.f32(-1)) : c.op(Op::FSat, x[i]);
    const Value scaled = c.scale(c.op(Op::FMin, clamped, c.b.f32(1)), is_signed ? 127 : 255);
    Value byte = c.b.convert(is_signed ? Op::F2I : Op::F2U, ir::b32, c.op(Op::FRoundEven, scaled));
    if (is_signed && i != 3) byte = c.op(Op::And, byte, c.b.u32(0xff));
    word = c.op(Op::Or, word, c.shift_by(Op::Shl, byte, 8 * i));
  }
  return word;
}

Components unpack_normalized(Context& c, Value word, uint32_t bits, bool is_signed) {
  Components results;
  for (uint32_t offset = 0; offset < 32; offset += bits) {
    const Value start = c.b.u32(offset);
    const Value field = c.op(is_signed ? Op::IBfe : Op::UBfe, word, start, c.b.u32(bits));
    const Value number = c.b.convert(is_signed ? Op::I2F : Op::U2F, ir::b32, field);
    const Value scaled = c.scale(number, 1.0 / ((1U << (is_signed ? bits - 1 : bits)) - 1));
    results.push_back(is_signed ? c.op(Op::FMax, scaled, c.b.f32(-1)) : scaled);
  }
  return results;
}

Components packing_function(Context& c, Instruction in) {
  switch (in[4]) {
    case GLSLstd450PackSnorm4x8: return {pack_bytes(c, floats_32(c, in[5]), true)};
    case GLSLstd450PackUnorm4x8: return {pack_bytes(c, floats_32(c, in[5]), false)};
    case GLSLstd450PackSnorm2x16: return {pack_pair(c, Op::PackSnorm16, in[5])};
    case GLSLstd450PackUnorm2x16: return {pack_pair(c, Op::PackUnorm16, in[5])};
    case GLSLstd450PackHalf2x16: return {pack_pair(c, Op::PackHalfRtz, in[5])};
    case GLSLstd450PackDouble2x32: return c.reinterpret(c.integers(in[5]), ir::b64);
    case GLSLstd450UnpackSnorm2x16: return unpack_normalized(c, c.word(in[5]), 16, true);
    case GLSLstd450UnpackUnorm2x16: return unpack_normalized(c, c.word(in[5]), 16, false);
    case GLSLstd450UnpackSnorm4x8: return unpack_normalized(c, c.word(in[5]), 8, true);
    case GLSLstd450UnpackUnorm4x8: return unpack_normalized(c, c.word(in[5]), 8, false);
    case GLSLstd450UnpackHalf2x16:
      return c.reinterpret({c.word(in[5])}, ir::b16).map([&](Value half) { return c.resize_float(half, ir::b32); });
    default: return c.reinterpret(c.floats(in[5]), ir::b32);
  }
}

Components geometric_function(Context& c, Instruction in) {
  const Components x = c.floats(in[5]);
  if (in[4] == GLSLstd450Length) return {length_of(c, x)};
  if (in[4] == GLSLstd450Normalize) return normalized(c, x);
  const Components y = c.floats(in[6]);
  switch (in[4]) {
    case GLSLstd450Distance: return {length_of(c, x.zip(y, [&](Value a, Value b) { return c.sub(a, b); }))};
    case GLSLstd450Cross: return cross_product(c, x, y);
    case GLSLstd450Reflect: return reflect(c, x, y);
    case GLSLstd450Refract: return refract(c, x, y, c.floats(in[7])[0]);
    default: {
      const Value faces = c.less(c.dot(c.floats(in[7]), y), 0);
      return x.map([&](Value normal) { return c.select(faces, normal, c.neg(normal)); });
    }
  }
}

bool is_all(Context& c, Id id, double number) {
  return std::ranges::all_of(c.floats(id), [&](Value x) { return x == c.real(x, number); });
}

// HLSL's saturate() arrives as NClamp(x, 0, 1) or NMin(NMax(x, 0), 1), which give 0 for NaN as FSat does. Returns x, or
// 0.
Id saturated_operand(Context& c, Instruction in) {
  if (in[4] == GLSLstd450NClamp) return is_all(c, in[6], 0) && is_all(c, in[7], 1) ? in[5] : 0;
  if (in[4] != GLSLstd450NMin || !is_all(c, in[6], 1)) return 0;
  const Instruction inner = c.module.definition(in[5]);
  const bool is_maximum = inner.opcode() == spv::OpExtInst && inner[3] == in[3] && inner[4] == GLSLstd450NMax;
  return is_maximum && is_all(c, inner[6], 0) ? inner[5] : 0;
}

Components standard_function(Context& c, Instruction in) {
  const uint32_t function = in[4];
  if (const Id saturated = saturated_operand(c, in))
    return c.floats(saturated).map([&](Value x) { return c.op(Op::FSat, x); });
  // These must give the other operand for a NaN, which only exact operations promise.
  if (function >= GLSLstd450NMin) c.b.exact = true;
  const auto* direct = std::ranges::find(direct_functions, function, &DirectFunction::instruction);
  if (direct != std::end(direct_functions)) return apply_direct_function(c, in, direct->op);
  if (function >= GLSLstd450PackSnorm4x8 && function <= GLSLstd450UnpackDouble2x32) return packing_function(c, in);
  if (function >= GLSLstd450Length && function <= GLSLstd450Refract) return geometric_function(c, in);
  const auto on_pairs = [&](auto each) { return c.floats(in[5]).zip(c.floats(in[6]), each); };
  switch (function) {
    case GLSLstd450SSign:
      return c.integers(in[5]).map([&](Value x) {
        const Value at_most_one = c.op(Op::IMin, x, c.whole(x, 1));
        return c.op(Op::IMax, at_most_one, c.whole(x, UINT64_MAX));
      });
    case GLSLstd450Atan2: return on_pairs([&](Value y, Value x) { return arc_tangent(c, y, x); });
    case GLSLstd450Pow: return on_pairs([&](Value x, Value y) { return power(c, x, y); });
    case GLSLstd450Determinant: return {matrix_determinant(c, in[5])};
    case GLSLstd450MatrixInverse: return matrix_inverse(c, in[5]);
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct:
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct: return split_floats(c, in);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return clamp_between(c, in, Op::FMin, Op::FMax);
    case GLSLstd450UClamp: return clamp_between(c, in, Op::UMin, Op::UMax);
    case GLSLstd450SClamp: return clamp_between(c, in, Op::IMin, Op::IMax);
    case GLSLstd450FMix:
      return on_triples(c, in, Kind::Float, [&](Value x, Value y, Value t) { return mix(c, x, y, t); });
    case GLSLstd450Step:
      return on_pairs([&](Value edge, Value x) {
        const Components choices = {c.op(Op::FLt, x, edge), c.real(x, 0), c.real(x, 1)};
        return c.select(choices[0], choices[1], choices[2]);
      });
    case GLSLstd450SmoothStep:
      return on_triples(c, in, Kind::Float,
                        [&](Value low, Value high, Value x) { return smooth_step(c, low, high, x); });
    case GLSLstd450Ldexp:
      return c.floats(in[5]).zip(c.integers(in[6]), [&](Value x, Value exponent) {
        return c.b.alu(Op::Ldexp, x, c.resize(exponent, ir::b32, true));
      });
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset: return interpolate_at(c, in);
    default:
      if (function < GLSLstd450Radians || function > GLSLstd450Log2) {
        throw Unsupported("instruction {} of GLSL.std.450", function);
      }
      return c.floats(in[5]).map([&](Value x) { return elementary_function(c, function, x); });
  }
}

// The set has minima, maxima and medians, each for floats, unsigned and signed integers.
Components function_of_three(Context& c, Instruction in) {
  require(in[4] >= AMD_shader_trinary_minmaxFMin3AMD && in[4] <= AMD_shader_trinary_minmaxSMid3AMD,
          "an extended instruction is unknown");
  const uint32_t number = in[4] - AMD_shader_trinary_minmaxFMin3AMD;
  const Op least = std::array{Op::FMin, Op::UMin, Op::IMin}[number % 3];
  const Op most = std::array{Op::FMax, Op::UMax, Op::IMax}[number % 3];
  return on_triples(c, in, operand_kind(least), [&](Value x, Value y, Value z) {
    const Value low = c.op(least, x, y);
    const Value high = c.op(most, x, y);
    if (number < 3) return c.op(least, low, z);
    return number < 6 ? c.op(most, high, z) : c.op(most, low, c.op(least, high, z));
  });
}

}  // namespace

void translate_extended(Context& c, Instruction in) {
  const Instruction import = c.module.definition(in[3]);
  require(import.opcode() == spv::OpExtInstImport, "an extended instruction's set is none");
  c.spend(import.size() / 16);
  const std::string_view set = import.text(2);
  if (set == "GLSL.std.450") return c.define(in, standard_function(c, in));
  if (set == "SPV_AMD_shader_trinary_minmax") return c.define(in, function_of_three(c, in));
  if (set.starts_with("NonSemantic.") || set == "DebugInfo" || set == "OpenCL.DebugInfo.100") return;
  throw Unsupported("the instruction set {}", printable(set.substr(0, 64)));
}

}  // namespace fossilstat::builtin::spirv
