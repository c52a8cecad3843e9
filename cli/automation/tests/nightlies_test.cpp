#include <csignal>

#include "cli/automation/tests/project.h"

namespace fossilstat::cli {
namespace {

class CiScript : public ToyProject {
 protected:
  CommandResult script(const std::string& name, std::vector<std::string> arguments, Environment variables,
                       int status) const {
    arguments.insert(arguments.begin(), source_folder() / "ci/templates" / name);
    variables.insert(environment_.begin(), environment_.end());
    variables.insert({{"STATS_PROGRAM", build_folder() / "fossilstat"}, {"HOME", folder_.path()}});
    CommandResult result = run_command({.arguments = arguments, .folder = checkout_, .environment = variables});
    EXPECT_EQ(result.status, status) << result.out << result.err;
    return result;
  }

  static Environment first_night(const std::string& name) {
    return {{"STATS_RUN", name}, {"STATS_KEEP", "true"}, {"STATS_COMMIT", "aaa"}, {"STATS_ACCEPT", "first night"}};
  }

  std::string job(const Environment& variables, int status) const {
    for (const char* shard : {"1", "2"}) script("fossilstat-ci.sh", {"shard", shard, "2"}, variables, 0);
    const CommandResult result = script("fossilstat-ci.sh", {"judge", "2"}, variables, status);
    return result.out + result.err;
  }

  std::string exported(const std::string& run, const std::string& database) const {
    std::string text;
    const std::string csv = fossilstat({"export", run, "--db", database}).out;
    for (const std::string_view line : split(trim(csv), '\n')) {
      const std::vector<std::string_view> fields = split(line, ',');
      for (size_t i = 0; i < fields.size(); ++i) text += i >= 3 && i <= 5 ? "," : std::string(fields[i]) + ",";
    }
    return text;
  }
};

using GateCommand = ToyProject;

TEST_F(CiScript, KeepsABaselineAndGatesAgainstIt) {
  EXPECT_CONTAINS(job({{"STATS_RUN", "early request"}}, 2), "there is no store");
  EXPECT_CONTAINS(job(first_night("n1"), 0), "this run starts it");
  EXPECT_CONTAINS(job({{"STATS_RUN", "-request; $(false)"}, {"TOY_CRASH", "1"}}, 1), "FAIL     pipelines, lost");
  EXPECT_CONTAINS(read_file(checkout_ / "stats-out/gate.xml"), "<failure ");
  EXPECT_CONTAINS(read_file(checkout_ / "stats-out/gate.md"), "Gate failed");
  EXPECT_CONTAINS(read_file(checkout_ / "stats-out/report.html"), "</html>");
  EXPECT_LACKS(fossilstat({"runs", "--db", "stats-store/fossilstat.db"}).out, "request");

  Environment night = {{"STATS_RUN", "n2"}, {"STATS_KEEP", "true"}, {"STATS_COMMIT", "bbb"}, {"TOY_HURT", "4"}};
  EXPECT_CONTAINS(job(night, 1), "n1 -> n2");
  for (const char* part : {"worse +5.00%", "aaa..bbb", "failed the gate against <code>n1</code>"})
    EXPECT_CONTAINS(read_file(checkout_ / "stats-out/dashboard.html"), part);
  night["STATS_RUN"] = "n3";
  night["STATS_ACCEPT"] = "worth it";
  EXPECT_CONTAINS(job(night, 0), "accepted: worth it");
  EXPECT_CONTAINS(job({{"STATS_RUN", "request"}, {"TOY_HURT", "4"}}, 0), "n3 -> request");
}

TEST_F(CiScript, ALostHistoryIsNoFirstNight) {
  job(first_night("n1"), 0);
  Environment night = {{"STATS_RUN", "n2"}, {"STATS_KEEP", "true"}, {"STATS_COMMIT", "bbb"}};
  fossilstat({"rm", "n1", "--db", "stats-store/fossilstat.db"});
  EXPECT_CONTAINS(job(night, 2), "there is no passed:main");
  std::filesystem::remove_all(checkout_ / "stats-store");
  for (const char* name : {"n3", "n4"}) {
    night["STATS_RUN"] = name;
    EXPECT_CONTAINS(job(night, 2), "If the history was lost");
  }
}

TEST_F(CiScript, AJobThatIsTriedAgainKeepsTheBaseline) {
  job(first_night("n1"), 0);
  job({{"STATS_RUN", "n1"}, {"STATS_KEEP", "true"}, {"STATS_COMMIT", "aaa"}}, 0);
  job({{"STATS_RUN", "n1"}, {"STATS_KEEP", "true"}, {"STATS_COMMIT", "aaa"}, {"TOY_HURT", "4"}}, 1);
}

TEST_F(CiScript, RefusesAMissingDoubledOrMismatchedShard) {
  script("fossilstat-ci.sh", {"shard", "1", "2"}, first_night("n"), 0);
  EXPECT_CONTAINS(script("fossilstat-ci.sh", {"judge", "2"}, first_night("n"), 2).err, "2-of-2.db");
  const Path shards = checkout_ / "stats-out/shards";
  std::filesystem::copy(shards / "1-of-2.db", shards / "2-of-2.db");
  EXPECT_CONTAINS(script("fossilstat-ci.sh", {"judge", "2"}, first_night("n"), 2).err, "doubled");
  script("fossilstat-ci.sh", {"shard", "2", "2", "--gpu", "vega10"}, first_night("n"), 0);
  EXPECT_CONTAINS(script("fossilstat-ci.sh", {"judge", "2"}, first_night("n"), 2).err, "does not match");
}

TEST_F(CiScript, FourShardsUnderParallelEqualOneRun) {
  if (run_command({.arguments = {"sh", "-c", "parallel --version | grep -q GNU"}}).status != 0)
    GTEST_SKIP() << "no GNU parallel";
  const std::string setting = "TOY_HURT=7 {} $(false)";
  script("fossilstat-ci.sh", {"parallel", "4", "--env", setting}, first_night("n"), 0);
  fossilstat({"run", "whole", "--db", "whole.db", "--env", setting});
  EXPECT_EQ(exported("n", "stats-store/fossilstat.db"), exported("whole", "whole.db"));
  EXPECT_CONTAINS(exported("whole", "whole.db"), ",150,");
}

TEST_F(CiScript, RunsUnderAStandInForSlurm) {
  write_file(folder_ / "sbatch", R"(#!/bin/sh -e
job=$(cat)
case "$*" in
  *--array=1-2*) for i in 1 2; do SLURM_ARRAY_TASK_ID=$i SLURM_CPUS_PER_TASK=1 sh -c "$job" >&2; done; echo '77;cluster' ;;
  *--dependency=afterany:77,*) sh -c "$job" ;;
esac
)");
  std::filesystem::permissions(folder_ / "sbatch", std::filesystem::perms::owner_all);
  std::filesystem::create_symlink(source_folder() / "ci/templates/fossilstat-ci.sh", checkout_ / "fossilstat-ci.sh");
  const std::string path = folder_.path().string() + ":" + current_environment().at("PATH");
  EXPECT_CONTAINS(script("slurm.sh", {"2"}, {{"PATH", path}, {"STATS_ACCEPT", "first night"}}, 0).out,
                  "40 pipelines, 40 shaders");
}

TEST(Templates, ActionlintAcceptsTheWorkflow) {
  const CommandResult result =
      run_command({.arguments = {"env", "actionlint", source_folder() / "ci/templates/github-actions.yml"}});
  if (result.status == 127) GTEST_SKIP() << "no actionlint";
  EXPECT_EQ(result.status, 0) << result.out << result.err;
}

TEST_F(GateCommand, PassesRealCommitsThatTradeOneStatisticForAnother) {
  SKIP_WITHOUT_REFERENCE();
  for (const auto& [commit, ending] : {std::pair("constant-exec.txt", ".csv"), std::pair("fuse-if-cmp.txt", ".log")}) {
    const Path reference = reference_folder();
    ASSERT_EQ(run_command({.arguments = {"python3", reference / "tools/results_for_block.py",
                                         reference / "mesa-commits" / commit, checkout_}})
                  .status,
              0);
    EXPECT_CONTAINS(fossilstat({"gate", std::string("before") + ending, std::string("after") + ending}).out,
                    "ok       total, Instrs");
  }
}

TEST_F(GateCommand, RefusesAnUnfinishedRun) {
  fossilstat({"run", "whole"});
  fossilstat({"run", "cut", "--env", "TOY_INTERRUPT=1"}, 128 + SIGINT);
  EXPECT_CONTAINS(fossilstat({"gate", "whole", "cut"}, 2).err, "unfinished");
}

TEST_F(GateCommand, RefusesOtherGpusAndRecordsOnlyRealVerdicts) {
  fossilstat({"run", "a", "--branch", "main"});
  fossilstat({"run", "b", "--branch", "main"});
  fossilstat({"run", "vega", "--gpu", "vega10"});
  EXPECT_CONTAINS(fossilstat({"gate", "a", "vega"}, 2).err, "one GPU");
  EXPECT_CONTAINS(fossilstat({"gate", "a", "b", "--junit", "../toy.db"}, 2).err, "would overwrite");
  EXPECT_CONTAINS(fossilstat({"history", "--html", "../toy.db"}, 2).err, "would overwrite");
  fossilstat({"gate", "a", "a"});
  fossilstat({"gate", "a", "b"});
  fossilstat({"gate", "passed:main", "a", "--first-passes", "--no-record"});
  EXPECT_CONTAINS(fossilstat({"gate", "a", "passed:main"}, 2).err, "--first-passes");
  fossilstat({"gate", "passed:main", "a", "--first-passes"});
  fossilstat({"gate", "a", "b"});
  EXPECT_CONTAINS(fossilstat({"gate", "a", "passed:main"}).out, "a -> b");
  EXPECT_CONTAINS(fossilstat({"gate", "passed:mian", "b"}, 2).err, "did you mean 'main'?");
  EXPECT_CONTAINS(fossilstat({"history", "--stats", "Instr"}, 2).err, "did you mean 'Instrs'?");
}

TEST_F(GateCommand, WarnsOfDriftOrFailsOnIt) {
  for (const std::string night : {"4", "3", "2", "1"}) {
    fossilstat({"run", "n" + night, "--branch", "main", "--env", "TOY_HELP=" + night});
  }
  EXPECT_CONTAINS(fossilstat({"gate", "n2", "n1"}).out, "warning  drift, Instrs: +0.76% over 3 runs, limit 0.5%");
  EXPECT_CONTAINS(fossilstat({"gate", "n2", "n1", "--drift"}, 1).out, "FAIL     drift, Instrs");
}

}  // namespace
}  // namespace fossilstat::cli
