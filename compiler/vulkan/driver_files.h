#pragma once

#include <string_view>
#include <vector>

#include "compiler/search_paths.h"

// Finds a driver's files without loading them.
namespace fossilstat::vulkan {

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

}  // namespace fossilstat::vulkan
