#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "core/tests/support.h"
#include "core/text.h"
#include "report/ranking.h"
#include "report/render.h"
#include "report/tests/runs.h"

namespace fossilstat {
namespace {

using Texts = std::vector<std::string>;

std::vector<TestPipeline> in_archives(const Texts& archives) {
  std::vector<TestPipeline> pipelines;
  for (const std::string& archive : archives) pipelines.push_back({.statistics = instructions(1), .archive = archive});
  return pipelines;
}

Texts names_of(const Comparison& comparison) {
  Texts names;
  for (const Shader& shader : comparison.shaders) names.push_back(comparison.name(shader));
  return names;
}

TEST(Compare, SumsDoNotOverflow) {
  const Comparison comparison = compare_runs({{1, instructions(UINT64_MAX)}, {2, instructions(UINT64_MAX)}},
                                             {{1, instructions(UINT64_MAX - 1)}, {2, instructions(UINT64_MAX - 2)}});
  EXPECT_CONTAINS(affected_block(comparison), "Instrs: 36893488147419103230 -> 36893488147419103227 (-0.00%)\n");
}

TEST(Compare, SumsOfFloatsAreExact) {
  const auto run = [](double first, double second) {
    return std::vector<TestPipeline>{{1, {{"FMA", first}}}, {2, {{"FMA", second}}}};
  };
  EXPECT_FALSE(compare_runs(run(0.1, 0.2), run(0.3, 0)).statistic("FMA").total.changed());
  EXPECT_CONTAINS(affected_block(compare_runs(run(0.1875, 1), run(0.25, 1))), "FMA: 0.1875 -> 0.25 (+33.33%)");
}

TEST(Compare, TotalsAreThoseOfAPlainLoopWhateverTheOrderOfRows) {
  std::mt19937 random(3);
  Both<std::vector<TestPipeline>> runs;
  Both<uint64_t> sums;
  uint64_t affected = 0;
  for (uint64_t hash = 0; hash < 500; ++hash) {
    const Both<uint64_t> counts{random() % 3, random() % 3};
    const uint64_t code_hash = random() % 2;
    const std::string archive = std::to_string(random() % 7) + ".foz";
    const Both<bool> present{random() % 9 != 0, random() % 9 != 0};
    if (present.before)
      runs.before.push_back({hash / 2, instructions(counts.before), {}, archive, hash % 2 != 0 ? "VS" : "FS"});
    if (present.after)
      runs.after.push_back({hash / 2, instructions(counts.after, code_hash), {}, archive, hash % 2 != 0 ? "VS" : "FS"});
    if (!present.before || !present.after || (counts.before == counts.after && code_hash == 0)) continue;
    ++affected;
    for (const Side side : both_sides) sums[side] += counts[side];
  }
  std::ranges::shuffle(runs.after, random);
  const Comparison comparison = compare_runs(runs.before, runs.after);
  EXPECT_EQ(comparison.affected, affected);
  EXPECT_EQ(comparison.statistic("Instrs").affected,
            (Change{Number::from_integer(sums.before), Number::from_integer(sums.after)}));
}

TEST(Compare, RepeatedKeysPairUpInOrder) {
  const Comparison comparison = compare_runs({{1, instructions(10)}, {2, instructions(5)}, {1, instructions(20)}},
                                             {{1, instructions(10)}, {1, instructions(22)}, {1, instructions(9)}});
  EXPECT_EQ(names_of(comparison), (Texts{"app/0000000000000001/fs", "app/0000000000000001/fs#2"}));
  EXPECT_CONTAINS(affected_block(comparison), "Instrs: 20 -> 22");
  EXPECT_EQ(comparison.only_in.after.size(), 1U);
}

TEST(Compare, RenamedStatisticsAndExecutablesMatch) {
  const Comparison comparison =
      compare_runs({{1, {{"Instruction Count", 10UL}, {"SEND Count", 4UL}}, {}, "a.foz", "Fragment Shader"}},
                   {{1, {{"SENDs", 3UL}, {"Instructions", 9UL}, {"Fills", 0UL}}, {}, "a.foz", "fragment"}});
  EXPECT_CONTAINS(affected_block(comparison), "Instrs: 10 -> 9 (-10.00%)\nSends: 4 -> 3 (-25.00%)\n");
  EXPECT_EQ(comparison.unpaired.after, Texts{"Fills"});
}

TEST(Compare, IdentifiersDoNotAffectAShaderButTextDoes) {
  const auto run = [](uint64_t source, const char* mode) {
    return std::vector<TestPipeline>{{1, {{"SENDs", 1UL}, {"Source hash", source}, {"Scheduler mode", mode}}}};
  };
  EXPECT_EQ(compare_runs(run(1, "lifo"), run(2, "lifo")).affected, 0U);
  EXPECT_EQ(compare_runs(run(1, "lifo"), run(1, "top-down")).affected, 1U);
}

TEST(Compare, AValueThatOnlyOneRunHasIsLeftOutWithAWarning) {
  const Comparison comparison = compare_runs({{1, {{"FMA", 1.0}}}, {2, {{"FMA", 2.0}}}, {3, {{"FMA", 4.0}}}, {4}},
                                             {{1, {{"FMA", NAN}}}, {2}, {3, {{"FMA", 5.0}}}, {4}});
  EXPECT_CONTAINS(affected_block(comparison), "FMA: 4 -> 5");
  EXPECT_CONTAINS(join(comparison.warnings, "\n"), "only one run has a number for it: FMA of 2 shaders");
}

TEST(Compare, ArchivesMatchBelowDifferentFolders) {
  const Comparison comparison = compare_runs(in_archives({"/home/me/fossils/a/x.0f.1.foz", "/home/me/fossils/b/x.foz"}),
                                             in_archives({"b\\x.foz", "./a/x.0f.1.foz.zst"}));
  EXPECT_EQ(names_of(comparison), (Texts{"a/x/0000000000000001/fs", "b/x/0000000000000001/fs"}));
  EXPECT_EQ(comparison.warnings, Texts());
}

TEST(Compare, AFolderMatchesItsSubfoldersGivenOneByOne) {
  const Texts parts = {"x.foz", "y.foz", "z.foz", "a/same.foz", "b/same.foz"};
  const Texts names = {"a/same/0000000000000001/fs", "a/x/0000000000000001/fs", "a/y/0000000000000001/fs",
                       "b/same/0000000000000001/fs", "b/z/0000000000000001/fs"};
  for (const std::string root : {"", "/home/me/fossils/"}) {
    const Texts whole = {root + "a/x.foz", root + "a/y.foz", root + "b/z.foz", root + "a/same.foz",
                         root + "b/same.foz"};
    EXPECT_EQ(names_of(compare_runs(in_archives(whole), in_archives(parts))), names) << root;
    EXPECT_EQ(names_of(compare_runs(in_archives(parts), in_archives(whole))), names) << root;
  }
}

TEST(Compare, AnArchiveThatFitsSeveralOrLiesElsewhereStaysAlone) {
  EXPECT_EQ(names_of(compare_runs(in_archives({"k.foz", "a/x.foz", "b/x.foz", "a/y.foz", "a/zz.foz"}),
                                  in_archives({"k.foz", "x.foz", "b/y.foz", "z.foz"}))),
            Texts{"k/0000000000000001/fs"});
}

TEST(Compare, OtherPathsAreNotCalledOtherContents) {
  const Comparison comparison = compare(run_of(in_archives({"a/x.foz"}), {.corpus_digest = "1"}),
                                        run_of(in_archives({"x.foz"}), {.corpus_digest = "2"}), Catalogue::load());
  EXPECT_CONTAINS(join(comparison.warnings, "\n"), "given by other paths, so x.foz is taken for a/x.foz");
}

TEST(Compare, WarnsOfTheShimAgainstAForcedFamily) {
  const auto run = [](const std::string& variable) {
    return run_of({{1, instructions(1)}},
                  {.compiler = {.family = "radv", .facts = {{"variable " + variable, "navi21"}}}});
  };
  EXPECT_CONTAINS(join(compare(run("RADV_FORCE_FAMILY"), run("AMDGPU_GPU_ID"), Catalogue::load()).warnings, "\n"),
                  "through the drm shim");
  EXPECT_EQ(compare(run("AMDGPU_GPU_ID"), run("AMDGPU_GPU_ID"), Catalogue::load()).warnings, Texts());
}

TEST(Compare, ArchivesThatNeitherRunCouldReadAreNoted) {
  const auto run = [](const char* name) {
    return run_of({{1, instructions(1)}}, {.name = name, .problems = {"b.foz: the file is empty"}});
  };
  const std::vector<Note> notes = notes_of(compare(run("old"), run("new"), Catalogue::load()));
  ASSERT_EQ(notes.size(), 1U);
  EXPECT_EQ(notes[0].text, "1 problem in the corpus's files may hide pipelines; see 'fossilstat failures new'");
}

TEST(Compare, NamesKeepWhatTellsArchivesApart) {
  const std::vector<TestPipeline> run = in_archives({"d/game.aa.1.foz", "d/game.aa.2.foz", "d/other.bb.1.foz"});
  const Comparison comparison = compare_runs(run, run);
  EXPECT_EQ(comparison.apps.at(1).name, "game.aa.2");
  EXPECT_EQ(comparison.apps.at(2).name, "other");
}

TEST(Compare, UniqueKeepsShadersThatDivergeInEitherRun) {
  const Comparison comparison = compare_runs(
      {{1, instructions(10, 7)}, {2, instructions(10, 7)}, {3, instructions(10, 7)}, {4, instructions(10, 8)}},
      {{1, instructions(9, 5)}, {2, instructions(9, 5)}, {3, instructions(10, 7)}, {4, instructions(9, 5)}},
      {.unique = true});
  EXPECT_EQ(affected_block(comparison), "Totals from 2 (66.67% of 3) affected shaders:\nInstrs: 20 -> 18 (-10.00%)\n");
}

TEST(Compare, EveryPipelineThatCameOrWentHasAFate) {
  const auto shader = instructions(1);
  const Comparison comparison = compare_runs({{1, shader},
                                              {2, shader},
                                              {3, shader},
                                              {4, shader},
                                              {5, {}, Status::Crashed},
                                              {6, {}, Status::Unsupported},
                                              {7, {}, Status::Crashed},
                                              {8, shader}},
                                             {{1, shader},
                                              {3, {}, Status::TimedOut},
                                              {4, {}, Status::Unsupported},
                                              {5, shader},
                                              {6, {}, Status::Failed},
                                              {7, {}, Status::Crashed},
                                              {8, {}, Status::Damaged},
                                              {9, shader}});
  Texts fates;
  for (const PipelineChange& each : comparison.pipelines)
    fates.push_back(std::to_string(each.hash) + ' ' + std::string(name_of(each.fate)));
  EXPECT_EQ(fates, (Texts{"2 lost", "3 newly crashing", "4 newly unsupported", "5 gained", "6 newly crashing", "8 lost",
                          "9 gained"}));
  EXPECT_EQ(comparison.never_compiled[static_cast<size_t>(Status::Crashed)], 1U);
  for (const auto render : {render_markdown, render_json, render_html}) {
    for (const PipelineChange& each : comparison.pipelines)
      EXPECT_CONTAINS(render(comparison, {}), comparison.name(each));
  }
}

TEST(Compare, WarnsOfAnotherGpuFamilyOrCorpus) {
  const std::vector<TestPipeline> run = {{1, instructions(1)}};
  const Comparison comparison =
      compare(run_of(run, {.name = "a", .compiler = {.family = "radv", .gpu = "navi21"}, .corpus_digest = "1"}),
              run_of(run, {.name = "b", .compiler = {.family = "builtin", .gpu = "vega10"}, .corpus_digest = "2"}),
              Catalogue::load());
  EXPECT_EQ(comparison.warnings, (Texts{"the runs differ in GPU: a is navi21 and b is vega10",
                                        "the runs differ in driver family: a is radv and b is builtin",
                                        "the runs differ in corpus: the archives' contents are not the same"}));
}

TEST(Compare, SaysWhyNothingIsInCommon) {
  const auto why = [](const TestPipeline& after, const Selection& selection = {}) {
    return error_of([&] { compare_runs({{1, instructions(1)}}, {after}, selection); });
  };
  EXPECT_CONTAINS(why({.archive = "other.foz"}), "no shader in common: they are of different archives");
  EXPECT_CONTAINS(why({.hash = 2}), "other pipeline hashes");
  EXPECT_CONTAINS(why({.executable = "pixel"}), "name their stages differently");
  EXPECT_CONTAINS(why({}, {.apps = {"ap"}}), "did you mean 'app'");
  EXPECT_CONTAINS(why({}, {.stages = {"cs"}}), "neither run has the stage 'cs'; they have: fs");
  EXPECT_CONTAINS(why({1, instructions(1)}, {.statistics = {"Instr"}}), "did you mean 'Instrs'");
}

TEST(Ranking, OfRisesFromZeroTheLargestIsWorst) {
  const Comparison comparison = compare_runs({{1, instructions(0)}, {2, instructions(0)}, {3, instructions(1)}},
                                             {{1, instructions(2)}, {2, instructions(30)}, {3, instructions(900)}});
  const auto worst = [&](RankBy order) {
    return rank_changes(comparison, comparison.statistic("instrs"), Verdict::Hurt, order, 1).at(0).shader->hash;
  };
  EXPECT_EQ(worst(RankBy::Relative), 2U);
  EXPECT_EQ(worst(RankBy::Absolute), 3U);
}

TEST(FindShaders, ByNameOrTheStartOfAHash) {
  const std::vector<TestPipeline> run = {{0xab10000000000000, {}, {}, "d/a.foz", "SIMD8 fragment"},
                                         {0xab10000000000000, {}, {}, "d/a.foz", "vertex"},
                                         {0xab20000000000000, {}, {}, "d/a.foz"},
                                         {0xab20000000000000, {}, {}, "e/b.foz"}};
  const Comparison comparison = compare_runs(run, run);
  const std::pair<const char*, size_t> counts[] = {
      {"d/a/ab10000000000000/vs", 1}, {"AB1", 2}, {"0xab1/fs", 1}, {"ab2", 2}, {"b/ab", 1}, {"corpus/e/b/ab2/fs", 1}};
  for (const auto& [name, count] : counts) EXPECT_EQ(find_shaders(comparison, name).size(), count) << name;
  EXPECT_CONTAINS(error_of([&] { find_shaders(comparison, "ab"); }), "several pipelines");
  EXPECT_CONTAINS(error_of([&] { find_shaders(comparison, "ab1/vs#2"); }), "no shader is called");
}

}  // namespace
}  // namespace fossilstat
