// A worker whose compiler costs nothing, so that a run with it measures all the rest. Each shader module gives as
// many statistics as RADV's, with values of a like size. Each step of $IDLE_NIGHT changes 1% of the shaders.
#include <fmt/core.h>

#include <cstdlib>
#include <random>

#include "replay/serve.h"

namespace fossilstat {
namespace {

class IdleCompiler final : public Compiler {
 public:
  IdleCompiler() {
    if (const char* night = std::getenv("IDLE_NIGHT")) night_ = std::strtoul(night, nullptr, 10);
    constexpr int statistic_count = 18;
    for (int i = 0; i < statistic_count; ++i) shader_.statistics.push_back({fmt::format("Statistic {}", i)});
  }

  CompilerInfo describe() override { return {.family = "idle", .version = "1"}; }

  Outcome compile(Pipeline& pipeline, Detail /*detail*/) override {
    Outcome outcome;
    for (const Object* object : pipeline.objects) {
      if (object->kind != ObjectKind::ShaderModule) continue;
      uint64_t bits = object->digest.low;
      for (Statistic& statistic : outcome.shaders.emplace_back(shader_).statistics) {
        statistic.value = (bits >>= 3) % 1000;
      }
      std::get<uint64_t>(outcome.shaders.back().statistics[0].value) += (object->digest.high % 100 + night_) / 100;
      // Between half a millisecond and twenty, give or take a third.
      const uint64_t usual = 500'000 + object->digest.high % 19'500'000;
      outcome.duration_ns += outcome.shaders.back().duration_ns = usual * 2 / 3 + noise_() % (usual * 2 / 3);
    }
    return outcome;
  }

 private:
  uint64_t night_ = 0;
  std::mt19937_64 noise_{std::random_device()()};
  ShaderStats shader_{.executable = "compute", .subgroup_size = 64};
};

}  // namespace
}  // namespace fossilstat

int main() {
  using namespace fossilstat;
  serve_parent([](const CompilerSettings& /*settings*/) { return std::make_unique<IdleCompiler>(); });
}
