#include "replay/replay.h"

#include <fmt/core.h>

#include <numeric>
#include <random>
#include <set>

#include "db/fossil/tests/synthetic.h"
#include "db/results/tests/fixtures.h"
#include "replay/batch.h"
#include "replay/progress.h"
#include "replay/schedule.h"
#include "replay/triage/diagnosis.h"

namespace fossilstat {
namespace {

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
  ~ScopedVariable() { unsetenv(name_); }

 private:
  const char* name_;
};

class ReplayTest : public StoreTest {
 protected:
  ReplayTest() {
    write_synthetic_archive(folder_ / "a.foz", synthetic_pipelines(20));
    request_.corpus = {folder_ / "a.foz"};
    request_.settings.worker = build_folder() / "replay/faulty-worker";
    request_.limits.jobs = 2;
    request_.quiet = true;
  }

  ReplaySummary run(const std::string& name = "") {
    request_.name = name.empty() ? "run" + std::to_string(++runs_) : name;
    return replay(store_, request_);
  }

  // Checks that the fault costs the seventh pipeline and no other.
  Outcome outcome_of_fault(const std::string& fault) {
    request_.settings.environment["TEST_FAULTS"] = "chatter=0," + fault + "=7";
    const ReplaySummary summary = run(fault);
    EXPECT_EQ(summary.failures.size(), 1U) << describe(summary);
    EXPECT_EQ(summary.failures.at(0).key.hash, 7U);
    EXPECT_EQ(store_.totals(fault).at(0).total, 20 * 21 / 2 - 7);
    return summary.failures.at(0).outcome;
  }

  std::string values_of(const std::string& run) {
    return query(
        store_, "SELECT archive, pipeline, statistic, value FROM statistics WHERE run = '" + run + "' ORDER BY 1, 2, 3",
        4);
  }

  void install_driver(int variant) {
    std::filesystem::remove(folder_ / "driver.so");
    std::filesystem::copy_file(build_folder() / fmt::format("replay/libstand-in-{}.so", variant),
                               folder_ / "driver.so");
    request_.settings.environment["TEST_LIBRARY"] = folder_ / "driver.so";
  }

  ReplayRequest request_;
  int runs_ = 0;
};

TEST_F(ReplayTest, ACrashCostsOnePipelineAndKeepsItsOwnOutput) {
  const Outcome outcome = outcome_of_fault("crash");
  EXPECT_EQ(outcome.status, Status::Crashed);
  EXPECT_CONTAINS(outcome.reason, "SIGSEGV");
  EXPECT_EQ(evidence_in(outcome.detail).output, "compiling 7\nlast words");

  const ReplaySummary again = run("crash");
  EXPECT_EQ(again.compiled_now, 1U);
  EXPECT_CONTAINS(describe(again), "fossilstat extract " + (folder_ / "a.foz").native() + " 0000000000000007 -o");
}

TEST_F(ReplayTest, AHangCostsOnePipeline) {
  request_.limits.timeout_seconds = 1;
  EXPECT_EQ(outcome_of_fault("hang").status, Status::TimedOut);
}

TEST_F(ReplayTest, ALeakCostsOnePipeline) {
  request_.limits.memory_bytes = 200 << 20;
  EXPECT_CONTAINS(outcome_of_fault("leak").reason, "more than 200 MiB");
}

TEST_F(ReplayTest, OtherFaultsCostOnePipeline) {
  EXPECT_CONTAINS(outcome_of_fault("stop").reason, "stopped");
  EXPECT_EQ(outcome_of_fault("exit").reason, "exit status 0");
  EXPECT_EQ(outcome_of_fault("throw").status, Status::Crashed);
  EXPECT_EQ(outcome_of_fault("fail").detail, "compiling 7");
  EXPECT_EQ(outcome_of_fault("unsupported").status, Status::Unsupported);
}

TEST_F(ReplayTest, ASlowLeakCostsNoPipeline) {
  request_.limits = {.jobs = 1, .memory_bytes = 120 << 20};
  request_.settings.environment = {{"TEST_FAULTS", "drip=0"}, {"TEST_DELAY", "20000"}};
  EXPECT_EQ(run().run.shader_count, 20U);
}

TEST_F(ReplayTest, ACompilerThatDoesNotStartIsAnErrorAndLeavesTheOldRun) {
  run("kept");
  request_.replace = true;
  request_.settings.environment["TEST_FAULTS"] = "crash=0";
  const std::string error = error_of([&] { run("kept"); });
  EXPECT_CONTAINS(error, "SIGSEGV");
  EXPECT_CONTAINS(error, "last words");
  request_.settings.worker = folder_ / "absent";
  EXPECT_CONTAINS(error_of([&] { run("kept"); }), "absent: No such file");
  EXPECT_TRUE(store_.get("kept").finished);
}

TEST_F(ReplayTest, TheCacheMissesWhenTheDriversLibraryChanges) {
  install_driver(1);
  run();
  EXPECT_EQ(run().compiled_now, 0U);
  install_driver(2);
  EXPECT_EQ(run().compiled_now, 20U);
  install_driver(1);
  EXPECT_EQ(run().compiled_now, 0U);
  write_file(folder_ / "driver.so", read_file(folder_ / "driver.so") + "same build id");
  EXPECT_EQ(run().compiled_now, 20U);
}

TEST_F(ReplayTest, TheCacheMissesForEachVariableThatTheDriverReadsAndForNoOther) {
  install_driver(1);
  run();
  for (const char* name : {"stand_in_option", "TEST_BIAS"}) {
    const ScopedVariable variable(name, "1");
    EXPECT_EQ(run().compiled_now, 20U) << name;
  }
  const ScopedVariable secret("DEPLOY_PASSWORD_OF_OURS", "hunter2");
  EXPECT_EQ(run().compiled_now, 0U);
  EXPECT_LACKS(query(store_, "SELECT info FROM run_record"), "hunter2");
  request_.settings.environment["RADV_DEBUG"] = "1";
  EXPECT_EQ(run().compiled_now, 0U);
}

TEST_F(ReplayTest, OneBuildIsOneCompilerInAnyFolderButNotInAnyOrder) {
  const auto compiled_with = [&](const Path& folder, int first, int second) {
    std::filesystem::create_directory(folder_ / folder);
    std::vector<std::string> libraries;
    for (const int variant : {first, second}) {
      const std::string name = fmt::format("libstand-in-{}.so", variant);
      std::filesystem::copy_file(build_folder() / "replay" / name, libraries.emplace_back(folder_ / folder / name));
    }
    request_.settings.environment = {{"LD_PRELOAD", join(libraries, ":")},
                                     {"LD_LIBRARY_PATH", folder_ / folder},
                                     {"ASAN_OPTIONS", "verify_asan_link_order=0"}};
    return run().compiled_now;
  };
  EXPECT_EQ(compiled_with("here", 1, 2), 20U);
  EXPECT_EQ(compiled_with("there", 1, 2), 0U);
  EXPECT_EQ(compiled_with("swapped", 2, 1), 20U);
}

TEST_F(ReplayTest, TheCacheMissesForAnotherGpuOrPass) {
  run();
  request_.settings.gpu = "navi10";
  EXPECT_EQ(run().compiled_now, 20U);
  request_.settings.disabled_passes = {"a", "b"};
  EXPECT_EQ(run().compiled_now, 20U);
  request_.settings.disabled_passes = {"b", "a"};
  EXPECT_EQ(run().compiled_now, 0U);
}

TEST_F(ReplayTest, TheCacheMissesWhenAModuleChangesUnderItsHashOrTheApplicationDoes) {
  write_synthetic_archive(folder_ / "a.foz", {{.number = 5, .module_hash = 77}});
  run();
  write_synthetic_archive(folder_ / "a.foz", {{.number = 6, .module_hash = 77}});
  EXPECT_EQ(run("changed").compiled_now, 1U);
  EXPECT_EQ(store_.totals("changed").at(0).total, 6);
  write_synthetic_archive(folder_ / "a.foz", {{.number = 6, .module_hash = 77}}, "another");
  EXPECT_EQ(run().compiled_now, 1U);
}

TEST_F(ReplayTest, RefusesACompilerThatIsRebuiltDuringTheRun) {
  install_driver(1);
  const Path script = folder_ / "worker.sh";
  write_file(
      script,
      fmt::format("#!/bin/sh\ncd {}\n[ -e started ] && cp {} new.so && mv new.so driver.so\ntouch started\nexec {}\n",
                  shell_quote(folder_.path().native()),
                  shell_quote((build_folder() / "replay/libstand-in-2.so").native()),
                  shell_quote(request_.settings.worker)));
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  request_.settings.worker = script;
  request_.limits.jobs = 1;
  request_.settings.environment["TEST_FAULTS"] = "crash=7,crash=8";  // so that a second worker is started
  EXPECT_CONTAINS(error_of([&] { run("run"); }), "the compiler changed");
  EXPECT_FALSE(store_.get("run").finished);
}

TEST_F(ReplayTest, JobsAndTheOrderOfArchivesChangeNothingAndSharedPipelinesCompileOnce) {
  write_synthetic_archive(folder_ / "b.foz", synthetic_pipelines(30, 11, 100000));
  write_synthetic_archive(folder_ / "c.foz", synthetic_pipelines(10, 16));
  request_.use_cache = false;
  request_.corpus = {folder_ / "a.foz", folder_ / "b.foz", folder_ / "c.foz"};
  request_.limits.jobs = 1;
  EXPECT_EQ(run("one").compiled_now, 55U);
  std::ranges::reverse(request_.corpus);
  request_.limits.jobs = 8;
  EXPECT_EQ(run("eight").run.shader_count, 60U);
  EXPECT_EQ(values_of("one"), values_of("eight"));
}

TEST_F(ReplayTest, ShardsAreEvenDisjointAndKeepALibraryWithItsUsers) {
  std::vector<SyntheticPipeline> pipelines = synthetic_pipelines(40);
  for (const size_t user : {3, 17, 29}) pipelines[user].libraries = {9};
  write_synthetic_archive(folder_ / "a.foz", pipelines);
  for (request_.shard = {1, 4}; request_.shard.index <= 4; ++request_.shard.index) {
    EXPECT_NEAR(static_cast<double>(run().run.pipeline_count), 10, 1);
  }
  EXPECT_EQ(query(store_, "SELECT count(*), count(DISTINCT pipeline) FROM pipelines", 2), "40|40\n");
  EXPECT_EQ(
      query(store_,
            "SELECT count(DISTINCT run), count(*) FROM pipelines WHERE ltrim(pipeline, '0') IN ('9', '4', '12', '1e')",
            2),
      "1|4\n");
  request_.shard = {100, 100};
  EXPECT_EQ(run().run.pipeline_count, 0U);
}

TEST_F(ReplayTest, VerifyingNamesWhatVaries) {
  request_.settings.environment["TEST_FAULTS"] = "vary=7";
  request_.verify_percent = 100;
  const ReplaySummary summary = run();
  EXPECT_EQ(summary.verified, 20U);
  EXPECT_TRUE(summary.unstable == (std::vector<PipelineKey>{{"a.foz", 7}}));
  request_.verify_percent = 10;
  EXPECT_EQ(run().verified, 2U);
}

TEST_F(ReplayTest, AssemblyIsMadeAgainOnlyByTheVerySameCompilerFromTheSameCapture) {
  install_driver(1);
  const RunInfo plain = run().run;
  const RunInfo biased = (ScopedVariable("TEST_BIAS", "100"), run().run);
  const auto assembly = [&](const RunInfo& info) {
    std::string text;
    for_listings(store_, info, {.keys = std::vector<PipelineKey>{{"a.foz", 7}}},
                 [&](size_t /*place*/, const PipelineListings& listings, const std::string& problem) {
                   text = problem + listing_named(listings.at(0), assembly_listing);
                 });
    return text;
  };
  EXPECT_EQ(assembly(biased), "s_mov_b32 s0, 107\n");
  EXPECT_EQ((ScopedVariable("TEST_BIAS", "5"), assembly(plain)), "s_mov_b32 s0, 7\n");

  request_.keep_assembly = true;
  const RunInfo kept = run().run;
  install_driver(2);
  const std::string error = error_of([&] { assembly(plain); });
  EXPECT_CONTAINS(error, "library driver.so");
  EXPECT_CONTAINS(error, "--db " + store_.path().native() + " --keep-asm");
  write_synthetic_archive(folder_ / "a.foz", {{.hash = 7, .number = 8}});
  EXPECT_CONTAINS(error_of([&] { assembly(plain); }), "has changed since");
  EXPECT_EQ(assembly(kept), "s_mov_b32 s0, 7\n");
}

TEST(SameResult, PassesOverIdentifiersAlone) {
  const auto differs_in = [](const std::string& name) {
    const auto outcome = [&](uint64_t value) { return Outcome{.shaders = {{.statistics = {{name, value}}}}}; };
    return !same_result(outcome(1), outcome(2));
  };
  EXPECT_FALSE(differs_in("Driver pipeline hash"));
  for (const char* name : {"Hash", "Instructions", "Unheard of"}) EXPECT_TRUE(differs_in(name)) << name;
}

TEST(Schedule, HandsOutEveryTaskOnce) {
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    std::vector<ScheduledTask> tasks(random() % 400);
    for (size_t i = 0; i < tasks.size(); ++i)
      tasks[i] = {i, 1.0 + random() % 50, static_cast<uint32_t>(random() % 4), static_cast<uint32_t>(random() % 9)};
    const size_t seats = 1 + random() % 8;
    Schedule schedule(tasks, seats);
    std::multiset<size_t> handed;
    for (bool over = false; !over;) {
      const bool ahead = random() % 2 == 0;
      const std::optional<ScheduledTask> task = schedule.next(random() % seats, ahead);
      if (task) handed.insert(task->id);
      over = !task && !ahead;
    }
    ASSERT_EQ(handed.size(), tasks.size());
    ASSERT_EQ(std::set(handed.begin(), handed.end()).size(), tasks.size());
  }
}

TEST(Schedule, StartsTheLongestFirstAndGivesEachWorkerAnArchive) {
  Schedule schedule({{0, 1, 0, 0}, {1, 2, 1, 0}, {2, 9, 1, 1}, {3, 5, 0, 1}}, 2);
  EXPECT_EQ(schedule.next(0, false)->id, 2U);
  EXPECT_FALSE(schedule.next(0, true));
  EXPECT_EQ(schedule.next(1, false)->id, 3U);
}

TEST(ProgressLine, ShowsRateAndTimeLeftAndFits) {
  const Progress progress{.done = 300, .total = 1200, .faults = 2, .share = 0.25, .seconds = 30};
  EXPECT_EQ(progress_line(progress, 46), "[==      ] 300/1200  10/s  1:30 left  2 failed");
  EXPECT_EQ(progress_line(progress, 10).size(), 10U);
}

}  // namespace
}  // namespace fossilstat
