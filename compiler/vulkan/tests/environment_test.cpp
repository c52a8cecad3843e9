#include <gtest/gtest.h>

#include "compiler/shim.h"
#include "compiler/vulkan/identity.h"
#include "compiler/vulkan/vulkan.h"
#include "core/compiler_table.h"
#include "core/tests/support.h"

namespace fossilstat::vulkan {
namespace {

class DriverSetup : public testing::Test {
 protected:
  std::string make(const std::string& name, std::string_view content = {}) {
    create_directories((folder / name).parent_path());
    write_file(folder / name, content);
    return folder / name;
  }
  std::string manifest(const std::string& name, const std::string& library) {
    return make(name, R"({"ICD": {"library_path": ")" + library + R"("}})");
  }
  std::vector<Environment> alternatives() const { return vulkan_environments(settings, user); }
  std::string refusal() const {
    return error_of([this] { alternatives(); });
  }

  TemporaryFolder folder;
  CompilerSettings settings{.compiler = "radv", .icd = manifest("own/icd.json", "./libvulkan_radeon.so")};
  Environment user;
};

TEST_F(DriverSetup, KeepsTheUsersSettingsAndSwitchesCachesOff) {
  user = {{"RADV_DEBUG", "nongg"}, {"MESA_SHADER_CACHE_DISABLE", "false"}, {"LD_PRELOAD", "a.so"}};
  settings.preloads = {make("b.so")};
  const Environment first = alternatives().front();
  EXPECT_EQ(first.at("RADV_DEBUG"), "nongg");
  EXPECT_EQ(first.at("MESA_SHADER_CACHE_DISABLE"), "true");
  EXPECT_EQ(first.at("LD_PRELOAD"), "a.so:" + settings.preloads[0]);
  EXPECT_EQ(first.at("RADV_FORCE_FAMILY"), "navi21");
}

TEST_F(DriverSetup, TheMostExplicitManifestWins) {
  const auto chosen = [this] { return alternatives().front().at("VK_DRIVER_FILES"); };
  user = {{"VK_DRIVER_FILES", "ambient.json"}, {"XDG_CONFIG_HOME", folder.path()}};
  settings.environment = {{"VK_ICD_FILENAMES", "given.json"}};
  EXPECT_EQ(chosen(), settings.icd);
  settings.icd.clear();
  EXPECT_EQ(chosen(), "given.json");
  settings.environment.clear();
  EXPECT_EQ(chosen(), "ambient.json");
  user.erase("VK_DRIVER_FILES");
  manifest("vulkan/icd.d/lvp_icd.json", "/lvp.so");
  const std::string installed = manifest("vulkan/icd.d/radeon_icd.x86_64.json", "/radv.so");
  EXPECT_EQ(chosen(), installed);
}

TEST_F(DriverSetup, AnUnpackedPackageGetsItsOwnLibrary) {
  settings.icd = manifest("usr/share/vulkan/icd.d/radeon_icd.json", "libvulkan_radeon.so");
  const Path library = make("usr/lib64/libvulkan_radeon.so");
  EXPECT_EQ(alternatives().front().at("LD_LIBRARY_PATH"), canonical(library.parent_path()));
}

TEST_F(DriverSetup, TheShimOfABuildTreeIsTheLastResortUnlessPreloaded) {
  settings.gpu = "GFX1100";
  settings.icd = manifest("src/amd/vulkan/devenv.json", folder / "src/amd/vulkan/libvulkan_radeon.so");
  const std::string shim = make("src/amd/drm-shim/libamdgpu_noop_drm_shim.so");
  const auto ways = [this] {
    std::string text;
    for (Environment way : alternatives()) {
      text += way["RADV_FORCE_FAMILY"] + "/" + way["AMDGPU_GPU_ID"] + "/" + way["LD_PRELOAD"] + " ";
    }
    return text;
  };
  const std::string shimmed = "/gfx1100/" + shim + " /navi31/" + shim + " ";
  EXPECT_EQ(ways(), "gfx1100// navi31// " + shimmed);
  settings.preloads = {shim};
  user["RADV_FORCE_FAMILY"] = "vega10";
  EXPECT_EQ(ways(), shimmed);
}

TEST_F(DriverSetup, TheGpuComesFromTheOptionAndThenFromMesasVariables) {
  user["RADV_FORCE_FAMILY"] = "VEGA10";
  EXPECT_EQ(wanted_gpu(settings, user), "vega10");
  settings.gpu = "navi10";
  EXPECT_EQ(wanted_gpu(settings, user), "navi10");
  settings.environment = user;
  EXPECT_CONTAINS(refusal(), "--env RADV_FORCE_FAMILY=VEGA10 contradicts the GPU navi10");
  EXPECT_EQ(compiler_for(settings).gpu_in("AMD Radeon RX 7900 (RADV GFX1100 (LLVM 15))"), "navi31");
  EXPECT_EQ(compiler_for(settings).gpu_in("llvmpipe"), "");
}

TEST_F(DriverSetup, RefusesFilesThatAreNotThereOrNotWhatTheyShouldBe) {
  settings.preloads = {folder / "none.so"};
  EXPECT_CONTAINS(refusal(), "none.so: no such file");
  settings.preloads = {make("a b.so")};
  EXPECT_CONTAINS(refusal(), "no space or colon");
  settings.icd = make("libvulkan_radeon.so", "\177ELF");
  EXPECT_CONTAINS(refusal(), settings.icd + " is not a driver's manifest");
  settings.icd = folder / "none.json";
  EXPECT_CONTAINS(refusal(), settings.icd);
}

TEST_F(DriverSetup, ExplainsWhyNoAlternativeWorked) {
  const std::vector<Environment> forced(1);
  const std::string no_device = std::string(no_such_device) + " for navi21";
  EXPECT_CONTAINS(explain_vulkan_failure(settings, forced, {no_device}), "-Dtools=drm-shim");
  EXPECT_EQ(explain_vulkan_failure(settings, forced, {"no loader"}), "no loader");
  const std::vector<Environment> shimmed = {{}, {{"LD_PRELOAD", "libamdgpu_noop_drm_shim.so"}}};
  EXPECT_EQ(explain_vulkan_failure(settings, shimmed, {no_device + " at first", no_device}), no_device);
  EXPECT_EQ(explain_vulkan_failure(settings, shimmed, {"no loader", "Failed to find amdgpu GPU named"}), "no loader");
  settings.gpu = "gfx1201";
  EXPECT_CONTAINS(explain_vulkan_failure(settings, forced, {"radv: Unknown family: gfx1201"}),
                  "another version of Mesa");
  settings.gpu = "polaris1O";
  EXPECT_CONTAINS(explain_vulkan_failure(settings, forced, {"Failed to find amdgpu GPU named"}),
                  "did you mean 'polaris1");
}

TEST_F(DriverSetup, EachConfigurationFileIsAFact) {
  user = {{"HOME", folder / "home"}};
  for (const char* name : {"home/.drirc", "home/.local/share/vulkan/settings.d/layer.txt"}) {
    const auto absent = configuration_facts(configuration_paths(user));
    const std::string file = make(name, "one");
    const auto first = configuration_facts(configuration_paths(user));
    make(name, "two");
    EXPECT_EQ(first.size(), absent.size() + 1) << name;
    EXPECT_NE(first.at("config " + file), configuration_facts(configuration_paths(user)).at("config " + file));
  }
}

}  // namespace
}  // namespace fossilstat::vulkan
