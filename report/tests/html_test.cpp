#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "core/error.h"
#include "core/tests/support.h"
#include "report/html/diffs.h"
#include "report/html/packed_diff.h"
#include "report/tests/runs.h"

namespace fossilstat::rendering {
namespace {

std::string headline_text(const Comparison& comparison, const PairEvidence& evidence = {}) {
  std::string text;
  for (const PageData& part : headline_data(comparison, evidence))
    text += part["text"].get<std::string>() + part["then"].get<std::string>();
  return text;
}

// Shader N gains N instructions, and loses N of its latency.
Comparison graded_changes(uint64_t count) {
  Both<std::vector<TestPipeline>> runs;
  for (uint64_t i = 1; i <= count; ++i) {
    runs.before.push_back({i, {{"Instructions", uint64_t{1000}}, {"Latency", 2 * count}}});
    runs.after.push_back({i, {{"Instructions", 1000 + i}, {"Latency", count + i}}});
  }
  return compare_runs(runs.before, runs.after);
}

// Listings that do not compress. It counts how often it is asked for assembly.
ListingSource noisy_listings(size_t& asked) {
  return [&asked](const Comparison&, std::span<const Shader* const> shaders, Side side, Detail detail,
                  const ShaderListingSink& sink) {
    if (detail == Detail::Assembly) asked += shaders.size();
    for (size_t i = 0; i < shaders.size(); ++i) {
      std::mt19937_64 random(shaders[i]->hash * 2 + (side == Side::After ? 1 : 0));
      std::string text = "s_nop ";
      for (int word = 0; word < 100; ++word) text += fmt::format("{:x}", random());
      sink(i, {{assembly_listing, text}}, "");
    }
  };
}

TEST(Html, TheHeadlineSaysWhatGotBetterWorseAndBroke) {
  EXPECT_EQ(headline_text(graded_changes(3)),
            "3 of 3 shaders changed; Latency\u00a0(-16.67%) got better; Instrs\u00a0(+0.20%) got worse; and nothing "
            "stopped compiling.");
  EXPECT_EQ(headline_text(compare_runs({{1, instructions(5, 1)}}, {{1, instructions(5, 2)}})),
            "1 of 1 shader changed; no total moved; and nothing stopped compiling.");
  EXPECT_EQ(
      headline_text(compare_runs({{1, instructions(5)}, {2, instructions(5)}, {3, instructions(5)}},
                                 {{1, instructions(5)}, {2, {}, Status::Crashed}})),
      "1 pipeline now crashes or fails and 1 pipeline was lost; and nothing changed in the 1 shader that both runs "
      "have.");
}

TEST(Html, TheHeadlineCountsTheShadersThatATotalHides) {
  const auto headline = [](uint64_t first, uint64_t second) {
    return headline_text(compare_runs({{1, instructions(10)}, {2, instructions(10)}},
                                      {{1, instructions(first)}, {2, instructions(second)}}));
  };
  EXPECT_CONTAINS(headline(15, 5), "no total moved (Instrs: 1 shader helped, 1 hurt)");
  EXPECT_CONTAINS(headline(11, 5), "no total got worse (Instrs: 1 shader helped, 1 hurt)");
  EXPECT_LACKS(headline(16, 5), "helped");
}

TEST(Html, TheHeadlineNamesTheSelection) {
  const auto run = [](uint64_t count) -> std::vector<TestPipeline> {
    return {{1, {{"Instructions", count}, {"VGPRs", uint64_t{8}}}}};
  };
  EXPECT_CONTAINS(headline_text(compare_runs(run(5), run(6), {{"app"}, {"VGPRs"}, {"fs"}})),
                  "Only a part was compared (application app; stage fs; statistic VGPRs): nothing changed in");
}

TEST(Html, WhatIsOutsideAShardOrASampleIsNotBroken) {
  const auto headline = [](const RunInfo& before, const RunInfo& after, Status second = Status::Compiled) {
    return headline_text(compare(run_of({{1, instructions(5)}, {2, instructions(5)}, {3, instructions(5)}}, before),
                                 run_of({{1, instructions(5)}, {2, instructions(5), second}}, after),
                                 Catalogue::load()));
  };
  const RunInfo shard{.shard = {1, 4}};
  const RunInfo sample{.partial = true};
  const RunInfo file{.origin = RunOrigin::Csv, .partial = true};
  EXPECT_EQ(headline({}, shard),
            "Only a part was compared (shard 1/4 of the corpus): nothing changed in the 2 shaders that both runs have; "
            "and nothing stopped compiling.");
  for (const RunInfo& before : {RunInfo(), sample})
    EXPECT_CONTAINS(headline(before, sample), "(a selection of the corpus): nothing changed");
  EXPECT_CONTAINS(headline({}, shard, Status::Crashed), "): 1 pipeline now crashes or fails; and");
  for (const std::string& text : {headline(shard, shard), headline(shard, {}), headline(file, file)})
    EXPECT_CONTAINS(text, "): 1 pipeline was lost");
  EXPECT_LACKS(headline({}, file), "stopped compiling");
}

TEST(Html, SaysWhatTheCommitBlockOfProgramsLeavesOut) {
  const auto page = [](RunOrigin origin, uint64_t loops) {
    const auto run = [&](uint64_t count) {
      return run_of({{1, {{"instructions", 10 + count}, {"loops", count}}}}, {.origin = origin});
    };
    return render_html(compare(run(1), run(loops), Catalogue::load()), {});
  };
  EXPECT_CONTAINS(page(RunOrigin::Log, 0), "This block leaves 1 shader whose loop count changed out");
  EXPECT_LACKS(page(RunOrigin::Log, 1), "This block leaves");
  EXPECT_LACKS(page(RunOrigin::Csv, 0), "This block leaves");
}

TEST(Html, ARiseFromZeroReadsTheSameEverywhereAndGroupsGoByTitle) {
  const Comparison comparison = compare_runs({{1, instructions(0)}}, {{1, instructions(4)}});
  Explanation explanation = explain_for_page(comparison, [](const auto&...) {});
  explanation.groups.at(0).title = "a + b";
  explanation.groups.push_back(explanation.groups[0]);
  const PageData groups = groups_data(comparison, explanation)["list"];
  const PageData total = statistics_data(comparison)[0];
  EXPECT_CONTAINS(headline_text(comparison), "(from 0)");
  for (const PageData& text : {total["change"], total["overall"], groups[0]["sums"][0]["change"]})
    EXPECT_EQ(text, "from 0");
  EXPECT_EQ(groups[0]["address"], "#shaders?group=a%20%2B%20b");
  EXPECT_EQ(groups[1]["address"], "#shaders?group=a%20%2B%20b%20%232");
}

TEST(Html, WhatExecuteFlaggedLeadsAndIsNeverLeftOut) {
  const Comparison comparison = graded_changes(20);
  const Alarm alarm{"app/000000000000000a/fs", {Finding::Differs, "<an output>", "lane 3"}};
  RenderOptions options{.limit = 1};
  options.evidence = {Execution{.counts = {19, 0, 1}, .alarms = {alarm}}, CompileTime{2.1, 1.6, 2.6, 20}};
  const std::string headline = headline_text(comparison, options.evidence);
  EXPECT_TRUE(headline.starts_with("1 shader now gives other results; 20 of")) << headline;
  EXPECT_TRUE(headline.ends_with("; and compiling got slower (+2.1%).")) << headline;
  const std::string page = render_html(comparison, options);
  for (const char* part : {"differs: &lt;an output&gt;", "lane 3", "(+1.6% to +2.6%)",
                           R"("pipelines":["000000000000000a","0000000000000014"])"})
    EXPECT_CONTAINS(page, part);
}

TEST(Html, TheBudgetGoesToTheLargestChangesOfEveryStatistic) {
  constexpr size_t budget = 300'000;
  const Comparison comparison = graded_changes(400);
  size_t asked = 0;
  const ListingSource source = remembering_assembly(noisy_listings(asked));
  const Explanation explanation = explain_for_page(comparison, source);
  const PageDiffs diffs =
      collect_diffs(comparison, reading_order(comparison, {&comparison.shaders[200]}), source, budget);
  EXPECT_EQ(asked, 2 * 400U);
  size_t bytes = 0;
  for (const DiffBundle& bundle : diffs.bundles) bytes += bundle.text.size();
  EXPECT_LE(bytes, budget);
  EXPECT_GT(bytes, budget / 2);
  const auto has_diff = [&](size_t index) { return diffs.numbers.contains(&comparison.shaders[index]); };
  for (size_t rank = 0; rank < 20; ++rank) EXPECT_TRUE(has_diff(rank) && has_diff(399 - rank)) << rank;
  EXPECT_TRUE(has_diff(200));
  EXPECT_FALSE(has_diff(201));
}

TEST(Html, TooManyShadersAreGroupedByAnEvenSample) {
  const Comparison comparison = graded_changes(most_shaders_listed * 5 / 4);
  const ListingSource nothing = [](const auto&...) {};
  const Explanation explanation = explain_for_page(comparison, nothing);
  ASSERT_EQ(explanation.groups.size(), 1U);
  EXPECT_GE(explanation.groups[0].shaders.back()->hash, comparison.affected - 1);
  EXPECT_EQ(groups_data(comparison, explanation)["sample"], "10,000");
}

TEST(Html, ADiffKeepsTheLinesThatEitherWayOfComparingNeeds) {
  const Both<Listings> listings{{{"nir", "same"}, {"asm", "a\nb\nc\nmov v1\nd\nold"}},
                                {{"nir", "same"}, {"new-pass", "x"}, {"asm", "a\nb\nc\nmov v2\nd\nnew"}}};
  EXPECT_EQ(
      pack_diff(listings, 1),
      R"([{"name":"nir"},{"name":"asm","lines":"~\n~\n c\n-mov v1\n+mov v2\n d\n-old\n+new","renumbered":[5,1,1]}])");
  EXPECT_EQ(pack_diff({listings.before, {}}, 1), "");
}

TEST(Html, SaysWhyItHasNoDiffsAndKeepsTheAssemblyWhenOnlyThatIsLeft) {
  const Comparison comparison = graded_changes(2);
  size_t asked = 0;
  for (const bool has_assembly : {false, true}) {
    const PageSources sources{[&](const Comparison& runs, std::span<const Shader* const> shaders, Side side,
                                  Detail detail, const ShaderListingSink& sink) {
      if (!has_assembly || detail != Detail::Assembly) throw Error("it is gone");
      noisy_listings(asked)(runs, shaders, side, detail, sink);
    }};
    const std::string page = render_html(comparison, {.page = &sources});
    EXPECT_CONTAINS(page, "it is gone");
    EXPECT_EQ(page.find(R"(class="bundle")") != std::string::npos, has_assembly);
  }
}

}  // namespace
}  // namespace fossilstat::rendering
