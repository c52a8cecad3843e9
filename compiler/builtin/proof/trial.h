#pragma once

#include <optional>
#include <set>

#include "compiler/builtin/program.h"
#include "compiler/builtin/proof/lavapipe.h"
#include "compiler/builtin/proof/tessellator.h"

namespace fossilstat::builtin::proof {

// The optimisations that retell Mesa's commits.
inline constexpr const char* five_optimisations[] = {"constant-exec", "omod-copy-prop", "fuse-if-cmp",
                                                     "extract-use-limit", "branch-removal"};

// One way to compile a scene. Each must give the same results.
struct Variation {
  std::string name = "default";
  CompileOptions options = {.validate = true};
  bool as_libraries = false;  // unlinked, with all the state left open that can be
  uint32_t wave_size = 0;     // 0: the compiler chooses
};
Variation without(std::vector<std::string> passes, Variation base = {});
Variation with_few_registers();
Variation in_waves_of(uint32_t lanes, Variation base = {});
// The default; each of the five off, and all of them; few registers; libraries; every optional pass off.
std::vector<Variation> variations_in_waves_of(uint32_t lanes);
// Those in waves of 64, and the default in waves of 32.
const std::vector<Variation>& variations();

std::vector<CompiledShader> compile_scene(const Scene& scene, const Variation& variation = {});

struct Failure {
  Variation variation;
  std::string message;
};

// A scene, and what lavapipe made of it.
class Trial {
 public:
  Trial(const Lavapipe& lavapipe, Scene scene)
      : scene_(std::move(scene)), expected_(lavapipe.run(scene_)), tessellator_(tessellator_of(lavapipe)) {}

  const Scene& scene() const { return scene_; }

  // The emulator's fault or the numbers that differ; nothing when they agree.
  std::string check(std::span<const CompiledShader> shaders) const;
  // Likewise, or the compiler's error. Code that has agreed once is not run again.
  std::string check(const Variation& variation);
  std::optional<Failure> first_failure(std::span<const Variation> among = variations());

  // The optional passes without which the failure is gone.
  std::vector<std::string> suspects(const Failure& failure);

 private:
  Scene scene_;
  Results expected_;
  Tessellator tessellator_;
  std::set<std::vector<uint32_t>> agreed_;
};

}  // namespace fossilstat::builtin::proof
