#include "compiler/builtin/backend/occupancy.h"

#include <algorithm>

namespace fossilstat::builtin::backend {

unsigned allocated_lds(const ShaderInfo& info) { return round_up(info.shared_bytes, 512); }

unsigned resident_waves(const ShaderInfo& info, unsigned vgprs) {
  constexpr unsigned lds_per_simd = 32 << 10, lds_granule = 1024;
  constexpr unsigned bytes_per_attribute = 48;  // four dwords for each corner of a triangle
  unsigned lds_per_wave = 0;
  if (info.stage == Stage::Fragment) lds_per_wave = round_up(info.parameters.size() * bytes_per_attribute, lds_granule);
  if (info.stage != Stage::Fragment)
    lds_per_wave = round_up(info.shared_bytes, lds_granule) / info.target.waves_for(info.workgroup_invocations());
  const unsigned waves = info.target.waves_with_vgprs(vgprs);
  return lds_per_wave == 0 ? waves : std::min(waves, round_up(lds_per_simd, lds_per_wave) / lds_per_wave);
}

unsigned launchable_vgprs(const ShaderInfo& info) {
  constexpr unsigned simds = 4;
  return info.target.vgprs_with_waves(round_up(info.target.waves_for(info.workgroup_invocations()), simds) / simds);
}

int vgprs_at_same_occupancy(const Program& program, int vgprs) {
  const int aside = program.usage.vgprs_set_aside();
  return static_cast<int>(program.info.target.vgprs_with_waves(resident_waves(program.info, vgprs + aside))) - aside;
}

}  // namespace fossilstat::builtin::backend
