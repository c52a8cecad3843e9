#include "compiler/vulkan/driver_files.h"

#include <simdjson.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat::vulkan {
namespace {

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

}  // namespace fossilstat::vulkan
