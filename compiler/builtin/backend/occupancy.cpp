#include "compiler/builtin/backend/occupancy.h"

#include <algorithm>

namespace fossilstat::builtin::backend {

unsigned allocated_lds(const ShaderInfo& info) { return round_up(info.shared_bytes, 512); }

unsigned resident_waves(const ShaderInfo& info, unsigned vgprs) {
  constexpr unsigned lds_per_compute_unit = 64 << 10, lds_granule = 1024;
  constexpr unsigned bytes_per_attribute = 48;  // four dwords for each corner of a triangle
  const bool is_fragment = info.stage == Stage::Fragment;
  const unsigned lds =
      round_up(is_fragment ? info.parameters.size() * bytes_per_attribute : info.shared_bytes, lds_granule);
  const unsigned waves = info.target.waves_with_vgprs(vgprs);
  if (lds == 0) return waves;
  const unsigned sharing = lds_per_compute_unit / lds * info.target.waves_for(info.workgroup_invocations());
  return std::min(waves, round_up(sharing, simds_per_compute_unit) / simds_per_compute_unit);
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
