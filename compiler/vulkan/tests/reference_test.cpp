#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "compiler/vulkan/tests/replay_fixture.h"

// Compares with what Fossilize and shader-db's scripts gave for real captures.
namespace fossilstat::vulkan {
namespace {

class Reference : public WithRadv {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_REFERENCE();
    WithRadv::SetUp();
  }

  static std::string reference(const std::string& name) { return read_file(reference_folder() / "reference" / name); }

  // The keys of the rows that are missing, added or different, a line each.
  static std::string differences(const Rows& ours, const std::string& csv_name) {
    const Rows theirs = rows_of(reference(csv_name));
    std::string text;
    for (const auto& [key, row] : ours) {
      if (!theirs.contains(key)) text += "added " + key + "\n";
    }
    for (const auto& [key, row] : theirs) {
      if (!ours.contains(key)) text += "missing " + key + "\n";
      if (ours.contains(key) && ours.at(key) != row) text += "different " + key + "\n";
    }
    return text;
  }

  static void expect_all_to_contain(std::string_view text, size_t count, std::string_view part) {
    const auto lines = split(trim(text), '\n');
    EXPECT_EQ(lines.size(), count);
    for (const std::string_view line : lines) EXPECT_CONTAINS(line, part);
  }

  bool has_mesa(const std::string& version) const {
    const CommandResult result = run("probe", {fossils + "/apps/vkcube.foz"});
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out.find("Mesa " + version) != std::string::npos;
  }

  std::string fossils = reference_folder() / "fossils";
};

#define SKIP_WITHOUT_MESA22() \
  if (!has_mesa("22.3.6")) GTEST_SKIP() << "the installed RADV is not that of Mesa 22.3.6"
#define SKIP_UNLESS_SET(variable) \
  if (std::getenv(variable) == nullptr) GTEST_SKIP() << "set " variable " to run this test"

TEST_F(Reference, Mesa22GivesFossilizesRowsAndTwoPipelinesMore) {
  SKIP_WITHOUT_MESA22();
  // Fossilize refuses those two over a vertex divisor that the device has.
  expect_all_to_contain(differences(replay("all", {fossils}), "mesa22-navi21.csv"), 4, "added apps/godot3.foz");
  const std::string failures = fossilstat({"failures", "all"}).out;
  EXPECT_CONTAINS(failures, "1696 compiled, 736 unsupported, 1 damaged");
  EXPECT_LACKS(failures, "unknown");
  EXPECT_LACKS(failures, "application record");
}

TEST_F(Reference, SwitchingOffTheSchedulerGivesShaderDbsReport) {
  SKIP_UNLESS_SET("FOSSILSTAT_LONG_TESTS");
  SKIP_WITHOUT_MESA22();
  replay("before", {fossils, "--gpu", "navi21"});
  replay("after", {fossils, "--gpu", "navi21", "--env", "ACO_DEBUG=nosched"});
  EXPECT_CONTAINS(fossilstat({"report", "before", "after"}).out, "Totals from 2351 (72.05% of 3263) affected shaders:");

  const Rows theirs = rows_of(reference("mesa22-navi21.csv"));
  for (const std::string name : {"before", "after"}) {
    const std::string all = fossilstat({"export", name}).out;
    std::string shared;
    for (const std::string_view line : split(trim(all), '\n')) {
      if (shared.empty() || theirs.contains(row_key(split(line, ',')))) shared += std::string(line) + "\n";
    }
    write_file(folder / (name + ".csv"), shared);
  }
  EXPECT_EQ(fossilstat({"report", "before.csv", "after.csv"}).out, reference("nosched.report-fossil.txt"));
}

TEST_F(Reference, JobsAndOrderChangeNothingAndNoGenerationCrashes) {
  SKIP_UNLESS_SET("FOSSILSTAT_LONG_TESTS");
  const Words parts = {fossils + "/apps", fossils + "/sascha-willems", fossils + "/synthetic"};
  EXPECT_TRUE(replay("one", {parts[0], parts[1], parts[2], "-j1"}) ==
              replay("eight", {parts[2], parts[1], parts[0], "-j8", "--no-cache", "--keep-asm"}));
  for (const char* gpu : {"polaris10", "vega10", "navi10", "navi31"}) {
    // For navi31, Mesa 22.3 never finishes two of piglit's pipelines, under Fossilize either.
    const std::string summary = run(gpu, {fossils, "--gpu", gpu, "--timeout", "20"}).out;
    EXPECT_LACKS(summary, "crashed");
    EXPECT_LACKS(summary, "failed");
    EXPECT_GT(rows_of(fossilstat({"export", gpu}).out).size(), 3000) << summary;
  }
}

// The variable names a folder with the unpacked packages of Debian's Mesa 25.0.7 and its drm shims.
TEST_F(Reference, Mesa25GivesFossilizesRows) {
  SKIP_UNLESS_SET("FOSSILSTAT_MESA25");
  const std::string manifest =
      absolute(Path(std::getenv("FOSSILSTAT_MESA25"))) / "usr/share/vulkan/icd.d/radeon_icd.json";
  EXPECT_EQ(differences(replay("forced", {fossils, "--icd", manifest}), "mesa25-navi21.csv"), "");

  // The shim describes a real card, for which RADV sizes tessellation patches otherwise, under Fossilize too.
  const Path shim = library_of(manifest, {}).path.replace_filename("libamdgpu_noop_drm_shim.so");
  const std::string shimmed =
      differences(replay("shimmed", {fossils, "--icd", manifest, "--preload", shim}), "mesa25-navi21.csv");
  expect_all_to_contain(shimmed, 16, "tessellation ");
  expect_all_to_contain(shimmed, 16, "different ");
}

struct Mesa26Corpus {
  const char* folder;
  const char* csv;
  size_t rows;
  const char* one_archive;
};

// Each row without its durations, and with its archive's name alone.
std::multiset<std::string> timeless_rows(std::string_view csv) {
  std::multiset<std::string> rows;
  for (const std::string_view line : split(trim(csv), '\n')) {
    const auto cells = split(line, ',');
    if (cells.at(0) == "Database") continue;
    rows.insert(fmt::format("{},{},{},{}", Path(cells[0]).filename().native(), cells.at(1), cells.at(2),
                            fmt::join(cells.begin() + 6, cells.end(), ",")));
  }
  return rows;
}

TEST_F(Reference, Mesa26GivesFossilizesRowsAndShowsAssembly) {
  if (!has_mesa("26.2.6")) GTEST_SKIP() << "the installed RADV is not that of Mesa 26.2.6";
  for (const Mesa26Corpus& corpus : {Mesa26Corpus{"dxvk", "mesa26-navi21-dxvk.csv", 586, "dxvk-d3d11-heap.foz"},
                                     Mesa26Corpus{"fossils", "mesa26-navi21.csv", 4845, "apps/libplacebo.foz"}}) {
    const Path root = reference_folder() / corpus.folder;
    replay("all", {root, "--gpu", "navi21"});
    const auto ours = timeless_rows(fossilstat({"export", "all"}).out);
    std::vector<std::string> unequal;
    std::ranges::set_symmetric_difference(ours, timeless_rows(reference(corpus.csv)), std::back_inserter(unequal));
    EXPECT_EQ(unequal, Words{});
    EXPECT_EQ(ours.size(), corpus.rows);

    replay("before", {root / corpus.one_archive, "--gpu", "navi21"});
    replay("after", {root / corpus.one_archive, "--gpu", "navi21", "--env", "ACO_DEBUG=nosched"});
    const CommandResult diff = fossilstat({"diff", "before", "after", "--worst", "Latency"});
    EXPECT_EQ(diff.status, 0) << diff.err;
    for (const char* part : {"\n+++ after\n", "\n-    s_", "\n+    s_"}) EXPECT_CONTAINS(diff.out, part);
  }
}

#undef SKIP_WITHOUT_MESA22
#undef SKIP_UNLESS_SET

}  // namespace
}  // namespace fossilstat::vulkan
