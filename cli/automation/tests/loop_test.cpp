#include <algorithm>

#include "cli/automation/tests/project.h"

namespace fossilstat::cli {
namespace {

// Its build makes a program, which can be kept, and counts itself.
class PatchLoop : public ToyProject {
 protected:
  PatchLoop() {
    // A large program is told from another by its size.
    write_file(
        folder_ / "build.sh",
        ". ./compiler.env\n"
        "echo \"$1\" >> \"${0%/*}/builds\"\n"
        "pad=$(($(sed -n /^TOY_/p compiler.env | cksum | cut -d' ' -f1) % 2000))\n"
        "{ cat \"$2\"; printf '\\n#toy\\n'; sed -n /^TOY_/p compiler.env; head -c $pad /dev/zero; } > \"$1/new\"\n"
        "chmod +x \"$1/new\"; mv \"$1/new\" \"$1/worker\"\n");
    std::string config = read_file(folder_ / "fossilstat.toml");
    const size_t installed = config.find("worker = ");
    write_file(folder_ / "fossilstat.toml", config.erase(installed, config.find("[build]") - installed));
    environment_["FOSSILSTAT_CACHE"] = folder_ / "cache";
  }

  void edit(const std::string& source) const { write_file(checkout_ / "compiler.env", source + "\n"); }
  void configure(const std::string& more) const {
    write_file(folder_ / "fossilstat.toml", read_file(folder_ / "fossilstat.toml") + more);
  }
  // The folders in which it built since the last call, a line each.
  std::string builds() const {
    std::string lines = exists(folder_ / "builds") ? read_file(folder_ / "builds") : "";
    remove(folder_ / "builds");
    return lines;
  }
  ptrdiff_t build_count() const { return std::ranges::count(builds(), '\n'); }

  Path installed_ = program_path().parent_path() / "toy-worker";
};

TEST_F(PatchLoop, ACommitThatDropsAWaitIsBadNews) {
  commit("base", "");
  commit("Drop a wait", "TOY_HASTY=1");
  EXPECT_CONTAINS(fossilstat({"ab", "HEAD~1", "--execute"}, 1).out, "0 differ, 1 unsafe");
  EXPECT_CONTAINS(fossilstat({"series", "HEAD~1..", "--execute"}, 1).out, "0 differ, 1 unsafe");
}

TEST_F(PatchLoop, ACommitIsBuiltOnceAndReplayedOnce) {
  const std::string base = commit("base", "");
  edit("TOY_HURT=2");
  fossilstat({"ab"});
  EXPECT_EQ(build_count(), 2);
  edit("TOY_HURT=3");
  const CommandResult again = fossilstat({"ab"});
  EXPECT_CONTAINS(again.out, "Instrs: 300 -> 450");
  EXPECT_CONTAINS(again.err, "ab-before: 40 pipelines, 0 replayed");
  EXPECT_EQ(build_count(), 1);

  commit("hurt", "TOY_HURT=3");
  const CommandResult series = fossilstat({"series", base});
  EXPECT_CONTAINS(series.out, "Instrs: 300 -> 450");
  EXPECT_LACKS(series.err, "40 replayed");
  EXPECT_CONTAINS(fossilstat({"series", base, "--gpu", "vega10"}).out, "Instrs: 600 -> 750");
  EXPECT_EQ(build_count(), 0);

  write_file(folder_ / "build.sh", read_file(folder_ / "build.sh") + "# another way\n");
  fossilstat({"series", base});
  EXPECT_EQ(build_count(), 2);
}

TEST_F(PatchLoop, RevisionsNameTheirRunsWhoseCompilersStayWithinReach) {
  const std::string base = commit("base", "");
  const std::string hurt = commit("hurt", "TOY_HURT=2");
  commit("help", "TOY_HURT=2\nTOY_HELP=40");
  fossilstat({"series", base, "--gpu", "navi21,vega10", "--amend"});
  fossilstat({"ab", "--gpu", "navi21", "--after-env", "TOY_CRASH=1"}, 1);
  builds();
  EXPECT_CONTAINS(fossilstat({"report", "HEAD~1:navi21", "HEAD", "--format", "commit"}).out, "Instrs: 4100 -> 3700");
  EXPECT_CONTAINS(fossilstat({"report", base.substr(0, 7), hurt.substr(0, 7) + ":vega10"}).out, "Instrs: 400 -> 500");
  const std::vector<std::string> diff = {"diff", "HEAD~2:navi21", "HEAD~1", "--worst", "Instrs"};
  EXPECT_CONTAINS(fossilstat(diff).out, "-s_nop 100\n+s_nop 150");
  EXPECT_EQ(build_count(), 0);

  remove_all(folder_ / "cache");
  EXPECT_CONTAINS(fossilstat(diff).out, "-s_nop 100\n+s_nop 150");
  EXPECT_EQ(build_count(), 2);
  remove_all(folder_ / "cache");
  EXPECT_CONTAINS(fossilstat(diff, 2, {{"CFLAGS", "-O3"}}).err, "options have changed");
  commit("unmeasured", "TOY_HURT=7");
  EXPECT_CONTAINS(fossilstat({"report", "HEAD~1", "HEAD"}, 2).err, "no run has measured");
}

TEST_F(PatchLoop, TheCacheKeepsToItsLimit) {
  const std::string base = commit("base", "");
  commit("one", "TOY_HURT=1");
  commit("two", "TOY_HURT=2");
  create_directories(folder_ / "cache/compilers/mine");
  write_file(folder_ / "cache/compilers/mine/gcc", "");
  fossilstat({"series", base}, 0, {{"FOSSILSTAT_CACHE_GB", "0.0001"}});
  const std::filesystem::directory_iterator kept(folder_ / "cache/compilers");
  EXPECT_EQ(std::distance(begin(kept), end(kept)), 2);
  EXPECT_TRUE(exists(folder_ / "cache/compilers/mine/gcc"));
}

TEST_F(PatchLoop, ARebuildDuringAReplayIsHarmless) {
  commit("base", "TOY_CRASH=5");
  fossilstat({"run", "built"}, 1);
  const std::string worker = std::string(trim(builds())) + "/worker";
  // Each crash starts another worker, and the first also spoils the program that it was started from.
  const CommandResult result = fossilstat(
      {"run", "spoilt", "--worker", worker, "--no-cache", "--gpu", "navi21,vega10", "--env", "TOY_SPOIL=" + worker}, 1);
  EXPECT_FALSE(exists(Path(worker)));
  EXPECT_CONTAINS(result.out, "35 compiled, 5 crashed");
  EXPECT_CONTAINS(result.out, "spoilt-vega10");
}

TEST_F(PatchLoop, TheUsersOwnBuildFolderBuildsTheWorkingTree) {
  commit("base", "");
  create_directory(checkout_ / "out");
  write_file(checkout_ / "out/build.ninja", "");
  write_file(checkout_ / "out/.gitignore", "*");
  configure(fmt::format("folder = '{}'\n", (checkout_ / "out").string()));
  fossilstat({"run", "clean"});
  edit("TOY_HURT=2");
  EXPECT_CONTAINS(fossilstat({"ab"}).out, "Instrs: 200 -> 300");
  const std::string theirs = (checkout_ / "out").string() + "\n";
  EXPECT_EQ(builds(), theirs + theirs);
  EXPECT_FALSE(exists(folder_ / "configured"));

  // A base that was never measured is built elsewhere, and is not the user's build.
  commit("hurt", "TOY_HURT=1");
  edit("TOY_HURT=2");
  EXPECT_CONTAINS(fossilstat({"ab"}).out, "Instrs: 100 -> 150");
  EXPECT_CONTAINS(builds(), "/build-fossilstat\n" + theirs);
  git({"update-index", "--skip-worktree", "compiler.env"});
  EXPECT_CONTAINS(fossilstat({"ab"}).out, "Instrs: 100 -> 150");
  edit("echo '#' >> compiler.env");
  EXPECT_CONTAINS(fossilstat({"ab"}, 2).err, "changed during the build");
}

TEST_F(PatchLoop, ABaseIsNeverTheUsersLastBuild) {
  commit("base", "");
  create_directory(folder_ / "out");
  write_file(folder_ / "out/build.ninja", "");
  std::string config = read_file(folder_ / "fossilstat.toml") + "folder = 'out'\n";
  write_file(folder_ / "fossilstat.toml", config.replace(config.find("{build}/worker"), 7, "{config}/out"));
  edit("TOY_HURT=2");
  fossilstat({"run", "edited"});
  EXPECT_CONTAINS(fossilstat({"ab"}, 2).err, "which is your build's");
}

TEST_F(PatchLoop, EachCommitGetsItsOwnSubmodule) {
  const std::string module = checkout_ / "subprojects/module";
  git({"init", "--quiet", module});
  for (const char* word : {"first", "second"}) {
    write_file(Path(module) / "word", word);
    git({"-C", module, "add", "word"});
    git({"-C", module, "commit", "--quiet", "--message", word});
    git({"add", "--no-warn-embedded-repo", "subprojects/module"});
    commit(word, fmt::format("cat subprojects/module/word >> '{}'", (folder_ / "words").string()));
  }
  fossilstat({"series", "HEAD~1"});
  EXPECT_EQ(read_file(folder_ / "words"), "firstsecond");
}

TEST_F(PatchLoop, RunUsesTheBuildForEachGpu) {
  commit("base", "TOY_HURT=40");
  fossilstat({"run", "x", "--gpu", "navi21,vega10"});
  fossilstat({"run", "installed", "--worker", installed_});
  EXPECT_CONTAINS(fossilstat({"run", "own", build_folder() / "samples/geometry.foz", "--no-build"}).out, "(builtin");
  EXPECT_EQ(build_count(), 1);
  EXPECT_CONTAINS(fossilstat({"report", "installed", "x-navi21"}).out, "Instrs: 4000 -> 6000");
  EXPECT_CONTAINS(fossilstat({"report", "x-navi21", "x-vega10"}).out, "Instrs: 6000 -> 10000");
}

TEST_F(PatchLoop, SubprojectsThatGitIgnoresReachTheBuild) {
  create_directories(checkout_ / "subprojects/zlib");
  write_file(checkout_ / "subprojects/.gitignore", "*/\n");
  write_file(checkout_ / "subprojects/zlib/settings", "");
  commit("base", ". ./subprojects/zlib/settings");
  edit(". ./subprojects/zlib/settings\nTOY_HURT=1");
  EXPECT_CONTAINS(fossilstat({"ab"}).out, "Instrs: 100 -> 150");
  fossilstat({"ab"}, 0, {{"CFLAGS", "-O0"}});
  EXPECT_TRUE(exists(checkout_ / "subprojects/zlib/settings"));
}

TEST_F(PatchLoop, SeriesGoesOnPastACommitThatDoesNotBuild) {
  const std::string base = commit("base", "");
  const std::string broken = commit("broken", "false");
  commit("mended", "TOY_HURT=1");
  commit("more", "TOY_HURT=3");
  const std::string out = fossilstat({"series", base, "--amend"}, 1).out;
  EXPECT_CONTAINS(out, " broken\n\nIt does not build.");
  EXPECT_CONTAINS(out, " mended\nwith   " + broken.substr(0, 12) + " broken\n\nFoz-DB Navi21:\nTotals from 1 ");
  EXPECT_EQ(git({"log", "-1", "--format=%B", "HEAD~1"}), "mended");
  EXPECT_CONTAINS(git({"log", "-1", "--format=%B"}), "Instrs: 200 -> 300");
}

TEST_F(PatchLoop, AffectedReplaysWhatTheLastWholeAbChanged) {
  commit("base", "");
  EXPECT_CONTAINS(fossilstat({"ab", "--affected"}, 2).err, "needs the runs of an earlier 'ab'");
  edit("TOY_HURT=3");
  fossilstat({"ab"});
  for (const char* source : {"TOY_HURT=1", "TOY_HURT=9"}) {
    edit(source);
    const CommandResult result = fossilstat({"ab", "--affected"});
    EXPECT_CONTAINS(result.err, "ab-affected-after: 3 pipelines, 3 replayed");
    EXPECT_CONTAINS(result.out, "Left out of the totals: all but a selection of the corpus");
  }
}

TEST_F(PatchLoop, AppsAndPipelinesNarrowARun) {
  commit("base", "");
  create_directories(folder_ / "corpus/old");
  write_synthetic_archive(folder_ / "corpus/old/a.foz", synthetic_pipelines(3));
  write_synthetic_archive(folder_ / "corpus/b.foz", synthetic_pipelines(5));
  const auto run = [&](std::vector<std::string> options, int status = 0) {
    options.insert(options.begin(), {"run", "x", folder_ / "corpus", "--worker", installed_});
    const CommandResult result = fossilstat(options, status);
    return result.out + result.err;
  };
  EXPECT_CONTAINS(run({"--apps", "old"}), "3 pipelines");
  EXPECT_CONTAINS(run({"--apps", "old/a", "b"}), "8 pipelines");
  EXPECT_CONTAINS(run({"--pipeline", "0000000000000002"}), "2 pipelines");
  EXPECT_CONTAINS(run({"--pipeline", "b/0000000000000002/cs"}), "1 pipeline,");
  write_synthetic_archive(folder_ / "corpus/hdr.f93c.1.foz", synthetic_pipelines(4));
  EXPECT_CONTAINS(run({"--force", "--apps", "hdr"}), "4 pipelines");
  EXPECT_CONTAINS(run({"--pipeline", "hdr/0000000000000002/cs"}), "1 pipeline,");
  EXPECT_CONTAINS(fossilstat({"series", "HEAD", "--amend", "--apps", "game"}, 2).err, "takes no --apps");
  EXPECT_CONTAINS(run({"--apps", "ol"}, 2), "no application 'ol'");
  EXPECT_CONTAINS(run({"--pipeline", "ff"}, 2), "no pipeline 'ff'");
  run({});
  EXPECT_CONTAINS(run({"--apps", "b"}, 2), "it is of the whole corpus");
}

TEST_F(PatchLoop, APatchThatBreaksEverythingStopsEarly) {
  write_synthetic_archive(folder_ / "game.foz", synthetic_pipelines(70));
  commit("base", "TOY_CRASH=3");
  edit("TOY_CRASH=70");
  const std::string stopped = fossilstat({"ab"}, 1).out;
  EXPECT_CONTAINS(stopped, "Stopped early");
  EXPECT_LACKS(stopped, "70 crashed");
  EXPECT_CONTAINS(fossilstat({"runs", "ab-after"}).out, "partial");
  EXPECT_CONTAINS(fossilstat({"ab", "--affected"}, 2).err, "that finished");

  edit("TOY_CRASH=5");
  EXPECT_CONTAINS(fossilstat({"ab", "--max-failures", "2"}, 1).out, "Stopped early");
  EXPECT_CONTAINS(fossilstat({"ab", "--max-failures", "3"}, 1).out, "Newly crashing: 2 pipelines");
  EXPECT_CONTAINS(fossilstat({"run", "x", "--max-failures", "4"}, 1).out, "4 crashed");
  EXPECT_CONTAINS(fossilstat({"run", "x"}, 1).out, "65 compiled, 5 crashed");
}

TEST_F(PatchLoop, TimeFindsWhatSlowedAndAPolicyLimitsIt) {
  write_synthetic_archive(folder_ / "game.foz", synthetic_pipelines(12));
  commit("base", "");
  edit("TOY_SLOW=1");
  const std::string out = fossilstat({"ab", "--time"}).out;
  EXPECT_CONTAINS(out, "%), slower\n");
  EXPECT_CONTAINS(out, "Slowed most:\n  game/0000000000000001 ");
  EXPECT_CONTAINS(fossilstat({"report", "ab-before", "ab-after", "--format", "markdown"}).out, "\nCompile time: ");
  write_file(folder_ / "policy.toml", "compile-time = 5");
  EXPECT_CONTAINS(fossilstat({"gate", "ab-before", "ab-after", "--policy", folder_ / "policy.toml"}, 1).out,
                  "compile-time");
  EXPECT_CONTAINS(fossilstat({"time", "ab-after", "ab-before", "--policy", folder_ / "policy.toml", "--json"}).out,
                  "\"change_percent\": -");
}

TEST_F(PatchLoop, BisectAnswersForEachGpu) {
  const std::string good = commit("good", "");
  const std::string culprit = commit("culprit", "TOY_HURT=3");
  commit("later", "TOY_HURT=3\nTOY_HELP=0");
  const std::string out = fossilstat({"bisect", good, "HEAD", "--gpu", "navi21,vega10"}).out;
  for (const std::string gpu : {"navi21", "vega10"}) EXPECT_CONTAINS(out, "For " + gpu + ":\n" + culprit);
  EXPECT_EQ(build_count(), 3);
}

}  // namespace
}  // namespace fossilstat::cli
