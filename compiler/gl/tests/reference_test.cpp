// Mesa's drivers under their shims, beside what shader-db's `run` prints.

#include <map>

#include "compiler/gl/tests/gl_fixture.h"

namespace fossilstat::gl {
namespace {

class Mesa26 : public WithGl, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    const CommandResult probe = run("probe", {samples + "/legacy/blur.shader_test"});
    ASSERT_EQ(probe.status, 0) << probe.err;
    if (probe.out.find("Mesa 26.2.6") == std::string::npos)
      GTEST_SKIP() << "the installed GL is not that of Mesa 26.2.6";
  }

  static std::string driver() { return GetParam().substr(0, GetParam().find('-')); }
};

TEST_P(Mesa26, ReproducesEveryLineOfTheLog) {
  SKIP_WITHOUT_REFERENCE();
  const Path log = reference_folder() / "gl/reference" / ("mesa26-" + GetParam() + ".log");
  EXPECT_EQ(log_of("all", {reference_folder() / "gl/shaders", "-j", "2"}, driver()), lines_of_log(read_file(log)));
}

TEST_P(Mesa26, KeepsAssemblyWithoutChangingAResult) {
  const LogLines plain = log_of("plain", {samples, "-j", "2"}, driver());
  EXPECT_EQ(log_of("kept", {samples, "-j", "1", "--no-cache", "--keep-asm"}, driver()), plain);
  const std::map<std::string, std::string> instructions = {
      {"asahi", " fmul "}, {"freedreno", "bary.f "}, {"radeonsi", "v_interp_p1_f32"}};
  if (!instructions.contains(driver())) return;
  // The assembly of one is stored, and the other's is made by a worker that has compiled nothing else.
  const std::string shader = "scene/lit_surface.shader_test/fs";
  EXPECT_CONTAINS(fossilstat({"show", "kept", shader}).out, instructions.at(driver()));
  EXPECT_CONTAINS(fossilstat({"diff", "plain", "kept", shader}).out, "is the same.");

  // This changes the code of one shader, and none of its statistics. asahi keeps constants outside the code.
  copy(samples, folder / "gl", std::filesystem::copy_options::recursive);
  std::string text = read_file(folder / "gl/scene/lit_surface.shader_test");
  const bool by_sign = driver() == "asahi";
  text[by_sign ? text.find("- world_position") : text.find("0.05") + 3] = by_sign ? '+' : '7';
  write_file(folder / "gl/scene/lit_surface.shader_test", text);
  EXPECT_EQ(log_of("edited", {"gl", "-j", "2", "--no-cache", "--keep-asm"}, driver()), plain);
  EXPECT_CONTAINS(fossilstat({"report", "kept", "edited"}).err, "the code of 1 shader changed while no statistic did");
  EXPECT_LACKS(fossilstat({"report", "plain", "edited"}).err, "the code of");
  EXPECT_CONTAINS(fossilstat({"report", "kept", "edited", "--format", "commit"}).out,
                  "\nCode changed while no statistic did: 1 shader\n");

  // AGX prints no code for one of the shaders that it makes of a geometry shader.
  EXPECT_CONTAINS(fossilstat({"show", "kept", "sparks/fs"}).out, instructions.at(driver()));
  EXPECT_EQ(
      fossilstat({"report", "kept", "kept"}).err.find("the code of 1 shader was not compared") != std::string::npos,
      driver() == "asahi");
}

INSTANTIATE_TEST_SUITE_P(Drivers, Mesa26, testing::Values("asahi", "freedreno-a630", "nouveau-124", "radeonsi-navi21"));

}  // namespace
}  // namespace fossilstat::gl
