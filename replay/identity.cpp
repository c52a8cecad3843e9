#include "replay/identity.h"

#include <algorithm>
#include <set>

#include "core/digest.h"
#include "core/text.h"
#include "replay/libraries.h"

namespace fossilstat {
namespace {

constexpr std::string_view variable_fact = "variable ";
constexpr std::string_view location_fact = "where ";

// These only say where libraries lie, and the libraries count by themselves. They are recorded but left out of the
// identity, so that one build is one compiler in any folder, as it is on a CI service's several machines.
constexpr std::string_view location_variables[] = {"LD_LIBRARY_PATH", "LD_PRELOAD", "VK_ADD_DRIVER_FILES",
                                                   "VK_DRIVER_FILES", "VK_ICD_FILENAMES"};

// A driver may put such a name together at run time, and then no string of it shows.
constexpr std::string_view driver_prefixes[] = {
    "ACO_",   "AGX_",     "AMD_",     "AMDGPU_", "AMDVLK_",  "ANV_", "ASAHI_", "BIFROST_", "DRI_",
    "DRIRC_", "FD_",      "GALLIUM_", "HK_",     "INTEL_",   "IR3_", "LLVM_",  "LP_",      "LVP_",
    "MESA_",  "MIDGARD_", "NAK_",     "NIR_",    "NOUVEAU_", "NVK_", "PAN_",   "PANVK_",   "PCO_",
    "PVR_",   "RADV_",    "TU_",      "V3D_",    "V3DV_",    "VK_",  "__GL_",  "__NV",     "__VK_"};

// These describe the login or the job. Libraries name many of them, to find files whose content counts by itself.
constexpr std::string_view session_variables[] = {
    "COLUMNS", "DISPLAY",         "HOME",       "HOSTNAME",       "LANG", "LANGUAGE",
    "LINES",   "LOGNAME",         "NO_COLOR",   "OLDPWD",         "PATH", "PWD",
    "SHELL",   "SHLVL",           "TEMP",       "TERM",           "TMP",  "TMPDIR",
    "USER",    "WAYLAND_DISPLAY", "XAUTHORITY", "MALLOC_PERTURB_"};
// These are for building a compiler, and the build shows in its libraries.
constexpr std::string_view build_variables[] = {"CFLAGS",       "CPPFLAGS",  "CXX",       "CXXFLAGS",       "LDFLAGS",
                                                "LIBRARY_PATH", "MAKEFLAGS", "MAKELEVEL", "PKG_CONFIG_PATH"};
constexpr std::string_view session_prefixes[] = {"CI_",     "DBUS_", "FOSSILSTAT_", "GIT_",      "GITHUB_",
                                                 "GITLAB_", "LC_",   "MESON_",      "PARALLEL_", "RUNNER_",
                                                 "SLURM_",  "SSH_",  "XDG_"};

// Searching LLVM and the two that it brings along would take longer than the rest of a cached run. Mesa passes its own
// variables on to LLVM as options, and LLVM's have a prefix above.
constexpr std::string_view unsearched_libraries[] = {"libLLVM", "libicudata.", "libz3."};

bool starts_with_any(std::string_view name, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool is_location_variable(std::string_view name) { return std::ranges::count(location_variables, name) != 0; }

bool is_variable_fact(std::string_view fact) {
  return fact.starts_with(variable_fact) || fact.starts_with(location_fact);
}

bool is_session_variable(std::string_view name) {
  return name.size() < 3 || starts_with_any(name, session_prefixes) ||
         std::ranges::count(session_variables, name) != 0 || std::ranges::count(build_variables, name) != 0;
}

}  // namespace

bool is_driver_variable(std::string_view name) { return starts_with_any(name, driver_prefixes); }

void add_build_facts(CompilerInfo& info, const CompilerSettings& settings) {
  const std::set<std::string> passes(settings.disabled_passes.begin(), settings.disabled_passes.end());
  if (!passes.empty()) info.facts["option --disable"] = join(std::vector(passes.begin(), passes.end()), ",");
  // Two folders may each hold a library of one name.
  Digester order;
  for (const LoadedLibrary& library : loaded_libraries()) {
    info.facts["library " + library.name] += fingerprint(library);
    order.add(library.name);
  }
  // Of two libraries that define one symbol, the earlier wins.
  info.facts["load order"] = order.finish().hex().substr(0, 24);
}

void add_variable_facts(CompilerInfo& info, const CompilerSettings& settings) {
  const Environment environment = current_environment();
  std::set<std::string> reaching;
  std::vector<std::string> undecided;
  for (const auto& [name, value] : environment) {
    if (settings.environment.contains(name) || is_driver_variable(name) || is_location_variable(name)) {
      reaching.insert(name);
    } else if (!is_session_variable(name)) {
      undecided.push_back(name);
    }
  }
  if (!undecided.empty()) {
    for (const LoadedLibrary& library : loaded_libraries()) {
      if (!starts_with_any(library.name, unsearched_libraries)) reaching.merge(words_in(library, undecided));
    }
  }
  for (const std::string& name : reaching) {
    const std::string_view kind = is_location_variable(name) ? location_fact : variable_fact;
    info.facts[std::string(kind) + name] = environment.at(name);
  }
}

Environment variables_of(const CompilerInfo& info) {
  Environment variables;
  for (const auto& [fact, value] : info.facts) {
    if (is_variable_fact(fact)) variables[fact.substr(fact.find(' ') + 1)] = value;
  }
  return variables;
}

CompilerInfo without_variables(CompilerInfo info) {
  std::erase_if(info.facts, [](const auto& fact) { return is_variable_fact(fact.first); });
  return info;
}

std::string identity_of(const CompilerInfo& info) {
  Digester digester;
  digester.add(info.family).add(info.version).add(info.device).add(info.gpu);
  for (const auto& [fact, value] : info.facts) {
    if (!fact.starts_with(location_fact)) digester.add(fact).add(value);
  }
  return digester.finish().hex();
}

}  // namespace fossilstat
