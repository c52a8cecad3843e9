#include "compiler/gl/identity.h"

#include <regex>

#include "compiler/search_paths.h"
#include "compiler/shim.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::gl {
namespace {

// AMD's drivers put it after the version of the kernel's interface, which does decide what they may use.
std::string without_kernel_version(const std::string& renderer) {
  return std::regex_replace(renderer, std::regex(R"((DRM [\d.]+)(, | / )(?!LLVM)[^,)]*)"), "$1");
}

// Nothing when the renderer is not the row's. Empty when it is, and names no GPU.
std::optional<std::string> gpu_of(const CompilerRow& row, const std::string& renderer) {
  std::smatch groups;
  if (row.gl.renderer.empty() || !std::regex_search(renderer, groups, std::regex(std::string(row.gl.renderer))))
    return std::nullopt;
  return row.usual_spelling(to_lower(groups.str(1)));
}

void name_driver(CompilerInfo& info, const Renderer& renderer, const Environment& environment) {
  info.family = renderer.driver;
  for (const CompilerRow& row : compiler_rows()) {
    const std::optional<std::string> gpu = gpu_of(row, info.device);
    // The driver for a vendor's older GPUs may word its renderer alike.
    if (!gpu || (!gpu->empty() && !row.knows(*gpu) && row.name != renderer.driver)) continue;
    const bool is_asked_for = value_in(environment, "MESA_LOADER_DRIVER_OVERRIDE") == row.name ||
                              value_in(environment, "GALLIUM_DRIVER") == row.name;
    if (row.gl.is_fallback && !is_asked_for) {
      throw Error("EGL found no GPU's own driver, and fell back to {}. To measure that, use --compiler {}", info.device,
                  row.name);
    }
    info.family = row.name;
    info.gpu = *gpu;
    return;
  }
}

}  // namespace

CompilerInfo identify(const Renderer& renderer, const CompilerSettings& settings, const Environment& environment) {
  const size_t mesa = renderer.version.find("Mesa ");
  CompilerInfo info{.version = renderer.version.substr(mesa == std::string::npos ? 0 : mesa),
                    .device = without_kernel_version(renderer.name)};
  const CompilerRow& row = compiler_for(settings);
  const std::string wanted = row.imitates_gpus() ? wanted_gpu(settings, environment) : to_lower(settings.gpu);
  if (row.gl.renderer.empty()) {
    if (info.device.starts_with("llvmpipe")) {
      throw Error("EGL fell back to {}, which reports no statistics. With no GPU, name a driver with --compiler: {}",
                  info.device, join(compiler_names(Api::Gl), ", "));
    }
    name_driver(info, renderer, environment);
  } else {
    const std::optional<std::string> gpu = gpu_of(row, info.device);
    if (!gpu) throw Error("{} {} here, so EGL fell back to {}", row.label, no_such_device, info.device);
    info.family = row.name;
    info.gpu = *gpu;
  }
  const bool is_wanted = row.imitates_gpus() ? info.gpu == row.usual_spelling(wanted)
                                             : to_lower(info.device).find(wanted) != std::string::npos;
  if (!is_wanted) throw Error("{} {} for {}, only {}", info.family, no_such_device, wanted, info.device);
  return info;
}

}  // namespace fossilstat::gl
