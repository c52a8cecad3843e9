#include <elf.h>
#include <spirv/unified1/spirv.h>

#include "compiler/shim.h"
#include "compiler/vulkan/empty_shader.h"
#include "compiler/vulkan/tests/replay_fixture.h"
#include "db/fossil/writer.h"

namespace fossilstat::vulkan {
namespace {

// Writes the pipeline that it is given as an archive, with one more capability in its module.
class CapabilityRecorder : public Compiler {
 public:
  CapabilityRecorder(ArchiveWriter& writer, uint32_t capability) : writer_(writer), capability_(capability) {}

  CompilerInfo describe() override { return {}; }

  Outcome compile(Pipeline& pipeline, Detail /*detail*/) override {
    auto info = pipeline.root().as<VkComputePipelineCreateInfo>();
    const auto& module = object_of(info.stage.module)->as<VkShaderModuleCreateInfo>();
    std::vector<uint32_t> words(module.pCode, module.pCode + module.codeSize / 4);
    words.insert(words.begin() + 5, {2 << SpvWordCountShift | SpvOpCapability, capability_});
    info.stage.module = handle_of<VkShaderModule>(writer_.add_module(words));
    info.layout =
        handle_of<VkPipelineLayout>(writer_.add(ObjectKind::PipelineLayout, object_of(info.layout)->create_info));
    writer_.add(ObjectKind::ComputePipeline, &info);
    return {};
  }

 private:
  ArchiveWriter& writer_;
  uint32_t capability_;
};

class Driver : public WithRadv {
 protected:
  // An archive of one empty compute shader.
  std::string capture(uint32_t capability = SpvCapabilityShader, void* features = nullptr) const {
    ArchiveWriter writer;
    writer.add_application({.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2},
                           {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, features});
    CapabilityRecorder recorder(writer, capability);
    compile_empty_shader(recorder);
    write_file(folder / "one.foz", writer.take_bytes());
    return folder / "one.foz";
  }

  std::string manifest_of(const std::string& library) const {
    write_file(
        folder / "icd.json",
        R"({"file_format_version": "1.0.0", "ICD": {"api_version": "1.3.0", "library_path": ")" + library + "\"}}");
    return folder / "icd.json";
  }

  static Path radv_library() {
    for (const Path& manifest : system_manifests("radeon_", current_environment())) {
      Path library = library_of(manifest, current_environment()).path;
      if (exists(library) && read_file(library).at(EI_CLASS) == ELFCLASS64) return library;
    }
    return {};
  }

  std::string refusal(Words options, const std::string& compiler = "radv") const {
    options.push_back(capture());
    const CommandResult result = run("refused", options, compiler);
    EXPECT_EQ(result.status, 2) << result.err;
    EXPECT_LACKS(fossilstat({"runs"}).out, "refused");
    return result.err;
  }

  bool reuses(Words options) const {
    options.push_back(capture());
    const CommandResult result = run("cached", options);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out.find("0 sent to the compiler") != std::string::npos;
  }
};

TEST_F(Driver, AMissingOrBrokenOneIsNamed) {
  EXPECT_CONTAINS(refusal({"--icd", "absent.json"}), "absent.json: No such file");
  const std::string manifest = manifest_of("./driver.so");
  EXPECT_CONTAINS(refusal({"--icd", manifest}), "driver.so: cannot open shared object file");
  write_file(folder / "driver.so", "not a library");
  EXPECT_CONTAINS(refusal({"--icd", manifest}, "vulkan"), "driver.so: file too short");
  // As when the linker is still writing it. Loading it kills the worker.
  write_file(folder / "driver.so", read_file(radv_library()).substr(0, 100'000));
  EXPECT_CONTAINS(refusal({"--icd", manifest}), "The driver's manifest is " + manifest);
  EXPECT_CONTAINS(refusal({"--preload", manifest}), "icd.json could not be preloaded");
}

TEST_F(Driver, ALayerThatIsNotInstalledIsRefused) {
  EXPECT_CONTAINS(refusal({"--env", "VK_INSTANCE_LAYERS=VK_LAYER_absent"}), "VK_LAYER_absent is not installed");
}

TEST_F(Driver, AnUnknownGpuGetsASuggestion) {
  EXPECT_CONTAINS(refusal({"--gpu", "navi2l"}), "knows no GPU called 'navi2l'; did you mean 'navi21'?");
}

TEST_F(Driver, LavapipeHasNoStatisticsAndIsNotRadv) {
  const Path library = radv_library().replace_filename("libvulkan_lvp.so");
  ASSERT_TRUE(exists(library)) << "lavapipe is not installed";
  EXPECT_CONTAINS(refusal({"--icd", manifest_of(library)}, "vulkan"), "reports no statistics");
  EXPECT_CONTAINS(refusal({"--icd", manifest_of(library)}), "is not RADV");
}

TEST_F(Driver, ARadvThatCannotActAsAnAbsentGpuLeadsToTheShim) {
  if (with_absent_gpu({.compiler = "radv"}, {}, {}).back().contains("LD_PRELOAD") || exists(Path("/dev/dri")))
    GTEST_SKIP() << "there is a shim or a GPU";
  // With the variable's name spoilt it ignores it, as Mesa 26 does.
  std::string library = read_file(radv_library());
  for (size_t at = 0; (at = library.find("RADV_FORCE_FAMILY", at)) != std::string::npos;) library[at] = 'X';
  write_file(folder / "driver.so", library);
  EXPECT_CONTAINS(refusal({"--icd", manifest_of("./driver.so")}), "build Mesa with -Dtools=drm-shim");
}

TEST_F(Driver, OnlyItsWorkersNeedTheLoader) {
  ASSERT_EQ(run("before", {capture()}).status, 0);
  write_file(folder / "libvulkan.so.1", "");
  exported["LD_LIBRARY_PATH"] = folder.path();
  EXPECT_CONTAINS(refusal({}), "cannot load the Vulkan loader");
  EXPECT_EQ(fossilstat({"report", "before", "before"}).status, 0);
  EXPECT_CONTAINS(run("builtin", {capture()}, "builtin").out, "1 compiled");
}

TEST_F(Driver, APreloadThatAllocatesInItsWrappersStartsBesideOurAllocator) {
  const Path shim = build_folder() / "compiler/vulkan/tests/libstand-in-shim.so";
  const auto result = run("shimmed", {capture(), "--preload", shim, "--env", "ASAN_OPTIONS=verify_asan_link_order=0"});
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(Driver, TheCacheMissesWhenAnythingThatReachesItChanges) {
  std::string library = read_file(radv_library());
  write_file(folder / "driver.so", library);
  exported = {{"VK_DRIVER_FILES", manifest_of("./driver.so")}, {"HOME", folder.path()}};
  EXPECT_FALSE(reuses({})) << "the first run";
  EXPECT_TRUE(reuses({}));
  EXPECT_TRUE(reuses({"--env", "MESA_CI_JOB_ID=7", "--env", "TOKEN=7", "--env", "XDG_CACHE_HOME=/tmp"}))
      << "no settings";
  EXPECT_FALSE(reuses({"--gpu", "vega10"})) << "the GPU";
  EXPECT_FALSE(reuses({"--env", "ACO_DEBUG=nosched"})) << "a given variable";
  exported["RADV_PERFTEST"] = "cswave32";
  EXPECT_FALSE(reuses({})) << "an exported variable";
  exported["radv_split_fma"] = "true";
  EXPECT_FALSE(reuses({})) << "a drirc option as a variable";
  write_file(folder / ".drirc", "<driconf/>");
  EXPECT_FALSE(reuses({})) << "a drirc file";
  library.at(library.find("must be 4 SGPRs")) = 'X';
  write_file(folder / "driver.so", library);
  EXPECT_FALSE(reuses({})) << "a byte of the library";
  EXPECT_TRUE(reuses({}));
}

TEST_F(Driver, AFeatureThatThePipelineUsesIsEnabledUnlessTheRecordDeniesIt) {
  EXPECT_CONTAINS(run("silent", {capture(SpvCapabilityFragmentShadingRateKHR)}).out, "1 compiled");
  VkPhysicalDeviceFragmentShadingRateFeaturesKHR off{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR};
  run("denied", {capture(SpvCapabilityFragmentShadingRateKHR, &off)});
  EXPECT_CONTAINS(fossilstat({"failures", "denied"}).out,
                  "application record does not enable SPIR-V capability FragmentShadingRateKHR");
  run("old", {capture(SpvCapabilityFragmentShadingRateKHR), "--gpu", "vega10"});
  EXPECT_CONTAINS(fossilstat({"failures", "old"}).out, "the device lacks SPIR-V capability FragmentShadingRateKHR");
}

TEST_F(Driver, JobsOrderAndAssemblyChangeNoStatistic) {
  const Rows plain = replay("plain", {sample("geometry"), sample("packed"), "-j1"});
  ASSERT_GT(plain.size(), 10);
  EXPECT_EQ(replay("other", {sample("packed"), sample("geometry"), "-j8", "--no-cache", "--keep-asm"}), plain);
  // With no driver, only stored assembly can be shown.
  write_file(folder / "libvulkan.so.1", "");
  exported["LD_LIBRARY_PATH"] = folder.path();
  const std::string pipeline(split(plain.begin()->first, ',').at(2));
  EXPECT_CONTAINS(fossilstat({"show", "other", pipeline}).out, "s_endpgm");
}

TEST_F(Driver, CompilesForEachGeneration) {
  for (const char* gpu : {"polaris10", "vega10", "navi10", "navi31"}) {
    EXPECT_FALSE(replay(gpu, {sample("geometry"), "--gpu", gpu, "-j1"}).empty());
    EXPECT_CONTAINS(fossilstat({"runs", gpu}).out, std::string(", ") + gpu);
  }
}

}  // namespace
}  // namespace fossilstat::vulkan
