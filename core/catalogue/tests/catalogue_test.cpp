#include "core/catalogue/catalogue.h"

#include <gtest/gtest.h>

#include "core/catalogue/cells.h"
#include "core/catalogue/stage.h"
#include "core/tests/support.h"

namespace fossilstat {
namespace {

using Names = std::vector<std::string>;

TEST(Stage, EverySpellingOfAStageHasOneName) {
  const std::pair<std::string, Names> stages[] = {
      {"vs", {"Vertex Shader", "vertex", "VS", "MESA_SHADER_VERTEX", "VERT", "Vertex\xc2\xa0Shader"}},
      {"fs", {"Fragment Shader", "fragment", "PS", "FRAG", "MESA_SHADER_FRAGMENT"}},
      {"vs_tcs", {"Vertex + Tessellation Control Shaders", "vertex + tessellation control"}},
      {"tes_gs", {"Tessellation Evaluation + Geometry Shaders", "tessellation evaluation + geometry"}},
      {"tcs", {"TCS", "MESA_SHADER_TESS_CTRL"}},
      {"gs_copy", {"GS Copy Shader", "geometry copy"}},
      {"binning_vs", {"Binning VS", "BVERT"}},
      {"fs_simd16", {"SIMD16 fragment", "FS SIMD16"}},
      {"closest_hit", {"closest hit"}},
      {"shader", {"", "Shader"}}};
  for (const auto& [stage, spellings] : stages) {
    for (const std::string& spelling : spellings) EXPECT_EQ(canonical_stage(spelling), stage) << spelling;
    EXPECT_EQ(canonical_stage(stage), stage);
  }
}

TEST(Stage, AStageStandsForItsWidthsButNotForMergedStages) {
  EXPECT_TRUE(stage_matches("Fragment", "fs_simd8"));
  EXPECT_FALSE(stage_matches("FS SIMD16", "fs_simd8"));
  EXPECT_FALSE(stage_matches("vs", "vs_gs"));
}

TEST(Cells, QuotesHideSeparators) {
  EXPECT_EQ(split_cells(R"(a; "b;""c""" ;;d"e)", ';').texts, (Names{"a", "b;\"c\"", "", "d\"e"}));
  EXPECT_TRUE(split_cells(R"(a,"b)", ',').open_quote);
}

TEST(Catalogue, TellsTheDriverByItsStatistics) {
  const Catalogue catalogue = Catalogue::load();
  EXPECT_EQ(catalogue.guess_family(Names{"Instructions", "VGPRs", "Something new"}), "radv");
  EXPECT_EQ(catalogue.guess_family(Names{"Instruction Count", "SEND Count"}), "anv");
  EXPECT_EQ(catalogue.driver_for("panvk", Names{"Instructions", "FMA"}), "panvk-valhall");
  EXPECT_EQ(catalogue.driver_for("builtin", Names{"Instructions"}), "radv");
  EXPECT_EQ(catalogue.guess_family(Names{"Instructions", "Code size"}), "");
  EXPECT_EQ(catalogue.guess_family(Names{"Uniforms", "Register Count", "Binary Size"}), "");
}

TEST(Catalogue, AnUnknownStatisticKeepsItsNameAndComesLast) {
  const Catalogue catalogue = Catalogue::load();
  const StatisticInfo unknown = catalogue.describe("radv", "Bank conflicts");
  EXPECT_EQ(unknown.name, "Bank conflicts");
  EXPECT_EQ(unknown.direction, Direction::Less);
  EXPECT_GT(unknown.order, catalogue.describe("radv", "VOPD").order);
  EXPECT_EQ(catalogue.describe("", "waves").direction, Direction::More);
  EXPECT_EQ(catalogue.describe("", "Binary hash").direction, Direction::Identifier);
}

TEST(Catalogue, AUsersFileAddsChangesAndMoves) {
  Catalogue catalogue = Catalogue::load();
  catalogue.extend(
      "\xef\xbb\xbfOur statistics\r\n\r\n"
      "Direction;Driver;Reported Name;Display name;After\r\n"
      "More;RADV;\"Dual issues\";Dual;Instrs\r\n"
      ";;;;\r\n"
      "identifier;radv;Latency\r\n",
      "mine.csv");
  const StatisticInfo added = catalogue.describe("radv", "Dual issues");
  EXPECT_EQ(added.name, "Dual");
  EXPECT_EQ(added.direction, Direction::More);
  EXPECT_EQ(added.order, catalogue.describe("radv", "Instructions").order + 1);
  EXPECT_EQ(catalogue.describe("radv", "Latency").direction, Direction::Identifier);
}

TEST(Catalogue, AUsersRowGivesARoleOrKeepsTheKnownOne) {
  Catalogue catalogue = Catalogue::load();
  catalogue.extend(
      "driver,reported name,display name,direction,role\n"
      "radv,instructions,Ops,less,\n"
      "radv,VOPD,,,Time\n"
      "radv,Code size,,,none\n"
      "radv,Inverse Throughput,,identifier,\n"
      "*,Warps,,,occupancy\n"
      "shader-db,Latency,Delay,less,\n",
      "mine.csv");
  const auto meaning = [&](const std::string& name, Api api = Api::Vulkan) {
    const StatisticInfo info = catalogue.describe("radv", name, api);
    return info.name + " " + std::string(name_of(info.role)) + (info.direction == Direction::More ? " more" : "");
  };
  EXPECT_EQ(meaning("Instructions"), "Ops size");
  EXPECT_EQ(meaning("VOPD"), "VOPD time more");
  EXPECT_EQ(meaning("Code size"), "CodeSize none");
  EXPECT_EQ(meaning("Inverse Throughput"), "InvThroughput none");
  EXPECT_EQ(meaning("Warps"), "Warps occupancy more");
  EXPECT_EQ(meaning("Latency"), "Latency time");
  EXPECT_EQ(meaning("Latency", Api::Gl), "Delay time");
}

TEST(Catalogue, AStatisticMeansWhatItsNamesakeOfAnotherDriverDoes) {
  const RunInfo log{.origin = RunOrigin::Log};
  const std::vector<StatisticInfo> described =
      Catalogue::load().describe({log, {"inst", "loops", "thread count", "stps"}});
  EXPECT_EQ(described[2].direction, Direction::More);
  EXPECT_EQ(described[2].role, Role::Occupancy);
  EXPECT_EQ(described[3].role, Role::Spilling);
  EXPECT_EQ(Catalogue::load().describe("radv", "Max warps/SM").role, Role::Occupancy);
}

TEST(Catalogue, NamesTheRowsThatMatchNothing) {
  const RunInfo csv{.origin = RunOrigin::Csv};
  const std::vector<RunStatistics> runs = {{csv, {"Instructions", "VGPRs", "Code size", "Dual issues"}}};
  const auto idle = [&](const std::string& row) {
    Catalogue catalogue = Catalogue::load();
    catalogue.extend("driver,reported name,direction\n" + row + ",more\n", "mine.csv");
    return catalogue.idle_rows(runs);
  };
  for (const char* row : {"radv,Dual issues", "*,dual issues", "radv,Latency", "anv,Cycles", "anv,Bank conflicts"}) {
    EXPECT_EQ(idle(row), Names()) << row;
  }
  EXPECT_EQ(
      idle("radv,Instructoins"),
      Names{
          "mine.csv, line 2: 'Instructoins' of radv matches no statistic of these runs; did you mean 'Instructions'?"});
  for (const char* row : {"rdav,Instructions", "radv,Instrs", "*,Instructions"}) {
    EXPECT_CONTAINS(idle(row).at(0), "did you mean 'Instructions' of radv?");
  }
  EXPECT_CONTAINS(idle("anv,Cylces").at(0), "did you mean 'Cycles'?");
  EXPECT_CONTAINS(idle("radv,Bank conflicts").at(0), "matches no statistic");
}

TEST(Catalogue, AFaultNamesTheFileAndLine) {
  const auto error = [](std::string_view text) {
    return error_of([&] { Catalogue::load().extend(text, "mine.tsv"); });
  };
  EXPECT_CONTAINS(error("driver\treported name\tdirection\nradv\tX\tfewer\n"),
                  "mine.tsv, line 2: the direction is 'fewer'");
  EXPECT_CONTAINS(error("driver,reported name,direction,after\nradv,X,less,Y\n"), "line 2: radv has no statistic 'Y'");
  EXPECT_CONTAINS(error("driver,reported name,role\nradv,X,speed\n"), "line 2: the role is 'speed'");
  EXPECT_CONTAINS(error("driver,reported name,direction,role\nradv,X,hash,size\n"), "needs the direction");
  EXPECT_CONTAINS(error("radv\tX\tless\n"), "no header");
}

// The reference lists a driver's older names apart, and abbreviates one family.
TEST(Catalogue, CoversEveryDriversStatistics) {
  SKIP_WITHOUT_REFERENCE();
  const Catalogue catalogue = Catalogue::load();
  const std::string table = read_file(reference_folder() / "reference/stat-names.tsv");
  Catalogue reference;
  reference.extend(table, "stat-names.tsv");
  ASSERT_GT(reference.entries().size(), 150U);
  for (const StatisticInfo& wanted : reference.entries()) {
    const std::string driver = wanted.driver.substr(0, wanted.driver.find("-older"));
    const StatisticInfo ours = catalogue.describe(driver == "pan-midgard" ? "panvk-midgard" : driver, wanted.reported);
    EXPECT_TRUE(ours.order != SIZE_MAX && ours.name == wanted.name && ours.type == wanted.type &&
                ours.direction == wanted.direction)
        << wanted.driver << ": " << wanted.reported;
  }
}

}  // namespace
}  // namespace fossilstat
