#include "compiler/builtin/proof/expressions.h"

#include <fmt/core.h>

#include <algorithm>

namespace fossilstat::builtin::proof {
namespace {

// low(x, mask) is a macro for x & mask that the reducer cannot take apart. A float's bits are taken without the sign,
// which Vulkan leaves open for a zero.
// clang-format off
constexpr std::string_view integer_patterns[] = {
    "($v + $v)", "($v - $v)", "($v * $v)", "($v & $v)", "($v | $v)", "($v ^ $v)", "(~$v)", "(-$v)",
    "($v + $k)", "($k - $v)", "($v * $k)", "($v & $k)", "($v | $k)", "($v ^ $k)",
    "($v << $s)", "($v >> $s)", "(($v << $s) >> $s)", "(($v >> $s) & $k)", "(($v >> $s) << $s)",
    "($v * $v + $v)", "($v + $v + $v)", "(($v << $s) + $v)", "(($v + $v) << $s)", "(($v << $s) | $v)",
    "(($v & $v) | $v)", "($v | $v | $v)", "($v ^ $v ^ $v)", "(($v ^ $v) + $v)", "(~($v ^ $v))", "($v & ~$v)",
    "(($v & $v) | (~$= & $v))", "(($v + $v) - $=)", "($v ^ ($= >> $s))", "(($v + $k) * $k)",
    "min($v, $v)", "max($v, $v)", "min(max($v, $k), $k)", "max(min($v, $k), $k)", "min(min($v, $v), $v)",
    "max(max($v, $v), $v)", "($b ? $v : $v)", "($b ? $k : $k)", "($v + $T($b))", "($v - $T($b))", "($v & -$T($b))",
    "($v / (low($k, $M) | $T(2)))", "(low($v, $M) % (low($k, $M) | $T(1)))",
    "$T($I)", "$T($I)", "$T($I)", "$T(low($I, 127))", "$T(int(float($W) * 64.0))"};
constexpr std::string_view division_patterns[] = {
    "($v / (low($v, $M) | $T(1)))", "($v / ~(low($v, $M) | $T(1)))", "(low($v, $M) % (low($v, $M) | $T(1)))"};
constexpr std::string_view signed_patterns[] = {"abs($v)", "sign($v)", "abs($v - $v)"};
constexpr std::string_view uint_patterns[] = {
    "($v & 255u)", "($v >> 24)", "(($v >> 8) & 255u)", "(($v >> 16) & 255u)", "($v & 65535u)", "($v >> 16)",
    "($v << 16)", "($v << 24)", "(($v & 255u) << 8)", "(($v & 255u) << 16)", "(($v & 65535u) | ($v << 16))",
    "uint(int($v) >> 24)", "uint(int($v) >> 16)", "uint(bitfieldExtract(int($v), 8, 8))",
    "uint(bitfieldExtract(int($v), 0, 16))", "(($v & 0xffffffu) * ($v >> 8))", "(($v & 0xffffu) * ($v >> 16) + $v)",
    "uint((int($v) >> 8) * (int($v) >> 9))", "($v << 7 | $= >> 25)",
    "bitfieldExtract($v, int(low($v, 15)), int(low($v, 15)))", "uint(bitfieldExtract(int($v), int(low($v, 15)), 9))",
    "bitfieldInsert($v, $v, int(low($v, 15)), int(low($v, 15)))", "bitfieldInsert($v, $v, 8, 8)",
    "bitfieldReverse($v)", "uint(bitCount($v))", "(uint(bitCount($v)) + $v)", "uint(findLSB($v))", "uint(findMSB($v))",
    "uint(findMSB(int($v)))", "high_product($v, $v)", "carry($v, $v)", "borrow($v, $v)",
    "uvec4($v, $v, $v, $v)[$v & 3u]", "low(packHalf2x16(vec2($f, $f)), 0x7fff7fffu)", "magnitude(float($W))",
    "uint(abs(float($W)))"};
constexpr std::string_view vector_patterns[] = {"$T($e, $e)", "$v.yx", "mix($v, $v, lessThan($v, $v))"};

// The grid is quarters from -8 to 8. A sum of two products still fits a half's eleven bits.
constexpr std::string_view grid_patterns[] = {
    "snap($T, $w)", "snap($T, $w)", "snap($T, $w)", "snap($T, $w)", "(-$v)", "abs($v)", "min($v, $v)", "max($v, $v)",
    "($b ? $v : $v)", "$T($b)", "$T($F)", "sign($w)", "step($w, $w)", "($T(low($I, 31)) * $T(0.25))",
    "snap($T, $T(float(($u >> 8) & 255u) * 0.03125))", "snap($T, $T(float(int($u) >> 24) * 0.0625))",
    "snap($T, $T(float($u >> 16) / 8192.0))"};
constexpr std::string_view product_patterns[] = {
    "$v", "($v * $v)", "($v + $v)", "($v - $v)", "($v * $v + $v)", "($v - $v * $v)", "($v * $k + $v)", "($v * $v + $k)",
    "fma($v, $v, $v)", "($v * $v - $v * $v)", "($v * $=)", "($v * $T($b))", "($v + $v + $k)", "mix($v, $v, $T(0.25))"};
constexpr std::string_view modifier_patterns[] = {
    "(-$w)", "abs($w)", "(-abs($w))", "($w * $T(2))", "($w * $T(4))", "($w * $T(0.5))", "($w * $T(-2))", "($w + $=)",
    "clamp($w, $T(0), $T(1))", "clamp($w, $T(0), $T(1))", "clamp($w, $T(-3), $T(5))", "min($w, $w)", "max($w, $w)",
    "max(max($w, $w), $w)", "floor($w)", "ceil($w)", "trunc($w)", "roundEven($w)", "fract($w)", "($b ? $w : $w)", "$T($W)"};

constexpr std::string_view logic_patterns[] = {"($b && $b)", "($b || $b)", "($b != $b)", "(!$b)", "($b ? $b : $b)",
                                               "all(bvec2($b, $b))", "any(bvec2($b, $b))"};
constexpr std::string_view integer_tests[] = {"$v @ $v", "$v @ $v", "$v @ $k", "($v & $T(3)) @ $T(1)",
                                              "($v & $T(1) << $s) != $T(0)"};
constexpr std::string_view float_tests[] = {"$w @ $w", "$w @ $k", "$v @ $v"};
// clang-format on
constexpr std::string_view relations[] = {"<", "<=", ">", ">=", "<", ">", "==", "!="};

}  // namespace

std::string ValueType::name() const {
  if (kind == Boolean) return "bool";
  const std::string_view stem = kind == Float ? "float" : kind == Signed ? "int" : "uint";
  if (components > 1) return fmt::format("{}{}vec{}", stem[0], bits, components);
  return bits == 32 ? std::string(stem) : fmt::format("{}{}_t", stem, bits);
}

std::string Expressions::bits_of(const Leaf& leaf) {
  if (leaf.type.components > 1) {
    const ValueType scalar{leaf.type.kind, leaf.type.bits};
    return fmt::format("({} * 65537u + {})", bits_of({leaf.text + ".x", scalar}), bits_of({leaf.text + ".y", scalar}));
  }
  if (leaf.type.kind == ValueType::Float) return fmt::format("uint(int(float({}) * 4.0))", leaf.text);
  if (leaf.type.bits == 64) return fmt::format("(uint({0}) + uint({0} >> 32) * 5u)", leaf.text);
  return leaf.type == uint_type ? leaf.text : fmt::format("uint({})", leaf.text);
}

std::string Expressions::expand(std::string_view pattern, ValueType type, Spread spread, int depth) {
  std::string text, last;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '$') {
      text += pattern[at] == '@' ? dice_.pick(relations) : pattern.substr(at, 1);
      continue;
    }
    switch (pattern[++at]) {
      case 'T': text += type.name(); break;
      case 'k': text += constant(type); break;
      case 'v': text += last = value(type, spread, depth); break;
      case 'w': text += last = exact_float(type, spread, depth); break;
      case '=': text += last; break;
      case 'b': text += value(bool_type, spread, depth); break;
      case 'u': text += value(uint_type, spread, depth); break;
      case 'f': text += value(float_type, spread, depth); break;
      case 'e': text += value({type.kind, type.bits}, spread, depth); break;
      case 'I': text += any_scalar(false, "$v", spread, depth); break;
      case 'F': text += any_scalar(true, "$v", spread, depth); break;
      case 'W': text += any_scalar(true, "$w", spread, depth); break;
      case 'M': text += fmt::format("{}({:#x}ul)", type.name(), ~uint64_t{0} >> (65 - type.bits)); break;
      default:
        text += dice_.chance(70) ? std::to_string(dice_.below(type.bits))
                                 : fmt::format("low({}, {})", value(uint_type, spread, depth - 1), type.bits - 1);
    }
  }
  return text;
}

std::string Expressions::value(ValueType type, Spread spread, int depth) {
  if (spread == Spread::Divergent && dice_.chance(10)) spread = Spread::Scalar;
  if (depth <= 0 || dice_.chance(15)) return leaf(type, spread, depth);
  if (type == bool_type) return boolean(spread, depth);
  const std::string_view pattern = type.components > 1 && dice_.chance(25)             ? dice_.pick(vector_patterns)
                                   : type.kind == ValueType::Float                     ? dice_.pick(grid_patterns)
                                   : type == uint_type && dice_.chance(35)             ? dice_.pick(uint_patterns)
                                   : type.kind == ValueType::Signed && dice_.chance(8) ? dice_.pick(signed_patterns)
                                   : dice_.chance(2)                                   ? dice_.pick(division_patterns)
                                                                                       : dice_.pick(integer_patterns);
  return expand(pattern, type, spread, depth - 1);
}

std::string Expressions::leaf(ValueType type, Spread spread, int depth) {
  std::vector<const Leaf*> fitting;
  for (const Leaf& candidate : leaves) {
    const bool has_parts = candidate.text.find('$') != std::string::npos;
    if (candidate.type == type && candidate.spread <= spread && (depth >= 0 || !has_parts))
      fitting.insert(fitting.end(), candidate.assignable ? 3 : 1, &candidate);
  }
  if (type == bool_type && (fitting.empty() || dice_.chance(50))) return expand("($v @ $v)", uint_type, spread, -1);
  if (type != bool_type && dice_.chance(12)) return constant(type);
  if (!fitting.empty()) return expand(dice_.pick(fitting)->text, type, spread, -1);
  if (type.components > 1) return expand("$T($e, $e)", type, spread, -1);
  if (type.kind == ValueType::Float) return expand("($T(int(low($u, 63)) - 32) * $T(0.25))", type, spread, -1);
  return expand(type.bits == 64 ? "$T(pack64(uvec2($u, $u)))" : "$T($u)", type, spread, -1);
}

std::string Expressions::constant(ValueType type) {
  if (type.kind == ValueType::Float) {
    constexpr double inline_constants[] = {0, 0.5, 1, 2, 4, -1};
    const double number = dice_.chance(50) ? dice_.pick(inline_constants) : dice_.below(65) * 0.25 - 8;
    return fmt::format("{}({})", type.name(), number);
  }
  const uint64_t bits = dice_.integer(type.bits);
  if (type == uint_type) return fmt::format("{:#x}u", bits);
  return fmt::format("{}({:#x}{})", type.name(), bits, type.bits == 64 ? "ul" : "u");
}

std::string Expressions::exact_float(ValueType type, Spread spread, int depth) {
  if (depth < 0 || dice_.chance(45)) return expand(dice_.pick(product_patterns), type, spread, depth - 1);
  // At most three modifiers, which leave a half within its range and its precision.
  return expand(dice_.pick(modifier_patterns), type, spread, std::min(depth, 2) - 1);
}

std::string Expressions::any_scalar(bool is_float, std::string_view pattern, Spread spread, int depth) {
  std::vector<ValueType> fitting = {is_float ? float_type : uint_type};
  std::ranges::copy_if(types, std::back_inserter(fitting), [&](ValueType t) { return t.is_integer() != is_float; });
  const ValueType type = dice_.pick(fitting);
  const std::string text = expand(pattern, type, spread, depth);
  return type.components == 1 ? text : text + (dice_.chance(50) ? ".x" : ".y");
}

std::string Expressions::boolean(Spread spread, int depth) {
  if (dice_.chance(25)) return expand(dice_.pick(logic_patterns), bool_type, spread, depth - 1);
  ValueType type = dice_.pick(types);
  type.components = 1;
  const std::string_view test = type.is_integer() ? dice_.pick(integer_tests) : dice_.pick(float_tests);
  return '(' + expand(test, type, spread, depth - 1) + ')';
}

}  // namespace fossilstat::builtin::proof
