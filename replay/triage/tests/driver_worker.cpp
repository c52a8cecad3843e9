// A worker for the crashing driver.
//
//   TEST_DRIVER   the library
//   TEST_FAULTS   "assert=3,loop=5": what it does on the synthetic pipeline of each number
//   TEST_OPCODE   in place of that: any pipeline with this SPIR-V instruction fails an assertion
#include <dlfcn.h>

#include <cstdlib>

#include "compiler/start_up_output.h"
#include "core/error.h"
#include "core/spirv.h"
#include "core/text.h"
#include "db/fossil/tests/synthetic.h"
#include "replay/serve.h"

namespace fossilstat {
namespace {

std::string driver_setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool has_opcode(const Pipeline& pipeline, uint32_t wanted) {
  bool found = false;
  for (const Object* object : pipeline.objects) {
    if (object->kind != ObjectKind::ShaderModule) continue;
    const auto& module = object->as<VkShaderModuleCreateInfo>();
    if (!walk_spirv({module.pCode, module.codeSize / 4}, [&](uint32_t opcode, auto) { found |= opcode == wanted; }))
      throw Damaged("not SPIR-V");
  }
  return found;
}

class CrashingCompiler final : public Compiler {
 public:
  CompilerInfo describe() override {
    void* library = dlopen(driver_setting("TEST_DRIVER").c_str(), RTLD_NOW);
    if (library == nullptr) throw Error("{}", dlerror());
    compile_badly_ = reinterpret_cast<decltype(compile_badly_)>(dlsym(library, "compile_badly"));
    fmt::print("a greeting with no line end");
    return {.family = "test", .version = "1"};
  }

  Outcome compile(Pipeline& pipeline, Detail /*detail*/) override {
    if (!std::exchange(has_device_, true)) {
      const StartUpOutput not_this_pipelines;
      fmt::print(stderr, "WARNING: not a conformant implementation\n");
    }
    if (opcode_ && has_opcode(pipeline, *opcode_)) compile_badly_("assert", 1);
    const uint32_t number = opcode_ ? 0 : synthetic_number(pipeline);
    for (const std::string_view item : split(faults_, ',')) {
      const std::vector<std::string_view> parts = split(item, '=');
      if (parse_number<uint32_t>(parts.back()) == number) compile_badly_(std::string(parts.front()).c_str(), number);
    }
    return {.shaders = {{"compute", 64, {{"Instructions", uint64_t{number}}}}}};
  }

 private:
  std::string faults_ = driver_setting("TEST_FAULTS");
  std::optional<uint32_t> opcode_ = parse_number<uint32_t>(driver_setting("TEST_OPCODE"));
  void (*compile_badly_)(const char*, unsigned) = nullptr;
  bool has_device_ = false;
};

}  // namespace
}  // namespace fossilstat

int main() {
  using namespace fossilstat;
  serve_parent([](const CompilerSettings& /*settings*/) { return std::make_unique<CrashingCompiler>(); });
}
