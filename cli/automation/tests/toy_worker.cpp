#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "db/fossil/tests/synthetic.h"
#include "replay/serve.h"

namespace fossilstat {
namespace {

// Whether the variable holds `number` or more.
bool reaches(const char* variable, uint32_t number) {
  const char* value = std::getenv(variable);
  return value != nullptr && number <= std::strtoul(value, nullptr, 10);
}

// A pipeline takes 100 instructions. The first $TOY_HURT take 50 more, the first $TOY_HELP take 10 fewer, the
// first $TOY_CRASH crash, and the first $TOY_INTERRUPT stand for a Ctrl-C.
class ToyCompiler : public Compiler {
 public:
  explicit ToyCompiler(std::string gpu) : gpu_(std::move(gpu)) {}

  CompilerInfo describe() override { return {.family = "radv", .version = "toy", .device = "toy", .gpu = gpu_}; }

  Outcome compile(Pipeline& pipeline, Detail /*detail*/) override {
    const uint32_t number = synthetic_number(pipeline);
    if (reaches("TOY_CRASH", number)) std::_Exit(3);
    if (reaches("TOY_INTERRUPT", number)) {
      kill(getppid(), SIGINT);
      pause();
    }
    const uint64_t instrs = (gpu_ == "navi21" ? 100 : 200) + (reaches("TOY_HURT", number) ? 50 : 0) -
                            (reaches("TOY_HELP", number) ? 10 : 0);
    return {.shaders = {{"compute", 64, {{"Instructions", instrs}, {"Copies", uint64_t{number}}}}}};
  }

 private:
  std::string gpu_;
};

}  // namespace
}  // namespace fossilstat

int main() {
  fossilstat::serve_parent([](const fossilstat::CompilerSettings& settings) {
    return std::make_unique<fossilstat::ToyCompiler>(settings.gpu.empty() ? "navi21" : settings.gpu);
  });
}
