#pragma once

#include "compiler/builtin/abi/target.h"
#include "compiler/builtin/mir/operand.h"

namespace fossilstat::builtin::mir {

// A divergent boolean has a bit for each lane, so its class and the instructions that work on it follow the wave's
// size. The bits of inactive lanes may be anything. A uniform boolean is an s1 that holds 0 or 1.
struct LaneMasks {
  RegClass rc;
  Operand exec, all, none;
  isa::Op s_mov, s_not, s_wqm, s_ff1, s_lshl, s_cselect, s_cmp_eq;
  isa::Op s_and, s_or, s_xor, s_andn2, s_orn2, s_nand, s_nor, s_xnor;
  isa::Op s_and_saveexec, s_or_saveexec, s_andn1_saveexec;

  constexpr Operand constant(uint64_t lanes) const { return {Operand::Kind::Constant, lanes & all.bits, rc}; }
};

#define LANE_MASKS(bits, make_constant)                                                                            \
  {                                                                                                                \
    sgprs((bits) / 32), physical(isa::exec, (bits) / 32), make_constant(UINT##bits##_MAX), make_constant(0),       \
        isa::Op::s_mov_b##bits, isa::Op::s_not_b##bits, isa::Op::s_wqm_b##bits, isa::Op::s_ff1_i32_b##bits,        \
        isa::Op::s_lshl_b##bits, isa::Op::s_cselect_b##bits, isa::Op::s_cmp_eq_u##bits, isa::Op::s_and_b##bits,    \
        isa::Op::s_or_b##bits, isa::Op::s_xor_b##bits, isa::Op::s_andn2_b##bits, isa::Op::s_orn2_b##bits,          \
        isa::Op::s_nand_b##bits, isa::Op::s_nor_b##bits, isa::Op::s_xnor_b##bits, isa::Op::s_and_saveexec_b##bits, \
        isa::Op::s_or_saveexec_b##bits, isa::Op::s_andn1_saveexec_b##bits                                          \
  }
inline constexpr LaneMasks masks_of_32 = LANE_MASKS(32, constant), masks_of_64 = LANE_MASKS(64, constant64);
#undef LANE_MASKS

constexpr const LaneMasks& lane_masks(unsigned wave_size) { return wave_size == 32 ? masks_of_32 : masks_of_64; }

}  // namespace fossilstat::builtin::mir
