#include <algorithm>
#include <csignal>

#include "cli/automation/tests/project.h"

namespace fossilstat::cli {
namespace {

class Baselines : public ToyProject {
 protected:
  using Words = std::vector<std::string>;

  CommandResult night(const std::string& name, const std::string& setting, int status = 0, Words more = {}) {
    more.insert(more.begin(), {"run", name, "--commit", "c" + std::to_string(++commits_), "--env", setting});
    if (std::ranges::count(more, "--branch") == 0) more.insert(more.end(), {"--branch", "main"});
    return fossilstat(more, status);
  }

  std::string gate(const std::string& before, const std::string& after, int status, Words more = {}) const {
    more.insert(more.begin(), {"gate", before, after});
    const CommandResult result = fossilstat(more, status);
    return result.out + result.err;
  }

  std::string nightly_gate(const std::string& name, int status) const {
    return gate("passed:main", name, status, {"--first-passes"});
  }

  void start() {
    night("first", "TOY_HURT=0");
    nightly_gate("first", 0);
  }

  int commits_ = 0;
};

TEST_F(Baselines, TheManualsRecipeWorksNightAfterNight) {
  const std::string manual = read_file(source_folder() / "docs/nightlies.md");
  std::string recipe = "fossilstat() { \"$0\" \"$@\" >/dev/null 2>&1; printf %s $?; }\n";
  for (const std::string_view line : split(std::string_view(manual).substr(0, manual.find("\n## ")), '\n')) {
    if (line.starts_with("    fossilstat ")) (recipe += line) += '\n';
  }
  const auto statuses = [&](const std::string& hurt) {
    Environment variables = environment_;
    variables["TOY_HURT"] = hurt;
    const Words words = {"sh", "-c", recipe, build_folder() / "fossilstat"};
    return run_command({.arguments = words, .folder = checkout_, .environment = variables}).out;
  };
  commit("good", "");
  EXPECT_EQ(statuses("0"), "0000");
  EXPECT_EQ(statuses("0"), "0000") << "a night with no new commit";
  commit("worse", "");
  EXPECT_EQ(statuses("4"), "0100");
  EXPECT_EQ(statuses("4"), "0100");
  commit("as bad", "");
  EXPECT_EQ(statuses("4"), "0100");
  commit("mended", "");
  EXPECT_EQ(statuses("0"), "0000");
  EXPECT_EQ(statuses("5"), "0100") << "another compiler at the same commit";
  gate("passed:main", "tonight", 0, {"--accept", "worth it"});
  EXPECT_EQ(statuses("5"), "0000");
  commit("more", "");
  EXPECT_EQ(statuses("5"), "0000");
  EXPECT_CONTAINS(read_file(checkout_ / "dashboard.html"), "tonight@");
}

TEST_F(Baselines, OnlyAVerdictAgainstTheBaselineIsRecorded) {
  start();
  night("bad", "TOY_HURT=4");
  gate("first", "bad", 1);
  night("as bad", "TOY_HURT=4");
  write_file(checkout_ / "bad.csv", fossilstat({"export", "bad"}).out);
  for (const char* side : {"bad", "latest:main", "as bad", "bad.csv"})
    EXPECT_CONTAINS(gate(side, "as bad", 0), "the verdict is not recorded");
  gate("bad", "as bad", 0, {"--accept", "no worse"});
  night("better", "TOY_HELP=9", 0, {"--branch", "topic"});
  gate("better", "first", 1);
  EXPECT_CONTAINS(fossilstat({"runs", "passed:main"}).out, "first");

  gate("first", "bad", 0, {"--accept", "worth it"});
  gate("first", "bad", 1);
  EXPECT_CONTAINS(gate("passed:main", "as bad", 0), "bad -> as bad");
}

TEST_F(Baselines, AMistakeIsNoFirstNight) {
  start();
  night("bad", "TOY_HURT=4");
  const Words first = {"--first-passes"};
  for (const char* side : {"passed:mian", "latest:mian", "passed:topic", "passed:main:nvai21"})
    gate(side, "bad", 2, first);
  gate("passed:mian", "bad", 2, {"--accept", "why not"});
  for (const std::string slip : {"mian", "main1", "origin/main", "HEAD"}) {
    night(slip, "TOY_HURT=4", 0, {"--branch", slip});
    EXPECT_CONTAINS(gate("passed:" + slip, slip, 2, first), "did you mean 'main'?");
  }
  fossilstat({"run", "untagged"});
  EXPECT_CONTAINS(gate("passed:topic", "untagged", 2, first), "without --branch");
  night("shard", "TOY_HURT=0", 0, {"--branch", "topic", "--shard", "1/2"});
  gate("passed:topic", "shard", 2, first);
  night("backdated", "TOY_HURT=4", 0, {"--date", "2001-01-01"});
  EXPECT_CONTAINS(nightly_gate("backdated", 2), "has a later date");

  nightly_gate("bad", 1);
  fossilstat({"rm", "first"});
  night("orphan", "TOY_HURT=4");
  EXPECT_CONTAINS(nightly_gate("orphan", 2), "a baseline that is gone");
  gate("passed:main", "orphan", 0, {"--accept", "afresh"});
}

TEST_F(Baselines, ANewBranchOrGpuStartsItsOwnHistory) {
  start();
  for (const std::string branch : {"release-1", "release-2"}) {
    night(branch, "TOY_HURT=4", 0, {"--branch", branch});
    gate("passed:" + branch, branch, 0, {"--first-passes"});
  }
  night("vega", "TOY_HURT=0", 0, {"--gpu", "vega10"});
  nightly_gate("vega", 0);
}

TEST_F(Baselines, AFirstNightThatCrashesFails) {
  night("broken", "TOY_CRASH=2", 1);
  EXPECT_CONTAINS(nightly_gate("broken", 1), "2 pipelines crashed");
  night("sound", "TOY_CRASH=0");
  nightly_gate("sound", 0);
}

TEST_F(Baselines, ABaselineWithKnownCrashesOutlivesTheRunsBeforeIt) {
  night("old", "TOY_CRASH=2", 1);
  gate("passed:main", "old", 0, {"--accept", "known"});
  night("tonight", "TOY_CRASH=2", 1);
  nightly_gate("tonight", 0);
  fossilstat({"rm", "old"});
  EXPECT_CONTAINS(nightly_gate("tonight", 0), "this run is the baseline");
}

TEST_F(Baselines, LastNightIsNeverJudgedInPlaceOfAnUnfinishedOne) {
  start();
  for (const std::string name : {"second", "tonight"}) {
    night("tonight", "TOY_HURT=0");
    nightly_gate("tonight", 0);
    night(name, "TOY_INTERRUPT=1", 128 + SIGINT);
    EXPECT_CONTAINS(nightly_gate(name, 2), "unfinished");
    EXPECT_CONTAINS(gate("first", "latest:main", 2), "unfinished");
    EXPECT_CONTAINS(fossilstat({"runs", "latest:main"}, 2).err, "unfinished");
  }
  night("tonight", "TOY_HURT=0");
  night("tonight", "TOY_HURT=0", 2, {"absent.foz"});
  EXPECT_CONTAINS(nightly_gate("tonight", 2), "unfinished");
  night("tonight", "TOY_HURT=0");
  night("tonight", "TOY_HURT=0", 2, {"--timeout", "x"});
  nightly_gate("tonight", 2);
  fossilstat({"run", "request"});
  EXPECT_CONTAINS(gate("latest:main", "request", 0), "is unfinished");
}

TEST_F(Baselines, AForcedRunThatCannotStartIsNotTakenForTheOldOne) {
  for (const char* name : {"before", "after"}) fossilstat({"run", name});
  fossilstat({"run", "after", "--force", "--worker", "./absent"}, 2);
  EXPECT_CONTAINS(gate("before", "after", 2), "unfinished");
  fossilstat({"run", "after"});
  gate("before", "after", 0);
}

TEST_F(Baselines, AShardIsJudgedOnlyAgainstTheSameShard) {
  fossilstat({"run", "whole"});
  for (const char* name : {"one", "other"}) fossilstat({"run", name, "--shard", "1/2"});
  EXPECT_CONTAINS(gate("one", "whole", 2), "is shard 1/2");
  gate("whole", "one", 2);
  EXPECT_CONTAINS(gate("one", "other", 0), "only shard 1/2");
}

}  // namespace
}  // namespace fossilstat::cli
