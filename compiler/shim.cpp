#include "compiler/shim.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>

#include "compiler/search_paths.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat {
namespace {

// As LD_PRELOAD names it; empty when it does not.
Path preloaded_shim(const CompilerRow& row, const Environment& environment) {
  for (const Path& library : paths_in(environment, "LD_PRELOAD")) {
    if (library.native().find(row.shim) != std::string::npos) return library;
  }
  return {};
}

std::optional<Path> find_shim(std::string_view name, const std::vector<Path>& drivers, const Environment& environment) {
  std::vector<Path> folders;
  for (const Path& driver : drivers) {
    folders.push_back(driver.parent_path());
    for (const char* folder : {"drm-shim", "tools"}) folders.push_back(driver.parent_path().parent_path() / folder);
  }
  for (const auto& more :
       {paths_in(environment, "LD_LIBRARY_PATH"), library_folders("/usr/local"), library_folders("/usr")}) {
    folders.insert(folders.end(), more.begin(), more.end());
  }
  return find_in_folders(folders, name);
}

// A shim that goes by names has only some of its driver's GPUs, and its text tells which.
std::vector<std::string> gpus_on_offer(const CompilerRow& row, const Path& shim) {
  std::vector<std::string> gpus = row.known_gpus();
  std::error_code absent;
  if (row.force_variable.empty() || !is_regular_file(shim, absent)) return gpus;
  const std::string text = read_file(shim);
  std::erase_if(gpus, [&](const std::string& gpu) {
    return std::ranges::none_of(row.values_for(gpu),
                                [&](const std::string& value) { return text.find(value + '\0') != std::string::npos; });
  });
  return gpus.empty() ? row.known_gpus() : gpus;
}

}  // namespace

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

// The dynamic linker only warns of one that it cannot load, and the numbers would then be another setup's.
void expect_preloaded(const Path& library) {
  std::error_code absent;
  const Path name = is_regular_file(library, absent) ? absolute(library) : library;
  void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) {
    const char* cause = dlerror();
    throw Error("{} could not be preloaded: {}", library.string(), cause != nullptr ? cause : "it is not loaded");
  }
  dlclose(handle);
}

std::string wanted_gpu(const CompilerSettings& settings, const Environment& environment) {
  const CompilerRow& row = compiler_for(settings);
  const std::array variables = {std::string(row.force_variable), std::string(row.gpu_variable)};
  std::string gpu = to_lower(settings.gpu);
  for (const std::string& variable : variables) {
    const auto given = settings.environment.find(variable);
    if (given == settings.environment.end()) continue;
    if (!gpu.empty() && row.usual_spelling(gpu) != row.usual_spelling(to_lower(given->second))) {
      throw Error("--env {}={} contradicts the GPU {}; give only --gpu", variable, given->second, gpu);
    }
    gpu = to_lower(given->second);
  }
  for (const std::string& variable : variables) {
    if (gpu.empty() && environment.contains(variable)) gpu = to_lower(environment.at(variable));
  }
  return gpu.empty() ? std::string(row.default_gpu) : gpu;
}

std::vector<Environment> with_absent_gpu(const CompilerSettings& settings, Environment base,
                                         const std::vector<Path>& drivers) {
  const CompilerRow& row = compiler_for(settings);
  const std::string gpu = wanted_gpu(settings, base);
  base.erase(std::string(row.force_variable));
  base.erase(std::string(row.gpu_variable));
  std::vector<Environment> alternatives;
  const auto add_values = [&](std::string_view variable) {
    if (variable.empty()) return alternatives.push_back(base);
    for (const std::string& value : row.values_for(gpu)) alternatives.emplace_back(base)[std::string(variable)] = value;
  };
  if (preloaded_shim(row, base).empty()) {
    const std::optional<Path> shim = find_shim(row.shim, drivers, base);
    const bool has_shim = shim && shim->string().find_first_of(": ") == std::string::npos;
    // With neither, the GPU itself may be there.
    if (!has_shim || !row.force_variable.empty()) add_values(row.force_variable);
    if (!has_shim) return alternatives;
    add_preload(base, *shim);
  }
  add_values(row.gpu_variable);
  return alternatives;
}

bool is_wanted_gpu(const CompilerSettings& settings, const Environment& environment, std::string_view device_name) {
  const CompilerRow& row = compiler_for(settings);
  const std::string gpu = wanted_gpu(settings, environment);
  if (const std::string named = row.gpu_in(device_name); !named.empty()) return named == row.usual_spelling(gpu);
  // Some shims leave the device with no name. They take any number, so only their own variable may give a new one.
  return !preloaded_shim(row, environment).empty() && device_name.find(row.device_mark) != std::string_view::npos &&
         (row.knows(gpu) || (settings.environment.contains(std::string(row.gpu_variable)) &&
                             parse_number<uint32_t>(row.values_for(gpu).front(), 16)));
}

std::string explain_absent_gpu(const CompilerSettings& settings, const std::vector<Environment>& tried,
                               const std::vector<std::string>& failures) {
  const CompilerRow& row = compiler_for(settings);
  const auto is_refusal = [&](const std::string& text) {
    return std::ranges::any_of(split(row.refusals, '|'), [&](std::string_view words) {
      return !words.empty() && text.find(words) != std::string::npos;
    });
  };
  // Some ways of asking for the GPU fail on any machine, so any other kind of failure is the cause.
  const auto cause = std::ranges::find_if(failures, [&](const std::string& text) {
    return !is_refusal(text) && text.find(no_such_device) == std::string::npos;
  });
  const std::string gpu = wanted_gpu(settings, tried.front());
  const Path shim = preloaded_shim(row, tried.back());
  const std::vector<std::string> gpus = gpus_on_offer(row, shim);
  if (!row.knows(gpu)) {
    return fmt::format("this {} knows no GPU called '{}'{}\nIts GPUs are {}{}", row.label, printable(gpu),
                       suggestion(gpu, gpus), join(gpus, ", "), cause == failures.end() ? "" : "\n" + *cause);
  }
  if (cause != failures.end()) return *cause;
  // The last tries were for the GPU's spellings, of which a driver may know only one.
  if (std::ranges::all_of(std::span(failures).last(std::min(failures.size(), row.values_for(gpu).size())),
                          is_refusal)) {
    const bool is_listed = std::ranges::count(gpus, row.usual_spelling(gpu)) != 0;
    return fmt::format("this {} does not have the GPU '{}'; another version of Mesa may{}", row.label, gpu,
                       is_listed ? "" : fmt::format("\nIts shim has {}", join(gpus, ", ")));
  }
  if (!shim.empty()) return *std::find_if_not(failures.rbegin(), failures.rend(), is_refusal);
  return fmt::format(
      "{}\nThis {} compiles for an absent GPU only through {}, which was not found. Install mesa-drm-shim if that has "
      "it, or build "
      "Mesa with -Dtools={}, and if it is still not found, name it with --preload.",
      failures.front(), row.label, row.shim, row.shim_tools);
}

}  // namespace fossilstat
