#include "cli/automation/tests/project.h"

namespace fossilstat::cli {
namespace {

const std::string two_hurt =
    "Foz-DB Navi21:\nTotals from 2 (5.00% of 40) affected shaders:\nInstrs: 200 -> 300 (+50.00%)";
const std::string outdated = "Totals from 1 (1.00% of 100) affected shaders:\nInstrs: 1 -> 2 (+100.00%)";

class Amend : public ToyProject {
 protected:
  Amend() { git({"tag", "base", commit("base", "")}); }

  CommandResult amend(std::vector<std::string> more = {}, int status = 0, const Environment& variables = {}) const {
    more.insert(more.begin(), {"series", "base..main", "--amend"});
    return fossilstat(more, status, variables);
  }
  std::string message(const std::string& revision = "main") const {
    const std::string object = git({"cat-file", "commit", revision});
    return object.substr(std::min(object.find("\n\n"), object.size() - 2) + 2);
  }
  void shell(const std::string& script) const {
    run_command({.arguments = {"sh", "-c", script}, .folder = checkout_, .environment = environment_});
  }
};

TEST_F(Amend, ReplacesTheMeasuredBlockAndKeepsTheRest) {
  const std::string above = "s\n\nThe worst is a benchmark:\n" + outdated + "\n\nFoz-DB Navi31:\n" + outdated + "\n\n";
  commit(above + "fossil-db (Sienna Cichlid):\n" + outdated + "\nVOPD: 2 -> 1 (-50.00%)\nNot bad.", "TOY_HURT=2");
  amend();
  EXPECT_EQ(message(), above + two_hurt + "\nNot bad.");
}

TEST_F(Amend, WritesLossesOnceUnderAnyTitle) {
  commit("crash\n\nSigned-off-by: A <a@b>", "TOY_CRASH=1");
  for (const char* format : {"commit", "shader-db-commit"}) {
    const std::vector<std::string> options = {"--format", format, "--title", "My card"};
    EXPECT_CONTAINS(amend(options, 1).err, "amended 1 message");
    EXPECT_CONTAINS(amend(options, 1).err, "every message was up to date");
  }
  EXPECT_CONTAINS(message(), "My card\nTotals from 0 (0.00% of 39) affected shaders:\nNewly crashing: 1 pipeline");
  EXPECT_CONTAINS(message(), "\n\nLOST:   1\nGAINED: 0\n\nSigned-off-by");
}

TEST_F(Amend, LeavesACommitThatBuildsTheSameCompilerOrHasNoSubject) {
  const std::string foreign = "ir3: fold\n\nFoz-DB Navi21:\n" + outdated;
  const std::string first = commit(foreign, "# for another driver");
  const std::string before = state();
  amend();
  EXPECT_EQ(state(), before);

  commit("to be emptied", "TOY_HURT=1");
  git({"commit", "--quiet", "--amend", "--allow-empty-message", "--message", ""});
  const std::string empty = git({"rev-parse", "HEAD"});
  commit("last", "TOY_HURT=3");
  EXPECT_CONTAINS(amend().err, "would be its subject");
  EXPECT_EQ(git({"rev-parse", "main~2", "main~1"}), first + '\n' + empty);
  EXPECT_EQ(message(), "last\n\n" + two_hurt);
}

TEST_F(Amend, RefusesBeforeMeasuringWhileTheBranchIsBusyInAnyWorktree) {
  git({"checkout", "--quiet", "-b", "side"});
  commit("side", "TOY_HELP=1");
  git({"checkout", "--quiet", "main"});
  commit("one", "TOY_HURT=1");
  commit("two", "TOY_HURT=2");
  git({"checkout", "--quiet", "--detach"});
  git({"worktree", "add", "--quiet", "../other", "main"});
  const std::array<std::string, 3> operations[] = {
      {"git rebase --merge side", "git rebase --abort", "a rebase"},
      {"git rebase --apply side", "git rebase --abort", "a rebase"},
      {"git checkout -b top; git rebase --update-refs side", "git rebase --abort; git checkout main", "a rebase"},
      {"git merge side", "git merge --abort", "a merge"},
      {"git bisect start main base", "git bisect reset", "a bisection"},
      {"git cherry-pick side", "git cherry-pick --abort", "a cherry-pick"},
      {"git revert main~1", "git revert --abort", "a revert"},
      {"git format-patch -1 --stdout side | git am", "git am --abort", "'git am'"}};
  for (const auto& [start, abort, name] : operations) {
    shell("cd ../other; " + start);
    const std::string before = state();
    const std::string refusal = amend({}, 2).err;
    EXPECT_CONTAINS(refusal, "main is in the middle of " + name);
    EXPECT_LACKS(refusal, "building");
    EXPECT_EQ(state(), before);
    shell("cd ../other; " + abort);
  }
  shell("git rebase side");
  EXPECT_CONTAINS(fossilstat({"series", "base..HEAD", "--amend"}, 2).err, "HEAD is in the middle of a rebase");
  // That rebase is not of this branch.
  EXPECT_CONTAINS(amend().err, "amended 2 messages");
}

TEST_F(Amend, RefusesWhenAnOperationBeganDuringTheMeasuring) {
  const std::string tip = commit("one", "git -C \"$USERS_CHECKOUT\" bisect start\nTOY_HURT=2");
  EXPECT_CONTAINS(amend({}, 2, {{"USERS_CHECKOUT", checkout_}}).err, "in the middle of a bisection");
  EXPECT_EQ(git({"rev-parse", "main"}), tip);
}

TEST_F(Amend, SignsEveryRewrittenCommitOrWritesNothing) {
  commit("one", "TOY_HURT=2");
  const std::string tip = commit("only its parent changes", "TOY_HURT=2\n#");
  const std::vector<std::string> facts = {"log", "--format=%T %an %ae %ai %cn %ce %ci"};
  const std::string facts_before = git(facts);
  git({"config", "commit.gpgSign", "yes"});
  git({"config", "gpg.program", "false"});
  EXPECT_CONTAINS(amend({}, 2).err, "could not sign");
  EXPECT_EQ(git({"rev-parse", "main"}), tip);

  // Stands in for gpg. Its signature is the key's name, which git gives last.
  write_file(
      folder_ / "gpg",
      "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\nfor key; do :; done\necho \"by $key\"\n");
  std::filesystem::permissions(folder_ / "gpg", std::filesystem::perms::owner_all);
  git({"config", "gpg.program", folder_ / "gpg"});
  amend();
  for (const char* revision : {"main", "main~1"})
    EXPECT_CONTAINS(git({"cat-file", "commit", revision}), "\ngpgsig by Max <max@example.com>\n");
  EXPECT_EQ(git(facts), facts_before);
  EXPECT_EQ(message("main~1"), "one\n\n" + two_hurt);

  git({"config", "commit.gpgSign", "no"});
  EXPECT_CONTAINS(amend({"--gpu", "vega10"}).err, "loses its signature");
  EXPECT_LACKS(git({"cat-file", "commit", "main"}), "gpgsig");
}

TEST_F(Amend, CopiesTheNotesThatARebaseWould) {
  commit("one", "TOY_HURT=2");
  const std::string tip = commit("only its parent changes", "TOY_HURT=2\n#");
  for (const char* ref : {"review", "tests"}) git({"notes", "--ref", ref, "add", "--message", ref, "main"});
  // Each round writes another title, and so other commits.
  const auto notes_after = [&](const std::string& title, const Environment& variables = {}) {
    git({"update-ref", "refs/heads/main", tip});
    amend({"--title", title}, 0, variables);
    return git({"log", "-1", "--notes=*", "--format=%N"});
  };
  EXPECT_EQ(notes_after("A"), "");
  git({"config", "notes.rewriteRef", "refs/notes/review"});
  EXPECT_EQ(notes_after("B"), "review");
  EXPECT_EQ(notes_after("C", {{"GIT_NOTES_REWRITE_REF", "refs/notes/tests"}}), "tests");
  git({"config", "notes.rewrite.rebase", "false"});
  EXPECT_EQ(notes_after("D"), "");
}

TEST_F(Amend, WritesInTheEncodingOfTheMessage) {
  git({"config", "i18n.commitEncoding", "ISO-8859-1"});
  commit("caf\xe9", "TOY_HURT=2");
  git({"config", "--unset", "i18n.commitEncoding"});
  amend({"--title", "Zoë's card:"});
  EXPECT_CONTAINS(message(), "caf\xe9\n\nZo\xeb's card:\nTotals from 2");
  EXPECT_CONTAINS(amend({"--title", "Zoë's card:"}).err, "every message was up to date");
  EXPECT_CONTAINS(amend({"--title", "卡"}, 2).err, "cannot spell its block");
}

}  // namespace
}  // namespace fossilstat::cli
