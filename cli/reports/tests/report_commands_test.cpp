#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

#include "cli/reports/tests/reports_fixture.h"
#include "core/compression.h"

namespace fossilstat {
namespace {

TEST_F(ReportCommands, EachFormatFromFilesAndFromTheStore) {
  const std::array<std::array<std::string, 3>, 4> cases = {{{"csv", "fossil", "fossil.txt"},
                                                            {"csv", "markdown", "markdown.md"},
                                                            {"csv", "json", "report.json"},
                                                            {"log", "shader-db", "shader-db.txt"}}};
  for (const bool stored : {false, true}) {
    for (const auto& [kind, format, expected] : cases) {
      EXPECT_EQ(output({"report", "before." + kind, "after." + kind, "--format", format}), file(expected)) << stored;
    }
    for (const char* name : {"before.csv", "after.csv", "before.log", "after.log"}) {
      if (stored) continue;
      write_file(folder_ / "packed.zst", zstd_compress(file(name)));
      std::filesystem::remove(folder_ / name);
      output({"import", name, "packed.zst"});
    }
  }
}

TEST_F(ReportCommands, TheListsOfTheFossilFormat) {
  EXPECT_EQ(output({"report",   "before.csv",    "after.csv",       "--stats",       "Instrs",
                    "CodeSize", "--rel-changes", "Instrs",          "--abs-changes", "--rel-small-changes",
                    "CodeSize", "--affected",    "--affected-apps", "--worst",       "CodeSize",
                    "--best",   "Instrs",        "--hide-table",    "--limit",       "3"}),
            file("fossil-lists.txt"));
  EXPECT_EQ(output({"report", "after.csv", "--worst", "MaxWaves", "--stage", "fs", "--limit", "1"}),
            " WORST SHADERS - MaxWaves\n games/cave/00000000000000a1/fs     20\n\n");
}

TEST_F(ReportCommands, Selections) {
  const auto block = [&](const Words& flags) {
    Words words = {"report", "before.csv", "after.csv", "--format", "commit", "--title", "T:"};
    words.insert(words.end(), flags.begin(), flags.end());
    return output(words);
  };
  EXPECT_EQ(block({"--stats", "vgprs"}),
            "T:\nTotals from 1 (14.29% of 7) affected shaders:\nVGPRs: 64 -> 48 (-25.00%)\n"
            "Lost: 1 pipeline, not in the totals (demos/teapot/f600000000000005)\n"
            "Gained: 1 pipeline, not in the totals (demos/teapot/0900000000000006)\n");
  EXPECT_CONTAINS(block({"--apps", "demos"}), "2 (66.67% of 3) affected shaders:\nInstrs: 450 -> 441");
  EXPECT_CONTAINS(block({"--stage", "Compute"}), "1 (50.00% of 2) affected shaders:\nInstrs: 20 -> 25");
  EXPECT_CONTAINS(block({"--unique"}),
                  "(66.67% of 6) affected shaders:\nMaxWaves: 100 -> 104 (+4.00%)\nInstrs: 870 -> 876");
  EXPECT_EQ(block({"--apps", "demos/teapot", "--stage", "fs"}), "T: No changes.\n");
}

TEST_F(ReportCommands, TheFlagsOfTheShaderDbFormat) {
  const std::string ending = "\nLOST:   1\nGAINED: 1\n\nTotal CPU time (seconds): 2 -> 2.25 (12.50%)\n";
  EXPECT_EQ(
      output({"report", "before.log", "after.log", "-s", "-m", "loops"}),
      "total loops in shared programs: 1 -> 0\nloops in affected programs: 1 -> 0\nhelped: 1\nHURT: 0\n" + ending);
  EXPECT_CONTAINS(output({"report", "before.log", "after.log", "--ignore-loops"}), "programs: 30490 -> 30577");
  EXPECT_EQ(output({"report", "before.log", "after.log", "-c", "-S", "VS", "-m", "threads"}),
            "No changes.\n\nTotal CPU time (seconds): 2 -> 2.25 (12.50%)\n");
  EXPECT_EQ(output({"report", "before.log", "after.log", "--format", "shader-db-commit", "-m", "inst"}),
            "total instructions in shared programs: 30440 -> 30407 (-0.11%)\n"
            "instructions in affected programs: 30440 -> 30407 (-0.11%)\n"
            "helped: 4\nHURT: 1\nInstructions are helped.\n\n"
            "Left out of the totals: 1 shader whose loop count changed\n\nLOST:   1\nGAINED: 1\n");
  EXPECT_LACKS(output({"report", "before.log", "after.log", "--format", "shader-db-commit"}), "Left out");
}

TEST_F(ReportCommands, AnyDataInEitherFormat) {
  EXPECT_CONTAINS(output({"report", "before.log", "after.log"}),
                  "Instrs: 30490 -> 30577 (+0.29%); split: -0.11%, +0.40%");
  EXPECT_CONTAINS(output({"report", "before.csv", "after.csv", "--format", "shader-db"}),
                  "Instrs in affected programs: 720 -> 717 (-0.42%)\nhelped: 2\nHURT: 2\n");
}

TEST_F(ReportCommands, TheTextFormatsPutTheirNotesOnStandardError) {
  for (const char* format : {"fossil", "commit", "shader-db", "shader-db-commit"}) {
    EXPECT_EQ(call({"report", "before.csv", "after.csv", "--format", format}).err,
              "warning: 1 pipeline lost, not in the totals:\n  demos/teapot/f600000000000005\n"
              "note: 1 pipeline gained, not in the totals:\n  demos/teapot/0900000000000006\n"
              "note: the code of 1 shader changed while no statistic did\n");
  }
}

TEST_F(ReportCommands, SeveralPairsGiveABlockForEachGpu) {
  for (const std::string gpu : {"navi21", "vega10"}) {
    output({"import", "old-" + gpu, "before.csv", "--gpu", gpu});
    output({"import", "new-" + gpu, "after.csv", "--gpu", gpu});
  }
  EXPECT_CONTAINS(output({"report", "old-navi21", "new-navi21", "old-vega10", "new-vega10", "--format", "commit"}),
                  "Foz-DB Navi21 and Vega10 had similar results. (Navi21 shown)\nTotals from 5 ");
  EXPECT_CONTAINS(call({"report", "old-navi21", "new-vega10"}).err, "the runs differ in GPU");
}

TEST_F(ReportCommands, AUsersCatalogue) {
  EXPECT_CONTAINS(
      output({"report", "before.csv", "after.csv", "--catalogue", "catalogue.tsv"}),
      "VectorRegisters: 224 -> 208 (-7.14%)\nOps: 1070 -> 1067 (-0.28%); split: +1.40%, -1.68%\nSpillVGPRs");
}

TEST_F(ReportCommands, MistakesAreExplainedAndLoseNothing) {
  write_file(folder_ / "cut.csv", file("after.csv").substr(0, 300));
  write_file(folder_ / "a.csv.gz", "\037\213\010");
  write_file(folder_ / "a.xlsx", "PK\003\004");
  write_file(folder_ / "a.foz", "\201FOSSILIZEDB");
  write_file(folder_ / "full.csv", "Database,Pipeline hash,Executable name,Instructions\na.foz,1f,vertex,5\n");
  write_file(folder_ / "blank.csv", "Database,Pipeline hash,Executable name,Instructions\na.foz,1f,vertex,\n");
  write_file(folder_ / "bare.csv", "Database,Pipeline hash,Executable name\na.foz,1f,vertex\n");
  const std::pair<Words, const char*> mistakes[] = {
      {{"report", "before.csv"}, "needs BEFORE and AFTER"},
      {{"report", "before.csv", "a.csv.gz"}, "compressed with gzip"},
      {{"report", "before.csv", "a.xlsx"}, "save it as CSV"},
      {{"report", "before.csv", "a.foz"}, "'fossilstat run' replays it"},
      {{"report", "full.csv", "blank.csv"}, "no statistic in common"},
      {{"report", "full.csv", "bare.csv"}, "no statistic in common"},
      {{"import", "twice", "before.csv", "./before.csv"}, "given twice"},
      {{"report", "before.csv", "after.csv", "after.csv"}, "in pairs"},
      {{"report", "before.csv", "after.csv", "before.csv", "after.csv"}, "several pairs need --format commit"},
      {{"report", "before.csv", "after.csv", "--format", "jsn"}, "did you mean 'json'"},
      {{"report", "before.csv", "after.csv", "--worst", "VGPR"}, "did you mean 'VGPRs'"},
      {{"report", "before.csv", "after.log"}, "no shader in common: one has GL programs"},
      {{"report", "before.csv", "missing.csv"}, "'missing.csv' is no file"},
      {{"report", "before.csv", "after.csv", "-o", "./after.csv"}, "would overwrite the input"},
      {{"import", "x", "before.csv", "cut.csv"}, "cut.csv, line 2, column"},
      {{"import", "x", "before.csv", "after.log"}, "a run holds one kind"},
      {{"diff", "before.csv", "after.csv"}, "give one of SHADER"},
      {{"diff", "before.csv", "after.csv", "7c"}, "several pipelines"},
      {{"diff", "before.csv", "after.csv", "7c0"}, "--keep-asm"}};
  for (const auto& [words, message] : mistakes) EXPECT_CONTAINS(refusal(words), message);
  EXPECT_FALSE(std::filesystem::exists(folder_ / "fossilstat.db"));
}

TEST_F(ReportCommands, ExportImportExportIsTheIdentity) {
  for (const std::string kind : {"csv", "log"}) {
    output({"import", "one", "before." + kind, "after." + kind, "--force"});
    output({"export", "one", "-o", "one.csv"});
    output({"import", "two", "one.csv", "--force"});
    EXPECT_EQ(output({"export", "two"}), file("one.csv"));
    EXPECT_EQ(std::ranges::count(file("one.csv"), '\n'), kind == "csv" ? 17 : 15);
  }
}

TEST_F(ReportCommands, AnExportOfAShardIsNoWholeRun) {
  for (const std::string index : {"1", "2"}) {
    output({"run", index, build_folder() / "samples/post.foz", "--shard", index + "/2", "-j1"});
    EXPECT_CONTAINS(call({"export", index, "-o", index + ".csv"}).err, "is only a shard");
  }
  EXPECT_TRUE(file("1.csv").starts_with("# Not a whole run: shard 1/2 of its corpus\nDatabase,"));
  EXPECT_CONTAINS(output({"report", "1.csv", "1.csv", "--format", "commit"}), "all but shard 1/2");
  output({"import", "half", "1.csv"});
  EXPECT_EQ(output({"export", "half"}), file("1.csv"));
  output({"import", "whole", "1.csv", "2.csv"});
  EXPECT_TRUE(output({"export", "whole"}).starts_with("Database,"));
}

TEST_F(ReportCommands, ShowAndDiffGiveStatisticsOfFiles) {
  const CommandResult shown = call({"show", "after.csv", "00000000000000a1/fs", "--no-asm"});
  EXPECT_CONTAINS(shown.out, "demos/teapot/00000000000000a1/fs\n  MaxWaves    32\n  Instrs      40\n");
  EXPECT_EQ(shown.err, "note: this pipeline is also in games/cave\n");
  EXPECT_CONTAINS(output({"diff", "before.csv", "after.csv", "--worst", "Instrs", "--no-asm"}), "20 -> 25 (+25.00%)");
  EXPECT_CONTAINS(output({"diff", "before.csv", "after.csv", "--worst", "Instrs", "--absolute", "--no-asm"}),
                  "400 -> 410");
  EXPECT_CONTAINS(output({"diff", "before.log", "after.log", "cave/2.shader_test FS", "--no-asm"}), "30000 -> 30001");
  const std::string few =
      output({"diff", "before.csv", "after.csv", "--worst", "Instrs", "--no-asm", "--stats", "VGPRs"});
  EXPECT_CONTAINS(few, "Instrs  20 -> 25 (+25.00%)\n  VGPRs  ");
  EXPECT_EQ(std::ranges::count(few, '\n'), 3);
  EXPECT_EQ(
      std::ranges::count(output({"show", "after.csv", "00000000000000a1/fs", "--no-asm", "--stats", "VGPRs"}), '\n'),
      2);
  EXPECT_EQ(output({"diff", "before.csv", "after.csv", "--worst", "VGPRs"}), "No shader was hurt in VGPRs.\n");
}

TEST_F(ReportCommands, OneCommandLeadsFromTwoRadvRunsToTheAssembly) {
  const Path samples = build_folder() / "samples";
  const auto run = [&](const std::string& name, const std::string& debug, const std::string& option) {
    return call({"run", name, samples / "lighting.foz", samples / "post.foz", "--compiler", "radv", "-j1", "--env",
                 "ACO_DEBUG=" + debug, option});
  };
  const CommandResult first = run("old", "", "--keep-asm");
  ASSERT_EQ(first.status, 0) << first.err;
  ASSERT_EQ(run("new", "nosched", "--force").status, 0);
  const std::string diff = output({"diff", "old", "new", "--worst", "Latency"});
  for (const char* part : {"\n--- old\n+++ new\n@@ ", "\n-    s_", "\n+    s_"}) EXPECT_CONTAINS(diff, part);
  EXPECT_CONTAINS(output({"show", "old", diff.substr(0, diff.find('\n'))}), "s_endpgm");
}

// At a tenth of the size that is promised, with durations that differ in every run as real ones do.
TEST_F(ReportCommands, ANightlyCostsAboutWhatChanged) {
  std::mt19937_64 random(5);
  std::vector<uintmax_t> sizes;
  for (const uint64_t night : {0, 1}) {
    std::string csv = file("after.csv");
    for (uint64_t i = 0; i < 15'000; ++i) {
      const uint64_t duration = random() % 20'000'000;
      csv += fmt::format("app{}.foz,COMPUTE,{:016x},{},{},{},compute,64,0x{:x},32,0,800,32,{},{}\n", i % 50,
                         i * 0x9e3779b97f4a7c15, duration + random() % 200'000, duration, duration / 2, i, i * 7919,
                         100 + (i % 100 == 0 ? night : 0));
    }
    write_file(folder_ / "night.csv", csv);
    output({"import", std::to_string(night), "night.csv"});
    sizes.push_back(std::filesystem::file_size(folder_ / "fossilstat.db"));
  }
  EXPECT_LE(sizes[1] - sizes[0], 200'000U);
}

}  // namespace
}  // namespace fossilstat
