#include <fmt/core.h>

#include <cmath>
#include <map>
#include <random>
#include <set>

#include "db/results/tests/fixtures.h"

namespace fossilstat {
namespace {

RunTable table_of(const std::string& name, const std::map<uint64_t, uint64_t>& instructions) {
  RunTable table{.info = {.name = name, .origin = RunOrigin::Csv}};
  for (const auto& [hash, count] : instructions) table.add("a.foz", hash, PipelineType::Graphics, compiled_with(count));
  return table;
}

std::map<uint64_t, uint64_t> instructions_in(const RunTable& table) {
  std::map<uint64_t, uint64_t> instructions;
  for (const PipelineRow& row : table.pipelines) instructions[row.hash] = table.columns.at(0).bits(row.first_shader);
  return instructions;
}

TEST_F(StoreTest, KeepsEveryKindOfValueAndTheViewsShowIt) {
  const std::vector<Statistic> statistics = {
      {"Hash", UINT64_MAX}, {"Delta", INT64_MIN}, {"Cycles", 0.1875},
      {"Early", true},      {"Stall", -HUGE_VAL}, {"Mode \"'", std::string("top'); DROP TABLE result; --")}};
  RunTable table{.info = {.name = "it's"}};
  table.add("a.foz", 0xfedcba9876543210, PipelineType::Compute,
            {.shaders = {{"compute", 32, statistics, {}, 3}}, .wall_ns = 1, .duration_ns = 2});
  store_.import(table, false);

  const Outcome outcome = store_.load("it's", true).outcome(0);
  EXPECT_TRUE(outcome.shaders.at(0).statistics == statistics);
  EXPECT_EQ(std::tuple(outcome.wall_ns, outcome.duration_ns, outcome.shaders[0].duration_ns), std::tuple(1U, 2U, 3U));
  EXPECT_EQ(query(store_, "SELECT statistic, value FROM statistics", 2),
            "Hash|0xffffffffffffffff\nDelta|-9223372036854775808\nCycles|0.1875\nEarly|1\nStall|-Inf\n"
            "Mode \"'|top'); DROP TABLE result; --\n");
  EXPECT_EQ(query(store_, "SELECT run, archive, pipeline, shader, executable, subgroup_size FROM shaders", 6),
            "it's|a.foz|fedcba9876543210|0|compute|32\n");
  EXPECT_EQ(query(store_, "SELECT name, finished, pipelines, shaders, shard FROM runs", 5), "it's|1|1|1|1/1\n");
  EXPECT_EQ(query(store_, "SELECT total, shaders FROM totals WHERE statistic = 'Cycles'", 2), "0.1875|1\n");
}

TEST_F(StoreTest, KeepsEveryTypeWithEveryOutcome) {
  RunTable table{.info = {.name = "all"}};
  std::string expected;
  for (const PipelineType type : {PipelineType::Graphics, PipelineType::Compute, PipelineType::RayTracing}) {
    for (const Status status : all_statuses) {
      table.add("a.foz", table.pipelines.size(), type, {status, status == Status::Compiled ? "" : "why"});
      expected += fmt::format("{}|{}\n", name_of(type), name_of(status));
    }
  }
  store_.import(table, false);
  const RunTable loaded = store_.load("all");
  std::string found;
  for (const PipelineRow& row : loaded.pipelines)
    found += fmt::format("{}|{}\n", name_of(row.type), name_of(row.status));
  EXPECT_EQ(found, expected);
  EXPECT_EQ(query(store_, "SELECT type, outcome FROM pipelines ORDER BY pipeline", 2), expected);
  EXPECT_EQ(loaded.info.counts, (std::array<uint64_t, 6>{3, 3, 3, 3, 3, 3}));
  EXPECT_EQ(store_.failures("all").size(), 15U);
}

TEST_F(StoreTest, KeepsRepeatedKeysInTheirOrder) {
  for (const std::vector<uint64_t>& counts : {std::vector<uint64_t>{1, 5, 5}, {9, 5, 5, 2}}) {
    RunTable table{.info = {.name = std::to_string(counts.size())}};
    for (const uint64_t count : counts) table.add("a.foz", 1, PipelineType::Graphics, compiled_with(count));
    store_.import(table, false);
    const RunTable loaded = store_.load(table.info.name, true);
    ASSERT_EQ(loaded.shaders.size(), counts.size());
    for (size_t i = 0; i < counts.size(); ++i) EXPECT_EQ(loaded.columns[0].bits(i), counts[i]);
  }
}

TEST_F(StoreTest, ScatteredResultsTakeFewRowsAndAreFoundEveryWay) {
  constexpr uint64_t pipelines = 1000;
  std::mt19937 random(2);
  std::map<uint64_t, uint64_t> instructions;
  for (uint64_t hash = 0; hash < pipelines; ++hash) instructions[hash] = 0;
  for (uint64_t night = 1; night <= 40; ++night) {
    for (uint64_t i = 0; i < night; ++i) instructions[random() % pipelines] = night;
    const std::string name = std::to_string(night);
    store_.import(table_of(name, instructions), false);
    if (night % 2 == 0) store_.remove(std::vector{std::to_string(night - 1)});

    ASSERT_EQ(instructions_in(store_.load(name, true)), instructions) << name;
    const std::string of_run = "SELECT count(*), count(DISTINCT pipeline) FROM pipelines WHERE run = '" + name + "'";
    ASSERT_EQ(query(store_, of_run, 2), "1000|1000\n") << name;
  }
  const RunTable last = store_.load("40");
  for (const auto& [hash, count] : instructions) {
    const std::optional<StoredPipeline> found = store_.pipeline("40", {last.archives[0], hash});
    ASSERT_EQ(found.value().outcome.shaders.at(0).statistics.at(0).value, Value(count)) << hash;
  }
  EXPECT_LE(std::stoi(query(store_, "SELECT count(*) FROM member GROUP BY run ORDER BY run DESC LIMIT 1")), 30);
  EXPECT_EQ(query(store_, "SELECT count(*) FROM result"), query(store_, "SELECT count(DISTINCT id) FROM run_result"));
}

TEST_F(StoreTest, RunsStayWholeAndNothingIsLeftOverThroughRandomImportsAndRemovals) {
  std::mt19937 random(1);
  std::map<std::string, std::map<uint64_t, uint64_t>> model;
  for (int step = 0; step < 80; ++step) {
    const std::string name = std::to_string(random() % 5);
    if (model.contains(name) && random() % 3 == 0) {
      store_.remove(std::vector{name});
      model.erase(name);
    } else {
      model[name].clear();
      for (int i = 0; i < 30; ++i) model[name][random() % 25] = random() % 3;
      store_.import(table_of(name, model[name]), true);
    }
    std::set<std::pair<uint64_t, uint64_t>> distinct;
    for (const auto& [run, instructions] : model) {
      ASSERT_EQ(instructions_in(store_.load(run, true)), instructions) << "step " << step;
      distinct.insert(instructions.begin(), instructions.end());
    }
    ASSERT_EQ(store_.database().integer("SELECT count(*) FROM result"), std::ssize(distinct)) << "step " << step;
  }
}

TEST_F(StoreTest, ALikeRunCostsLittleAndRemovalFreesTheSpace) {
  const auto pages = [&] { return store_.database().integer("PRAGMA page_count"); };
  const int64_t empty = pages();
  std::map<uint64_t, uint64_t> instructions;
  for (uint64_t i = 0; i < 10000; ++i) instructions[i] = i;
  store_.import(table_of("one", instructions), false);
  const int64_t one = pages() - empty;
  for (uint64_t i = 0; i < 10000; i += 100) ++instructions[i];
  store_.import(table_of("two", instructions), false);
  EXPECT_LT(pages() - empty - one, one / 10);
  EXPECT_EQ(store_.totals("two").at(0).total, store_.totals("one").at(0).total + 100);
  EXPECT_EQ(store_.shader_set_of("one"), store_.shader_set_of("two"));

  store_.remove(std::vector<std::string>{"one", "two"});
  EXPECT_EQ(pages(), empty);
}

TEST_F(StoreTest, AMistakenNameLosesNothing) {
  store_.import(table_of("before", {{1, 1}}), false);
  EXPECT_CONTAINS(error_of([&] { store_.import(table_of("before", {{1, 2}}), false); }), "--force");
  EXPECT_CONTAINS(error_of([&] {
                    store_.remove(std::vector<std::string>{"before", "befor"});
                  }),
                  "did you mean 'before'");
  EXPECT_CONTAINS(error_of([&] { store_.import(table_of("passed:main", {}), false); }), "baseline");
  EXPECT_EQ(instructions_in(store_.load("before")).at(1), 1U);
}

TEST_F(StoreTest, NoticesALostResult) {
  store_.import(table_of("run", {{1, 1}, {2, 2}}), false);
  store_.database().execute("DELETE FROM result WHERE hash = 2");
  EXPECT_CONTAINS(error_of([&] { store_.load("run"); }), "is damaged");
}

TEST_F(StoreTest, AFullDiskSaysSoAndLosesNothing) {
  store_.import(table_of("small", {{1, 1}}), false);
  store_.database().execute("PRAGMA max_page_count = 1");  // SQLite takes that as the present size
  std::map<uint64_t, uint64_t> many;
  for (uint64_t i = 0; i < 2000; ++i) many[i] = i;
  EXPECT_CONTAINS(error_of([&] { store_.import(table_of("small", many), true); }), "test.db: the disk is full");
  EXPECT_EQ(store_.load("small").pipelines.size(), 1U);
}

TEST_F(StoreTest, RefusesOtherFilesUntouched) {
  write_file(folder_ / "notes.txt", std::string(5000, 'x'));
  write_file(folder_ / "byte", "x");
  Database(folder_ / "other.db", true).execute("CREATE TABLE theirs (x)");
  Store(folder_ / "newer.db", Store::Access::Create).database().execute("PRAGMA user_version = 99");
  for (const auto& [name, message] : {std::pair("notes.txt", "not a fossilstat database"),
                                      {"byte", "not a fossilstat database"},
                                      {"other.db", "not a fossilstat database"},
                                      {"newer.db", "from a newer fossilstat"}}) {
    const Path path = folder_ / name;
    const std::string before = read_file(path);
    const std::string error = error_of([&] { const Store store(path, Store::Access::Create); });
    EXPECT_CONTAINS(error, message);
    EXPECT_CONTAINS(error, name);
    EXPECT_TRUE(read_file(path) == before) << name;
  }
  EXPECT_CONTAINS(error_of([&] { const Store store(folder_ / "none.db", Store::Access::Read); }),
                  "there is no database");
  EXPECT_CONTAINS(error_of([&] { const Store store(folder_ / "no/where.db", Store::Access::Create); }), "cannot open");
}

TEST_F(StoreTest, TakesAPathLiterally) {
  const Store odd(folder_ / "a?mode=ro#%41.db", Store::Access::Create);
  EXPECT_TRUE(std::filesystem::exists(odd.path()));
}

}  // namespace
}  // namespace fossilstat
