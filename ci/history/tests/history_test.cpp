#include "ci/history/history.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "ci/history/dashboard.h"
#include "ci/history/history_text.h"
#include "ci/tests/runs.h"
#include "core/error.h"
#include "core/tests/support.h"
#include "db/results/baseline.h"

namespace fossilstat::ci {
namespace {

class Nightlies : public testing::Test {
 protected:
  void add_night(const std::vector<MadeUpPipeline>& pipelines) {
    ++nights_;
    const RunTags tags{.commit = fmt::format("c{}", nights_), .branch = "<main>", .date = 86400 * nights_};
    store_.import(*made_up_run(fmt::format("n{}", nights_), pipelines, tags), false);
  }

  History history() const { return load_history(store_, group_runs(store_.runs(), {}).at(0), catalogue_); }

  std::string report() const {
    const History loaded = history();
    const std::string text = history_text(loaded, find_movements(loaded, default_policy()));
    return text.substr(text.find("Steps:"));
  }

  // The verdict on a dashboard of the `last` runs.
  std::string top(size_t last = SIZE_MAX) const {
    std::vector<RunInfo> runs = group_runs(store_.runs(), {}).at(0);
    runs.erase(runs.begin(), runs.end() - std::min(last, runs.size()));
    std::vector<DashboardSection> sections = {{load_history(store_, runs, catalogue_)}};
    load_details(sections[0], store_, catalogue_, 0);
    const std::string page = render_dashboard(sections, {});
    return page.substr(page.find("<article"), page.find("</article>") - page.find("<article"));
  }

  // It passes if no check fails.
  void add_judged_night(const std::vector<std::string>& failed, const MadeUpPipeline& pipeline = {}) {
    add_night({pipeline});
    GateRecord record{.passed = failed.empty()};
    for (const std::string& check : failed) record.reasons.push_back({"failed", check});
    store_.record_verdict(fmt::format("n{}", nights_), record.passed);
    store_gate_record(store_.database(), fmt::format("n{}", nights_), record);
  }

  // Gates the last night's drift, and records the verdict.
  bool drift_fails() {
    Policy policy = default_policy();
    policy.drift_fails = true;
    const RunInfo last = store_.runs().back();
    const bool passed = Judgement{.checks = check_drift(store_, last, policy, catalogue_)}.passed();
    store_.record_verdict(last.name, passed);
    return !passed;
  }

  TemporaryFolder folder_;
  Store store_{folder_ / "db", Store::Access::Create};
  Catalogue catalogue_ = Catalogue::load();
  int64_t nights_ = 0;
};

TEST_F(Nightlies, TellAStepFromDrift) {
  for (uint64_t night = 1; night <= 30; ++night) {
    add_night({{.instrs = night < 12 ? 1000U : 1030U,
                .latency = 5000 + 5 * std::clamp<uint64_t>(night, 15, 25) - 75,
                .copies = 10000 + night % 2 * 30}});
  }
  EXPECT_EQ(report(),
            "Steps:\n  1970-01-13  Instrs +3.00%, worse: n11 -> n12, commits c11..c12\n"
            "Drift:\n  1970-01-26  Latency +1.00% over 10 runs, worse: n15 -> n25, commits c15..c25\n");

  std::vector<DashboardSection> sections = {{history(), find_movements(history(), default_policy())}};
  load_details(sections[0], store_, catalogue_, 1);
  const std::string page = render_dashboard(sections, {.report = "r/{branch}/{run}", .compare = "c/{from}...{to}"});
  for (const char* part : {R"(class="step bad" href="#%3Cmain%3E-radv-navi21-step-1970-01-13")",
                           R"(id="%3Cmain%3E-radv-navi21-step-1970-01-13")", "drift +1.00%", R"(href="c/c11...c12")",
                           R"(href="r/%3Cmain%3E/n12")", "game/0000000000000001/cs: 1000 -&gt; 1030"}) {
    EXPECT_CONTAINS(page, part);
  }
  EXPECT_CONTAINS(page, "&lt;main&gt;");
  EXPECT_LACKS(page, "<main>,");
}

TEST_F(Nightlies, TheDashboardNeverShowsAnOlderPassOrAStaleReasonAsTheVerdict) {
  add_night({{}});
  store_.record_verdict("n1", true);
  EXPECT_CONTAINS(top(), ">Passed<");
  add_night({{}});
  EXPECT_CONTAINS(top(), ">Not judged<");
  store_.record_verdict("n2", false);
  EXPECT_CONTAINS(top(), "does not have the reasons");
  store_gate_record(store_.database(), "n2", {false, "n1", {{"failed", "Instrs", "<too much>\xff"}}});
  add_night({{}});
  for (const char* part : {">Failed<", "&lt;too much&gt;", "has not judged 1 later run"}) EXPECT_CONTAINS(top(), part);
  store_.record_verdict("n3", true, "worth it");
  for (const char* part : {">Accepted<", "worth it"}) EXPECT_CONTAINS(top(), part);
  EXPECT_LACKS(top(), "too much");
}

TEST_F(Nightlies, TheDashboardTracesEachReasonThatStillHoldsThroughTheWholeHistory) {
  add_judged_night({});
  add_judged_night({"Instrs"});
  add_judged_night({"Instrs"});
  EXPECT_CONTAINS(top(), "It began in the commits <code>c1..c2<");
  add_night({{}});
  add_judged_night({"Instrs", "lost"});
  const std::string lost = "lost</b> began to fail with <code>n5</code>, in the commits <code>c3..c5<";
  EXPECT_CONTAINS(top(), "Instrs</b> began to fail with <code>n2</code>, in the commits <code>c1..c2<");
  EXPECT_CONTAINS(top(), lost);
  add_judged_night({"lost"});
  EXPECT_CONTAINS(top(), lost);
  EXPECT_LACKS(top(), "c1..c2");
  for (const std::string& part : {lost, std::string("4 failures since the last pass, beginning with <code>n2<")})
    EXPECT_CONTAINS(top(1), part);
  add_judged_night({"Instrs"});
  add_judged_night({"lost"}, {.status = Status::Crashed});
  add_judged_night({"Instrs"});
  EXPECT_CONTAINS(top(), "Instrs</b> began to fail with <code>n7</code>, in the commits <code>c6..c7<");
}

TEST_F(Nightlies, TheDashboardNamesNoBeginningThatTheRecordsDoNotShow) {
  add_judged_night({"lost"});
  add_judged_night({"lost"});
  EXPECT_CONTAINS(top(), "at least 2 failures");
  EXPECT_LACKS(top(), "beg");
  for (const bool has_record : {false, true}) {
    add_judged_night({});
    const std::string range = fmt::format("c{}..c{}", nights_, nights_ + 1);
    if (has_record) {
      add_judged_night({"Instrs", "and 5 more checks"});
    } else {
      add_night({{}});
      store_.record_verdict(store_.runs().back().name, false);
    }
    add_judged_night({"lost"});
    EXPECT_CONTAINS(top(), "The first failure since the last pass came with the commits <code>" + range);
    EXPECT_LACKS(top(), "began");
  }
}

TEST_F(Nightlies, DriftFailsUntilItIsAcceptedOrCured) {
  std::string verdicts;
  for (const uint64_t waves : {1000, 997, 994, 994, 991, 988, 1000}) {
    add_night({{.waves = waves}});
    verdicts += drift_fails() ? 'F' : '.';
    if (nights_ == 4) store_.record_verdict("n4", true);
  }
  EXPECT_EQ(verdicts, "..FF.F.");
}

TEST_F(Nightlies, AChangeOfShadersIsNoStepAndHidesNone) {
  add_night({{}, {.instrs = 50000}});
  add_night({{}, {.status = Status::TimedOut}});
  add_night({{.instrs = 1100}, {.instrs = 50000}});
  add_night({{.instrs = 1100}, {.instrs = 50000}, {.instrs = 7}});
  EXPECT_EQ(report(),
            "Steps:\n  1970-01-04  Instrs +10.00%, worse: n2 -> n3, commits c2..c3\nDrift: none\n"
            "The set of shaders changed in 3 runs; each change is over the shaders that both runs have.\n");
}

TEST_F(Nightlies, ImportsFromAnotherFolderStillCompare) {
  for (const auto& [folder, instrs] : {std::pair("old", 1000U), std::pair("new", 1100U)}) {
    RunTable table = *made_up_run(folder, {{fmt::format("/{}/game.foz", folder), instrs}}, {.date = instrs});
    table.info.origin = RunOrigin::Csv;
    store_.import(table, false);
  }
  EXPECT_CONTAINS(report(), "Instrs +10.00%, worse: old -> new");
}

TEST_F(Nightlies, EachChangeIsTheOneThatAReportGives) {
  std::mt19937 random(1);
  for (int night = 0; night < 20; ++night) {
    std::vector<MadeUpPipeline> pipelines(8 + random() % 4);
    for (size_t i = 1; i < pipelines.size(); ++i) {
      pipelines[i] = {.instrs = 100 * i + random() % 2,
                      .status = random() % 5 == 0 ? Status::Crashed : Status::Compiled};
    }
    add_night(pipelines);
  }
  const History loaded = history();
  const Trend& instrs = *std::ranges::find(loaded.trends, "Instrs", [](const Trend& trend) { return trend.info.name; });
  const auto load = [&](size_t run) { return std::make_shared<RunTable>(store_.load(loaded.runs[run].name)); };
  for (size_t run = 1; run < loaded.runs.size(); ++run) {
    const Change total = compare(load(run - 1), load(run), catalogue_).statistic("Instrs").total;
    EXPECT_EQ(instrs.readings[run].before, total.before.real());
    EXPECT_EQ(instrs.readings[run].after, total.after.real());
  }
}

TEST(MovedArchive, IsPairedAsAReportPairsIt) {
  const TemporaryFolder folder;
  Store store(folder / "a.db", Store::Access::Create);
  const MadeUpPipeline still{.archive = "sub/game.foz"};
  const Both<SharedRun> runs = {made_up_run("a", {still, still, {.archive = "x/post.foz"}}),
                                made_up_run("b", {still, still, {.archive = "y/post.foz", .instrs = 2000}})};
  for (const Side side : both_sides) store.import(*runs[side], false);
  const Catalogue catalogue = Catalogue::load();
  const Comparison comparison = compare(runs.before, runs.after, catalogue);
  const History history = load_history(store, store.runs(), catalogue);
  ASSERT_FALSE(history.trends.empty());
  for (const Trend& trend : history.trends) {
    const Change total = comparison.statistic(trend.info.name).total;
    EXPECT_EQ(trend.readings.at(1).before, total.before.real()) << trend.info.name;
    EXPECT_EQ(trend.readings.at(1).after, total.after.real()) << trend.info.name;
  }
}

TEST(Baseline, IsTheLatestWholePassingRunForTheSameGpu) {
  std::vector<RunInfo> runs;
  const auto add = [&](const std::string& name) -> RunInfo& {
    return runs.emplace_back(RunInfo{.name = name,
                                     .finished = true,
                                     .tags = {.branch = "main", .date = std::ssize(runs)},
                                     .passed_gate = true,
                                     .compiler = {.family = "radv", .gpu = "navi21"}});
  };
  add("older");
  add("wanted");
  add("failed").passed_gate = false;
  add("unfinished").finished = false;
  add("sample").partial = true;
  add("shard").shard = {1, 2};
  add("topic").tags.branch = "topic";
  add("vega").compiler.gpu = "vega10";
  add("builtin").compiler.family = "builtin";
  const RunInfo tonight = add("tonight");
  add("later");
  EXPECT_EQ(find_baseline(runs, "passed:main", &tonight)->name, "wanted");
  EXPECT_EQ(find_baseline(runs, "latest:main", &tonight)->name, "failed");
  EXPECT_EQ(find_baseline(runs, "passed:main:VEGA10", nullptr)->name, "vega");
  EXPECT_FALSE(find_baseline(runs, "passed:main", runs.data()));
  EXPECT_CONTAINS(error_of([&] { find_baseline(runs, "passed:main", nullptr); }), "navi21, vega10");
}

}  // namespace
}  // namespace fossilstat::ci
