#include <gtest/gtest.h>

#include "core/tests/support.h"
#include "core/text.h"

namespace fossilstat {
namespace {

class PassCommands : public testing::Test {
 protected:
  CommandResult run(std::vector<std::string> arguments) { return run_fossilstat(folder.path(), std::move(arguments)); }

  // The CSV less its three columns of durations.
  std::string results_of(const std::string& name) {
    const std::string csv = run({"export", name}).out;
    std::string results;
    for (const std::string_view line : split(csv, '\n')) {
      size_t column = 0;
      for (const std::string_view cell : split(line, ',')) {
        if (column < 3 || column > 5) results += std::string(cell) + ',';
        ++column;
      }
    }
    return results;
  }

  TemporaryFolder folder;
  const std::string samples = build_folder() / "samples";
  const std::string shader = source_folder() / "samples/simulation/mandelbrot.comp";
};

TEST_F(PassCommands, PassesAreListedInOrder) {
  const std::string list = run({"passes"}).out;
  EXPECT_TRUE(list.starts_with("translate "));
  EXPECT_LT(list.find("\nselect "), list.find("\nconstant-exec "));
  EXPECT_CONTAINS(list, "optional  drop unused");
}

TEST_F(PassCommands, ABadPassStopsARunBeforeAnyWork) {
  const CommandResult misspelt = run({"run", "a", samples, "--disable", "constant-exce"});
  EXPECT_EQ(misspelt.status, 2);
  EXPECT_CONTAINS(misspelt.err, "there is no pass 'constant-exce'; did you mean 'constant-exec'?");
  const CommandResult needed = run({"run", "a", samples, "--disable", "allocate"});
  EXPECT_EQ(needed.status, 2);
  EXPECT_CONTAINS(needed.err, "cannot be disabled");
  EXPECT_EQ(run({"run", "a", samples, "--gpu", "polaris10"}).status, 2);
  EXPECT_EQ(run({"export", "a"}).status, 2);
  EXPECT_EQ(run({"compile", shader, "--dump", "selcet"}).status, 2);
}

TEST_F(PassCommands, CompileShowsCodeDumpsAndTimes) {
  const CommandResult code = run({"compile", shader});
  EXPECT_EQ(code.status, 0);
  EXPECT_CONTAINS(code.out, "s_endpgm");
  EXPECT_CONTAINS(code.out, "; Instructions: ");
  EXPECT_NE(run({"compile", shader, "--disable", "shrink"}).out, code.out);
  EXPECT_CONTAINS(run({"compile", shader, "--dump", "ssa"}).out, "; mandelbrot compute, after ssa\nshader compute");
  EXPECT_CONTAINS(run({"compile", shader, "--time"}).out, "\nallocate ");
}

TEST_F(PassCommands, CompileMakesUpTheStagesThatAFileLacks) {
  const Path stages = source_folder() / "samples/primitives";
  EXPECT_CONTAINS(run({"compile", stages / "terrain.tesc"}).out, "; terrain vertex + tessellation control\n");
  EXPECT_CONTAINS(run({"compile", stages / "terrain.tese"}).out, "; terrain tessellation evaluation\n");
  EXPECT_CONTAINS(run({"compile", stages / "cube_shadow.geom"}).out, "; cube_shadow vertex + geometry\n");
}

TEST_F(PassCommands, CompileNeedsSomethingToCompile) {
  write_file(folder / "empty.foz", "");
  for (const char* path : {"missing.foz", "missing.comp", "empty.foz"}) {
    const CommandResult result = run({"compile", path});
    EXPECT_EQ(result.status, 2);
    EXPECT_CONTAINS(result.err, path);
  }
  EXPECT_EQ(run({"compile", samples, "--pipeline", "xyz"}).status, 2);
}

TEST_F(PassCommands, TheJobCountChangesNoByte) {
  ASSERT_EQ(run({"run", "one", samples, "-j1", "--no-cache"}).status, 0);
  ASSERT_EQ(run({"run", "three", samples, "-j3", "--no-cache", "--env", "MALLOC_CONF=junk:true"}).status, 0);
  ASSERT_EQ(run({"run", "off", samples, "--disable", "link-varyings"}).status, 0);
  EXPECT_EQ(results_of("one"), results_of("three"));
  EXPECT_NE(results_of("one"), results_of("off"));
}

TEST_F(PassCommands, CapturesCompileAndValidate) {
  SKIP_WITHOUT_REFERENCE();
  const Path fossils = reference_folder() / "fossils";
  const CommandResult result = run({"compile", fossils / "apps", fossils / "sascha-willems", "--validate", "--quiet"});
  EXPECT_EQ(result.status, 0);
  for (const std::string_view line : split(result.err, '\n')) {
    EXPECT_LACKS(line, "unsupported");
    EXPECT_LACKS(line, "failed");
  }
}

}  // namespace
}  // namespace fossilstat
