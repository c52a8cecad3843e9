#include "core/compiler_table.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat {
namespace {

constexpr std::string_view amd_gpus =
    "tahiti pitcairn verde oland hainan bonaire kaveri kabini hawaii tonga iceland carrizo fiji stoney polaris10 "
    "polaris11 polaris12 vegam vega10 vega12 vega20 raven raven2 renoir navi10 navi12 navi14 navi21/sienna_cichlid "
    "navi22/navy_flounder navi23/dimgrey_cavefish navi24/beige_goby vangogh rembrandt/yellow_carp "
    "raphael_mendocino/gfx1036 navi31/gfx1100 navi32/gfx1101 navi33/gfx1102 phoenix/gfx1103_r1 phoenix2/gfx1103_r2 "
    "gfx1150/strix1 gfx1151/strix_halo gfx1152/krackan1 gfx1153 gfx1200 gfx1201";

// The last takes any driver.
constexpr std::array compiler_table = {
    CompilerRow{.name = "builtin", .api = Api::Builtin, .statistics = "radv"},
    CompilerRow{.name = "radv",
                .label = "RADV",
                .manifest = "radeon_",
                .device_mark = "RADV ",
                .shim = "libamdgpu_noop_drm_shim.so",
                .gpu_variable = "AMDGPU_GPU_ID",
                .force_variable = "RADV_FORCE_FAMILY",
                .default_gpu = "navi21",
                .gpus = amd_gpus},
    CompilerRow{.name = "vulkan"},
};

std::vector<std::string> names_for(std::string_view gpus, std::string_view gpu) {
  for (const std::string_view entry : split(gpus, ' ')) {
    const auto names = split(entry, '/');
    if (std::ranges::count(names, gpu) != 0) return {names.begin(), names.end()};
  }
  return {std::string(gpu)};
}

}  // namespace

std::vector<std::string> CompilerRow::spellings_of(std::string_view gpu) const {
  std::vector<std::string> names = names_for(gpus, gpu);
  std::iter_swap(names.begin(), std::ranges::find(names, gpu));
  return names;
}

std::string CompilerRow::usual_spelling(std::string_view gpu) const { return names_for(gpus, gpu).front(); }

std::vector<std::string> CompilerRow::known_gpus() const {
  std::vector<std::string> names;
  for (const std::string_view entry : split(gpus, ' ')) {
    for (const std::string_view spelling : split(entry, '/')) names.emplace_back(spelling);
  }
  return names;
}

std::string CompilerRow::gpu_in(std::string_view device_name) const {
  const size_t start = device_name.find(device_mark);
  if (device_mark.empty() || start == std::string_view::npos) return {};
  const std::string_view rest = device_name.substr(start + device_mark.size());
  return usual_spelling(to_lower(rest.substr(0, rest.find_first_of(" )"))));
}

std::vector<std::string> compiler_names() {
  std::vector<std::string> names(compiler_table.size());
  std::ranges::transform(compiler_table, names.begin(), &CompilerRow::name);
  return names;
}

const CompilerRow& compiler_for(const CompilerSettings& settings) {
  if (settings.compiler.empty())
    return settings.icd.empty() && settings.preloads.empty() ? compiler_table.front() : compiler_table.back();
  const auto* row = std::ranges::find(compiler_table, settings.compiler, &CompilerRow::name);
  if (row != compiler_table.end()) return *row;
  throw Error("there is no compiler '{}', only {}{}", settings.compiler, join(compiler_names(), ", "),
              suggestion(settings.compiler, compiler_names()));
}

const CompilerRow& compiler_of_family(std::string_view family) {
  return *std::ranges::find(compiler_table.begin(), compiler_table.end() - 1, family, &CompilerRow::name);
}

}  // namespace fossilstat
