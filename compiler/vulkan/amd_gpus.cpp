#include "compiler/vulkan/amd_gpus.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat::vulkan {
namespace {

// Spellings of one family are joined by '/', the usual one first.
constexpr std::string_view amd_families =
    "tahiti pitcairn verde oland hainan bonaire kaveri kabini hawaii tonga iceland carrizo fiji stoney polaris10 "
    "polaris11 polaris12 vegam vega10 vega12 vega20 raven raven2 renoir navi10 navi12 navi14 navi21/sienna_cichlid "
    "navi22/navy_flounder navi23/dimgrey_cavefish navi24/beige_goby vangogh rembrandt/yellow_carp "
    "raphael_mendocino/gfx1036 navi31/gfx1100 navi32/gfx1101 navi33/gfx1102 phoenix/gfx1103_r1 phoenix2/gfx1103_r2 "
    "gfx1150/strix1 gfx1151/strix_halo gfx1152/krackan1 gfx1153 gfx1200 gfx1201";

std::vector<std::string> family_of(std::string_view gpu) {
  for (const std::string_view family : split(amd_families, ' ')) {
    const auto names = split(family, '/');
    if (std::ranges::count(names, gpu) != 0) return {names.begin(), names.end()};
  }
  return {std::string(gpu)};
}

}  // namespace

std::string wanted_amd_gpu(const CompilerSettings& settings, const Environment& environment) {
  std::string gpu = to_lower(settings.gpu);
  for (const char* variable : {force_family_variable, shim_gpu_variable}) {
    const auto given = settings.environment.find(variable);
    if (given == settings.environment.end()) continue;
    if (!gpu.empty() && usual_spelling(gpu) != usual_spelling(to_lower(given->second))) {
      throw Error("--env {}={} contradicts the GPU {}; give only --gpu", variable, given->second, gpu);
    }
    gpu = to_lower(given->second);
  }
  for (const char* variable : {force_family_variable, shim_gpu_variable}) {
    if (gpu.empty() && environment.contains(variable)) gpu = to_lower(environment.at(variable));
  }
  return gpu.empty() ? "navi21" : gpu;
}

std::vector<std::string> spellings_of(std::string_view gpu) {
  std::vector<std::string> names = family_of(gpu);
  std::iter_swap(names.begin(), std::ranges::find(names, gpu));
  return names;
}

std::string usual_spelling(std::string_view gpu) { return family_of(gpu).front(); }

std::vector<std::string> known_amd_gpus() {
  std::vector<std::string> names;
  for (const std::string_view family : split(amd_families, ' ')) {
    for (const std::string_view name : split(family, '/')) names.emplace_back(name);
  }
  return names;
}

std::string amd_gpu_in(std::string_view device_name) {
  constexpr std::string_view mark = "RADV ";
  const size_t start = device_name.find(mark);
  if (start == std::string_view::npos) return {};
  const std::string_view rest = device_name.substr(start + mark.size());
  return usual_spelling(to_lower(rest.substr(0, rest.find_first_of(" )"))));
}

}  // namespace fossilstat::vulkan
