#include <csignal>

#include "cli/automation/tests/project.h"

namespace fossilstat::cli {
namespace {

using Ab = ToyProject;
using SeriesCommand = ToyProject;
using BisectCommand = ToyProject;

TEST_F(Ab, MeasuresTheWorkingTreeAndLeavesItAlone) {
  commit("base", "");
  EXPECT_CONTAINS(fossilstat({"ab"}).err, "name HEAD~1");
  write_file(checkout_ / "compiler.env", ". ./untracked\nTOY_HURT=2\n");
  write_file(checkout_ / "untracked", "");
  const std::string before = state();
  // As within a hook.
  const CommandResult first =
      fossilstat({"ab"}, 0, {{"GIT_INDEX_FILE", checkout_ / ".git/index"}, {"GIT_DIR", checkout_ / ".git"}});
  EXPECT_EQ(first.out, "Foz-DB Navi21:\nTotals from 2 (5.00% of 40) affected shaders:\nInstrs: 200 -> 300 (+50.00%)\n");
  EXPECT_EQ(state(), before);

  write_file(checkout_ / "compiler.env", ". ./untracked\nTOY_HURT=3\n");
  const CommandResult second = fossilstat({"ab", "--gpu", "navi21,vega10"});
  EXPECT_CONTAINS(second.out, "Instrs: 300 -> 450");
  EXPECT_CONTAINS(second.out, "Instrs: 600 -> 750");
  EXPECT_CONTAINS(second.err, "ab-before-navi21: 40 pipelines, 0 replayed and 40 reused");
  EXPECT_EQ(read_file(folder_ / "configured"), "\n");
  // A change of flags makes the build start afresh.
  fossilstat({"ab"}, 0, {{"CXXFLAGS", "-DOTHER"}});
  EXPECT_EQ(read_file(folder_ / "configured"), "\n\n");
}

TEST_F(Ab, ComparesTwoSettingsOfTheBuiltCompilerOrTheInstalledOne) {
  commit("base", "TOY_HELP=40");
  EXPECT_CONTAINS(fossilstat({"ab", "--after-env", "TOY_HURT=1"}).out, "Instrs: 90 -> 140");
  EXPECT_CONTAINS(fossilstat({"ab", "--no-build", "--before-env", "TOY_HURT=1"}).out, "Instrs: 150 -> 100");
  EXPECT_CONTAINS(fossilstat({"ab", "--no-build", "--after-env", "TOY_CRASH=1"}, 1).err, "newly crashing");
  const std::string estimate = fossilstat({"ab", "--no-build", "--after-env", "TOY_HURT=40", "--sample", "50"}).out;
  EXPECT_CONTAINS(estimate, "ESTIMATE for navi21 from a 50% sample");
  EXPECT_CONTAINS(estimate, "about  +50.00%  (+46.63% to +53.37%;");
  EXPECT_LACKS(estimate, "sample's 40 shaders");
  EXPECT_CONTAINS(fossilstat({"ab", "--sample", "0.001"}, 2).err, "take a larger one");
}

TEST_F(Ab, WarnsOfADamagedArchiveOnce) {
  write_file(folder_ / "cut.foz", "no archive");
  const std::string notes =
      fossilstat({"ab", "--no-build", "--corpus", folder_.path(), "--after-env", "TOY_HURT=1"}).err;
  const std::string warning = "warning: " + (folder_ / "cut.foz").string();
  EXPECT_CONTAINS(notes, warning);
  EXPECT_EQ(notes.find(warning), notes.rfind(warning));
}

TEST_F(Ab, ExplainsWhatItCannotDo) {
  const std::string broken = commit("break it", "echo no such register; false");
  const std::string failure = fossilstat({"ab"}, 2).err;
  EXPECT_CONTAINS(failure, broken.substr(0, 12) + " break it does not build");
  EXPECT_CONTAINS(failure, "no such register");
  EXPECT_CONTAINS(fossilstat({"ab", "mian"}, 2).err, "did you mean 'main'?");
  EXPECT_CONTAINS(fossilstat({"ab", "--", "--all"}, 2).err, "'--all' is no commit");
  EXPECT_CONTAINS(fossilstat({"ab", "main", "--no-build"}, 2).err, "must be built");

  std::filesystem::create_directories(folder_ / "work/precious");
  write_file(folder_ / "fossilstat.toml", read_file(folder_ / "fossilstat.toml") + "folder = '.'\n");
  EXPECT_CONTAINS(fossilstat({"ab"}, 2).err, "holds other files");
}

TEST_F(Ab, NeverMeasuresACompilerThatIgnoresTheBuild) {
  commit("base", "");
  write_file(folder_ / "fossilstat.toml",
             "corpus = 'game.foz'\ndb = 'toy.db'\n[build]\ncommand = ['true']\nicd = 'compiler.env'\n");
  EXPECT_CONTAINS(fossilstat({"ab"}, 2).err, "compiler.env");
  EXPECT_CONTAINS(fossilstat({"ab", "--compiler", "builtin"}, 2).err, "does not use the driver");
}

TEST_F(SeriesCommand, AmendsMessagesOnceAndNothingElse) {
  commit("base", "");
  git({"tag", "base"});
  git({"checkout", "--quiet", "-b", "x;$(false)"});
  const std::string idle = commit("docs", "# words");
  commit(
      "hurt `false`\n\nFoz-DB Navi21:\nTotals from 1 (1.00% of 100) affected shaders:\nInstrs: 1 -> 2 "
      "(+100.00%)\n\nSigned-off-by: Zoë "
      "<z@example.com>",
      "TOY_HURT=2");
  const std::string tip = commit("help", "TOY_HURT=2\nTOY_HELP=1");
  const std::vector<std::string> facts = {"log", "--format=%T %an %ae %ai %cn %ce %ci"};
  const std::string facts_before = git(facts);
  write_file(checkout_ / "compiler.env", "unsaved");

  const std::string untouched = state();
  EXPECT_CONTAINS(fossilstat({"series", "base.."}).out,
                  " help\n\nFoz-DB Navi21:\nTotals from 1 (2.50% of 40) affected shaders:\nInstrs: 150 -> 140");
  EXPECT_CONTAINS(fossilstat({"series", "base..HEAD~2"}).err, "every build gave the very same compiler");
  EXPECT_CONTAINS(fossilstat({"series", "base..HEAD~1", "--amend"}, 2).err, "must be a local branch");
  EXPECT_EQ(state(), untouched);

  fossilstat({"series", "base..HEAD", "--amend"});
  EXPECT_EQ(
      git({"log", "-1", "--format=%B", "HEAD~1"}),
      "hurt `false`\n\nFoz-DB Navi21:\nTotals from 2 (5.00% of 40) affected shaders:\nInstrs: 200 -> 300 (+50.00%)\n\n"
      "Signed-off-by: Zoë <z@example.com>");
  EXPECT_EQ(git(facts), facts_before);
  EXPECT_EQ(git({"rev-parse", "HEAD~2"}), idle);
  EXPECT_EQ(git({"rev-parse", "refs/fossilstat/backup/x;$(false)/" + tip.substr(0, 12)}), tip);
  EXPECT_EQ(read_file(checkout_ / "compiler.env"), "unsaved");

  const std::string amended = state();
  EXPECT_LACKS(fossilstat({"series", "base..HEAD", "--amend"}).err, "40 replayed");
  EXPECT_EQ(state(), amended);
}

TEST_F(SeriesCommand, IsIdempotentInEveryFormatAndAcrossAMerge) {
  const std::string base = commit("base", "");
  const std::string side = commit("side", "TOY_HURT=9");
  git({"checkout", "--quiet", "--detach", base});
  git({"merge", "--quiet", "--no-ff", "--message", "merge", side});
  for (const std::string format : {"commit", "shader-db-commit"}) {
    const std::vector<std::string> arguments = {"series",   base,  "--amend", "--gpu", "navi21,vega10,fiji",
                                                "--format", format};
    EXPECT_CONTAINS(fossilstat(arguments).err, "amended 2 messages");
    EXPECT_CONTAINS(fossilstat(arguments).err, "every message was up to date");
  }
  EXPECT_EQ(git({"rev-parse", "HEAD^1"}), base);
  EXPECT_CONTAINS(git({"log", "-1", "--format=%B", "HEAD^2"}), "Totals from 9");
  EXPECT_EQ(git({"rev-parse", "main"}), side);
}

TEST_F(SeriesCommand, StopsAtAnInterruptAndResumes) {
  const std::string base = commit("base", "");
  commit("first", "TOY_HURT=1");
  commit("second", "[ -z \"$HALT_THE_BUILD\" ] || kill -TERM $PPID\nTOY_HURT=2");
  const std::string before = state();
  fossilstat({"series", base, "--amend"}, 128 + SIGTERM, {{"HALT_THE_BUILD", "1"}});
  EXPECT_EQ(state(), before);
  const std::string resumed = fossilstat({"series", base}).err;
  EXPECT_EQ(resumed.find("40 replayed"), resumed.rfind("40 replayed"));
  EXPECT_CONTAINS(resumed, "40 replayed");
}

TEST_F(BisectCommand, FindsARegressionPastAnImprovementAndABrokenBuild) {
  const std::string good = commit("good", "");
  commit("help", "TOY_HELP=40");
  commit("break", "false");
  commit("break more", "false #");
  commit("mend", "TOY_HELP=40");
  const std::string culprit = commit("culprit", "TOY_HELP=40\nTOY_HURT=3");
  commit("later", "TOY_HELP=40\nTOY_HURT=3\n#");
  const std::string before = state();
  const CommandResult result = fossilstat({"bisect", good, "HEAD", "--stat", "instrs"});
  EXPECT_CONTAINS(result.out, culprit + " is the first bad commit");
  EXPECT_CONTAINS(result.err, "skip: ");
  EXPECT_CONTAINS(result.err, ": 3 pipelines, 3 replayed");
  EXPECT_EQ(state(), before);
  EXPECT_CONTAINS(fossilstat({"bisect", good, "HEAD"}, 2).err, "no total got worse");
  EXPECT_CONTAINS(fossilstat({"bisect", "HEAD", good}, 2).err, "older end comes first");
  EXPECT_CONTAINS(fossilstat({"bisect", "HEAD~2", "HEAD~1"}).out, culprit + " is the first bad commit");
}

TEST_F(BisectCommand, FindsACrashOrSaysWhichCommitsItCouldNotTell) {
  const std::string good = commit("good", "");
  commit("hurt", "TOY_HURT=30");
  const std::string culprit = commit("crash", "TOY_HURT=30\nTOY_CRASH=1");
  commit("later", "TOY_HURT=30\nTOY_CRASH=2");
  EXPECT_CONTAINS(fossilstat({"bisect", good, "HEAD"}).out, culprit + " is the first bad commit");

  const std::string broken = commit("break", "false");
  const std::string worse = commit("worse", "TOY_HURT=35\nTOY_CRASH=2");
  const std::string unsure = fossilstat({"bisect", "HEAD~2", "HEAD"}, 2).out;
  EXPECT_CONTAINS(unsure, broken.substr(0, 12) + " break\n    " + worse.substr(0, 12) + " worse\n");
}

}  // namespace
}  // namespace fossilstat::cli
