#include <algorithm>
#include <optional>

#include "compiler/rdna/emulator/arithmetic.h"
#include "compiler/rdna/emulator/units.h"

namespace fossilstat::rdna::emulator {
namespace {

using isa::Op;

Value complement(Value a) { return {~a.bits, a.undefined}; }
// A defined zero decides a bit whatever the other is, which is how lane masks shed their unused lanes.
Value both(Value a, Value b) {
  return {a.bits & b.bits, (a.undefined | b.undefined) & (a.bits | a.undefined) & (b.bits | b.undefined)};
}
Value either(Value a, Value b) { return complement(both(complement(a), complement(b))); }
// Undefined bits cancel, so that an exchange by three of these carries them across.
Value differing(Value a, Value b) { return {a.bits ^ b.bits, a.undefined ^ b.undefined}; }

uint64_t whole_quads(uint64_t lanes) {
  return ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & 0x1111111111111111) * 15;
}

uint64_t doubled_bits(uint64_t bits) {
  uint64_t doubled = 0;
  for (unsigned i = 0; i < 32; ++i) doubled |= (bits >> i & 1) * 3 << 2 * i;
  return doubled;
}

Value nonzero(Value value) { return {value.bits != 0, (value.bits & ~value.undefined) == 0 && value.undefined != 0}; }

int64_t scalar_field(uint64_t value, uint64_t control, unsigned width, bool is_signed) {
  const unsigned offset = control & (width - 1), count = std::min<unsigned>(control >> 16 & 127, 64);
  if (is_signed) return sign_extend(static_cast<int64_t>(value) >> offset, count);
  return value >> offset & low_bits(count);
}

// Operations in which a result bit depends on few source bits. The saveexec forms get exec as `b`.
std::optional<Value> scalar_bitwise(Op op, Value a, Value b) {
  using enum Op;
  switch (op) {
    case s_mov_b32:
    case s_mov_b64:
    case s_movk_i32: return a;
    case s_not_b32:
    case s_not_b64: return complement(a);
    case s_and_b32:
    case s_and_b64:
    case s_and_saveexec_b32:
    case s_and_saveexec_b64: return both(a, b);
    case s_or_b32:
    case s_or_b64:
    case s_or_saveexec_b32:
    case s_or_saveexec_b64: return either(a, b);
    case s_xor_b32:
    case s_xor_b64:
    case s_xor_saveexec_b32:
    case s_xor_saveexec_b64: return differing(a, b);
    case s_andn2_b32:
    case s_andn2_b64:
    case s_andn2_saveexec_b32:
    case s_andn2_saveexec_b64:
    case s_andn2_wrexec_b32:
    case s_andn2_wrexec_b64: return both(a, complement(b));
    case s_orn2_b32:
    case s_orn2_b64:
    case s_orn2_saveexec_b32:
    case s_orn2_saveexec_b64: return either(a, complement(b));
    case s_andn1_saveexec_b32:
    case s_andn1_saveexec_b64:
    case s_andn1_wrexec_b32:
    case s_andn1_wrexec_b64: return both(complement(a), b);
    case s_orn1_saveexec_b32:
    case s_orn1_saveexec_b64: return either(complement(a), b);
    case s_nand_b32:
    case s_nand_b64:
    case s_nand_saveexec_b32:
    case s_nand_saveexec_b64: return complement(both(a, b));
    case s_nor_b32:
    case s_nor_b64:
    case s_nor_saveexec_b32:
    case s_nor_saveexec_b64: return complement(either(a, b));
    case s_xnor_b32:
    case s_xnor_b64:
    case s_xnor_saveexec_b32:
    case s_xnor_saveexec_b64: return complement(differing(a, b));
    case s_wqm_b32:
    case s_wqm_b64: return Value{whole_quads(a.bits), whole_quads(a.undefined)};
    default: return std::nullopt;
  }
}

// Operations that only move the bits of their first source, as the second says.
bool moves_scalar_bits(Op op) {
  using enum Op;
  constexpr std::array moves = {s_lshl_b32, s_lshl_b64, s_lshr_b32, s_lshr_b64, s_ashr_i32,    s_ashr_i64,
                                s_bfe_u32,  s_bfe_i32,  s_bfe_u64,  s_bfe_i64,  s_sext_i32_i8, s_sext_i32_i16};
  return std::ranges::find(moves, op) != moves.end();
}

struct ScalarResult {
  ScalarResult(uint64_t result) : bits(result) {}
  ScalarResult(uint64_t result, bool condition) : bits(result), scc(condition) {}

  uint64_t bits;
  std::optional<bool> scc;  // where it is not whether the result is nonzero
};

// Sources come extended according to their type. `width` is the first one's.
ScalarResult scalar_arithmetic(Op op, uint64_t a, uint64_t b, uint64_t old, uint64_t carry, unsigned width) {
  using enum Op;
  const auto sa = static_cast<int64_t>(a), sb = static_cast<int64_t>(b);
  const auto with_carry = [](uint64_t sum) { return ScalarResult(sum, sum >> 32 != 0); };
  const auto with_overflow = [](int64_t sum) { return ScalarResult(sum, sum != static_cast<int32_t>(sum)); };
  const unsigned shift = b & (width - 1);
  switch (op) {
    case s_add_u32: return with_carry(a + b);
    case s_addc_u32: return with_carry(a + b + carry);
    case s_sub_u32: return with_carry(a - b);
    case s_subb_u32: return with_carry(a - b - carry);
    case s_add_i32: return with_overflow(sa + sb);
    case s_sub_i32: return with_overflow(sa - sb);
    case s_addk_i32: return with_overflow(sign_extend(old, 32) + sa);
    case s_lshl1_add_u32: return with_carry((a << 1) + b);
    case s_lshl2_add_u32: return with_carry((a << 2) + b);
    case s_lshl3_add_u32: return with_carry((a << 3) + b);
    case s_lshl4_add_u32: return with_carry((a << 4) + b);
    case s_min_i32:
    case s_min_u32: return {sa < sb ? a : b, sa < sb};
    case s_max_i32:
    case s_max_u32: return {sa > sb ? a : b, sa > sb};
    case s_mul_i32: return a * b;
    case s_mulk_i32: return old * a;
    case s_mul_hi_u32:
    case s_mul_hi_i32: return a * b >> 32;
    case s_abs_i32: return std::abs(sa);
    case s_absdiff_i32: return std::abs(sign_extend(a - b, 32));
    case s_lshl_b32:
    case s_lshl_b64: return a << shift;
    case s_lshr_b32:
    case s_lshr_b64: return a >> shift;
    case s_ashr_i32:
    case s_ashr_i64: return sa >> shift;
    case s_bfm_b32: return low_bits(a & 31) << (b & 31);
    case s_bfm_b64: return low_bits(a & 63) << (b & 63);
    case s_bfe_u32:
    case s_bfe_u64: return scalar_field(a, b, width, false);
    case s_bfe_i32:
    case s_bfe_i64: return scalar_field(a, b, width, true);
    case s_pack_ll_b32_b16: return (a & 0xffff) | (b & 0xffff) << 16;
    case s_pack_lh_b32_b16: return (a & 0xffff) | (b & 0xffff0000);
    case s_pack_hh_b32_b16: return a >> 16 | (b & 0xffff0000);
    case s_brev_b32:
    case s_brev_b64: return reverse_bits(a, width);
    case s_bcnt0_i32_b32:
    case s_bcnt0_i32_b64: return width - std::popcount(a);
    case s_bcnt1_i32_b32:
    case s_bcnt1_i32_b64: return std::popcount(a);
    case s_ff0_i32_b32:
    case s_ff0_i32_b64: return first_bit(~a & low_bits(width));
    case s_ff1_i32_b32:
    case s_ff1_i32_b64: return first_bit(a);
    case s_flbit_i32_b32:
    case s_flbit_i32_b64: return leading_bit(a, width);
    case s_flbit_i32:
    case s_flbit_i32_i64: return leading_bit(sa < 0 ? ~a : a, width);
    case s_bitreplicate_b64_b32: return doubled_bits(a);
    case s_sext_i32_i8: return sign_extend(a, 8);
    case s_sext_i32_i16: return sign_extend(a, 16);
    case s_bitset0_b32: return old & ~(uint64_t{1} << (a & 31));
    case s_bitset0_b64: return old & ~(uint64_t{1} << (a & 63));
    case s_bitset1_b32: return old | uint64_t{1} << (a & 31);
    case s_bitset1_b64: return old | uint64_t{1} << (a & 63);
    case s_bitcmp0_b32:
    case s_bitcmp0_b64: return {0, (a >> shift & 1) == 0};
    case s_bitcmp1_b32:
    case s_bitcmp1_b64: return {0, (a >> shift & 1) != 0};
    default: break;
  }
  const isa::OpInfo& info = isa::info(op);
  if (info.condition == 0) throw lacks("this instruction");
  return {0, holds(info.condition, sa, sb)};
}

class ScalarUnit {
 public:
  ScalarUnit(Wave& wave, const isa::Instruction& in)
      : wave_(wave), in_(in), op_(isa::info(in.op)), size_(isa::dwords(op_.result)) {
    for (unsigned i = 0; i < op_.source_count; ++i) {
      const Value value = wave.read_source(in, i);
      const bool extends = op_.sources[i] == isa::Type::I32;
      source_[i] =
          extends ? Value{uint64_t(sign_extend(value.bits, 32)), uint64_t(sign_extend(value.undefined, 32))} : value;
    }
    if (op_.format == isa::Format::Sopk) source_[op_.source_count].bits = in.mods.offset;
    if (op_.has(isa::flag::writes_exec)) source_[1] = wave.read(isa::exec, size_);
    if (op_.has(isa::flag::tied)) old_ = wave.read(in.dst, size_);
  }

  void run() {
    using enum Op;
    switch (in_.op) {
      case s_waitcnt_vscnt: return wave_.counters.wait_for_stores(source_[0].bits + source_[1].bits);
      case s_setreg_b32: return set_register();
      case s_getpc_b64: return finish({code_address + 4 * wave_.position});
      case s_setpc_b64: wave_.position = (wave_.need(source_[0], "the jump's target") - code_address) / 4; return;
      case s_swappc_b64: throw lacks("calls");
      case s_getreg_b32: return finish({});  // shaders read only clocks with it, and time stands still
      case s_cselect_b32:
      case s_cselect_b64: return select(source_[1]);
      case s_cmov_b32:
      case s_cmov_b64:
      case s_cmovk_i32: return select(old_);
      default: break;
    }
    if (const auto result = scalar_bitwise(in_.op, source_[0], source_[1])) return finish(*result);
    arithmetic();
  }

 private:
  void set_register() {
    const unsigned half = in_.mods.offset - isa::flat_scratch_lo;
    if (half > 1) throw lacks("this hardware register");
    wave_.flat_scratch[half] = source_[0];
  }

  void select(Value otherwise) {
    Value result = wave_.scc.bits != 0 ? source_[0] : otherwise;
    if (wave_.scc.undefined != 0) result.undefined = all_lanes;
    finish(result);
  }

  void arithmetic() {
    const auto [a, b] = source_;
    const Value carry = op_.has(isa::flag::reads_scc) ? wave_.scc : Value{};
    const unsigned width = 32 * std::max(isa::dwords(op_.sources[0]), 1U);
    const auto compute = [&](uint64_t x, uint64_t y) {
      return scalar_arithmetic(in_.op, x, y, old_.bits, carry.bits, width);
    };
    const ScalarResult result = compute(a.bits, b.bits);

    uint64_t undefined = a.undefined | b.undefined | old_.undefined | carry.undefined;
    if (op_.name.starts_with("s_pack"))
      undefined = compute(a.undefined, b.undefined).bits;
    else if (moves_scalar_bits(in_.op) && b.undefined == 0)
      undefined = compute(a.undefined, b.bits).bits;
    else if (op_.name.starts_with("s_bitcmp") && b.undefined == 0)
      undefined = a.undefined >> (b.bits & (width - 1)) & 1;
    else if (op_.name.starts_with("s_add") || op_.name.starts_with("s_sub") || in_.op == Op::s_mul_i32)
      undefined |= -undefined;
    else if (undefined != 0)
      undefined = all_lanes;
    finish({result.bits, undefined});
    if (result.scc) wave_.scc = {*result.scc, undefined != 0};
  }

  void finish(Value result) {
    if (size_ == 1) result = result.dword(0);
    if (op_.has(isa::flag::writes_scc)) wave_.scc = nonzero(result);
    wave_.write(
        in_.dst,
        op_.has(isa::flag::writes_exec) && op_.name.find("saveexec") != std::string_view::npos ? source_[1] : result,
        size_);
    if (op_.has(isa::flag::writes_exec)) wave_.write(isa::exec, result, size_);
  }

  Wave& wave_;
  const isa::Instruction& in_;
  const isa::OpInfo& op_;
  unsigned size_;
  std::array<Value, 2> source_;
  Value old_;
};

}  // namespace

void run_scalar(Wave& wave, const isa::Instruction& instruction) { ScalarUnit(wave, instruction).run(); }

}  // namespace fossilstat::rdna::emulator
