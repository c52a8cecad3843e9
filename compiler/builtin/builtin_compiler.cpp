#include "compiler/builtin/builtin_compiler.h"

#include <chrono>

#include "compiler/builtin/machine_code.h"
#include "compiler/builtin/passes.h"
#include "compiler/builtin/pipeline_input.h"
#include "compiler/builtin/program.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat {
namespace {

constexpr std::string_view builtin_gpu = "navi21";

// The worker adds the program's build id and the disabled passes to this identity.
class BuiltinCompiler : public Compiler {
 public:
  explicit BuiltinCompiler(const CompilerSettings& settings) : options_{.disabled_passes = settings.disabled_passes} {}

  CompilerInfo describe() override {
    return {.family = "builtin",
            .version = "fossilstat " FOSSILSTAT_VERSION,
            .device = "gfx1030",
            .gpu = std::string(builtin_gpu)};
  }

  Outcome compile(Pipeline& pipeline, Detail detail) override {
    const auto start = std::chrono::steady_clock::now();
    options_.keep_assembly = wants_listings(detail);
    options_.keep_passes = detail == Detail::Everything;
    Outcome outcome;
    for (const builtin::ProgramInput& program : builtin::programs_of(pipeline)) {
      for (builtin::CompiledShader& shader : builtin::compile_program(program, options_)) {
        outcome.duration_ns += shader.stats.duration_ns;
        if (detail == Detail::Code) shader.stats.code = rdna::pack(binary_of(shader, program));
        outcome.shaders.push_back(std::move(shader.stats));
      }
    }
    outcome.wall_ns = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    return outcome;
  }

 private:
  builtin::CompileOptions options_;
};

}  // namespace

void check_builtin_settings(const CompilerSettings& settings) {
  if (!settings.gpu.empty() && to_lower(settings.gpu) != builtin_gpu) {
    throw Error("the builtin compiler writes code only for {}; for {} use --compiler radv", builtin_gpu,
                printable(settings.gpu));
  }
  if (!settings.icd.empty() || !settings.preloads.empty()) {
    throw Error("--icd and --preload choose a driver; use them with --compiler radv or --compiler vulkan");
  }
  builtin::check_disabled_passes(settings.disabled_passes);
}

std::unique_ptr<Compiler> make_builtin_compiler(const CompilerSettings& settings) {
  check_builtin_settings(settings);
  return std::make_unique<BuiltinCompiler>(settings);
}

}  // namespace fossilstat
