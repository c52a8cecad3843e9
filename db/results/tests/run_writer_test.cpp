#include "db/results/run_writer.h"

#include "db/results/merge.h"
#include "db/results/tests/fixtures.h"

namespace fossilstat {
namespace {

class WriterTest : public StoreTest {
 protected:
  WriterTest() {
    for (uint64_t i = 1; i <= 6; ++i) pipelines_.push_back({.hash = i, .input = {i, i}});
  }

  RunWriter start(const std::string& name, const std::string& identity, RunWriter::Options options = {}) {
    return {store_, {.name = name, .identity = identity}, archives_, pipelines_, options};
  }

  // The N-th pipeline gets the N-th of all outcomes.
  void complete(RunWriter&& writer, const std::string& assembly = "") {
    for (size_t i = 0; i < pipelines_.size(); ++i) {
      Outcome outcome = i == 0 ? compiled_with(1) : Outcome{all_statuses[i], "why"};
      if (i == 0 && !assembly.empty()) outcome.shaders[0].listings = {{"asm", assembly}, {"nir", "halt"}};
      if (!writer.has(i)) writer.record(i, outcome);
    }
    writer.finish();
  }

  std::string held_by(const RunWriter& writer) const {
    std::string flags;
    for (size_t i = 0; i < pipelines_.size(); ++i) flags += writer.has(i) ? 'y' : '-';
    return flags;
  }

  // Shard `index` of three, as a file of its own that holds one pipeline.
  Path shard_file(uint32_t index, RunInfo info = {}, bool finished = true) {
    Path path = folder_ / ("shard" + std::to_string(++files_));
    Store store(path, Store::Access::Create);
    info.name = "part";
    info.shard = {index, 3};
    RunWriter writer(store, info, archives_, std::span(pipelines_).subspan(index, 1), {});
    Outcome outcome = compiled_with(index);
    outcome.shaders[0].listings = {{"asm", "s_endpgm"}};
    writer.record(0, outcome);
    if (finished) writer.finish();
    return path;
  }

  std::vector<std::string> archives_ = {"a.foz"};
  std::vector<PlannedPipeline> pipelines_;
  int files_ = 0;
};

TEST_F(WriterTest, ReusesOnlyWhatCompiledOrIsUnsupportedAndOnlyUnderOneIdentityAndInput) {
  complete(start("first", "A"));
  EXPECT_EQ(held_by(start("same", "A")), "yy----");
  EXPECT_EQ(held_by(start("other compiler", "B")), "------");
  EXPECT_EQ(held_by(start("no cache", "A", {.use_cache = false})), "------");
  pipelines_[1].input = {9, 9};
  EXPECT_EQ(held_by(start("other input", "A")), "y-----");
}

TEST_F(WriterTest, ReusesUnderANewNameAndOutlivesTheSource) {
  complete(start("first", "A"), "s_endpgm");
  archives_ = {"moved.foz"};
  RunWriter writer = start("second", "A");
  EXPECT_EQ(held_by(writer), "yy----");
  store_.remove(std::vector<std::string>{"first"});
  complete(std::move(writer));
  EXPECT_EQ(store_.assembly("second", {"moved.foz", 1}), std::vector<std::string>{"s_endpgm"});
  EXPECT_EQ(listing_named(store_.pipeline("second", {"moved.foz", 1})->outcome.shaders.at(0).listings, "nir"), "halt");
  EXPECT_EQ(query(store_, "SELECT DISTINCT archive FROM pipelines"), "moved.foz\n");
  store_.remove(std::vector<std::string>{"second"});
  EXPECT_EQ(query(store_, "SELECT count(*) FROM listing"), "0\n");
}

TEST_F(WriterTest, ListingsJoinAResultInOneRunAlone) {
  complete(start("first", "A"));
  RunWriter writer = start("second", "A", {.prefer_listings = true});
  ASSERT_EQ(writer.lacking_listings().at(0), 0U);
  Outcome listed = compiled_with(99);
  listed.shaders[0].listings = {{"asm", "s_endpgm"}};
  writer.add_listings(0, listed);
  EXPECT_EQ(std::ranges::count(writer.lacking_listings(), 0), 0);
  complete(std::move(writer));
  const auto first_of = [&](const char* run) {
    return store_.pipeline(run, {archives_[0], pipelines_[0].hash})->outcome.shaders.at(0);
  };
  EXPECT_EQ(first_of("second").assembly(), "s_endpgm");
  EXPECT_EQ(first_of("second").statistics, first_of("first").statistics);
  EXPECT_EQ(first_of("first").assembly(), "");
}

TEST_F(WriterTest, AnUnfinishedRunIsRefusedAndResumesEvenWithoutTheCache) {
  RunWriter writer = start("run", "A", {.use_cache = false});
  writer.record(0, compiled_with(1));
  writer.flush();
  EXPECT_CONTAINS(error_of([&] { store_.load("run"); }), "unfinished (1 of 6 pipelines)");
  EXPECT_EQ(query(store_, "SELECT count(*) FROM statistics"), "0\n");
  EXPECT_EQ(held_by(start("run", "A", {.use_cache = false})), "y-----");

  writer.record(1, compiled_with(1));
  EXPECT_CONTAINS(error_of([&] { writer.flush(); }), "another process removed or replaced");
}

TEST_F(WriterTest, AFlushThatFailsIsNeverForgotten) {
  RunWriter writer = start("run", "A");
  store_.database().execute(
      "CREATE TRIGGER t BEFORE INSERT ON result WHEN new.hash = 2 BEGIN SELECT raise(ABORT, 'no room'); END");
  for (size_t i = 0; i < 2; ++i) writer.record(i, compiled_with(i));
  EXPECT_CONTAINS(error_of([&] { writer.flush(); }), "no room");
  for (size_t i = 2; i < pipelines_.size(); ++i) writer.record(i, compiled_with(i));
  EXPECT_CONTAINS(error_of([&] { writer.finish(); }), "no room");
  EXPECT_EQ(query(store_, "SELECT count(*) FROM result"), "0\n");
}

TEST_F(WriterTest, ARunThatReusesEverythingTookAsLong) {
  for (const char* name : {"first", "again"}) complete(start(name, "A"));
  EXPECT_GT(store_.get("first").cpu_seconds, 0);
  EXPECT_EQ(store_.get("first").cpu_seconds, store_.get("again").cpu_seconds);
}

TEST_F(WriterTest, MergesShardsInAnyOrder) {
  const std::vector files = {shard_file(3), shard_file(1), shard_file(2)};
  const RunInfo run = merge_shards(store_, "whole", files, {.branch = "main"}, false);
  EXPECT_EQ(std::tuple(run.shard.count, run.shader_count, run.tags.branch), std::tuple(1U, 3U, "main"));
  EXPECT_EQ(query(store_, "SELECT value FROM statistics ORDER BY pipeline"), "1\n2\n3\n");
  EXPECT_EQ(store_.assembly("whole", {"a.foz", 3}).at(0), "s_endpgm");
  EXPECT_EQ(store_.load("whole", true).wall_ns, std::vector<uint64_t>(3, 820));
}

TEST_F(WriterTest, RefusesShardsThatMakeNoWhole) {
  const Path one = shard_file(1);
  const Path two = shard_file(2);
  const auto refusal = [&](const std::vector<Path>& files) {
    return error_of([&] { merge_shards(store_, "whole", files, {}, false); });
  };
  EXPECT_CONTAINS(refusal({two}), "missing shards: 1/3, 3/3");
  EXPECT_CONTAINS(refusal({one, two, two, shard_file(3)}), "doubled");
  EXPECT_CONTAINS(refusal({one, two, shard_file(3, {.identity = "B"})}), "the compiler differs");
  EXPECT_CONTAINS(refusal({one, two, shard_file(3, {.corpus_digest = "B"})}), "the corpus differs");
  EXPECT_CONTAINS(refusal({one, two, shard_file(3, {}, false)}), "unfinished");
  EXPECT_TRUE(store_.runs().empty());
}

}  // namespace
}  // namespace fossilstat
