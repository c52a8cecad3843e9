#include "compiler/rdna/emulator/arithmetic.h"

namespace fossilstat::rdna::emulator {
namespace {

using isa::Op;

// Sources whose bits an operation only moves, as a mask. The others steer it.
unsigned moved_sources(Op op) {
  using enum Op;
  switch (op) {
    case v_mov_b32:
    case v_bfe_u32:
    case v_bfe_i32:
    case v_bfrev_b32: return 0b001;
    case v_lshlrev_b32:
    case v_lshrrev_b32:
    case v_ashrrev_i32:
    case v_lshlrev_b64:
    case v_lshrrev_b64:
    case v_lshlrev_b16:
    case v_lshrrev_b16: return 0b010;
    case v_xor_b32:
    case v_or_b32:
    case v_pack_b32_f16:
    case v_alignbit_b32:
    case v_alignbyte_b32: return 0b011;
    case v_lshl_or_b32: return 0b101;
    case v_bfi_b32: return 0b110;
    default: return 0;
  }
}

uint64_t integer_result(Op op, const std::array<int64_t, 3>& sources) {
  int64_t result = 0;
  integer_results(op, {.integer = {sources.data(), &sources[1], &sources[2]}}, &result);
  return result;
}

}  // namespace

uint64_t undefined_result(Op op, const std::array<Value, 3>& sources) {
  using enum Op;
  const auto [a, b, c] = sources;
  const uint64_t any = a.undefined | b.undefined | c.undefined;
  if (any == 0) return 0;
  switch (op) {
    case v_not_b32: return any;
    case v_and_b32:
    case v_and_or_b32:
      return ((a.undefined | b.undefined) & (a.bits | a.undefined) & (b.bits | b.undefined)) | c.undefined;
    case v_add_nc_u32:
    case v_sub_nc_u32:
    case v_subrev_nc_u32:
    case v_add3_u32:
    case v_mul_lo_u32:
    case v_mul_u32_u24:
    case v_mad_u32_u24: return any | -any;
    case v_cvt_f32_ubyte0:
    case v_cvt_f32_ubyte1:
    case v_cvt_f32_ubyte2:
    case v_cvt_f32_ubyte3:
      return (any >> 8 * (isa::info(op).code - isa::info(v_cvt_f32_ubyte0).code) & 255) != 0 ? all_lanes : 0;
    case v_cvt_pkrtz_f16_f32:
    case v_cvt_pknorm_i16_f32:
    case v_cvt_pknorm_u16_f32:
    case v_cvt_pk_i16_i32:
    case v_cvt_pk_u16_u32: return (a.undefined != 0 ? 0xffff : 0) | (b.undefined != 0 ? 0xffff0000 : 0);
    case v_perm_b32: {
      const auto permuted = [&](int64_t x, int64_t y) { return integer_result(op, {x, y, int64_t(sources[2].bits)}); };
      return c.undefined != 0 ? all_lanes : permuted(a.undefined, b.undefined) & ~permuted(0, 0);
    }
    default: break;
  }
  std::array<int64_t, 3> stand_ins{};
  for (unsigned i = 0; i < 3; ++i) {
    const bool is_moved = lane_of(moved_sources(op), i);
    if (!is_moved && sources[i].undefined != 0) return all_lanes;
    stand_ins[i] = is_moved ? sources[i].undefined : sources[i].bits;
  }
  return integer_result(op, stand_ins);
}

}  // namespace fossilstat::rdna::emulator
