#include "db/results/run_writer.h"
#include "db/results/tests/fixtures.h"

namespace fossilstat {
namespace {

class Succession : public StoreTest {
 protected:
  static constexpr int64_t day = 86400;

  RunWriter begin(const std::string& identity, RunTags tags = {}, RunWriter::Options options = {}) {
    return {store_, {.name = "n", .tags = std::move(tags), .identity = identity}, archives_, pipelines_, options};
  }

  void finish(RunWriter&& writer, uint64_t instructions) {
    if (!writer.has(0)) writer.record(0, compiled_with(instructions));
    writer.finish();
  }

  // Name, commit, verdict and total of each run.
  std::string state() const {
    return query(store_,
                 "SELECT name, git_commit, passed_gate, total FROM runs LEFT JOIN totals ON run = name "
                 "ORDER BY date, name DESC",
                 4);
  }

  std::vector<std::string> archives_ = {"a.foz"};
  std::vector<PlannedPipeline> pipelines_ = {{.hash = 1, .input = {1, 1}}};
};

TEST_F(Succession, AnUnfinishedRunNeverTakesTheNameOrTheVerdict) {
  finish(begin("A", {"a", "main"}), 10);
  store_.record_verdict("n", true);
  const auto abandon = [&](RunWriter&& writer, bool outdated) {
    writer.record(0, compiled_with(99));
    writer.flush();
    EXPECT_EQ(state(), "n|a|1|10\n");
    EXPECT_EQ(store_.runs().size(), 1U);
    EXPECT_EQ(store_.load("n").info.outdated, outdated);
  };
  abandon(begin("A", {}, {.prefer_listings = true}), false);
  abandon(begin("B", {}, {.replace = true}), true);
  abandon(begin("C", {"b", "main"}), true);
  EXPECT_TRUE(begin("C", {"b", "main"}).has(0));

  store_.remove(std::vector<std::string>{"n"});
  EXPECT_EQ(query(store_, "SELECT (SELECT count(*) FROM run_record) + (SELECT count(*) FROM result)"), "0\n");
}

TEST_F(Succession, OffABranchAnotherRunNeedsConsentAndReplacesTheOld) {
  finish(begin("A"), 10);
  EXPECT_CONTAINS(error_of([&] { begin("B"); }), "the compiler differs");
  EXPECT_CONTAINS(error_of([&] { begin("B", {"b", "main"}); }), "--force");
  finish(begin("B", {}, {.replace = true}), 20);
  EXPECT_EQ(state(), "n|||20\n");
  EXPECT_EQ(query(store_, "SELECT count(*) FROM result"), "1\n");
}

TEST_F(Succession, EachNightOfABranchStaysInItsHistory) {
  finish(begin("A", {"a", "main", {}, day}), 10);
  store_.record_verdict("n", true);
  EXPECT_CONTAINS(error_of([&] { begin("B"); }), "--force");
  finish(begin("B", {"b", "main", {}, day + 1}), 20);
  finish(begin("B", {"c", "", {}, 2 * day}), 20);
  finish(begin("C", {"c", "main", {}, 3 * day}), 30);
  finish(begin("D", {"d", "main", {}, 4 * day}, {.replace = true}), 40);
  EXPECT_EQ(state(), "n@1970-01-02|a|1|10\nn@1970-01-02.2|b||20\nn@1970-01-03|c||20\nn@1970-01-04|c||30\nn|d||40\n");
}

TEST_F(Succession, ForceReplacesANightOfTheSameCommitUnlessItPassed) {
  finish(begin("A", {"a", "main", {}, day}), 10);
  finish(begin("B", {"a", "main", {}, day}, {.replace = true}), 20);
  store_.record_verdict("n", true);
  finish(begin("C", {"a", "main", {}, 2 * day}, {.replace = true}), 30);
  EXPECT_EQ(state(), "n@1970-01-02|a|1|20\nn|a||30\n");
}

TEST_F(Succession, ARepeatInheritsTheVerdictOnlyWithTheSameNumbers) {
  finish(begin("A", {"a", "main", {}, day}), 10);
  store_.record_verdict("n", true, "worth it");
  finish(begin("A", {}, {.use_cache = false}), 10);
  EXPECT_EQ(state(), "n|a|1|10\n");
  EXPECT_EQ(store_.get("n").accepted, "worth it");
  finish(begin("A", {}, {.use_cache = false}), 11);
  EXPECT_EQ(state(), "n@1970-01-02|a|1|10\nn|a||11\n");
}

TEST_F(Succession, AnImportMayContinueABranchButNotDoubleANight) {
  const auto import = [&](const std::string& commit, int64_t date) {
    RunTable table{.info = {.name = "n", .origin = RunOrigin::Csv, .tags = {commit, "main", {}, date}}};
    table.add("a.foz", 1, PipelineType::Graphics, compiled_with(1));
    store_.import(table, false);
  };
  import("a", day);
  EXPECT_CONTAINS(error_of([&] { import("a", day); }), "--force");
  import("b", 2 * day);
  EXPECT_EQ(state(), "n@1970-01-02|a||1\nn|b||1\n");
}

}  // namespace
}  // namespace fossilstat
