// A worker whose compiler does next to nothing, and misbehaves on request.
//
//   TEST_FAULTS   "crash=3,hang=5": what to do on the synthetic pipeline of each number
//   TEST_BIAS     added to each result
//   TEST_DELAY    microseconds that each pipeline takes
//   TEST_LIBRARY  a library to load, standing for a driver
//   NOUVEAU_CHIPSET  makes it NVK, whose device's name does not show the GPU
//   TEST_FILE     the library, configuration or log of the faults "load", "read" and "write"
#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>

#include "core/error.h"
#include "core/process.h"
#include "core/text.h"
#include "db/fossil/tests/synthetic.h"
#include "replay/serve.h"

namespace fossilstat {
namespace {

std::string_view test_setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

class FaultyCompiler final : public Compiler {
 public:
  explicit FaultyCompiler(std::string gpu) : gpu_(std::move(gpu)) {
    for (const std::string_view item : split(test_setting("TEST_FAULTS"), ',')) {
      const std::vector<std::string_view> parts = split(item, '=');
      faults_[parse_number<uint32_t>(parts.back()).value_or(0)] = parts.front();
    }
    const std::string library(test_setting("TEST_LIBRARY"));
    if (!library.empty() && dlopen(library.c_str(), RTLD_NOW) == nullptr) throw Error("{}", dlerror());
  }

  CompilerInfo describe() override {
    if (faults_[0] == "crash") crash();
    const bool is_shimmed = !test_setting("NOUVEAU_CHIPSET").empty();
    return {.family = is_shimmed ? "nvk" : "test", .version = "1", .device = is_shimmed ? "NVK " : "", .gpu = gpu_};
  }

  Outcome compile(Pipeline& pipeline, Detail detail) override {
    const uint32_t number = synthetic_number(pipeline);
    uint64_t result = number + parse_number<uint64_t>(test_setting("TEST_BIAS")).value_or(0);
    if (const auto delay = parse_number<unsigned>(test_setting("TEST_DELAY"))) usleep(*delay);
    if (faults_[0] == "chatter") fmt::print("compiling {}\n", number);
    if (faults_[0] == "drip") leak(8);
    if (const auto fault = faults_.find(number); fault != faults_.end()) result += misbehave(fault->second);
    Listings listings;
    if (detail != Detail::Statistics) listings = {{assembly_listing, fmt::format("s_mov_b32 s0, {}\n", result)}};
    return {.shaders = {{"compute", 64, {{"Instructions", result}, {"Code size", result * 4}}, listings}}};
  }

 private:
  [[noreturn]] static void crash() {
    fmt::print(stderr, "last words\n");
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
    std::abort();
  }

  void leak(size_t mebibytes) { leaked_.emplace_back(mebibytes << 20, 'x'); }

  uint64_t misbehave(std::string_view fault) {
    if (fault == "crash") crash();
    if (fault == "exit") std::_Exit(0);
    if (fault == "stop") std::raise(SIGSTOP);
    if (fault == "fail") throw CompileError("it would not");
    if (fault == "unsupported") throw Unsupported("it cannot");
    if (fault == "throw") throw std::bad_alloc();
    if (fault == "ask") return test_setting(fmt::format("{}_{}", "late", "option").c_str()).size();
    if (fault == "read") return read_file(Path(test_setting("TEST_FILE")) / "one").size();
    if (fault == "option") return read_file(std::string(split(test_setting("TEST_FILE"), '=').back()) + ".json").size();
    if (fault == "write") std::ofstream(std::string(test_setting("TEST_FILE")), std::ios::app) << "a line\n";
    if (fault == "load") dlclose(dlopen(std::string(test_setting("TEST_FILE")).c_str(), RTLD_NOW));
    if (fault == "tell") {
      for (const auto& [name, value] : current_environment()) {
        if (name.starts_with("TOLD")) fmt::print("it is {}\n", value);
      }
      crash();
    }
    while (fault == "hang") pause();
    // Bounded, so that a broken limit fails a test and not the machine.
    for (int i = 0; fault == "leak" && i < 200; ++i) {
      leak(4);
      usleep(5000);
    }
    return fault == "vary" ? getpid() : 0;
  }

  std::string gpu_;
  std::map<uint32_t, std::string_view> faults_;  // 0 stands for all pipelines
  std::vector<std::string> leaked_;
};

}  // namespace
}  // namespace fossilstat

int main() {
  using namespace fossilstat;
  serve_parent([](const CompilerSettings& settings) { return std::make_unique<FaultyCompiler>(settings.gpu); });
}
