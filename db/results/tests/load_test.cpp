#include <fmt/core.h>
#include <pthread.h>

#include <map>
#include <random>

#include "db/results/tests/fixtures.h"

namespace fossilstat {
namespace {

// Enough for several threads to share.
constexpr uint64_t many = 17'000;

// The last few have repeated keys, and statistics and archives that no earlier one has.
RunTable varied_run(const std::string& name, uint32_t seed) {
  std::mt19937 random(seed);
  RunTable table{.info = {.name = name}};
  for (uint64_t i = 0; i < many; ++i) {
    const uint64_t change = random() % 4 == 0 ? seed : 0;
    const bool is_late = i >= many - 100;
    Outcome outcome = compiled_with(i + change);
    outcome.wall_ns = i + seed;
    std::vector<Statistic>& statistics = outcome.shaders[0].statistics;
    statistics.push_back({"Delta", is_late && seed == 1 ? Value(int64_t{-1}) : Value(i)});
    if (is_late) statistics.push_back({"Mode", seed == 1 ? Value(fmt::format("mode {}", i % 3)) : Value(0.5)});
    if (i % 7 == 0) outcome.shaders.push_back({is_late ? "mesh" : "fragment", 32, {{"Hash", UINT64_MAX - i}}});
    if (i % 1001 == change) outcome = {Status::Crashed, fmt::format("signal {}", i)};
    if (random() % 50 != 0)
      table.add(fmt::format("{}.foz", i / 5000), is_late ? i / 3 + many : i, PipelineType::Graphics, outcome);
  }
  return table;
}

// By key, and the repeats of a key in their order.
std::multimap<PipelineKey, std::string> contents(const RunTable& table) {
  std::multimap<PipelineKey, std::string> texts;
  for (size_t i = 0; i < table.pipelines.size(); ++i) {
    const Outcome outcome = table.outcome(i);
    std::string text = fmt::format("{} {} {}", name_of(outcome.status), outcome.reason, outcome.wall_ns);
    for (const ShaderStats& shader : outcome.shaders) {
      text += fmt::format("; {} {}", shader.executable, shader.subgroup_size);
      for (const Statistic& statistic : shader.statistics) {
        std::visit([&](const auto& value) { text += fmt::format(" {}={}", statistic.name, value); }, statistic.value);
        text += std::to_string(statistic.value.index());
      }
    }
    texts.emplace(PipelineKey{table.archives[table.pipelines[i].archive], table.pipelines[i].hash}, text);
  }
  return texts;
}

// While one exists no thread can start, as its stack would not fit.
class NoThreads {
 public:
  NoThreads() {
    pthread_getattr_default_np(&usual_);
    pthread_attr_t huge;
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, size_t{1} << 60);
    EXPECT_EQ(pthread_setattr_default_np(&huge), 0);
  }
  NoThreads(const NoThreads&) = delete;
  NoThreads& operator=(const NoThreads&) = delete;
  ~NoThreads() { pthread_setattr_default_np(&usual_); }

 private:
  pthread_attr_t usual_{};
};

using LoadTest = StoreTest;

TEST_F(LoadTest, RunsLoadedTogetherAreWhatWasStored) {
  const std::vector<std::string> names = {"one", "two", "three"};
  std::vector<RunTable> stored;
  for (const std::string& name : names) store_.import(stored.emplace_back(varied_run(name, stored.size() + 1)), false);

  const std::vector<RunTable> loaded = store_.load_together(names, true);
  for (size_t run = 0; run < names.size(); ++run) {
    EXPECT_TRUE(contents(loaded.at(run)) == contents(stored[run])) << names[run];
    for (size_t i = 0; i < loaded[run].shaders.size(); ++i) {
      const PipelineRow& owner = loaded[run].pipelines.at(loaded[run].shaders[i].pipeline);
      ASSERT_LT(i - owner.first_shader, owner.shader_count);
    }
  }
  EXPECT_TRUE(contents(store_.load("three", true)) == contents(stored[2]));
}

TEST_F(LoadTest, ARunReplacedMeanwhileIsReadAsItWas) {
  const RunTable first = varied_run("run", 1);
  store_.import(first, false);
  const Transaction snapshot(store_.database(), Transaction::Kind::Read);
  store_.get("run");
  Store(store_.path(), Store::Access::Write).import(varied_run("run", 2), true);
  EXPECT_TRUE(contents(store_.load("run", true)) == contents(first));
}

TEST_F(LoadTest, AFileReplacedOrRemovedMeanwhileIsReadAsItWas) {
  const RunTable first = varied_run("run", 1);
  Store(folder_ / "old.db", Store::Access::Create).import(first, false);
  Store(folder_ / "new.db", Store::Access::Create).import(varied_run("run", 2), false);
  const Store reader(folder_ / "old.db", Store::Access::Read);
  std::filesystem::rename(folder_ / "new.db", folder_ / "old.db");
  EXPECT_TRUE(contents(reader.load("run", true)) == contents(first));
  std::filesystem::remove(folder_ / "old.db");
  EXPECT_TRUE(contents(reader.load("run", true)) == contents(first));
}

TEST_F(LoadTest, ALinkPointedElsewhereMeanwhileIsReadAsItWas) {
  const RunTable first = varied_run("run", 1);
  Store(folder_ / "old.db", Store::Access::Create).import(first, false);
  Store(folder_ / "new.db", Store::Access::Create).import(varied_run("run", 2), false);
  std::filesystem::create_symlink("old.db", folder_ / "latest.db");
  const Store reader(folder_ / "latest.db", Store::Access::Read);
  std::filesystem::remove(folder_ / "latest.db");
  std::filesystem::create_symlink("new.db", folder_ / "latest.db");
  EXPECT_TRUE(contents(reader.load("run", true)) == contents(first));
}

TEST_F(LoadTest, ReadsWhereNoThreadCanStart) {
  const RunTable first = varied_run("run", 1);
  store_.import(first, false);
  const NoThreads no_threads;
  EXPECT_TRUE(contents(store_.load("run", true)) == contents(first));
}

// A copy made by VACUUM INTO has no write-ahead log, so its writer locks readers out.
TEST_F(LoadTest, AWriterDoesNotWaitForItsOwnLock) {
  const RunTable first = varied_run("run", 1);
  store_.import(first, false);
  store_.database().execute("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE");
  EXPECT_TRUE(contents(store_.load("run", true)) == contents(first));
}

TEST_F(LoadTest, NoticesDamageInAnyThreadsShare) {
  store_.import(varied_run("run", 1), false);
  store_.database().execute("UPDATE result SET shaders = '[[x]]' WHERE id = 16000");
  EXPECT_CONTAINS(error_of([&] { store_.load("run"); }), "values are unreadable");
  store_.database().execute("DELETE FROM result WHERE id = 16000");
  EXPECT_CONTAINS(error_of([&] { store_.load("run"); }), "has lost some of its results");
  store_.database().execute("UPDATE member SET last = 1 << 60, span = (1 << 60) - 1");
  EXPECT_CONTAINS(error_of([&] { store_.load("run"); }), "more results than pipelines");
}

}  // namespace
}  // namespace fossilstat
