#include "core/compiler_table.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat {
namespace {

// clang-format off
constexpr GpuRow amd_gpus[] = {
    {"tahiti"}, {"pitcairn"}, {"verde"}, {"oland"}, {"hainan"}, {"bonaire"}, {"kaveri"}, {"kabini"}, {"hawaii"},
    {"tonga"}, {"iceland"}, {"carrizo"}, {"fiji"}, {"stoney"}, {"polaris10"}, {"polaris11"}, {"polaris12"}, {"vegam"},
    {"vega10"}, {"vega12"}, {"vega20"}, {"raven"}, {"raven2"}, {"renoir"}, {"navi10"}, {"navi12"}, {"navi14"},
    {"navi21/sienna_cichlid"}, {"navi22/navy_flounder"}, {"navi23/dimgrey_cavefish"}, {"navi24/beige_goby"},
    {"vangogh"}, {"rembrandt/yellow_carp"}, {"raphael_mendocino/gfx1036"}, {"navi31/gfx1100"}, {"navi32/gfx1101"},
    {"navi33/gfx1102"}, {"phoenix/gfx1103_r1"}, {"phoenix2/gfx1103_r2"}, {"gfx1150/strix1"}, {"gfx1151/strix_halo"},
    {"gfx1152/krackan1"}, {"gfx1153"}, {"gfx1200"}, {"gfx1201"}};

constexpr GpuRow intel_gpus[] = {
    {"skl", "Skylake"}, {"bxt/apl", "Broxton", "bxt"}, {"kbl", "Kaby Lake"}, {"aml", "Amber Lake"},
    {"glk", "Gemini Lake"}, {"cfl", "Coffee Lake"}, {"whl", "Whiskey Lake"}, {"cml", "Comet Lake"}, {"icl", "Ice Lake"},
    {"ehl", "Elkhart Lake"}, {"jsl", "Jasper Lake"}, {"tgl", "Tiger Lake"}, {"rkl", "Rocket Lake"}, {"dg1", "DG1"},
    {"sg1", "SG1"}, {"adl", "Alder Lake"}, {"rpl", "Raptor Lake"}, {"dg2", "DG2"}, {"mtl", "Meteor Lake"},
    {"arl", "Arrow Lake"}, {"lnl", "Lunar Lake"}, {"bmg", "Battlemage"}, {"ptl", "Panther Lake"}};

// By chipset, in hexadecimal.
constexpr GpuRow nvidia_gpus[] = {
    {"e4/gk104", "GK104", "e4"}, {"e6/gk106", "GK106", "e6"}, {"e7/gk107", "GK107", "e7"},
    {"f0/gk110", "GK110", "f0"}, {"108/gk208", "GK208", "108"}, {"117/gm107", "GM107", "117"},
    {"118/gm108", "GM108", "118"}, {"120/gm200", "GM200", "120"}, {"124/gm204", "GM204", "124"},
    {"126/gm206", "GM206", "126"}, {"130/gp100", "GP100", "130"}, {"132/gp102", "GP102", "132"},
    {"134/gp104", "GP104", "134"}, {"136/gp106", "GP106", "136"}, {"137/gp107", "GP107", "137"},
    {"140/gv100", "GV100", "140"}, {"162/tu102", "TU102", "162"}, {"164/tu104", "TU104", "164"},
    {"166/tu106", "TU106", "166"}, {"167/tu117", "TU117", "167"}, {"168/tu116", "TU116", "168"},
    {"172/ga102", "GA102", "172"}, {"173/ga103", "GA103", "173"}, {"174/ga104", "GA104", "174"},
    {"176/ga106", "GA106", "176"}, {"177/ga107", "GA107", "177"}, {"192/ad102", "AD102", "192"},
    {"193/ad103", "AD103", "193"}, {"194/ad104", "AD104", "194"}, {"196/ad106", "AD106", "196"},
    {"197/ad107", "AD107", "197"}, {"1b2/gb202", "GB202", "1b2"}, {"1b3/gb203", "GB203", "1b3"},
    {"1b5/gb205", "GB205", "1b5"}, {"1b6/gb206", "GB206", "1b6"}, {"1b7/gb207", "GB207", "1b7"}};

constexpr GpuRow adreno_gpus[] = {
    {"a610"}, {"a618"}, {"a630"}, {"a660"}, {"a702"}, {"a730"}, {"a740"}, {"a750"}, {"a810"}, {"a830"}};

constexpr GpuRow terascale_gpus[] = {
    {"r600"}, {"rv610", "RV610"}, {"rv620", "RV620"}, {"rv630", "RV630"}, {"rv635", "RV635"}, {"rv670", "RV670"},
    {"rs780", "RS780"}, {"rs880", "RS880"}, {"rv710", "RV710"}, {"rv730", "RV730"}, {"rv740", "RV740"},
    {"rv770", "RV770"}, {"cedar"}, {"redwood"}, {"juniper"}, {"cypress"}, {"hemlock"}, {"palm"}, {"sumo"}, {"sumo2"},
    {"barts"}, {"turks"}, {"caicos"}, {"cayman"}, {"aruba"}};

constexpr GpuRow apple_gpus[] = {{"g13g/m1", "M1"}};

constexpr GpuRow mali_gpus[] = {
    {"g72", "Mali-G72", "6221"}, {"g31", "Mali-G31", "7093"}, {"g52", "Mali-G52", "7212"}, {"g57", "Mali-G57", "9093"},
    {"g310", "Mali-G310", "ac74"}, {"g610", "Mali-G610", "a867"}};
// clang-format on

// A row with no label takes any driver of its API. That of Vulkan is last.
constexpr std::array compiler_table = {
    CompilerRow{.name = "builtin", .api = Api::Builtin, .statistics = "radv"},
    CompilerRow{.name = "radv",
                .label = "RADV",
                .driver_id = 3,
                .manifest = "radeon_",
                .device_mark = "RADV ",
                .shim = "libamdgpu_noop_drm_shim.so",
                .gpu_variable = "AMDGPU_GPU_ID",
                .force_variable = "RADV_FORCE_FAMILY",
                .refusals = "Unknown family|Failed to find amdgpu GPU",
                .default_gpu = "navi21",
                .gpus = amd_gpus},
    CompilerRow{.name = "anv",
                .label = "ANV",
                .block_title = "",
                .block_has_totals = true,
                .driver_id = 6,
                .manifest = "intel_icd",
                .device_mark = " (",
                .shim = "libintel_noop_drm_shim.so",
                .shim_tools = "intel,drm-shim",
                .gpu_variable = "INTEL_STUB_GPU_PLATFORM",
                .default_gpu = "dg2",
                .gpus = intel_gpus},
    CompilerRow{.name = "nvk",
                .label = "NVK",
                .block_title = "",
                .driver_id = 24,
                .manifest = "nouveau_",
                .variables = "NVK_I_WANT_A_BROKEN_VULKAN_DRIVER=1",
                .device_mark = "NVK ",
                .shim = "libnouveau_noop_drm_shim.so",
                .gpu_variable = "NOUVEAU_CHIPSET",
                .default_gpu = "172",
                .gpus = nvidia_gpus},
    CompilerRow{.name = "turnip",
                .label = "Turnip",
                .block_title = "",
                .driver_id = 18,
                .manifest = "freedreno_",
                .device_mark = "Adreno (TM) ",
                .shim = "libfreedreno_noop_drm_shim.so",
                .gpu_variable = "FD_GPU_ID",
                .refusals = "unrecognized, shim supports",
                .gpu_prefix = "a",
                .default_gpu = "a750",
                .gpus = adreno_gpus},
    CompilerRow{.name = "honeykrisp",
                .label = "Honeykrisp",
                .block_title = "",
                .driver_id = 26,
                .manifest = "asahi_",
                .listing_variables = "AGX_MESA_DEBUG=shaders",
                .device_mark = " (",
                .shim = "libasahi_noop_drm_shim.so",
                .default_gpu = "g13g",
                .gpus = apple_gpus},
    CompilerRow{.name = "panvk",
                .label = "PanVK",
                .block_title = "",
                .driver_id = 20,
                .manifest = "panfrost_",
                .variables = "PAN_I_WANT_A_BROKEN_VULKAN_DRIVER=1",
                .device_mark = "Mali-",
                .shim = "libpanfrost_noop_drm_shim.so",
                .gpu_variable = "PAN_GPU_ID",
                .default_gpu = "g610",
                .gpus = mali_gpus},
    CompilerRow{.name = "radeonsi",
                .api = Api::Gl,
                .label = "radeonsi",
                .variables = "MESA_LOADER_DRIVER_OVERRIDE=radeonsi",
                .listing_variables = "radeonsi_debug_disassembly=true",
                .gl = {.renderer = R"(\((?:radeonsi, )?(\w+), (?:LLVM [^,]+|ACO), DRM )",
                       .assembly_start = "Shader Disassembly Begin",
                       .assembly_end = "Shader Disassembly End",
                       .assembly_line = "(.+)"},
                .shim = "libamdgpu_noop_drm_shim.so",
                .gpu_variable = "AMDGPU_GPU_ID",
                .refusals = "Failed to find amdgpu GPU",
                .default_gpu = "navi21",
                .gpus = amd_gpus},
    CompilerRow{.name = "iris",
                .api = Api::Gl,
                .label = "iris",
                .variables = "MESA_LOADER_DRIVER_OVERRIDE=iris",
                .listing_variables = "INTEL_DEBUG=vs,tcs,tes,gs,fs,cs",
                .gl = {.renderer = R"(^Mesa Intel.* \(([A-Z0-9]+)[^(]*$)",
                       .assembly_start = "Native code for .*",
                       .assembly_end = "NIR .*",
                       .assembly_line = R"((?!SIMD\d+ shader: )(.+))"},
                .shim = "libintel_noop_drm_shim.so",
                .shim_tools = "intel,drm-shim",
                .gpu_variable = "INTEL_STUB_GPU_PLATFORM",
                .default_gpu = "dg2",
                .gpus = intel_gpus},
    CompilerRow{.name = "asahi",
                .api = Api::Gl,
                .label = "asahi",
                .listing_variables = "AGX_MESA_DEBUG=shaders",
                .gl = {.renderer = R"(^Apple .*\((\w+))", .assembly_line = " *[0-9a-f]+: ([0-9a-f]+ .*)"},
                .shim = "libasahi_noop_drm_shim.so",
                .default_gpu = "g13g",
                .gpus = apple_gpus},
    CompilerRow{.name = "freedreno",
                .api = Api::Gl,
                .label = "freedreno",
                .variables = "MESA_LOADER_DRIVER_OVERRIDE=msm",
                .listing_variables = "IR3_SHADER_DEBUG=disasm",
                .gl = {.renderer = R"(^(?:FD|Adreno \(TM\) |Adreno )(\w+))",
                       .assembly_start = "MESA: info: Native code .*",
                       .assembly_end = "MESA: info: ",
                       .assembly_line = "MESA: info: ([^;].*)"},
                .shim = "libfreedreno_noop_drm_shim.so",
                .gpu_variable = "FD_GPU_ID",
                .refusals = "unrecognized, shim supports",
                .gpu_prefix = "a",
                .default_gpu = "a630",
                .gpus = adreno_gpus},
    CompilerRow{.name = "nouveau",
                .api = Api::Gl,
                .label = "nouveau",
                .variables = "MESA_LOADER_DRIVER_OVERRIDE=nouveau",
                .gl = {.renderer = "^NV([0-9A-F]+)$"},
                .shim = "libnouveau_noop_drm_shim.so",
                .gpu_variable = "NOUVEAU_CHIPSET",
                .default_gpu = "124",
                .gpus = nvidia_gpus},
    CompilerRow{.name = "r600",
                .api = Api::Gl,
                .label = "r600",
                .variables = "MESA_LOADER_DRIVER_OVERRIDE=r600",
                .gl = {.renderer = R"(^AMD (\w+) \(DRM )"},
                .shim = "libradeon_noop_drm_shim.so",
                .gpu_variable = "RADEON_GPU_ID",
                .refusals = "Failed to find radeon GPU",
                .default_gpu = "cayman",
                .gpus = terascale_gpus},
    CompilerRow{.name = "softpipe",
                .api = Api::Gl,
                .label = "softpipe",
                .variables = "LIBGL_ALWAYS_SOFTWARE=true GALLIUM_DRIVER=softpipe",
                .gl = {.renderer = "^softpipe$"}},
    CompilerRow{.name = "zink",
                .api = Api::Gl,
                .label = "Zink on RADV",
                .variables = "MESA_LOADER_DRIVER_OVERRIDE=zink VK_LOADER_DRIVERS_SELECT=*radeon* "
                             "VK_LOADER_LAYERS_DISABLE=~implicit~",
                .gl = {.renderer = R"(^zink (?:.*\(RADV (\w+))?)", .is_fallback = true},
                .shim = "libamdgpu_noop_drm_shim.so",
                .gpu_variable = "AMDGPU_GPU_ID",
                .refusals = "Failed to find amdgpu GPU",
                .default_gpu = "navi21",
                .gpus = amd_gpus},
    CompilerRow{.name = "gl", .api = Api::Gl},
    CompilerRow{.name = "vulkan"},
};

// Words for compilers that have no row.
constexpr std::string_view unlisted_compilers[] = {"amdvlk", "crocus", "llvm", "opengl", "panfrost", "rusticl"};

// "lunarlake" for "Lunar Lake" and "lunar-lake".
std::string letters_of(std::string_view name) {
  std::string letters = to_lower(name.starts_with("0x") ? name.substr(2) : name);
  std::erase_if(letters, [](char letter) { return letter == ' ' || letter == '-' || letter == '_'; });
  return letters;
}

std::string with_prefix(const CompilerRow& row, std::string_view gpu) {
  const bool is_number = !gpu.empty() && std::isdigit(static_cast<unsigned char>(gpu.front())) != 0;
  return std::string(is_number ? row.gpu_prefix : "").append(gpu);
}

std::vector<std::string> names_of(const GpuRow& gpu) {
  const auto names = split(gpu.spellings, '/');
  return {names.begin(), names.end()};
}

const GpuRow* find_gpu(const CompilerRow& row, std::string_view name) {
  const std::string wanted = letters_of(with_prefix(row, name));
  if (wanted.empty()) return nullptr;
  for (const GpuRow& gpu : row.gpus) {
    if (std::ranges::count(split(gpu.spellings, '/'), wanted, letters_of) != 0) return &gpu;
    if (letters_of(gpu.title) == wanted || gpu.value == wanted) return &gpu;
  }
  return nullptr;
}

}  // namespace

bool CompilerRow::knows(std::string_view gpu) const { return find_gpu(*this, gpu) != nullptr; }

std::vector<std::string> CompilerRow::spellings_of(std::string_view gpu) const {
  const GpuRow* known = find_gpu(*this, gpu);
  if (known == nullptr) return {with_prefix(*this, gpu)};
  std::vector<std::string> names = names_of(*known);
  if (const auto given = std::ranges::find(names, gpu); given != names.end()) std::iter_swap(names.begin(), given);
  return names;
}

std::string CompilerRow::usual_spelling(std::string_view gpu) const {
  const GpuRow* known = find_gpu(*this, gpu);
  return known != nullptr ? names_of(*known).front() : with_prefix(*this, gpu);
}

std::string CompilerRow::title_of(std::string_view gpu) const {
  if (const GpuRow* known = find_gpu(*this, gpu); known != nullptr && !known->title.empty())
    return std::string(known->title);
  if (gpu.starts_with("gfx")) return "GFX" + std::string(gpu.substr(3));
  std::string title(gpu);
  if (!title.empty() && gpu_prefix.empty()) title[0] = static_cast<char>(std::toupper(title[0]));
  return title;
}

std::vector<std::string> CompilerRow::values_for(std::string_view gpu) const {
  if (const GpuRow* known = find_gpu(*this, gpu); known != nullptr && !known->value.empty())
    return {std::string(known->value)};
  std::vector<std::string> values = spellings_of(gpu);
  for (std::string& value : values) {
    if (value.starts_with(gpu_prefix)) value.erase(0, gpu_prefix.size());
  }
  return values;
}

std::vector<std::string> CompilerRow::known_gpus() const {
  std::vector<std::string> names;
  for (const GpuRow& gpu : gpus) names.push_back(names_of(gpu).front());
  return names;
}

std::string CompilerRow::gpu_in(std::string_view device_name) const {
  const size_t start = device_name.find(device_mark);
  if (device_mark.empty() || start == std::string_view::npos) return {};
  const std::string_view rest = device_name.substr(start + device_mark.size());
  return usual_spelling(to_lower(rest.substr(0, rest.find_first_of(" )-"))));
}

std::span<const CompilerRow> compiler_rows() { return compiler_table; }

std::map<std::string, std::string> variables_in(std::string_view field) {
  std::map<std::string, std::string> variables;
  for (const std::string_view entry : split(field, ' ')) {
    if (const size_t equals = entry.find('='); equals != std::string_view::npos)
      variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return variables;
}

std::map<std::string, std::string> listing_variables(const CompilerRow& row) {
  std::map<std::string, std::string> variables;
  for (const CompilerRow& other : compiler_table) {
    if (&other == &row || (row.label.empty() && other.api == row.api))
      variables.merge(variables_in(other.listing_variables));
  }
  return variables;
}

std::vector<std::string> compiler_names() {
  std::vector<std::string> names(compiler_table.size());
  std::ranges::transform(compiler_table, names.begin(), &CompilerRow::name);
  return names;
}

std::vector<std::string> compiler_names(Api api) {
  std::vector<std::string> names;
  for (const CompilerRow& row : compiler_table) {
    if (row.api == api) names.emplace_back(row.name);
  }
  return names;
}

bool names_another_compiler(std::string_view word, std::string_view family) {
  if (word == family) return false;
  const bool is_gl = compiler_of_family(family).api == Api::Gl;
  if (is_gl && word == "opengl") return false;
  const CompilerRow& named = compiler_of_family(word);
  return std::ranges::count(unlisted_compilers, word) != 0 || (!named.label.empty() && (is_gl || named.api == Api::Gl));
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
