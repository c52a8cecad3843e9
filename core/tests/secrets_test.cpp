#include "core/secrets.h"

#include <gtest/gtest.h>

#include "core/identity.h"

namespace fossilstat {
namespace {

using Variables = std::vector<std::pair<std::string, std::string>>;

bool knows_greedy(std::string_view word) { return word == "greedy"; }

TEST(Secrets, KnownSettingsAreHarmlessEvenUnread) {
  for (const auto& [name, value] : Variables{{"ACO_DEBUG", "nosched,noopt"},
                                             {"NOUVEAU_CHIPSET", "172"},
                                             {"radv_invariant_geom", "true"},
                                             {"LD_LIBRARY_PATH", "/gone/lib:/opt/lib"},
                                             {"ANY", "/proc"}}) {
    EXPECT_TRUE(is_harmless(name, value)) << name;
  }
}

TEST(Secrets, OtherWordsAreSettingsOnlyOnceACompilerHasReadThem) {
  for (const auto& [name, value] :
       Variables{{"NIR_NEW_PASS", "greedy"}, {"MY_ORDER", "greedy=2"}, {"LOG", "/proc/new"}}) {
    EXPECT_FALSE(is_harmless(name, value)) << name;
    EXPECT_TRUE(is_setting(name, value, knows_greedy)) << name;
  }
}

TEST(Secrets, NothingElseIsEverKept) {
  for (const auto& [name, value] : Variables{{"MESA_CI_TOKEN", "greedy"},
                                             {"MESA_CI_DEBUG", "swordfish"},
                                             {"DB_PW", "1234"},
                                             {"MESA_UPLOAD", "correct-horse"},
                                             {"INNOCENT", "./Zk9fakeSecretKq81mZx0PlW3vB7"},
                                             {"password", "1234"},
                                             {"INNOCENT", "swordfish"},
                                             {"INNOCENT", "123456789"},
                                             {"INNOCENT", "/wJalrXUtnFEMI/K7MDENG"},
                                             {"MESA_UPLOAD", "https://me:pw@localhost/"},
                                             {"MESA_UPLOAD", "me:pw@localhost"},
                                             {"RADV_DEBUG", "ghp_a1B2c3D4e5F6g7H8i9J0k1L2"},
                                             {"LD_PRELOAD", "ftp://me:pw@localhost/a.so"}}) {
    EXPECT_FALSE(is_setting(name, value, knows_greedy)) << name << "=" << value;
  }
}

TEST(Secrets, OutputLosesWholeValues) {
  const Environment secrets = possible_secrets({{"A", "hunter2"}, {"B", "hunter2-more"}, {"C", "/proc/self"}});
  EXPECT_EQ(censored("hunter2-more hunter2 /proc/self", secrets), "$B $A /proc/self");
  EXPECT_EQ(censored("hunter2@h", possible_secrets({{"D", "https://bot:hunter2@h/"}})), "$D_PASSWORD@h");
}

TEST(NamelessGpu, GoesByItsShimsVariableOrElseItsId) {
  const auto gpu = [](const std::string& device, Facts facts) {
    facts["device id"] = "10de:1004";
    CompilerInfo compiler{.family = "nvk", .device = device, .facts = facts};
    name_gpu(compiler);
    return compiler.gpu;
  };
  EXPECT_EQ(gpu("NVK ", {{"variable NOUVEAU_CHIPSET", "0x1B2"}}), "1b2");
  EXPECT_EQ(gpu("NVK ", {{"variable NOUVEAU_CHIPSET", observed::unset}}), "10de:1004");
  EXPECT_EQ(gpu("NVK ", {{"variable NOUVEAU_CHIPSET", "172"}, {"variable PAN_GPU_ID", "7212"}}), "172");
  EXPECT_EQ(gpu("AMD Radeon(TM) Graphics", {}), "10de:1004");
  EXPECT_EQ(gpu("NVIDIA GeForce RTX 3090 (NVK GA102)", {{"variable NOUVEAU_CHIPSET", "124"}}), "172");
}

}  // namespace
}  // namespace fossilstat
