#include <algorithm>
#include <set>

#include "cli/reports/tests/reports_fixture.h"
#include "core/text.h"

// What shader-db's scripts print for real results, and the blocks of real commits.
namespace fossilstat {
namespace {

class ReportsAgainstReference : public ReportCommands {
 protected:
  void SetUp() override { SKIP_WITHOUT_REFERENCE(); }
  static std::string path(const char* name) { return reference_folder() / "reference" / name; }

  const std::string mesa22_ = path("mesa22-navi21.csv");
  const std::string nosched_ = path("mesa22-navi21-nosched.csv");
};

TEST_F(ReportsAgainstReference, ByteForByte) {
  EXPECT_EQ(output({"report", mesa22_, nosched_}), file(path("nosched.report-fossil.txt")));
  Words words = {"report", path("shader-db-before.log"), path("shader-db-after.log"), "--format", "shader-db"};
  EXPECT_EQ(output(words), file(path("shader-db.report.txt")));
  words.emplace_back("-s");
  EXPECT_EQ(output(words), file(path("shader-db.report-summary.txt")));
}

TEST_F(ReportsAgainstReference, AcrossMesaVersions) {
  const std::string report = output({"report", mesa22_, path("mesa25-navi21.csv"), "--hide-table"});
  EXPECT_EQ(report.substr(report.find("Totals:")), file(path("mesa22-to-25.totals.txt")));
}

// Where a list ends among ties, the script's choice of them is arbitrary too.
TEST_F(ReportsAgainstReference, WithFlagsButForTheOrderOfTies) {
  Words words = {"report", mesa22_, nosched_};
  for (const std::string_view word :
       split("--stats Instrs VGPRs CodeSize --apps apps/blender apps/vkfft --rel-changes Instrs --abs-changes VGPRs "
             "--rel-small-changes Instrs --affected --affected-apps --worst VGPRs --best Instrs",
             ' ')) {
    words.emplace_back(word);
  }
  const std::string ours = output(words);
  const std::string theirs = file(path("nosched.report-fossil-flags.txt"));
  const std::vector<std::string_view> our_lines = split(ours, '\n');
  const std::vector<std::string_view> their_lines = split(theirs, '\n');
  ASSERT_EQ(our_lines.size(), their_lines.size());

  const auto ranked_by = [&](std::string_view heading, std::string_view line) {
    const std::string name(trim(line.substr(0, line.find(' ', 1))));
    if (heading == " AFFECTED SHADERS") {
      const std::string shown = output({"diff", mesa22_, nosched_, name, "--no-asm"});
      const std::string_view sizes = split(std::string_view(shown).substr(shown.find("CodeSize") + 8), '\n')[0];
      uint64_t larger = 0;
      for (const std::string_view word : split(sizes, ' '))
        larger = std::max(larger, parse_number<uint64_t>(word).value_or(0));
      return std::to_string(larger);
    }
    constexpr size_t width = 11;
    if (heading.starts_with(" ABSOLUTE")) return std::string(line.substr(heading.find("Delta"), width));
    return std::string(line.substr(heading.ends_with("Percentage") ? heading.find("Percentage") : name.size() + 1));
  };
  std::string_view heading;
  for (size_t i = 1; i < our_lines.size(); ++i) {
    if (our_lines[i - 1].empty()) heading = our_lines[i];
    if (our_lines[i] == their_lines[i]) continue;
    ASSERT_TRUE(their_lines[i].starts_with(" apps/") && !heading.starts_with(" PERCENTAGE")) << their_lines[i];
    EXPECT_EQ(ranked_by(heading, our_lines[i]), ranked_by(heading, their_lines[i])) << heading;
  }
}

TEST_F(ReportsAgainstReference, ExportKeepsEveryRow) {
  output({"import", "mesa22", mesa22_});
  const std::string exported = output({"export", "mesa22"});
  const std::string original = file(mesa22_);
  const auto line_set = [](std::string_view text) {
    std::set<std::string_view> lines;
    for (const std::string_view line : split(text, '\n')) {
      if (!line.ends_with("Subgroup size")) lines.insert(line);
    }
    return lines;
  };
  EXPECT_TRUE(line_set(exported) == line_set(original));
}

// The commits of 2021 have their lines in an older order.
TEST_F(ReportsAgainstReference, TheBlocksOfMesaCommits) {
  const auto block_lines = [](std::string_view text) {
    std::multiset<std::string_view> lines;
    for (const std::string_view line : split(text.substr(0, text.find("\ndiff --git")), '\n')) {
      for (const char* mark : {" -> ", "Totals from", "helped", "HURT"}) {
        if (line.find(mark) != std::string_view::npos) lines.insert(trim(line.substr(0, line.find(" (GFX"))));
      }
    }
    return lines;
  };
  for (const std::string name :
       {"branch-removal", "constant-exec", "extract-use-limit", "fuse-if-cmp", "omod-copy-prop"}) {
    const Path commit = reference_folder() / "mesa-commits" / (name + ".txt");
    ASSERT_EQ(
        run_command({{"python3", reference_folder() / "tools/results_for_block.py", commit, folder_.path()}}).status,
        0);
    const std::string block = name == "fuse-if-cmp"
                                  ? output({"report", "before.log", "after.log", "--format", "shader-db-commit"})
                                  : output({"report", "before.csv", "after.csv", "--format", "commit"});
    EXPECT_EQ(block_lines(block), block_lines(file(commit))) << name;
    EXPECT_GE(block_lines(block).size(), 6U);
    const std::string ending = name == "fuse-if-cmp" ? ".log" : ".csv";
    EXPECT_CONTAINS(output({"gate", "before" + ending, "after" + ending}), "Gate passed") << name;
  }
}

}  // namespace
}  // namespace fossilstat
