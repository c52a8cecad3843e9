#include "report/render.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "core/error.h"
#include "core/tests/support.h"
#include "core/text.h"
#include "report/assembly_diff.h"
#include "report/escape.h"
#include "report/tests/runs.h"

namespace fossilstat {
namespace {

Comparison on_gpu(const std::string& gpu, uint64_t instructions_after) {
  const RunInfo info{.name = "run", .compiler = {.family = "radv", .gpu = gpu}};
  return compare(run_of({{1, instructions(1000)}}, info), run_of({{1, instructions(instructions_after)}}, info),
                 Catalogue::load());
}

TEST(Commit, TheTitleNamesTheGpuUnlessOneIsGiven) {
  const std::array pair = {on_gpu("navi21", 900)};
  const std::string block = "Totals from 1 (100.00% of 1) affected shaders:\nInstrs: 1000 -> 900 (-10.00%)\n";
  EXPECT_EQ(render_commit(pair), "Foz-DB Navi21:\n" + block);
  EXPECT_EQ(render_commit(pair, {.titles = {"fossil-db (Sienna Cichlid):"}}), "fossil-db (Sienna Cichlid):\n" + block);
}

TEST(Commit, LikeResultsAreShownOnce) {
  const std::array pairs = {on_gpu("navi21", 900), on_gpu("vega10", 1100), on_gpu("gfx1100", 903),
                            on_gpu("navi10", 1000), on_gpu("polaris10", 1000)};
  EXPECT_EQ(render_commit(pairs),
            "Foz-DB Navi21 and GFX1100 had similar results. (Navi21 shown)\n"
            "Totals from 1 (100.00% of 1) affected shaders:\nInstrs: 1000 -> 900 (-10.00%)\n\n"
            "Foz-DB Vega10:\nTotals from 1 (100.00% of 1) affected shaders:\nInstrs: 1000 -> 1100 (+10.00%)\n\n"
            "Foz-DB Navi10 and Polaris10: No changes.\n");
  const std::array unlike = {on_gpu("navi21", 900), on_gpu("vega10", 950)};
  EXPECT_LACKS(render_commit(unlike), "similar");
}

TEST(Commit, NoChangeIsOneLine) {
  const std::array pair = {on_gpu("navi21", 1000)};
  EXPECT_EQ(render_commit(pair), "Foz-DB Navi21: No changes.\n");
  EXPECT_EQ(render_shader_db_commit(pair), "shader-db Navi21: No changes.\n");
}

TEST(Commit, BreakingEveryPipelineIsNotNoChange) {
  const std::array pairs = {on_gpu("navi21", 1000), compare_runs({{1, instructions(1)}}, {{1, {}, Status::Crashed}})};
  EXPECT_EQ(render_commit(pairs),
            "Foz-DB Navi21: No changes.\n\nFoz-DB new:\nNo shader compiled in both runs.\n"
            "Newly crashing: 1 pipeline, not in the totals (app/0000000000000001)\n");
}

TEST(Commit, NamesWhatBrokeCameAndWent) {
  const auto stage = [](const char* name) {
    return TestPipeline{1, instructions(9), Status::Compiled, "app.foz", name};
  };
  const std::array pair = {compare_runs({stage("vertex"),
                                         stage("fragment"),
                                         {2, instructions(9)},
                                         {3, instructions(9)},
                                         {4, instructions(9)},
                                         {5, instructions(9)}},
                                        {stage("vertex"),
                                         stage("geometry"),
                                         {2, {}, Status::Crashed},
                                         {3, {}, Status::TimedOut},
                                         {4, {}, Status::Unsupported},
                                         {6, instructions(9)}})};
  const std::string broken =
      "Newly crashing: 2 pipelines, not in the totals (app/0000000000000002 and 1 more)\n"
      "Newly unsupported: 1 pipeline, not in the totals (app/0000000000000004)\n";
  const std::string omissions =
      broken +
      "Lost: 1 pipeline, not in the totals (app/0000000000000005)\nLost: 1 shader, not in the totals (1 fs)\n"
      "Gained: 1 pipeline, not in the totals (app/0000000000000006)\nGained: 1 shader, not in the totals (1 gs)\n";
  EXPECT_EQ(render_commit(pair), "Foz-DB:\nTotals from 0 (0.00% of 1) affected shaders:\n" + omissions);
  EXPECT_EQ(render_shader_db_commit(pair), broken + "\nLOST:   5\nGAINED: 2\n");
  for (const std::string_view line : split(trim(omissions), '\n')) EXPECT_TRUE(is_omission_line(line)) << line;
  for (const auto render : {render_markdown, render_html}) {
    EXPECT_LACKS(render(pair[0], {}), "No changes");
    EXPECT_CONTAINS(render(pair[0], {}), broken);
  }
}

TEST(Commit, ResultsAreAlikeOnlyWithTheSameLosses) {
  const auto losing = [](const std::string& gpu, uint64_t instructions_after, Status status) {
    const RunInfo info{.compiler = {.gpu = gpu}};
    return compare(run_of({{1, instructions(1000)}, {2, instructions(5)}}, info),
                   run_of({{1, instructions(instructions_after)}, {2, instructions(5), status}}, info),
                   Catalogue::load());
  };
  for (const auto render : {render_commit, render_shader_db_commit}) {
    for (const uint64_t after : {900, 1000}) {
      const Comparison crashing = losing("a", after, Status::Crashed);
      EXPECT_CONTAINS(render(std::array{crashing, losing("b", after, Status::Crashed)}, {}), "A and B had similar");
      EXPECT_LACKS(render(std::array{losing("b", after, Status::Unsupported), crashing}, {}), "similar");
    }
  }
}

TEST(Commit, SaysWhatElseTheTotalsLeaveOut) {
  const auto of = [](const RunInfo& info) {
    return compare(run_of({{1, instructions(9)}}), run_of({{1, instructions(9)}}, info), Catalogue::load());
  };
  const std::pair<Comparison, std::string> cases[] = {
      {of({.shard = {2, 3}}), "all but shard 2/3 of the corpus"},
      {of({.partial = true}), "all but a selection of the corpus"},
      {compare_runs({{1, instructions(9)}, {2, instructions(9)}}, {{1, instructions(9)}, {2, {{"Hash", uint64_t{0}}}}}),
       "Instrs of 1 shader, which one run lacks"}};
  for (const auto& [comparison, what] : cases) {
    for (const auto render : {render_commit, render_shader_db_commit})
      EXPECT_CONTAINS(render({&comparison, 1}, {}), "Left out of the totals: " + what + '\n');
  }
  // Captures often end within an entry, which hides the same from both runs.
  EXPECT_EQ(render_commit(std::array{of({.problems = {"cut short"}})}), "Foz-DB: No changes.\n");
  for (const auto render : {render_fossil, render_shader_db})
    EXPECT_TRUE(render(cases[0].first, {}).starts_with("Left out of the totals: all but shard 2/3"));
}

TEST(Commit, SaysWhoseCodeChangedAndWhoseWasNotCompared) {
  const auto with_hash = [](uint64_t hash) {
    return run_of({{0, instructions(9, hash), Status::Compiled, "a/1.shader_test"},
                   {0, {{"Instructions", uint64_t{9}}}, Status::Compiled, "a/2.shader_test"}},
                  {.origin = RunOrigin::Log});
  };
  const std::string unseen = "Code not compared, for lack of assembly: 1 shader\n";
  const std::string both = unseen + "Code changed while no statistic did: 1 shader\n";
  EXPECT_EQ(render_shader_db_commit(std::array{compare(with_hash(1), with_hash(1), Catalogue::load())}), unseen);
  EXPECT_EQ(render_shader_db_commit(std::array{compare(with_hash(1), with_hash(2), Catalogue::load())}), both);
  for (const std::string_view line : split(trim(both), '\n')) EXPECT_TRUE(is_omission_line(line)) << line;
  EXPECT_FALSE(is_omission_line("Code changed while no statistic did: see below"));
}

TEST(Pages, SayWhatWasSelected) {
  const Comparison comparison =
      compare_runs({{1, instructions(9)}}, {{1, instructions(9)}}, {.apps = {"app"}, .stages = {"fs"}});
  for (const auto render : {render_markdown, render_html})
    EXPECT_CONTAINS(render(comparison, {}), "nly application app; stage fs");
}

TEST(ShaderDb, AVerdictNeedsFourShadersAndTwoIntervalsOnOneSide) {
  const auto verdict = [](const std::vector<Both<uint64_t>>& counts, const char* statistic = "Instructions") {
    Both<std::vector<TestPipeline>> runs;
    for (const Both<uint64_t>& each : counts) {
      for (const Side side : both_sides) runs[side].push_back({runs[side].size(), {{statistic, each[side]}}});
    }
    const std::array pair = {compare_runs(runs.before, runs.after)};
    const std::string text = render_shader_db_commit(pair);
    return text.substr(text.find('\n', text.find("HURT:")) + 1);
  };
  EXPECT_EQ(verdict({{10, 9}, {10, 9}, {10, 9}}), "");
  EXPECT_EQ(verdict({{10, 9}, {10, 9}, {10, 9}, {10, 8}}), "Instrs are helped.\n");
  EXPECT_EQ(verdict({{10, 9}, {10, 9}, {10, 9}, {10, 8}}, "Subgroups per SIMD"), "MaxWaves are HURT.\n");
  EXPECT_CONTAINS(verdict({{10, 9}, {10, 9}, {10, 9}, {10, 12}}), "value mean confidence interval includes 0");
  EXPECT_CONTAINS(verdict({{2, 1}, {900, 899}, {900, 899}, {900, 899}}),
                  "%-change mean confidence interval includes 0");
}

TEST(ShaderDb, AVerdictKeepsTheCapitalsOfALogsNames) {
  for (const auto& [name, verdict] : {std::pair{"VGPRs", "\nVGPRs are helped."},
                                      {"Code Size", "\nCode Size are helped."},
                                      {"halfregs", "\nHalfregs are helped."}}) {
    Both<std::vector<TestPipeline>> runs;
    for (uint64_t i = 0; i < 4; ++i) {
      runs.before.push_back({i, {{name, uint64_t{10}}}});
      runs.after.push_back({i, {{name, 9 - i / 3}}});
    }
    const RunInfo log{.origin = RunOrigin::Log};
    EXPECT_CONTAINS(render_shader_db(compare(run_of(runs.before, log), run_of(runs.after, log), Catalogue::load())),
                    verdict);
  }
}

TEST(Escaping, NamesStayTextInEveryFormat) {
  const std::string name = "</script><img src=x>|[a](b) @all \"{{title}}\033[2J\n\xff";
  const auto run = [&](uint64_t value) {
    return run_of({{1, {{name, value}}, {}, name}, {value, {}, {}, name}}, {.name = name, .compiler = {.gpu = name}});
  };
  const Comparison comparison = compare(run(2), run(3), Catalogue::load());
  const RenderOptions options{.rel_changes = std::vector<std::string>(), .affected = true};
  for (const auto render : {render_fossil, render_shader_db, render_markdown, render_json, render_html}) {
    EXPECT_LACKS(render(comparison, options), "\033");
  }
  for (const auto render : {render_json, render_html}) {
    EXPECT_LACKS(render(comparison, options), "<img");
    EXPECT_LACKS(render(comparison, options), "\xff");
  }
  const std::string markdown = render_markdown(comparison);
  for (const char* markup : {"<img", "[a]", "@all", "x>|"})
    EXPECT_LACKS(markdown.substr(0, markdown.find("```")), markup);
}

TEST(Escaping, ExactForms) {
  EXPECT_EQ(escape_markdown("a|b_*c* <i> #1"), R"(a\|b\_\*c\* &lt;i&gt; \#&#8288;1)");
  EXPECT_EQ(json_string("a\"\\\n<"), R"("a\"\\\n\u003c")");
  EXPECT_EQ(markdown_block("```"), "``````text\n```\n``````\n");
}

TEST(AssemblyDiff, IgnoresNumberingButNotOperandsOrWidths) {
  const auto same = [](const char* one, const char* other) {
    return without_numbering(one) == without_numbering(other);
  };
  EXPECT_TRUE(same("v_add_f32 v1, s2, v3", "v_add_f32 v9, s0, v10"));
  EXPECT_TRUE(same("s_load_dwordx4 s[4:7], s[2:3], 0x70", "s_load_dwordx4 s[8:11], s[0:1], 0x70"));
  EXPECT_TRUE(same("s_cbranch_execz BB4", "s_cbranch_execz BB12"));
  EXPECT_TRUE(same("0040: s_branch 12", "00a8: s_branch -3"));
  EXPECT_FALSE(same("v_add_f32 v1, s2, v3", "v_add_f32 v1, v2, v3"));
  EXPECT_FALSE(same("v_mov_b32 v1, 2", "v_mov_b32 v1, 4"));
  EXPECT_FALSE(same("image_load v[0:3]", "image_load v[0:1]"));
}

TEST(AssemblyDiff, UnifiedAndSideBySide) {
  const Both<std::string> texts{"a ; 7e000280\nmov v1\nb\nc\nold\n", "a ; 7e020280\nmov v2\nb\nc\nnew\nmore\n"};
  EXPECT_EQ(render_assembly_diff({"x", "y"}, texts, {.ignore_numbering = true, .context = 1}),
            "--- x\n+++ y\n@@ -4,2 +4,3 @@\n c\n-old\n+new\n+more\n");
  EXPECT_EQ(render_assembly_diff({"x", "y"}, texts, {.side_by_side = true, .context = 0, .width = 17}),
            "x         y\n@@ -2,1 +2,1 @@\nmov v1  | mov v2\n@@ -5,1 +5,2 @@\nold     | new\n        > more\n");
  EXPECT_EQ(render_assembly_diff({"x", "y"}, {"a\n", "a"}, {}), "The assembly is the same.\n");
}

// Two compilers' code for a large shader has so little in common that the diff is found in several passes.
TEST(AssemblyDiff, HoldsBothTextsHoweverUnlikeTheyAre) {
  std::mt19937 random(4);
  for (const Both<size_t> lengths : {Both<size_t>{0, 3}, {3, 0}, {40, 30}, {5000, 4000}, {4000, 5000}}) {
    Both<std::string> texts;
    for (const Side side : both_sides) {
      for (size_t i = 0; i < lengths[side]; ++i) texts[side] += "op" + std::to_string(random() % 200) + '\n';
    }
    Both<std::string> rebuilt;
    for (const DiffLine& line : diff_assembly(texts.before, texts.after, false)) {
      if (line.edit != Edit::Added) rebuilt.before += line.text.before + '\n';
      if (line.edit != Edit::Removed) rebuilt.after += line.text.after + '\n';
      if (line.edit == Edit::Kept) {
        ASSERT_EQ(line.text.before, line.text.after);
      }
    }
    EXPECT_TRUE(rebuilt.before == texts.before && rebuilt.after == texts.after) << lengths.before;
  }
}

}  // namespace
}  // namespace fossilstat
