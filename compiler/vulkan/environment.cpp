#include "compiler/shim.h"
#include "compiler/vulkan/driver_files.h"
#include "compiler/vulkan/vulkan.h"
#include "core/compiler_table.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::vulkan {
namespace {

// The first is the loader's present name for the second, and wins over it.
constexpr const char* manifest_variables[] = {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"};

// Empty when the choice is left to the loader.
std::vector<Path> chosen_manifests(const CompilerSettings& settings, const Environment& environment) {
  if (std::error_code absent; is_directory(Path(settings.icd), absent)) {
    throw Error(
        "--icd {} is a folder. For a Vulkan driver, name its JSON manifest; for a GL driver, add --compiler with one "
        "of {}",
        settings.icd, join(compiler_names(Api::Gl), ", "));
  }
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

}  // namespace
}  // namespace fossilstat::vulkan

namespace fossilstat {

std::vector<Environment> vulkan_environments(const CompilerSettings& settings, const Environment& environment) {
  Environment base = environment;
  const std::vector<Path> drivers = vulkan::select_drivers(settings, base);
  for (const std::string& library : settings.preloads) add_preload(base, library);
  vulkan::switch_off_caches_and_layers(base);
  const CompilerRow& row = compiler_for(settings);
  base.merge(variables_in(row.variables));
  if (!row.imitates_gpus()) return {base};
  return with_absent_gpu(settings, base, drivers);
}

std::string explain_vulkan_failure(const CompilerSettings& settings, const std::vector<Environment>& tried,
                                   const std::vector<std::string>& failures) {
  const std::string cause =
      compiler_for(settings).imitates_gpus() ? explain_absent_gpu(settings, tried, failures) : failures.back();
  const std::string manifests = value_in(tried.back(), vulkan::manifest_variables[0]);
  return manifests.empty() ? cause : fmt::format("{}\nThe driver's manifest is {}", cause, manifests);
}

}  // namespace fossilstat
