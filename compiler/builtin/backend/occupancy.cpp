#include "compiler/builtin/backend/occupancy.h"

#include <algorithm>

namespace fossilstat::builtin::backend {

unsigned allocated_lds(const ShaderInfo& info) { return round_up(info.shared_bytes, 512); }

unsigned resident_waves(const ShaderInfo& info, unsigned vgprs) {
  constexpr unsigned lds_per_simd = 32 << 10, lds_granule = 1024;
  constexpr unsigned bytes_per_attribute = 48;  // four dwords for each corner of a triangle
  unsigned lds_per_wave = 0;
  if (info.stage == Stage::Fragment) lds_per_wave = round_up(info.parameters.size() * bytes_per_attribute, lds_granule);
  if (info.stage == Stage::Compute)
    lds_per_wave =
        round_up(info.shared_bytes, lds_granule) / (round_up(info.workgroup_invocations(), wave_size) / wave_size);
  const unsigned waves = std::min(waves_per_simd, vgprs_per_simd / round_up(std::max(vgprs, 1U), vgpr_granule));
  return lds_per_wave == 0 ? waves : std::min(waves, round_up(lds_per_simd, lds_per_wave) / lds_per_wave);
}

unsigned launchable_vgprs(const ShaderInfo& info) {
  constexpr unsigned lanes_of_four_waves = 4 * wave_size;
  const unsigned waves = round_up(info.workgroup_invocations(), lanes_of_four_waves) / lanes_of_four_waves;
  return std::min(vgprs_per_simd / waves / vgpr_granule * vgpr_granule, allocatable_vgprs);
}

int vgprs_at_same_occupancy(const Program& program, int vgprs) {
  const int aside = program.usage.vgprs_set_aside();
  const unsigned share = vgprs_per_simd / std::max(resident_waves(program.info, vgprs + aside), 1U);
  return static_cast<int>(std::min(share / vgpr_granule * vgpr_granule, allocatable_vgprs)) - aside;
}

}  // namespace fossilstat::builtin::backend
