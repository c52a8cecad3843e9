#include "compiler/vulkan/driver_files.h"

#include <simdjson.h>
#include <sys/utsname.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat::vulkan {
namespace {

std::vector<Path> library_folders(const Path& prefix) {
  utsname system{};
  uname(&system);
  return {prefix / "lib" / fmt::format("{}-linux-gnu", system.machine), prefix / "lib64", prefix / "lib"};
}

std::optional<Path> find_in_folders(const std::vector<Path>& folders, const Path& name) {
  for (const Path& folder : folders) {
    std::error_code absent;
    if (is_regular_file(folder / name, absent)) return absolute(folder / name).lexically_normal();
  }
  return std::nullopt;
}

Path library_named_in(const Path& manifest) {
  const simdjson::padded_string text(read_file(manifest));
  simdjson::dom::parser parser;
  std::string_view library;
  if (parser.parse(text)["ICD"]["library_path"].get(library) != simdjson::SUCCESS) {
    throw Error("{} is not a driver's manifest, which is a JSON file such as share/vulkan/icd.d/radeon_icd.json",
                manifest.string());
  }
  return library;
}

}  // namespace

std::string value_in(const Environment& environment, const std::string& variable) {
  const auto found = environment.find(variable);
  return found == environment.end() ? std::string() : found->second;
}

std::vector<Path> paths_in(const Environment& environment, const std::string& variable, std::string_view otherwise) {
  const std::string value = value_in(environment, variable);
  std::vector<Path> paths;
  for (const std::string_view entry : split(value.empty() ? otherwise : value, ':')) {
    if (!entry.empty()) paths.emplace_back(entry);
  }
  return paths;
}

std::vector<Path> loader_folders(const Environment& environment, const Path& name) {
  const std::string home = value_in(environment, "HOME");
  const std::pair<std::string, std::string> sources[] = {
      {"XDG_CONFIG_HOME", home + "/.config"},
      {"XDG_CONFIG_DIRS", "/etc/xdg"},
      {"", "/etc"},
      {"XDG_DATA_HOME", home + "/.local/share"},
      {"XDG_DATA_DIRS", "/usr/local/share:/usr/share"},
  };
  std::vector<Path> folders;
  for (const auto& [variable, otherwise] : sources) {
    for (const Path& base : paths_in(environment, variable, otherwise)) folders.push_back(base / "vulkan" / name);
  }
  return folders;
}

std::vector<Path> system_manifests(std::string_view beginning, const Environment& environment) {
  std::vector<Path> manifests;
  for (const Path& folder : loader_folders(environment, "icd.d")) {
    std::error_code absent;
    for (const Path& file : std::filesystem::directory_iterator(folder, absent)) {
      if (file.filename().string().starts_with(beginning) && file.extension() == ".json") manifests.push_back(file);
    }
    if (!manifests.empty()) break;
  }
  std::ranges::sort(manifests);
  return manifests;
}

DriverLibrary library_of(const Path& manifest, const Environment& environment) {
  const Path library = library_named_in(manifest);
  const Path folder = absolute(manifest).parent_path();
  if (library.has_parent_path()) return {(folder / library).lexically_normal()};
  if (const auto found = find_in_folders(paths_in(environment, "LD_LIBRARY_PATH"), library)) return {*found};
  // An unpacked package names its library with no folder, and the system's driver would be loaded in its place.
  const Path prefix = weakly_canonical(folder / "../../..");
  const auto packaged = find_in_folders(library_folders(prefix), library);
  return {packaged.value_or(Path()), packaged && prefix != "/usr" && prefix != "/"};
}

std::optional<Path> find_shim(std::string_view name, const std::vector<Path>& drivers, const Environment& environment) {
  std::vector<Path> folders;
  for (const Path& driver : drivers) {
    folders.push_back(driver.parent_path());
    folders.push_back(driver.parent_path().parent_path() / "drm-shim");
  }
  for (const auto& more :
       {paths_in(environment, "LD_LIBRARY_PATH"), library_folders("/usr/local"), library_folders("/usr")}) {
    folders.insert(folders.end(), more.begin(), more.end());
  }
  return find_in_folders(folders, name);
}

}  // namespace fossilstat::vulkan
