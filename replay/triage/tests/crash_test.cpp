#include <gmock/gmock.h>

#include "db/fossil/tests/synthetic.h"
#include "db/results/tests/fixtures.h"
#include "replay/summary.h"
#include "replay/triage/diagnosis.h"
#include "replay/triage/output.h"
#include "replay/triage/stack_trap.h"
#include "replay/triage/tests/planted.h"

namespace fossilstat {
namespace {

using testing::EndsWith;
using testing::MatchesRegex;
using testing::StartsWith;

class CrashTest : public StoreTest {
 protected:
  CrashTest() {
    // The later a pipeline, the smaller.
    std::vector<SyntheticPipeline> pipelines = synthetic_pipelines(count_);
    for (SyntheticPipeline& pipeline : pipelines) pipeline.padding = 40 * (count_ + 1 - pipeline.number);
    write_synthetic_archive(folder_ / "a.foz", pipelines);
    request_.corpus = {folder_ / "a.foz"};
    request_.settings.worker = driver_worker();
    request_.settings.environment["TEST_DRIVER"] = crashing_driver();
    // A sanitizer would take seconds to name the frames of each crash too.
    request_.settings.environment["ASAN_OPTIONS"] = "symbolize=0:detect_stack_use_after_return=0";
    request_.limits.jobs = 2;
    request_.quiet = true;
  }

  // The groups point into summary_.
  std::vector<FailureGroup> groups_of(const std::string& faults) {
    request_.name = "run" + std::to_string(++runs_);
    request_.settings.environment["TEST_FAULTS"] = faults;
    summary_ = replay(store_, request_);
    return group_failures(summary_.run, summary_.failures);
  }

  // The fault on three pipelines must make one group.
  FailureGroup group_of(const std::string& fault) {
    const std::vector<FailureGroup> groups = groups_of(fmt::format("{0}=2,{0}=5,{0}=6", fault));
    EXPECT_EQ(groups.size(), 1U) << describe(summary_);
    EXPECT_EQ(groups.at(0).pipelines.size(), 3U) << describe(summary_);
    return groups.at(0);
  }

  static constexpr uint32_t count_ = 12;
  ReplayRequest request_;
  ReplaySummary summary_;
  int runs_ = 0;
};

TEST_F(CrashTest, TwoAssertionsAndAHangAreThreeGroupsWithTheirLinesAndSmallestPipelines) {
  request_.limits.timeout_seconds = 1;
  std::vector<std::string> texts;
  for (const unsigned jobs : {1, 4}) {
    request_.limits.jobs = jobs;
    const auto groups = groups_of("assert=1,assert=3,assert=5,assert=7,assert=2,assert=4,assert=6,loop=8,loop=9");
    ASSERT_EQ(groups.size(), 3U) << describe(summary_);
    EXPECT_EQ(groups[0].reason, "SIGABRT (Aborted): assertion `number % 2 == 0' failed at " + planted_line("odd"));
    EXPECT_THAT(groups[0].source, EndsWith("replay/triage/tests/" + planted_line("odd")));
    EXPECT_THAT(groups[1].source, EndsWith(planted_line("even")));
    if (returns_are_watched) {
      EXPECT_THAT(groups[2].reason, MatchesRegex(R"(no result within 1 s \(--timeout\) in (planted::)?optimise)"));
      EXPECT_THAT(groups[2].source, EndsWith(planted_line("loop")));
    }
    EXPECT_EQ(groups[0].smallest->key.hash, 7U);
    EXPECT_EQ(groups[1].smallest->key.hash, 6U);
    EXPECT_EQ(groups[2].smallest->key.hash, 9U);
    std::string& text = texts.emplace_back();
    for (const FailureGroup& group : groups) text += describe(group);
  }
  EXPECT_EQ(texts[0], texts[1]);
}

TEST_F(CrashTest, EachKindOfCrashIsBlamedOnTheDriversLineOnAnyThread) {
  for (const std::string thread : {"", "thread-"}) {
    for (const std::string fault : {"store", "copy", "call", "exit"}) {
      if (fault == "call" && !returns_are_watched) continue;
      const FailureGroup group = group_of(thread + fault);
      EXPECT_THAT(group.reason, StartsWith(fault == "exit" ? "exit status 3 in " : "SIGSEGV (Segmentation fault) in "));
      EXPECT_THAT(group.reason, EndsWith(" at " + planted_line(fault))) << group.smallest->outcome.detail;
    }
    EXPECT_THAT(group_of(thread + "recurse").reason, MatchesRegex("SIGSEGV .*: stack overflow in (planted::)?descend"));
  }
  EXPECT_THAT(group_of("thread-throw").source, EndsWith(planted_line("throw")));
}

TEST_F(CrashTest, ABacktraceHasInlinedFunctionsAndEndsWithTheDriver) {
  const FailureGroup group = group_of("store");
  const Evidence evidence = evidence_in(group.smallest->outcome.detail);
  ASSERT_EQ(evidence.backtrace.size(), 3U) << group.smallest->outcome.detail;
  EXPECT_TRUE(evidence.backtrace[0].is_blamed);
  EXPECT_THAT(evidence.backtrace[0].function, EndsWith("store_in"));
  EXPECT_THAT(evidence.backtrace[1].function, EndsWith("misbehave"));
  EXPECT_EQ(evidence.backtrace[2].function, "compile_badly");
}

TEST_F(CrashTest, AHangIsFoundOnAnotherThreadAndAsleep) {
  request_.limits = {.jobs = 3, .timeout_seconds = 1};
  const std::string source = group_of("thread-loop").source;
  EXPECT_THAT(source, testing::HasSubstr(returns_are_watched ? planted_line("loop") : "crashing_driver.cpp"));
  EXPECT_THAT(group_of("sleep").source, EndsWith(planted_line("sleep")));
}

TEST_F(CrashTest, AStrippedDriverGroupsByOffset) {
  request_.settings.environment["TEST_DRIVER"] = crashing_driver("stripped");
  request_.limits = {.jobs = 4, .timeout_seconds = 1};
  const auto groups = groups_of("store=1,store=2,copy=3,copy=4,loop=5,loop=6,recurse=7,recurse=8");
  ASSERT_EQ(groups.size(), 4U) << describe(summary_);
  for (const FailureGroup& group : groups)
    EXPECT_THAT(group.source, MatchesRegex(R"(libcrashing-stripped.so\+0x[0-9a-f]+)"));
}

TEST_F(CrashTest, OutputIsWholeUpToTheLimitAndThenKeepsItsEnds) {
  const auto groups = groups_of("validate=1,validate=9,validate=2");
  ASSERT_EQ(groups.size(), 2U);
  EXPECT_EQ(groups[0].reason, "SIGABRT (Aborted): NIR validation failed after pass_1");
  const std::string whole(evidence_in(groups[0].pipelines[0]->outcome.detail).output);
  const std::string cut(evidence_in(groups[0].pipelines[1]->outcome.detail).output);
  EXPECT_EQ(std::ranges::count(whole, '\n'), 20'001);
  EXPECT_NEAR(cut.size(), kept_output - 100, 100);
  EXPECT_TRUE(cut.starts_with("NIR validation failed") && cut.ends_with("\tinstruction 179999\nthe end"));
  EXPECT_NE(cut.find("\n[the middle of the output is left out]\n\tinstruction "), std::string::npos);
}

TEST_F(CrashTest, ARunThatWouldStoreTooMuchKeepsLessOfEachButItsReasonAndBacktrace) {
  request_.corpus.clear();
  for (int copy = 0; copy < 70; ++copy)
    write_synthetic_archive(request_.corpus.emplace_back(folder_ / fmt::format("{}.foz", copy)),
                            synthetic_pipelines(1, 9));
  const auto groups = groups_of("validate=9");
  ASSERT_EQ(groups.at(0).pipelines.size(), 70U);
  EXPECT_THAT(groups[0].reason, EndsWith("after pass_1"));
  const Evidence evidence = evidence_in(groups[0].pipelines.back()->outcome.detail);
  EXPECT_LE(evidence.output.size(), 2048U);
  EXPECT_TRUE(evidence.output.starts_with("NIR validation failed") && evidence.output.ends_with("the end"));
  EXPECT_FALSE(evidence.backtrace.empty());
}

TEST_F(CrashTest, AnEndlessFloodFillsNoMemoryAndShowsNoPartOfASecret) {
  request_.limits = {.jobs = 1, .timeout_seconds = 2, .memory_bytes = 600 << 20};
  request_.settings.environment["TEST_TOKEN"] = std::string(3000, 'Q');
  const auto groups = groups_of("flood=3");
  EXPECT_EQ(groups.at(0).status, Status::TimedOut) << groups[0].reason;
  const std::string_view output = evidence_in(groups[0].smallest->outcome.detail).output;
  EXPECT_TRUE(output.starts_with("$TEST_TOKEN "));
  EXPECT_LE(output.size(), kept_output);
  EXPECT_EQ(output.find('Q'), std::string::npos);
}

TEST_F(CrashTest, WhatIsPrintedWhileSucceedingIsCountedAndReusedButNotStartUp) {
  for (const uint64_t compiled : {count_, 0U}) {
    EXPECT_TRUE(groups_of("complain=4,complain=11").empty());
    EXPECT_EQ(summary_.compiled_now, compiled);
    const RunInfo run = store_.get(request_.name);
    EXPECT_EQ(run.printing_count, 2U);
    ASSERT_EQ(run.remarks.size(), 1U);
    EXPECT_CONTAINS(describe(summary_), "2 printed: ACO ERROR: In file aco.cpp:N bad vN (as in a/0000000000000004)");
    EXPECT_THAT(store_.printing(request_.name).at(1).outcome.detail, EndsWith("aco.cpp:11\n\tbad v11"));
  }
}

}  // namespace
}  // namespace fossilstat
