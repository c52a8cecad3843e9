#include "ci/execution/stand_ins.h"

#include <gtest/gtest.h>

#include "ci/execution/execution.h"

namespace fossilstat::ci {
namespace {

struct HashedShader {
  std::string executable;
  Both<uint64_t> hash;
  uint64_t vgprs = 8;
};

Comparison compare_hashed(const std::vector<std::vector<HashedShader>>& pipelines) {
  Both<SharedRun> runs;
  for (const Side side : both_sides) {
    auto run = std::make_shared<RunTable>(RunTable{.info = {.finished = true, .compiler = {.family = "radv"}}});
    for (const std::vector<HashedShader>& pipeline : pipelines) {
      Outcome outcome;
      for (const auto& [executable, hash, vgprs] : pipeline)
        outcome.shaders.push_back({executable, 64, {{"VGPRs", vgprs}, {"Hash", hash[side]}}});
      run->add("game.foz", run->pipelines.size() + 1, PipelineType::Graphics, outcome);
    }
    runs[side] = run;
  }
  return compare(runs.before, runs.after, Catalogue::load());
}

std::vector<size_t> stand_ins_among(const std::vector<std::vector<HashedShader>>& pipelines) {
  const Comparison comparison = compare_hashed(pipelines);
  std::vector<const Shader*> shaders;
  shaders.reserve(comparison.shaders.size());
  for (const Shader& shader : comparison.shaders) shaders.push_back(&shader);
  return stand_ins(comparison, shaders);
}

TEST(StandIns, OnlyAPipelineOfRepeatsIsLeftOut) {
  const HashedShader vertex{"vertex + geometry", {1, 2}}, fragment{"fragment", {3, 4}}, other{"fragment", {3, 5}};
  EXPECT_EQ(stand_ins_among({{vertex, fragment}, {vertex, fragment}, {vertex, other}}),
            (std::vector<size_t>{0, 1, 0, 1, 4, 5}));
}

TEST(StandIns, ARepeatIsAlikeInAll) {
  const HashedShader fragment{"fragment", {3, 4}};
  for (const HashedShader& other : {HashedShader{"fragment", {5, 4}}, {"fragment", {3, 4}, 16}, {"vertex", {3, 4}}})
    EXPECT_EQ(stand_ins_among({{fragment}, {other}, {fragment}}), (std::vector<size_t>{0, 1, 0}));
  for (const char* stage : {"compute", "mesh", "task"})
    EXPECT_EQ(stand_ins_among({{{stage, {3, 4}}}, {{stage, {3, 4}}}}), (std::vector<size_t>{0, 1})) << stage;
}

TEST(NewCode, GoesByTheHashAlone) {
  const Comparison comparison = compare_hashed({{{"fragment", {1, 2}}}, {{"fragment", {1, 1}}}});
  EXPECT_TRUE(has_new_code(comparison, comparison.shaders[0]));
  EXPECT_FALSE(has_new_code(comparison, comparison.shaders[1]));
}

}  // namespace
}  // namespace fossilstat::ci
