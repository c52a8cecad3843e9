#include "compiler/gl/environment.h"

#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "compiler/gl/gl.h"
#include "compiler/search_paths.h"
#include "compiler/shim.h"
#include "compiler/vulkan/driver_files.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::gl {
namespace {

// Mesa's EGL is the first behind libglvnd, and the second when it was built without that.
constexpr std::string_view vendor_library = "libEGL_mesa.so.0";
constexpr std::string_view whole_library = "libEGL.so.1";
constexpr const char* manifest_variable = "__EGL_VENDOR_LIBRARY_FILENAMES";
// Before Mesa 24.2, EGL loads the drivers from the folders in this.
constexpr const char* drivers_variable = "LIBGL_DRIVERS_PATH";

// Applications break these rules of GLSL, and drirc excuses them by their program's name.
constexpr std::string_view run_settings =
    "allow_glsl_extension_directive_midshader=true allow_glsl_builtin_variable_redeclaration=true "
    "allow_glsl_120_subset_in_110=true allow_glsl_compat_shaders=true shader_precompile=true GALLIUM_THREAD=0";
// Without its flag, a driver waits for a draw, or says nothing. Any of them may be the one that EGL finds.
constexpr std::string_view run_flags =
    "ASAHI_MESA_DEBUG=precompile ETNA_MESA_DEBUG=shaderdb FD_MESA_DEBUG=shaderdb LIMA_DEBUG=precompile "
    "PAN_MESA_DEBUG=precompile R600_DEBUG=precompile ST_DEBUG=precompile V3D_DEBUG=precompile ZINK_DEBUG=shaderdb";

std::optional<Path> find_egl(const std::vector<Path>& folders) {
  for (const Path& folder : folders) {
    for (const std::string_view name : {vendor_library, whole_library}) {
      if (std::optional<Path> library = find_in_folders({folder}, name)) return library;
    }
  }
  return std::nullopt;
}

// `given` is an installed Mesa's prefix, its folder of libraries, its EGL library or its manifest for libglvnd.
Path egl_named_by(const Path& given) {
  std::vector<Path> folders = library_folders(given);
  folders.insert(folders.begin(), given);
  if (given.extension() == ".json") {
    folders = {vulkan::library_of(given, {}).path.parent_path()};
  } else if (given.filename().native().starts_with("libEGL")) {
    folders = {given.parent_path()};
  }
  std::erase(folders, Path());
  const std::optional<Path> library = find_egl(folders);
  if (!library) {
    throw Error(
        "{} leads to no {} or {}; for a GL driver, --icd takes the folder that Mesa's libraries are installed in",
        given.native(), vendor_library, whole_library);
  }
  if (library->native().find(':') != std::string::npos)
    throw Error("cannot load {}: the dynamic linker takes no colon in its path", library->native());
  return *library;
}

// Drivers follow LD_LIBRARY_PATH as other libraries do, or a moved or kept Mesa would load those of another.
std::string driver_folders(const Environment& given) {
  const std::vector<Path> searched = paths_in(given, "LD_LIBRARY_PATH");
  std::vector<std::string> folders;
  std::error_code absent;
  const auto is_driver = [](const Path& file) { return file.native().ends_with("_dri.so"); };
  for (const Path& folder : searched) {
    if (std::ranges::any_of(std::filesystem::directory_iterator(folder, absent), is_driver)) folders.push_back(folder);
  }
  if (given.contains(drivers_variable)) {
    folders.push_back(given.at(drivers_variable));
  } else if (const std::optional<Path> egl = find_egl(searched); egl && exists(egl->parent_path() / "dri", absent)) {
    folders.push_back(egl->parent_path() / "dri");
  }
  return join(folders, ":");
}

std::vector<Path> loaded_parts_of_mesa() {
  std::vector<Path> parts;
  const auto take = [](dl_phdr_info* library, size_t, void* list) {
    const std::string name = Path(library->dlpi_name).filename();
    if (name == vendor_library || name.starts_with("libgallium") || name.ends_with("_dri.so"))
      static_cast<std::vector<Path>*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(take, &parts);
  return parts;
}

// Mesa announces each option that a variable sets, and those of run_settings are no news.
std::string without_own_settings(std::string failure) {
  for (const auto& [name, value] : variables_in(run_settings)) {
    const std::string line = fmt::format("\nATTENTION: default value of option {} overridden by environment.", name);
    for (size_t at = 0; (at = failure.find(line, at)) != std::string::npos;) failure.erase(at, line.size());
  }
  constexpr std::string_view heading = "\nIt printed:";
  if (failure.ends_with(heading)) failure.resize(failure.size() - heading.size());
  return failure;
}

}  // namespace

void expect_driver_of_icd(const Environment& environment) {
  // gl_environments put it first. A build folder's driver may lie elsewhere, so only the system's is refused.
  const Path folder = weakly_canonical(paths_in(environment, "LD_LIBRARY_PATH").at(0));
  for (const Path& part : loaded_parts_of_mesa()) {
    const std::string file = weakly_canonical(part);
    const bool is_of_system =
        file.starts_with("/usr/lib") || file.starts_with("/usr/local/lib") || file.starts_with("/lib");
    if (is_of_system && !file.starts_with((folder / "").native())) {
      throw Error(
          "--icd names {}, but the system's {} was loaded. Install all of that Mesa there, with its libgallium or its "
          "dri folder",
          folder.native(), file);
    }
  }
}

FileDescriptor set_driver_variables(const CompilerRow& row) {
  const Environment given = current_environment();
  Environment wanted = variables_in(row.variables);
  wanted.merge(variables_in(run_settings));
  if (const std::string folders = driver_folders(given); !folders.empty()) setenv(drivers_variable, folders.c_str(), 1);
  // Only Mesa reports statistics. By its bare name, the library is the first on LD_LIBRARY_PATH.
  FileDescriptor manifest(memfd_create("manifest", MFD_CLOEXEC));
  write_all(manifest.get(),
            fmt::format(R"({{"file_format_version": "1.0.0", "ICD": {{"library_path": "{}"}}}})", vendor_library),
            "EGL's manifest");
  wanted[manifest_variable] = fmt::format("/proc/self/fd/{}", manifest.get());
  for (const auto& [name, value] : wanted) setenv(name.c_str(), value.c_str(), 0);

  for (const auto& [name, flag] : variables_in(run_flags))
    setenv(name.c_str(), (given.contains(name) ? given.at(name) + "," + flag : flag).c_str(), 1);
  // A shader from the cache is not compiled, so it gives no statistics.
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  return manifest;
}

}  // namespace fossilstat::gl

namespace fossilstat {

std::vector<Environment> gl_environments(const CompilerSettings& settings, const Environment& environment) {
  Environment base = environment;
  std::vector<Path> drivers;
  if (!settings.icd.empty()) {
    const Path folder = drivers.emplace_back(gl::egl_named_by(absolute(Path(settings.icd)))).parent_path();
    const std::string others = value_in(base, "LD_LIBRARY_PATH");
    base["LD_LIBRARY_PATH"] = folder.native() + (others.empty() ? "" : ":" + others);
    base.erase(gl::manifest_variable);
    base.erase(gl::drivers_variable);
  }
  for (const std::string& library : settings.preloads) add_preload(base, library);
  if (!compiler_for(settings).imitates_gpus()) return {base};
  return with_absent_gpu(settings, base, drivers);
}

std::string explain_gl_failure(const CompilerSettings& settings, const std::vector<Environment>& tried,
                               const std::vector<std::string>& failures) {
  std::vector<std::string> causes(failures.size());
  std::ranges::transform(failures, causes.begin(), gl::without_own_settings);
  return compiler_for(settings).imitates_gpus() ? explain_absent_gpu(settings, tried, causes) : causes.back();
}

}  // namespace fossilstat
