#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "compiler/builtin/tests/any_pipeline.h"
#include "compiler/builtin/tests/modules.h"
#include "core/tests/support.h"

namespace fossilstat::builtin::tests {
namespace {

Spirv sized_kernel(unsigned invocations, const std::string& body, const std::string& globals = "") {
  return glsl(Stage::Compute, fmt::format(R"(#version 460
    layout(local_size_x = {}) in;
    layout(binding = 0) buffer Words {{ uint words[]; }};
    {}
    void main() {{ uint id = gl_LocalInvocationIndex; {} }})",
                                          invocations, globals, body));
}

CompiledShader compiled_in(const Spirv& spirv, uint32_t required, bool may_vary = false) {
  ProgramInput program = any_pipeline(Stage::Compute, spirv);
  program.stages[0].required_subgroup_size = required;
  program.stages[0].allows_varying_subgroup_size = may_vary;
  return compile_program(program, {.validate = true, .keep_assembly = true}).front();
}

uint64_t counted_in(const CompiledShader& shader, std::string_view name) {
  return std::get<uint64_t>(std::ranges::find(shader.stats.statistics, name, &Statistic::name)->value);
}

TEST(WaveSize, IsTheRequiredOneOrElse32ForASmallWorkgroup) {
  const Spirv small = sized_kernel(32, "words[id] = 1;"), large = sized_kernel(33, "words[id] = 1;");
  EXPECT_EQ(compiled_in(small, 0).stats.subgroup_size, 32);
  EXPECT_EQ(compiled_in(large, 0).stats.subgroup_size, 64);
  EXPECT_EQ(compiled_in(small, 64).stats.subgroup_size, 64);
  EXPECT_EQ(compiled_in(large, 32).stats.subgroup_size, 32);
}

TEST(WaveSize, IsHiddenFromAShaderWhoseSubgroupSizeMayNotVary) {
  Spirv spirv = sized_kernel(8, "words[id] = gl_SubgroupSize * 1000;");
  const auto told = [&](uint32_t required, bool may_vary) {
    const std::string assembly = compiled_in(spirv, required, may_vary).stats.listings.back().text;
    return occurrences(assembly, "0xfa00") * 64 + occurrences(assembly, "0x7d00") * 32;
  };
  spirv[1] = 0x10500;
  EXPECT_EQ(told(0, false), 64);
  EXPECT_EQ(told(0, true), 32);
  EXPECT_EQ(told(32, false), 32);
  spirv[1] = 0x10600;
  EXPECT_EQ(told(0, false), 32);
}

TEST(WaveSize, DecidesTheGranulesAndTheOccupancy) {
  const Spirv spirv =
      sized_kernel(64, "uint table[100]; for (uint i = 0; i < id; ++i) table[i] = i; words[id] = table[id / 2];");
  const CompiledShader narrow = compiled_in(spirv, 32), wide = compiled_in(spirv, 64);
  EXPECT_EQ(counted_in(narrow, "VGPRs"), 16);
  EXPECT_EQ(counted_in(wide, "VGPRs"), 8);
  EXPECT_EQ(counted_in(narrow, "Subgroups per SIMD"), 16);
  EXPECT_EQ(counted_in(wide, "Subgroups per SIMD"), 32);
  EXPECT_EQ(counted_in(narrow, "Scratch size"), 13 * 1024);
  EXPECT_EQ(counted_in(wide, "Scratch size"), 25 * 1024);
  // RADV reports these for Navi21.
  EXPECT_EQ(wave32.waves_with_vgprs(64), 16);
  EXPECT_EQ(wave32.waves_with_vgprs(65), 12);
  EXPECT_EQ(wave32.waves_with_vgprs(128), 8);
}

TEST(WaveSize, DecidesWhetherAWorkgroupFillsItsWavesAndNeedsABarrier) {
  const auto count = [](unsigned invocations, uint32_t lanes, std::string_view instruction) {
    const Spirv spirv = sized_kernel(
        invocations, "if (words[id] > 3) cells[id] = words[id + 99]; barrier(); words[id] = cells[id ^ 1];",
        "shared uint cells[96];");
    return occurrences(compiled_in(spirv, lanes).stats.listings.back().text, instruction);
  };
  EXPECT_EQ(count(96, 32, "s_mov_b32 exec_lo, -1"), 1);
  EXPECT_EQ(count(96, 64, "exec, -1"), 0);
  EXPECT_EQ(count(48, 32, "exec_lo, -1"), 0);
  EXPECT_EQ(count(64, 32, "s_barrier"), 1);
  EXPECT_EQ(count(64, 64, "s_barrier"), 0);
}

}  // namespace
}  // namespace fossilstat::builtin::tests
