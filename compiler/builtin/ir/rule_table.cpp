#include <bit>
#include <cmath>

#include "compiler/builtin/ir/fold.h"
#include "compiler/builtin/ir/rules.h"

namespace fossilstat::builtin::ir {
namespace {

bool b_is_power_of_two(const Match& m) { return std::has_single_bit(m.bits('b')); }
bool b_is_positive_power_of_two(const Match& m) {
  return b_is_power_of_two(m) && sign_extend(m.bits('b'), m.width('b')) > 0;
}
bool neither_is_negative(const Match& m) { return ((m.possible('a') | m.possible('b')) >> (m.width('a') - 1)) == 0; }
bool a_is_not_negative(const Match& m) { return (m.possible('a') >> (m.width('a') - 1)) == 0; }
bool mask_keeps_all(const Match& m) { return (m.possible('a') & ~m.bits('b')) == 0; }
bool mask_keeps_none(const Match& m) { return (m.possible('a') & m.bits('b')) == 0; }
bool a_is_below_b(const Match& m) { return m.largest('a') < m.bits('b'); }
bool a_is_at_most_b(const Match& m) { return m.largest('a') <= m.bits('b'); }
bool b_is_negative(const Match& m) { return m.bits('b') >> (m.width('b') - 1) != 0; }
bool b_crosses_halves(const Match& m) { return (m.bits('b') & 32) != 0; }
bool field_is_in_low_half(const Match& m) { return m.bits('b') + m.type.bits <= 32; }
bool b_keeps_result(const Match& m) {
  return m.type.bits < m.width('a') && (~m.bits('b') & width_mask(m.type.bits)) == 0;
}
bool c_covers_result(const Match& m) { return m.type.bits <= m.bits('c') && m.bits('c') < 32; }
bool can_be_an_offset(const Match& m) { return m.type == b32 && mask_keeps_none(m); }
bool b_is_a_count(const Match& m) { return m.bits('b') < m.width('a'); }
bool shifts_out_all(const Match& m) { return b_is_a_count(m) && (m.possible('a') >> m.bits('b')) == 0; }
bool shifts_add_up(const Match& m) { return m.bits('b') + m.bits('c') < m.width('a'); }
bool b_keeps_count(const Match& m) { return (m.bits('b') & (m.width('a') - 1)) == m.width('a') - 1; }
bool c_masks_a_field(const Match& m) {
  return std::has_single_bit(m.bits('c') + 1) && m.bits('b') + std::popcount(m.bits('c')) < 32;
}
bool field_ends_the_word(const Match& m) {
  return m.bits('b') < 32 && m.bits('c') < 32 && m.bits('b') + m.bits('c') == 32;
}
bool c_is_a_width(const Match& m) { return m.bits('c') < 32; }
bool shifts_cut_a_field(const Match& m) { return m.bits('b') != 0 && m.bits('b') <= m.bits('c') && m.bits('c') < 32; }
bool keeps_width(const Match& m) { return m.type.bits == m.width('a'); }
bool narrows(const Match& m) { return m.type.bits <= m.width('a'); }
bool is_not_double(const Match& m) { return m.type != b64; }
bool is_not_boolean(const Match& m) { return m.type != b1; }
Value without_sign(const Match& m, char name) {
  Value value = m.values[name - 'a'];
  while (m.shader[value].op == Op::FNeg || m.shader[value].op == Op::FAbs) value = m.shader.operand(value, 0);
  return value;
}
// Each factor, a and b, is replaced by zero where the other, tested as d and c, is zero.
bool factors_guard_each_other(const Match& m) {
  return without_sign(m, 'a') == without_sign(m, 'd') && without_sign(m, 'b') == without_sign(m, 'c');
}
bool guard_of_b_is_idle(const Match& m) {
  return without_sign(m, 'a') == without_sign(m, 'd') && std::isfinite(decode_float(m.bits('b'), m.width('b')));
}
// Gathering constants must not overflow or vanish where the steps would not have.
bool constants_are_moderate(const Match& m) {
  const double limit = m.type == b16 ? 0x1p7 : 0x1p40;
  const auto is_moderate = [&](char name) {
    const double magnitude = decode_float(m.bits(name) & width_mask(m.type.bits - 1), m.type.bits);
    return magnitude < limit && magnitude > 1 / limit;
  };
  return is_moderate('b') && is_moderate('c');
}
// Adding and subtracting a large constant is how programs round, and that must survive.
bool constants_are_small(const Match& m) {
  const double limit = m.type == b16 ? 0x1p3 : 0x1p10;
  return decode_float(m.bits('b') & width_mask(m.type.bits - 1), m.type.bits) < limit;
}

constexpr Rule rule_table[] = {
    // Integers.
    {"iadd(a, 0)", "a"},
    {"iadd(iadd(a, #b), #c)", "iadd(a, iadd(b, c))"},
    {"iadd(isub(#a, b), #c)", "isub(iadd(a, c), b)"},
    {"iadd(a, isub(0, b))", "isub(a, b)"},
    {"iadd(isub(a, b), b)", "a"},
    {"iadd(sdot4(a, b, 0), c@32)", "sdot4(a, b, c)"},
    {"iadd(udot4(a, b, 0), c@32)", "udot4(a, b, c)"},
    {"isub(a, a)", "0"},
    {"isub(a, #b)", "iadd(a, isub(0, b))"},
    {"isub(a, isub(0, b))", "iadd(a, b)"},
    {"isub(iadd(a, b), a)", "b"},
    {"isub(a, iadd(a, b))", "isub(0, b)"},
    {"isub(a, isub(a, b))", "b"},
    {"isub(#a, iadd(b, #c))", "isub(isub(a, c), b)"},
    {"imul(a, 0)", "0"},
    {"imul(a, -1)", "isub(0, a)"},
    {"imul(imul(a, #b), #c)", "imul(a, imul(b, c))"},
    {"imul(shl(a, #b), #c)", "imul(a, shl(c, b))"},
    {"imul(a, #b)", "shl(a, find_lsb(b))", b_is_power_of_two},
    // Constants move outwards, to where an address can absorb them and neighbouring addresses share the rest.
    {"imul(iadd(a, #b), #c)", "iadd(imul(a, c), imul(b, c))"},
    {"shl(iadd(a, #b), #c)", "iadd(shl(a, c), shl(b, c))"},
    {"umul_high(a, 0)", "0"},
    {"umul_high(a, 1)", "0"},
    {"udiv(a, #b)", "ushr(a, find_lsb(b))", b_is_power_of_two},
    {"umod(a, #b)", "and(a, iadd(b, -1))", b_is_power_of_two},
    {"udiv(a, #b)", "0", a_is_below_b},
    {"umod(a, #b)", "a", a_is_below_b},
    {"idiv(a, 1)", "a"},
    {"idiv(a, b)", "udiv(a, b)", neither_is_negative},
    {"irem(a, b)", "umod(a, b)", neither_is_negative},
    {"imod(a, b)", "umod(a, b)", neither_is_negative},
    {"imod(a, #b)", "and(a, iadd(b, -1))", b_is_positive_power_of_two},
    {"iabs(iabs(a))", "iabs(a)"},
    {"iabs(isub(0, a))", "iabs(a)"},
    {"iabs(a)", "a", a_is_not_negative},
    {"imin(a, a)", "a"},
    {"imax(a, a)", "a"},
    {"umin(a, a)", "a"},
    {"umax(a, a)", "a"},
    {"umin(a, 0)", "0"},
    {"umin(a, #b)", "a", a_is_at_most_b},
    {"imin(a, #b)", "umin(a, b)", neither_is_negative},
    {"umax(a, 0)", "a"},
    {"imax(a, 0)", "a", a_is_not_negative},
    {"imin(imin(a, #b), #c)", "imin(a, imin(b, c))"},
    {"imax(imax(a, #b), #c)", "imax(a, imax(b, c))"},
    {"umin(umin(a, #b), #c)", "umin(a, umin(b, c))"},
    {"umax(umax(a, #b), #c)", "umax(a, umax(b, c))"},

    // Bits and booleans.
    {"and(a, a)", "a"},
    {"and(a, not(a))", "0"},
    {"and(a, #b)", "a", mask_keeps_all},
    {"and(a, #b)", "0", mask_keeps_none},
    {"and(and(a, #b), #c)", "and(a, and(b, c))"},
    {"and(and(a, b), a)", "and(a, b)"},
    {"and(or(a, b), a)", "a"},
    {"and(not(a), not(b))", "not(or(a, b))"},
    {"and(ushr(a@32, #b), #c)", "ubfe(a, b, bit_count(c))", c_masks_a_field},
    {"and(ishr(a@32, #b), #c)", "ubfe(a, b, bit_count(c))", c_masks_a_field},
    {"and(select(a, -1, 0), b)", "select(a, b, 0)", is_not_boolean},
    {"and(ieq(a@32, 0), ieq(b@32, 0))", "ieq(or(a, b), 0)"},
    {"or(a, a)", "a"},
    {"or(a, 0)", "a"},
    {"or(a, -1)", "-1"},
    {"or(a, #b)", "iadd(a, b)", can_be_an_offset},
    {"or(a, not(a))", "-1"},
    {"or(or(a, #b), #c)", "or(a, or(b, c))"},
    {"or(or(a, b), a)", "or(a, b)"},
    {"or(and(a, b), a)", "a"},
    {"or(not(a), not(b))", "not(and(a, b))"},
    {"or(select(a, #b, 0), select(c, #b, 0))", "select(or(a, c), b, 0)"},
    {"xor(a, a)", "0"},
    {"xor(a, 0)", "a"},
    {"xor(a, -1)", "not(a)"},
    {"xor(xor(a, #b), #c)", "xor(a, xor(b, c))"},
    {"xor(xor(a, b), a)", "b"},
    {"not(not(a))", "a"},
    {"not(ieq(a, b))", "ine(a, b)"},
    {"not(ine(a, b))", "ieq(a, b)"},
    {"not(ilt(a, b))", "ige(a, b)"},
    {"not(ige(a, b))", "ilt(a, b)"},
    {"not(ult(a, b))", "uge(a, b)"},
    {"not(uge(a, b))", "ult(a, b)"},

    // Shifts and fields.
    {"shl(a, 0)", "a"},
    {"shl(0, a)", "0"},
    {"shl(shl(a, #b), #c)", "shl(a, iadd(b, c))", shifts_add_up},
    {"shl(imul(a, #b), #c)", "imul(a, shl(b, c))"},
    {"shl(ushr(a, #b), #b)", "and(a, shl(-1, b))"},
    {"shl(a, and(c, #b))", "shl(a, c)", b_keeps_count},
    {"ushr(a, 0)", "a"},
    {"ushr(0, a)", "0"},
    {"ushr(a, #b)", "0", shifts_out_all},
    {"ushr(ushr(a, #b), #c)", "ushr(a, iadd(b, c))", shifts_add_up},
    {"ushr(shl(a, #b), #b)", "and(a, ushr(-1, b))"},
    {"ushr(shl(a@32, #b), #c)", "ubfe(a, isub(c, b), isub(32, c))", shifts_cut_a_field},
    {"ushr(a, and(c, #b))", "ushr(a, c)", b_keeps_count},
    {"ishr(a, 0)", "a"},
    {"ishr(a, b)", "ushr(a, b)", a_is_not_negative},
    {"ishr(ishr(a, #b), #c)", "ishr(a, iadd(b, c))", shifts_add_up},
    {"ishr(shl(a@32, #b), #c)", "ibfe(a, isub(c, b), isub(32, c))", shifts_cut_a_field},
    {"ishr(a, and(c, #b))", "ishr(a, c)", b_keeps_count},
    {"shl(a@64, #b)", "pack64(0, shl(low(a), b))", b_crosses_halves},
    {"ushr(a@64, #b)", "pack64(ushr(high(a), b), 0)", b_crosses_halves},
    {"ishr(a@64, #b)", "pack64(ishr(high(a), b), ishr(high(a), 31))", b_crosses_halves},
    {"ubfe(a, 0, #c)", "and(a, not(shl(-1, c)))", c_is_a_width},
    {"ubfe(a, #b, #c)", "ushr(a, b)", field_ends_the_word},
    {"ibfe(a, #b, #c)", "ishr(a, b)", field_ends_the_word},

    // Integer comparisons.
    {"ine(a@1, b)", "xor(a, b)"},
    {"ieq(a@1, b)", "not(xor(a, b))"},
    {"ieq(a, a)", "1"},
    {"ine(a, a)", "0"},
    {"ieq(iadd(a, #b), #c)", "ieq(a, isub(c, b))"},
    {"ine(iadd(a, #b), #c)", "ine(a, isub(c, b))"},
    {"ieq(isub(a, b), 0)", "ieq(a, b)"},
    {"ine(isub(a, b), 0)", "ine(a, b)"},
    {"ieq(a, #b)", "0", a_is_below_b},
    {"ine(a, #b)", "1", a_is_below_b},
    {"ilt(a, a)", "0"},
    {"ige(a, a)", "1"},
    {"ult(a, a)", "0"},
    {"uge(a, a)", "1"},
    {"ult(a, 0)", "0"},
    {"uge(a, 0)", "1"},
    {"ult(a, #b)", "1", a_is_below_b},
    {"uge(a, #b)", "0", a_is_below_b},
    {"ilt(a, #b)", "ult(a, b)", neither_is_negative},
    {"ige(a, #b)", "uge(a, b)", neither_is_negative},

    // Selections.
    {"select(1, a, b)", "a"},
    {"select(0, a, b)", "b"},
    {"select(a, b, b)", "b"},
    {"select(a, ?b, c)", "c"},
    {"select(a, b, ?c)", "b"},
    {"select(?a, b, c)", "c"},
    {"select(not(a), b, c)", "select(a, c, b)"},
    {"select(a, select(a, b, c), d)", "select(a, b, d)"},
    {"select(a, b, select(a, c, d))", "select(a, b, d)"},
    {"select(a, select(b, #c, #d), d)", "select(and(a, b), c, d)"},
    {"select(a, #c, select(b, c, #d))", "select(or(a, b), c, d)"},
    {"select(ieq(a, b), a, b)", "b"},
    {"select(ine(a, b), a, b)", "a"},
    {"select@1(a, 1, b)", "or(a, b)"},
    {"select@1(a, a, b)", "or(a, b)"},
    {"select@1(a, 0, b)", "and(not(a), b)"},
    {"select@1(a, b, 0)", "and(a, b)"},
    {"select@1(a, b, a)", "and(a, b)"},
    {"select@1(a, b, 1)", "or(not(a), b)"},
    {"select(ilt(a, b), a, b)", "imin(a, b)"},
    {"select(ilt(a, b), b, a)", "imax(a, b)"},
    {"select(ige(a, b), a, b)", "imax(a, b)"},
    {"select(ige(a, b), b, a)", "imin(a, b)"},
    {"select(uge(a, b), a, b)", "umax(a, b)"},
    {"select(uge(a, b), b, a)", "umin(a, b)"},
    {"select(ilt(a, 0), isub(0, a), a)", "iabs(a)"},
    {"select(ult(a, b), a, b)", "umin(a, b)"},
    {"select(ult(a, b), b, a)", "umax(a, b)"},

    // Floats.
    {"fsub(a, b)", "fadd(a, fneg(b))"},
    {"fdiv(a, b)", "fmul(a, frcp(b))", is_not_double},
    {"~fdiv(a, b)", "fmul(a, frcp(b))"},
    {"~fadd(a, 0.0)", "a"},
    {"~fadd(a, -0.0)", "a"},
    {"~fadd(a, fneg(a))", "0.0"},
    {"~fadd(fadd(a, #b), #c)", "fadd(a, fadd(b, c))", constants_are_small},
    {"~fadd(fneg(fadd(a, #b)), #c)", "fadd(fneg(a), fadd(fneg(b), c))", constants_are_small},
    {"~fadd(a, fneg(ffloor(a)))", "ffract(a)"},
    // A mix by a step.
    {"~fadd(a, select(c, fadd(b, fneg(a)), 0.0))", "select(c, b, a)"},
    {"~fadd(a, select(c, 0.0, fadd(b, fneg(a))))", "select(c, a, b)"},
    {"~fmul(a, 0.0)", "0.0"},
    {"~fmul(a, -0.0)", "0.0"},
    {"~fmul(a, 1.0)", "a"},
    {"~fmul(a, -1.0)", "fneg(a)"},
    {"fmul(fneg(a), fneg(b))", "fmul(a, b)"},
    // Signs move out of a product by a constant, so that a * K and a * -K are one value.
    {"fmul(fneg(a), #b)", "fneg(fmul(a, b))"},
    {"fmul(a, #b)", "fneg(fmul(a, fneg(b)))", b_is_negative},
    {"fmul(fabs(a), fabs(a))", "fmul(a, a)"},
    {"~fmul(fmul(a, #b), #c)", "fmul(a, fmul(b, c))", constants_are_moderate},
    {"~fmul(fmul(fmul(a, #b), d), #c)", "fmul(fmul(a, d), fmul(b, c))", constants_are_moderate},
    {"~fmul(select(a, 1.0, 0.0), b)", "select(a, b, 0.0)"},
    {"~fmul(select(a, 0.0, 1.0), b)", "select(a, 0.0, b)"},
    // How Direct3D 9's multiplication reaches Vulkan.
    {"^fmul@32(select(feq(c, 0.0), 0.0, a), select(feq(d, 0.0), 0.0, b))", "fmulz(a, b)", factors_guard_each_other},
    {"^ffma@32(select(feq(c, 0.0), 0.0, a), select(feq(d, 0.0), 0.0, b), e)", "ffmaz(a, b, e)",
     factors_guard_each_other},
    {"^fmul(a, select(feq(d, 0.0), 0.0, #b))", "fmul(a, b)", guard_of_b_is_idle},
    {"^ffma(a, select(feq(d, 0.0), 0.0, #b), e)", "ffma(a, b, e)", guard_of_b_is_idle},
    {"^ffma(select(feq(d, 0.0), 0.0, #b), a, e)", "ffma(a, b, e)", guard_of_b_is_idle},
    {"~ffma(0.0, a, b)", "b"},
    {"~ffma(a, 0.0, b)", "b"},
    {"~ffma(a, b, 0.0)", "fmul(a, b)"},
    {"~ffma(#a, #b, c)", "fadd(fmul(a, b), c)"},
    {"ffma(1.0, a, b)", "fadd(a, b)"},
    {"ffma(a, 1.0, b)", "fadd(a, b)"},
    {"ffma(-1.0, a, b)", "fadd(fneg(a), b)"},
    {"ffma(a, -1.0, b)", "fadd(fneg(a), b)"},
    {"fneg(fneg(a))", "a"},
    {"fabs(fneg(a))", "fabs(a)"},
    {"fabs(fabs(a))", "fabs(a)"},
    {"~fabs(fsat(a))", "fsat(a)"},
    {"~fabs(fmul(a, a))", "fmul(a, a)"},
    {"~fmin(a, a)", "a"},
    {"~fmax(a, a)", "a"},
    {"~fmax(a, fneg(a))", "fabs(a)"},
    {"~fmin(fmax(a, 0.0), 1.0)", "fsat(a)"},
    {"~fmax(fmin(a, 1.0), 0.0)", "fsat(a)"},
    {"~fmin(fmin(a, #b), #c)", "fmin(a, fmin(b, c))"},
    {"~fmax(fmax(a, #b), #c)", "fmax(a, fmax(b, c))"},
    {"fmin(fsat(a), 1.0)", "fsat(a)"},
    {"~fmax(fsat(a), 0.0)", "fsat(a)"},
    {"~fmax(fabs(a), 0.0)", "fabs(a)"},
    {"fsat(fsat(a))", "fsat(a)"},
    {"~fsat(fmax(a, 0.0))", "fsat(a)"},
    {"~fsat(fmin(a, 1.0))", "fsat(a)"},
    {"ffloor(ffloor(a))", "ffloor(a)"},
    {"ffloor(i2f(a))", "i2f(a)"},
    {"ftrunc(ffloor(a))", "ffloor(a)"},
    {"fround_even(ffloor(a))", "ffloor(a)"},
    {"fround_even(fround_even(a))", "fround_even(a)"},
    {"fround_even(i2f(a))", "i2f(a)"},
    {"fround_even(u2f(a))", "u2f(a)"},
    {"~frcp(frcp(a))", "a"},
    {"~frcp(fsqrt(a))", "frsq(a)"},
    {"~frcp(frsq(a))", "fsqrt(a)"},
    {"~frcp(fexp2(a))", "fexp2(fneg(a))"},
    {"~fexp2(flog2(a))", "a"},
    {"~flog2(fexp2(a))", "a"},
    {"~fexp2(fmul(flog2(a), 0.5))", "fsqrt(a)"},
    {"~fexp2(fmul(flog2(a), 2.0))", "fmul(a, a)"},
    {"~fexp2(fmul(flog2(a), 3.0))", "fmul(fmul(a, a), a)"},
    {"~fexp2(fmul(flog2(a), 4.0))", "fmul(fmul(a, a), fmul(a, a))"},
    {"ldexp(a, 0)", "a"},
    {"flt(a, a)", "0"},
    {"~flt(fadd(a, fneg(b)), 0.0)", "flt(a, b)"},
    {"~flt(0.0, fadd(a, fneg(b)))", "flt(b, a)"},
    {"~fge(fadd(a, fneg(b)), 0.0)", "fge(a, b)"},
    {"~fge(0.0, fadd(a, fneg(b)))", "fge(b, a)"},
    // Two comparisons with one bound are one comparison of the extreme.
    {"or(flt(a, c), flt(b, c))", "flt(fmin(a, b), c)"},
    {"or(flt(c, a), flt(c, b))", "flt(c, fmax(a, b))"},
    {"or(fge(a, c), fge(b, c))", "fge(fmax(a, b), c)"},
    {"or(fge(c, a), fge(c, b))", "fge(c, fmin(a, b))"},
    {"flt(fneg(a), fneg(b))", "flt(b, a)"},
    {"flt(fneg(a), #b)", "flt(fneg(b), a)"},
    {"flt(#a, fneg(b))", "flt(b, fneg(a))"},
    {"fge(fneg(a), fneg(b))", "fge(b, a)"},
    {"fge(fneg(a), #b)", "fge(fneg(b), a)"},
    {"fge(#a, fneg(b))", "fge(b, fneg(a))"},
    {"feq(fneg(a), #b)", "feq(a, fneg(b))"},
    {"feq(a, -0.0)", "feq(a, 0.0)"},
    {"feq(fabs(a), 0.0)", "feq(a, 0.0)"},

    // Conversions and halves.
    {"u2u(a)", "a", keeps_width},
    {"i2i(a)", "u2u(a)", narrows},
    {"f2f(a)", "a", keeps_width},
    {"u2u(u2u@32(a))", "u2u(a)", narrows},
    {"u2u(i2i@32(a))", "u2u(a)", narrows},
    {"u2u(and(a, #b))", "u2u(a)", b_keeps_result},
    {"u2u(ubfe(a, #b, #c))", "u2u(ushr(a, b))", c_covers_result},
    {"u2u(low(ushr(a, #b)))", "u2u(ushr(low(a), b))", field_is_in_low_half},
    {"u2u@32(u2u@16(a@32))", "and(a, 65535)"},
    {"u2u@32(u2u@8(a@32))", "and(a, 255)"},
    {"i2i@32(u2u@16(a@32))", "ibfe(a, 0, 16)"},
    {"i2i@32(u2u@8(a@32))", "ibfe(a, 0, 8)"},
    {"u2u@32(a@64)", "low(a)"},
    {"u2u@64(a@32)", "pack64(a, 0)"},
    {"i2i@64(a@32)", "pack64(a, ishr(a, 31))"},
    {"~f2f@16(f2f@32(a@16))", "a"},
    {"~f2f@32(f2f@64(a@32))", "a"},
    {"f2i(ftrunc(a))", "f2i(a)"},
    {"f2u(ftrunc(a))", "f2u(a)"},
    {"f2u(ffloor(a))", "f2u(a)"},
    {"i2f(a)", "u2f(a)", a_is_not_negative},
    {"low(pack64(a, b))", "a"},
    {"high(pack64(a, b))", "b"},
    {"pack64(low(a), high(a))", "a"},
    {"pack32(u2u(a@32), u2u(ushr(a, 16)))", "a"},
    {"u2u@16(pack32(a, b))", "a"},
    {"u2u@16(ushr(pack32(a, b), 16))", "b"},
};

}  // namespace

std::span<const Rule> algebraic_rules() { return rule_table; }

}  // namespace fossilstat::builtin::ir
