#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/process.h"

// Finds a driver's files without loading them.
namespace fossilstat::vulkan {

// The variable's value; empty when it is not set.
std::string value_in(const Environment& environment, const std::string& variable);
// The entries of a variable that lists paths between colons, or of `otherwise` when it is empty.
std::vector<Path> paths_in(const Environment& environment, const std::string& variable,
                           std::string_view otherwise = {});

// Where the loader looks for vulkan/`name`, in its order.
std::vector<Path> loader_folders(const Environment& environment, const Path& name);

// The manifests whose names begin so, in the first of the loader's folders that has any: one for each architecture.
std::vector<Path> system_manifests(std::string_view beginning, const Environment& environment);

struct DriverLibrary {
  Path path;                       // empty when the dynamic linker is left to find it
  bool needs_search_path = false;  // the dynamic linker would not look in its folder
};

// The library of a manifest. Throws Error, naming the manifest, when it is unreadable or no driver's.
DriverLibrary library_of(const Path& manifest, const Environment& environment);

// Looks beside the drivers, in their Mesa build trees, on LD_LIBRARY_PATH and in the system's folders.
std::optional<Path> find_shim(std::string_view name, const std::vector<Path>& drivers, const Environment& environment);

}  // namespace fossilstat::vulkan
