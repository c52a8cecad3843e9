#include "compiler/start.h"

#include "compiler/builtin/builtin_compiler.h"
#include "compiler/gl/gl.h"
#include "compiler/vulkan/vulkan.h"
#include "core/compiler_table.h"
#include "core/error.h"
#include "core/secrets.h"

namespace fossilstat {
namespace {

// A compiler frees thousands of blocks at once and soon wants them again, so jemalloc should keep them. Without these
// settings a builtin replay takes a fifth longer.
constexpr const char* allocator_settings =
    "tcache_max:262144,tcache_nslots_small_min:512,tcache_nslots_small_max:2048,tcache_gc_incr_bytes:16777216,"
    "dirty_decay_ms:60000,oversize_threshold:0,lg_extent_max_active_fit:64";

bool is_builtin(const CompilerSettings& settings) { return compiler_for(settings).api == Api::Builtin; }
bool is_gl(const CompilerSettings& settings) { return compiler_for(settings).api == Api::Gl; }

Environment with_settings(const CompilerSettings& settings) {
  Environment environment = settings.environment;
  environment.merge(current_environment());
  return environment;
}

}  // namespace

std::vector<Environment> worker_environments(const CompilerSettings& settings) {
  Environment environment = with_settings(settings);
  environment.try_emplace("MALLOC_CONF", allocator_settings);
  // The builtin compiler checks its settings in the worker, which may be another build with other passes.
  if (is_builtin(settings)) return {environment};
  if (!settings.disabled_passes.empty()) {
    throw Error(
        "--disable is for the builtin compiler; a driver has its own switches, such as --env ACO_DEBUG=nosched");
  }
  return (is_gl(settings) ? gl_environments : vulkan_environments)(settings, environment);
}

std::string explain_failed_start(const CompilerSettings& settings, const std::vector<Environment>& tried,
                                 const std::vector<std::string>& failures) {
  if (is_builtin(settings)) return failures.back();
  return (is_gl(settings) ? explain_gl_failure : explain_vulkan_failure)(settings, tried, failures);
}

std::unique_ptr<Compiler> make_compiler(const CompilerSettings& settings) {
  if (is_builtin(settings)) return make_builtin_compiler(settings);
  return (is_gl(settings) ? make_gl_compiler : make_vulkan_compiler)(settings);
}

std::string driver_variable_in_use(const CompilerSettings& settings) {
  for (const auto& [name, value] : with_settings(settings)) {
    if (is_driver_variable(name)) return name;
  }
  return "";
}

}  // namespace fossilstat
