#include <algorithm>

#include "compiler/vulkan/driver_files.h"
#include "compiler/vulkan/identity.h"
#include "compiler/vulkan/vulkan.h"
#include "core/compiler_table.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::vulkan {
namespace {

// The first is the loader's present name for the second, and wins over it.
constexpr const char* manifest_variables[] = {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"};

constexpr std::string_view how_to_get_the_shim =
    "Install mesa-drm-shim, or build Mesa with -Dtools=drm-shim, and if it is still not found, name it with --preload.";

void append_to_list(Environment& environment, const std::string& variable, std::string_view entry, char separator) {
  std::string& list = environment[variable];
  if (std::ranges::count(split(list, separator), entry) != 0) return;
  if (!list.empty()) list += separator;
  list += entry;
}

// Empty when the choice is left to the loader.
std::vector<Path> chosen_manifests(const CompilerSettings& settings, const Environment& environment) {
  if (!settings.icd.empty()) return {absolute(Path(settings.icd))};
  for (const Environment* source : {&settings.environment, &environment}) {
    for (const char* variable : manifest_variables) {
      if (auto listed = paths_in(*source, variable); !listed.empty()) return listed;
    }
  }
  const CompilerRow& row = compiler_for(settings);
  if (row.manifest.empty()) return {};
  if (auto added = paths_in(environment, "VK_ADD_DRIVER_FILES"); !added.empty()) return added;
  auto installed = system_manifests(row.manifest, environment);
  if (installed.empty()) {
    throw Error("{} is not installed. Install it (mesa-vulkan-drivers on Debian), or name its manifest with --icd",
                row.label);
  }
  return installed;
}

// Returns the drivers' libraries, as far as they are known.
std::vector<Path> select_drivers(const CompilerSettings& settings, Environment& environment) {
  const std::vector<Path> manifests = chosen_manifests(settings, environment);
  if (manifests.empty()) return {};
  std::vector<Path> libraries;
  for (const char* variable : manifest_variables) environment.erase(variable);
  for (const Path& manifest : manifests) {
    for (const char* variable : manifest_variables) append_to_list(environment, variable, manifest.string(), ':');
    // The loader's own lists may hold folders, and names that it looks up.
    std::error_code absent;
    if (settings.icd.empty() && !is_regular_file(manifest, absent)) continue;
    const DriverLibrary library = library_of(manifest, environment);
    if (!library.path.empty()) libraries.push_back(library.path);
    if (library.needs_search_path) {
      append_to_list(environment, "LD_LIBRARY_PATH", library.path.parent_path().string(), ':');
    }
  }
  return libraries;
}

void add_preload(Environment& environment, const Path& library) {
  std::error_code absent;
  const bool is_here = is_regular_file(library, absent);
  if (!is_here && library.has_parent_path()) throw Error("cannot preload {}: no such file", library.string());
  const std::string entry = is_here ? absolute(library) : library;
  if (entry.find_first_of(": ") != std::string::npos) {
    throw Error("cannot preload {}: the dynamic linker takes no space or colon in its path", entry);
  }
  append_to_list(environment, "LD_PRELOAD", entry, ':');
}

// The caches on disk, that is. Those in memory are passed by when a pipeline is created.
void switch_off_caches_and_layers(Environment& environment) {
  environment["MESA_SHADER_CACHE_DISABLE"] = "true";
  environment["__GL_SHADER_DISK_CACHE"] = "0";
  environment["AMD_VK_USE_PIPELINE_CACHE"] = "0";
  append_to_list(environment, "VK_LOADER_LAYERS_DISABLE", "~implicit~", ',');
  // Loaders before 1.3.234 ignore that, and this layer would record the replay.
  environment["DISABLE_VK_LAYER_VALVE_steam_fossilize_1"] = "1";
  if (environment.contains("MESA_VK_DEVICE_SELECT") || environment.contains("DRI_PRIME")) {
    append_to_list(environment, "VK_LOADER_LAYERS_ENABLE", "VK_LAYER_MESA_device_select", ',');
  }
}

bool preloads_shim(const CompilerRow& row, const Environment& environment) {
  return value_in(environment, "LD_PRELOAD").find(row.shim) != std::string::npos;
}

std::vector<Environment> with_absent_gpu(const CompilerRow& row, Environment base, const std::string& gpu,
                                         const std::vector<Path>& drivers) {
  base.erase(std::string(row.force_variable));
  base.erase(std::string(row.gpu_variable));
  std::vector<Environment> alternatives;
  const auto add_spellings = [&](std::string_view variable) {
    for (const std::string& name : row.spellings_of(gpu)) alternatives.emplace_back(base)[std::string(variable)] = name;
  };
  if (!preloads_shim(row, base)) {
    add_spellings(row.force_variable);
    const std::optional<Path> shim = find_shim(row.shim, drivers, base);
    if (!shim || shim->string().find_first_of(": ") != std::string::npos) return alternatives;
    add_preload(base, *shim);
  }
  add_spellings(row.gpu_variable);
  return alternatives;
}

std::string explain_absent_gpu(const CompilerSettings& settings, const std::vector<Environment>& tried,
                               const std::vector<std::string>& failures) {
  const CompilerRow& row = compiler_for(settings);
  constexpr std::string_view unknown_to_driver = "Unknown family", unknown_to_shim = "Failed to find amdgpu GPU";
  // Some ways of asking for the GPU fail on any machine, so any other kind of failure is the cause.
  for (const std::string& text : failures) {
    const auto says = [&](std::string_view words) { return text.find(words) != std::string::npos; };
    if (!says(unknown_to_driver) && !says(unknown_to_shim) && !says(no_such_device)) return text;
  }
  const auto any_says = [&](std::string_view words) {
    return std::ranges::any_of(failures,
                               [&](const std::string& text) { return text.find(words) != std::string::npos; });
  };
  const std::string gpu = wanted_gpu(settings, tried.front());
  const std::vector<std::string> known = row.known_gpus();
  const bool driver_refused = any_says(unknown_to_driver);
  if (driver_refused || any_says(unknown_to_shim)) {
    const std::string who = driver_refused ? fmt::format("this {}", row.label) : std::string(row.shim);
    if (std::ranges::count(known, gpu) != 0) {
      return fmt::format("{} does not have the GPU '{}'; another version of Mesa may", who, gpu);
    }
    const std::string guess = suggestion(gpu, known);
    return fmt::format("{} knows no GPU called '{}'{}", who, printable(gpu),
                       guess.empty() ? "; name a family such as polaris10, vega10, navi10, navi21 or navi31" : guess);
  }
  if (preloads_shim(row, tried.back())) return failures.back();
  return fmt::format("{}\nFrom Mesa 26, {} compiles for an absent GPU only through {}, which was not found. {}",
                     failures.front(), row.label, row.shim, how_to_get_the_shim);
}

}  // namespace
}  // namespace fossilstat::vulkan

namespace fossilstat {

std::vector<Environment> vulkan_environments(const CompilerSettings& settings, const Environment& environment) {
  Environment base = environment;
  const std::vector<Path> drivers = vulkan::select_drivers(settings, base);
  for (const std::string& library : settings.preloads) vulkan::add_preload(base, library);
  vulkan::switch_off_caches_and_layers(base);
  const CompilerRow& row = compiler_for(settings);
  if (!row.imitates_gpus()) return {base};
  return vulkan::with_absent_gpu(row, base, vulkan::wanted_gpu(settings, environment), drivers);
}

std::string explain_vulkan_failure(const CompilerSettings& settings, const std::vector<Environment>& tried,
                                   const std::vector<std::string>& failures) {
  const std::string cause =
      compiler_for(settings).imitates_gpus() ? vulkan::explain_absent_gpu(settings, tried, failures) : failures.back();
  const std::string manifests = vulkan::value_in(tried.back(), vulkan::manifest_variables[0]);
  return manifests.empty() ? cause : fmt::format("{}\nThe driver's manifest is {}", cause, manifests);
}

}  // namespace fossilstat
