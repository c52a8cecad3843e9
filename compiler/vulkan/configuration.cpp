#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "compiler/vulkan/driver_files.h"
#include "compiler/vulkan/identity.h"
#include "core/digest.h"

namespace fossilstat::vulkan {
namespace {

constexpr const char* system_configuration[] = {
    "/etc/amd",
    "/etc/nvidia/nvidia-application-profiles-rc",
    "/etc/nvidia/nvidia-application-profiles-rc.d",
    "vk_layer_settings.txt",
};
constexpr const char* home_configuration[] = {
    ".drirc",
    ".nv/nvidia-application-profiles-rc",
    ".nv/nvidia-application-profiles-rc.d",
};

struct LoadedLibrary {
  std::string name;
  std::vector<std::string_view> constants;  // its segments that cannot be written
};

std::vector<LoadedLibrary> loaded_libraries() {
  std::vector<LoadedLibrary> libraries;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* list) {
        LoadedLibrary library{info->dlpi_name};
        if (library.name.empty()) return 0;  // this program, through which every global symbol is found
        for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD || (segment.p_flags & (PF_R | PF_W)) != PF_R) continue;
          library.constants.emplace_back(reinterpret_cast<const char*>(info->dlpi_addr + segment.p_vaddr),
                                         segment.p_filesz);
        }
        static_cast<std::vector<LoadedLibrary>*>(list)->push_back(std::move(library));
        return 0;
      },
      &libraries);
  return libraries;
}

bool is_driver(const LoadedLibrary& library) {
  void* handle = dlopen(library.name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return false;
  // Mesa's EGL reads the same files as its GL drivers. It has the second behind libglvnd, and else the third.
  const bool found = std::ranges::any_of(std::array{"vk_icdGetInstanceProcAddr", "__egl_Main", "eglInitialize"},
                                         [&](const char* symbol) { return dlsym(handle, symbol) != nullptr; });
  dlclose(handle);
  return found;
}

// Mesa reads DATADIR/drirc.d and SYSCONFDIR/drirc, and only the driver's own text says where those were for its build.
void add_compiled_in_paths(std::string_view constants, std::vector<Path>& paths) {
  constexpr std::string_view mark = "/drirc";
  while (const void* hit = memmem(constants.data(), constants.size(), mark.data(), mark.size())) {
    const size_t position = static_cast<const char*>(hit) - constants.data();
    const size_t start = constants.rfind('\0', position) + 1;
    const size_t end = std::min(constants.find('\0', position), constants.size());
    if (constants[start] == '/') paths.emplace_back(constants.substr(start, end - start));
    constants.remove_prefix(end);
  }
}

}  // namespace

std::vector<Path> configuration_paths(const Environment& environment) {
  std::vector<Path> paths(std::begin(system_configuration), std::end(system_configuration));
  for (const char* name : home_configuration) paths.push_back(Path(value_in(environment, "HOME")) / name);
  for (const char* folder : {"settings.d", "loader_settings.d"}) {
    std::ranges::copy(loader_folders(environment, folder), std::back_inserter(paths));
  }
  for (const LoadedLibrary& library : loaded_libraries()) {
    if (!is_driver(library)) continue;
    for (const std::string_view constants : library.constants) add_compiled_in_paths(constants, paths);
  }
  return paths;
}

Facts configuration_facts(const std::vector<Path>& paths) {
  Facts facts;
  std::error_code absent;
  const auto note = [&](const Path& file) {
    // What we cannot read, the driver cannot either.
    if (!is_regular_file(file, absent) || access(file.c_str(), R_OK) != 0) return;
    facts["config " + absolute(file).string()] = digest_of(read_file(file)).hex();
  };
  for (const Path& path : paths) {
    note(path);
    for (const auto& entry : std::filesystem::directory_iterator(path, absent)) note(entry.path());
  }
  return facts;
}

}  // namespace fossilstat::vulkan
