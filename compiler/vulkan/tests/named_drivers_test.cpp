#include <gtest/gtest.h>

#include "compiler/printed.h"
#include "compiler/shim.h"
#include "compiler/vulkan/tests/replay_fixture.h"

namespace fossilstat::vulkan {
namespace {

TEST(NamedDrivers, GpusGoByTheirDriversOwnWords) {
  const auto facts = [](const char* compiler, const char* typed, const char* device) {
    const CompilerSettings settings{.compiler = compiler};
    const CompilerRow& row = compiler_for(settings);
    return fmt::format("{} {} {} {}", row.usual_spelling(typed), row.values_for(typed).front(),
                       row.title_of(row.usual_spelling(typed)), row.gpu_in(device));
  };
  EXPECT_EQ(facts("anv", "lunar lake", "Intel(R) Graphics (LNL)"), "lnl lnl Lunar Lake lnl");
  EXPECT_EQ(facts("anv", "apl", "Intel(R) HD Graphics 500 (APL 2)"), "bxt bxt Broxton bxt");
  EXPECT_EQ(facts("nvk", "ga102", "NVK "), "172 172 GA102 ");
  EXPECT_EQ(facts("turnip", "750", "Turnip Adreno (TM) 750"), "a750 750 a750 a750");
  EXPECT_EQ(facts("turnip", "a999", "Adreno (TM) 999"), "a999 999 a999 a999");
  EXPECT_EQ(facts("panvk", "g610", "Mali-G610 MC4"), "g610 a867 Mali-G610 g610");
}

TEST(NamedDrivers, AnotherDeviceIsNeverTakenForTheGpu) {
  const Environment shimmed = {{"LD_PRELOAD", "libnouveau_noop_drm_shim.so"}};
  EXPECT_FALSE(is_wanted_gpu({.compiler = "anv", .gpu = "dg2"}, {}, "Intel(R) HD Graphics 530 (SKL GT2)"));
  EXPECT_FALSE(is_wanted_gpu({.compiler = "nvk"}, shimmed, "NVIDIA GeForce RTX 4060 (NVK AD107)"));
  EXPECT_FALSE(is_wanted_gpu({.compiler = "nvk"}, {}, "NVK "));
  EXPECT_TRUE(is_wanted_gpu({.compiler = "nvk"}, shimmed, "NVK "));
  EXPECT_FALSE(is_wanted_gpu({.compiler = "nvk", .gpu = "127"}, shimmed, "NVK "));
  EXPECT_TRUE(is_wanted_gpu({.compiler = "nvk", .environment = {{"NOUVEAU_CHIPSET", "1c2"}}}, shimmed, "NVK "));
}

TEST(NamedDrivers, APrintedVariantGoesToTheShaderThatItWasCountedFor) {
  const auto printed = [](const char* stage, const char* code) {
    return fmt::format("shader: MESA_SHADER_{}\nimpl main\nblock0 {{\n}}\n{}block0 {{\n}}\n   0: 88 preamble\n", stage,
                       code);
  };
  std::vector<ShaderStats> shaders = {
      {"vertex", 32, {{"Instructions", uint64_t{1}}}}, {"geometry", 32, {{"Instructions", uint64_t{3}}}}, {"fragment"}};
  attach_listings(printed_shaders(printed("VERTEX", "   0: 01 a\n") + printed("GEOMETRY", "   0: 02 b\n") +
                                  printed("VERTEX", "   0: 03 c\n   2: 03 d\n   4: 03 e\n")),
                  shaders);
  EXPECT_EQ(shaders[0].assembly(), "   0: 01 a\n   0: 88 preamble\n");
  EXPECT_CONTAINS(shaders[1].assembly(), "03 e");
  EXPECT_TRUE(shaders[2].listings.empty());
}

// Debian 12 has none of these drivers' shims.
TEST_F(WithRadv, OtherDriversStartByNameAndGiveAssembly) {
  if (!with_absent_gpu({.compiler = "honeykrisp"}, {}, {}).back().contains("LD_PRELOAD")) GTEST_SKIP() << "no shims";
  for (const auto& [compiler, title] : {std::pair("nvk", "GA102"), {"turnip", "a750"}, {"honeykrisp", "M1"}}) {
    ASSERT_EQ(run(compiler, {sample("geometry"), "-j1"}, compiler).status, 0) << compiler;
    EXPECT_EQ(fossilstat({"report", compiler, compiler, "--format", "commit"}).out,
              std::string(title) + ": No changes.\n");
    const std::string hash(split(rows_of(fossilstat({"export", compiler}).out).begin()->first, ',').at(2));
    const CommandResult shown = fossilstat({"show", compiler, hash});
    EXPECT_GT(shown.out.size(), fossilstat({"show", compiler, hash, "--no-asm"}).out.size() + 100) << shown.err;
    EXPECT_CONTAINS(run("wrong", {sample("geometry"), "--gpu", "navi21"}, compiler).err, "Its GPUs are");
  }
}

}  // namespace
}  // namespace fossilstat::vulkan
