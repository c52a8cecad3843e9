#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "core/error.h"
#include "core/file.h"
#include "core/text.h"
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
// first $TOY_CRASH crash, and the first $TOY_INTERRUPT stand for a Ctrl-C. The first $TOY_SLOW take long. Each removes
// the file $TOY_SPOIL.
class ToyCompiler : public Compiler {
 public:
  explicit ToyCompiler(std::string gpu) : gpu_(std::move(gpu)) {}

  CompilerInfo describe() override { return {.family = "radv", .version = "toy", .device = "toy", .gpu = gpu_}; }

  Outcome compile(Pipeline& pipeline, Detail detail) override {
    const uint32_t number = synthetic_number(pipeline);
    if (const char* file = std::getenv("TOY_SPOIL")) unlink(file);
    if (reaches("TOY_CRASH", number)) std::_Exit(3);
    if (reaches("TOY_INTERRUPT", number)) {
      kill(getppid(), SIGINT);
      pause();
    }
    for (volatile uint32_t spin = reaches("TOY_SLOW", number) ? 10'000'000 : 0; spin > 0;) spin = spin - 1;
    const uint64_t instrs = (gpu_ == "navi21" ? 100 : 200) + (reaches("TOY_HURT", number) ? 50 : 0) -
                            (reaches("TOY_HELP", number) ? 10 : 0);
    Listings listings;
    if (detail != Detail::Statistics) listings = {{assembly_listing, fmt::format("s_nop {}\n", instrs)}};
    return {.shaders = {{"compute", 64, {{"Instructions", instrs}, {"Copies", uint64_t{number}}}, listings}}};
  }

 private:
  std::string gpu_;
};

// A build may append its variables to a copy of this program, after a line "#toy".
void set_appended_variables() {
  const std::string program = read_file("/proc/self/exe");
  constexpr size_t longest = 4096;
  const size_t start = program.find("\n#toy\n", program.size() - longest);
  if (start == std::string::npos) return;
  for (const std::string_view line : split(std::string_view(program).substr(start), '\n')) {
    const size_t equals = line.find('=');
    if (equals != std::string_view::npos)
      setenv(std::string(line.substr(0, equals)).c_str(), std::string(line.substr(equals + 1)).c_str(), 1);
  }
}

}  // namespace
}  // namespace fossilstat

int main() {
  fossilstat::set_appended_variables();
  fossilstat::serve_parent([](const fossilstat::CompilerSettings& settings) {
    return std::make_unique<fossilstat::ToyCompiler>(settings.gpu.empty() ? "navi21" : settings.gpu);
  });
}
