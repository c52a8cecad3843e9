#pragma once

#include "compiler/builtin/backend/passes.h"

// How many waves a SIMD holds at once. They share its VGPRs and LDS, and while one waits for memory another runs. So a
// register costs nothing until it is one too many for the waves that fit, and then it costs a whole wave.
namespace fossilstat::builtin::backend {

// As RADV counts it, a workgroup that has LDS stays on one compute unit, and any other spreads over two.
inline constexpr unsigned simds_per_compute_unit = 2;

// Bytes of LDS that a workgroup is given.
unsigned allocated_lds(const ShaderInfo& info);

// How many waves of the shader a SIMD holds, if each has that many VGPRs.
unsigned resident_waves(const ShaderInfo& info, unsigned vgprs);

// The most VGPRs that a wave may have. A workgroup starts only when all its waves fit on four SIMDs at once.
unsigned launchable_vgprs(const ShaderInfo& info);

// The most VGPRs for temps that cost no more waves than `vgprs` do. Neither counts those that are set aside.
int vgprs_at_same_occupancy(const Program& program, int vgprs);

}  // namespace fossilstat::builtin::backend
