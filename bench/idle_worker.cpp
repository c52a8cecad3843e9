// A worker whose compiler costs nothing, so that a run with it measures all the rest. Each shader module gives as
// many statistics as RADV's, with values of a like size.
#include <fmt/core.h>

#include "replay/serve.h"

namespace fossilstat {
namespace {

class IdleCompiler final : public Compiler {
 public:
  IdleCompiler() {
    constexpr int statistic_count = 18;
    for (int i = 0; i < statistic_count; ++i) shader_.statistics.push_back({fmt::format("Statistic {}", i)});
  }

  CompilerInfo describe() override { return {.family = "idle", .version = "1"}; }

  Outcome compile(Pipeline& pipeline, bool /*keep_assembly*/) override {
    Outcome outcome;
    for (const Object* object : pipeline.objects) {
      if (object->kind != ObjectKind::ShaderModule) continue;
      uint64_t bits = object->digest.low;
      for (Statistic& statistic : outcome.shaders.emplace_back(shader_).statistics) {
        statistic.value = (bits >>= 3) % 1000;
      }
    }
    return outcome;
  }

 private:
  ShaderStats shader_{.executable = "compute", .subgroup_size = 64};
};

}  // namespace
}  // namespace fossilstat

int main() {
  using namespace fossilstat;
  serve_parent([](const CompilerSettings& /*settings*/) { return std::make_unique<IdleCompiler>(); });
}
