#pragma once

#include <algorithm>
#include <cstdint>

namespace fossilstat::builtin {

constexpr unsigned round_up(unsigned value, unsigned step) { return (value + step - 1) / step * step; }

// The machine as one shader sees it. RDNA2 runs waves of 32 lanes or of 64 out of the same registers, so a SIMD has
// twice as many VGPRs for the narrow ones.
struct Target {
  unsigned wave_size;
  unsigned vgprs_per_simd;
  unsigned vgpr_granule;  // a wave is given a multiple of this
  unsigned waves_per_simd = 16;
  unsigned sgprs = 104, vgprs = 256;  // the most that a shader's values may take

  constexpr unsigned mask_dwords() const { return wave_size / 32; }
  constexpr unsigned waves_for(unsigned invocations) const { return round_up(invocations, wave_size) / wave_size; }

  // How many waves a SIMD's VGPRs hold if each uses that many, and the most that each of that many waves may use.
  constexpr unsigned waves_with_vgprs(unsigned used) const {
    return std::min(waves_per_simd, vgprs_per_simd / round_up(std::max(used, 1U), vgpr_granule));
  }
  constexpr unsigned vgprs_with_waves(unsigned waves) const {
    return std::min(vgprs_per_simd / std::max(waves, 1U) / vgpr_granule * vgpr_granule, vgprs);
  }
};

inline constexpr Target wave32{.wave_size = 32, .vgprs_per_simd = 1024, .vgpr_granule = 16};
inline constexpr Target wave64{.wave_size = 64, .vgprs_per_simd = 512, .vgpr_granule = 8};

}  // namespace fossilstat::builtin
