#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <future>
#include <random>

#include "db/fossil/tests/synthetic.h"
#include "db/results/tests/fixtures.h"

namespace fossilstat {
namespace {

using Words = std::vector<std::string>;

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

bool eventually(const std::function<bool()>& condition) {
  for (int i = 0; i < 6000 && !condition(); ++i) usleep(10000);
  return condition();
}

bool is_alive(pid_t pid) {
  std::string number;
  std::string name;
  std::string state;
  return static_cast<bool>(std::ifstream(fmt::format("/proc/{}/stat", pid)) >> number >> name >> state) && state != "Z";
}

class RunCommands : public testing::Test {
 protected:
  RunCommands() { write_synthetic_archive(folder_ / "a.foz", synthetic_pipelines(100)); }

  Words run_words(const std::string& name) const {
    return {"run", name, folder_ / "a.foz", "-j2", "--worker", build_folder() / "replay/faulty-worker"};
  }
  CommandResult call(const Words& words) const { return run_fossilstat(folder_.path(), words); }
  Store open() const { return {folder_ / "fossilstat.db", Store::Access::Read}; }

  pid_t start(const Words& words) const {
    const ExecArrays arrays(Words{build_folder() / "fossilstat"} + words + Words{"--db", folder_ / "fossilstat.db"},
                            current_environment());
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_WRONLY, 0);
    pid_t pid = 0;
    EXPECT_EQ(posix_spawn(&pid, arrays.argv()[0], &actions, nullptr, arrays.argv(), arrays.envp()), 0);
    posix_spawn_file_actions_destroy(&actions);
    return pid;
  }

  // Returns the signal that it died of.
  static int stop(pid_t pid, int signal) {
    kill(pid, signal);
    int status = 0;
    waitpid(pid, &status, 0);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  }

  bool has_results(const std::string& name) const {
    std::optional<RunInfo> run;
    error_of([&] { run = open().find(name); });
    return run && run->shader_count > 0;
  }

  void expect_to_resume_after(int signal) {
    const Words words = run_words("run") + Words{"--env", "TEST_FAULTS=hang=50"};
    const pid_t parent = start(words);
    ASSERT_TRUE(eventually([&] { return has_results("run"); }));
    std::vector<pid_t> workers;
    std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", parent));
    for (pid_t child = 0; children >> child;) workers.push_back(child);
    EXPECT_EQ(stop(parent, signal), signal);

    EXPECT_EQ(workers.size(), 2U);
    EXPECT_TRUE(eventually([&] { return std::ranges::none_of(workers, is_alive); }));
    EXPECT_EQ(query(open(), "PRAGMA integrity_check"), "ok\n");
    EXPECT_CONTAINS(call({"runs"}).out, "UNFINISHED");
    EXPECT_CONTAINS(call({"report", "run", "run"}).err, "unfinished");
    const uint64_t stored = open().get("run").shader_count;
    const CommandResult resumed = call(words + Words{"--timeout", "1"});
    EXPECT_CONTAINS(resumed.out, fmt::format("{} sent to the compiler, {} reused", 100 - stored, stored));
    EXPECT_CONTAINS(resumed.out, "99 compiled, 1 timed out");
  }

  TemporaryFolder folder_;
};

TEST_F(RunCommands, AKilledRunLeavesNoWorkerAndResumes) { expect_to_resume_after(SIGKILL); }

TEST_F(RunCommands, AnInterruptedRunLeavesNoWorkerAndResumes) { expect_to_resume_after(SIGTERM); }

TEST_F(RunCommands, TheExitStatusTellsGoodNewsFromBadAndFromNoJob) {
  EXPECT_EQ(call(run_words("good") + Words{"--env", "TEST_FAULTS=unsupported=3"}).status, 0);
  EXPECT_EQ(call(run_words("bad") + Words{"--env", "TEST_FAULTS=crash=3"}).status, 1);
  EXPECT_EQ(call(run_words("varying") + Words{"--env", "TEST_FAULTS=vary=3", "--verify", "100"}).status, 1);
  const std::string failures = call({"failures", "bad"}).out;
  EXPECT_CONTAINS(failures, "| last words");
  EXPECT_CONTAINS(failures, "fossilstat extract");

  write_synthetic_archive(folder_ / "a.foz", synthetic_pipelines(1));
  const CommandResult nothing = call(run_words("nothing") + Words{"--env", "TEST_FAULTS=unsupported=1"});
  EXPECT_EQ(nothing.status, 2);
  EXPECT_CONTAINS(nothing.err, "no pipeline compiled");
  EXPECT_EQ(call(run_words("empty shard") + Words{"--shard", "2/2"}).status, 0);
}

TEST_F(RunCommands, PrintedCommandsNameTheStore) {
  const Words crashing = run_words("bad") + Words{"--env", "TEST_FAULTS=crash=3", "empty.foz"};
  write_file(folder_ / "empty.foz", "");
  EXPECT_CONTAINS(call(crashing).out, "fossilstat failures bad\n");
  EXPECT_CONTAINS(call(crashing + Words{"--db", "fossilstat.db"}).out,
                  "fossilstat failures bad --db ./fossilstat.db\n");
  const std::vector<std::pair<Words, std::string>> cases = {
      {crashing, "fossilstat failures bad"},
      {{"export", "bad"}, "fossilstat failures bad"},
      {{"report", "bad", "bad"}, "fossilstat failures bad"},
      {{"report", "bad", "bad", "--format", "html"}, "\"databaseFlag\":\""},
      {{"runs", "bad"}, "--env TEST_FAULTS=crash=3"},
      {{"failures", "unheard-of"}, "fossilstat runs"},
      {{"history", "--branch", "none"}, "fossilstat runs"},
  };
  for (const auto& [words, command] : cases) {
    const CommandResult result = call(words + Words{"--db", "other.db"});
    EXPECT_CONTAINS(result.out + result.err, command + " --db other.db");
  }
}

TEST_F(RunCommands, TheDefaultStoreLiesBesideTheConfiguration) {
  write_file(folder_ / "fossilstat.toml", "jobs = 1\n");
  std::filesystem::create_directories(folder_ / "src/amd");
  EXPECT_EQ(run_fossilstat(folder_ / "src/amd", run_words("below"), {{"FOSSILSTAT_CONFIG", ""}}).status, 0);
  EXPECT_EQ(query(open(), "SELECT name FROM runs"), "below\n");
  EXPECT_TRUE(std::filesystem::is_empty(folder_ / "src/amd"));
}

TEST_F(RunCommands, BadUsageNamesItsCause) {
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"rnu"}, "did you mean 'run'"},
      {{"run"}, "usage: fossilstat run NAME PATH"},
      {{"run", "x"}, "name the archives"},
      {{"run", "a.foz", "b.foz"}, "name comes first, but 'a.foz' is a file"},
      {{"run", "./", "a.foz"}, "name comes first, but './' is a folder"},
      {{"merge", "a.foz", "b.db"}, "name comes first"},
      {{"import", "a.foz", "b.csv"}, "name comes first"},
      {{"run", "x", "absent.foz"}, "absent.foz"},
      {{"run", "x", "a.foz", "--compiler", "radvv"}, "did you mean 'radv'"},
      {{"run", "x", "a.foz", "--compiler", "radv", "--disable", "dce"}, "--disable is for the builtin"},
      {{"run", "x", "a.foz", "--no-cach"}, "did you mean '--no-cache'"},
      {{"run", "x", "a.foz", "-j0"}, "--num-threads takes"},
      {{"run", "x", "a.foz", "--shard", "0/4"}, "--shard takes"},
      {{"run", "x", "a.foz", "--env", "A"}, "KEY=VALUE"},
      {{"run", "x", "a.foz", "--memory-limit", "4"}, "--memory-limit takes"},
      {{"run", "x", "a.foz", "--date", "2026-02-30"}, "--date takes"},
      {{"runs", "--db", ""}, "--db names no file"},
      {{"report", "--stats", "Instrs", "a", "b"}, "--stats took all the words after it"},
      {{"rm"}, "name the runs"},
      {{"rm", "--older-than", "3m"}, "--older-than takes"},
      {{"worker"}, "not by hand"},
  };
  for (const auto& [words, message] : cases) {
    const CommandResult result = call(words);
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_CONTAINS(result.err, message);
  }
}

TEST_F(RunCommands, AFolderOfArchivesThatIsTakenAsTheNameIsPointedOut) {
  std::filesystem::create_directory(folder_ / "apps");
  EXPECT_EQ(call(run_words("apps")).err, "");
  write_synthetic_archive(folder_ / "apps/b.foz", synthetic_pipelines(1));
  EXPECT_CONTAINS(call(run_words("apps")).err, "the archives in that folder are not replayed");
  EXPECT_EQ(call(run_words("apps") + Words{"apps", "--force"}).err, "");
}

TEST_F(RunCommands, ARunThatWaitsForAPipeCanBeStopped) {
  ASSERT_EQ(mkfifo((folder_ / "pipe").c_str(), 0600), 0);
  const pid_t pid = start(run_words("run") + Words{folder_ / "pipe"});
  // This returns once the run has opened the other end.
  const FileDescriptor writer(::open((folder_ / "pipe").c_str(), O_WRONLY | O_CLOEXEC));
  kill(pid, SIGTERM);
  EXPECT_TRUE(eventually([&] { return !is_alive(pid); }));
  stop(pid, SIGKILL);
}

TEST_F(RunCommands, RepeatingARunKeepsItsDateAndVerdict) {
  const std::string state =
      "SELECT substr(date, 1, 10) = '2020-01-02', ifnull(passed_gate, 'none') FROM runs ORDER BY date";
  call(run_words("night") + Words{"--date", "2020-01-02", "--branch", "main"});
  open().record_verdict("night", true);
  call(run_words("night") + Words{"--keep-asm"});
  EXPECT_EQ(query(open(), state, 2), "1|1\n");
  call(run_words("night") + Words{"--no-cache"});
  EXPECT_EQ(query(open(), state, 2), "1|1\n");
  call(run_words("night") + Words{"--commit", "abc"});
  EXPECT_EQ(query(open(), state, 2), "1|1\n0|none\n");
}

TEST_F(RunCommands, AnExportedDriverVariableIsPartOfTheCommandThatRepeatsARun) {
  run_fossilstat(folder_.path(), run_words("run"), {{"TEST_BIAS", "3"}});
  EXPECT_CONTAINS(call({"runs", "run"}).out, " --env TEST_BIAS=3");
  EXPECT_CONTAINS(call(run_words("run") + Words{"--env", "TEST_BIAS=3"}).out, "100 reused");
}

TEST_F(RunCommands, AReportSaysWhenBothRunsHadOneCompiler) {
  call(run_words("before"));
  call(run_words("forgot"));
  call(run_words("after") + Words{"--env", "TEST_BIAS=1"});
  EXPECT_CONTAINS(call({"report", "before", "forgot"}).err, "the very same compiler");
  EXPECT_EQ(call({"report", "before", "after"}).err, "");
}

TEST_F(RunCommands, AnOlderWorkerIsSpokenToInItsOwnVersion) {
  const auto run = [&](const std::string& name, Environment variables) {
    variables["OLD_TOKEN"] = "swordfish";
    const Words words = {"run", name, "a.foz", "-j2", "--worker", source_folder() / "replay/tests/version_1_worker.py"};
    return run_fossilstat(folder_.path(), words + Words{"--keep-asm"}, variables).out;
  };
  EXPECT_CONTAINS(run("plain", {}), "100 compiled");
  EXPECT_CONTAINS(run("again", {}), "100 reused");
  EXPECT_CONTAINS(run("turned", {{"OLD_KNOB", "9"}}), " 0 reused");
  EXPECT_EQ(query(open(), "SELECT total FROM totals ORDER BY run"), "700\n700\n900\n");
  EXPECT_EQ(open().assembly("plain", {"a.foz", 1}), std::vector<std::string>{"s_endpgm"});
  EXPECT_LACKS(read_file(folder_ / "fossilstat.db"), "swordfish");
}

TEST_F(RunCommands, MergeSaysWhenItTakesShardsOfAnotherName) {
  for (const char* index : {"1", "2"})
    call(run_words("monday") + Words{"--shard", index + std::string("/2"), "--db", index, "--date", "2020-01-06"});
  EXPECT_EQ(call({"merge", "monday", "1", "2"}).err, "");
  EXPECT_CONTAINS(call({"merge", "tuesday", "1", "2"}).err, "its 'monday' of 2020-01-06");
}

TEST_F(RunCommands, EveryCommandHasHelpWithAnExample) {
  int commands = 0;
  const std::string overview = call({"--help"}).out;
  const std::string manual = call({"--manual"}).out;
  for (const std::string_view line : split(overview, '\n')) {
    if (!line.starts_with("  ")) continue;
    const std::string name(split(trim(line), ' ').front());
    const std::string help = call({name, "--help"}).out;
    EXPECT_CONTAINS(help.substr(help.find("Examples:")), "fossilstat " + name);
    EXPECT_CONTAINS(manual, ".SS fossilstat " + name + " ");
    ++commands;
  }
  EXPECT_GE(commands, 19);
}

TEST_F(RunCommands, CompletionOffersCommandsOptionsChoicesAndRuns) {
  call(run_words("before") + Words{"--db", "other.db"});
  EXPECT_EQ(call({"--complete", "ru"}).out, "run\nruns\n");
  EXPECT_EQ(call({"--complete", "run", "x", "--no-c"}).out, "--no-cache\n");
  EXPECT_EQ(call({"--complete", "run", "--compiler", "rad"}).out, "radv\nradeonsi\n");
  EXPECT_EQ(call({"--complete", "report", "--db", "other.db", "b"}).out, "before\n*\n");
  EXPECT_EQ(call({"--complete", "report", "b"}).out, "*\n");
  const std::string script =
      R"(. "$0"; COMP_WORDS=(fossilstat fail); COMP_CWORD=1; _fossilstat "$1"; echo "${COMPREPLY[@]}")";
  const Words bash = {"bash", "-c", script, source_folder() / "cli/completion/fossilstat.bash",
                      build_folder() / "fossilstat"};
  EXPECT_EQ(run_command({.arguments = bash}).out, "failures\n");
}

TEST_F(RunCommands, MergingNeverGivesShardsAnotherCommit) {
  for (const std::string index : {"1", "2"})
    call(run_words("part") + Words{"--shard", index + "/2", "--db", index, "--commit", "abc1"});
  EXPECT_CONTAINS(call({"merge", "tonight", "1", "2", "--commit", "def2"}).err, "is of commit abc1, not def2");
  EXPECT_EQ(call({"merge", "tonight", "1", "2", "--commit", "abc123"}).status, 0);
  EXPECT_EQ(open().get("tonight").tags.commit, "abc123");
}

TEST_F(RunCommands, PruningKeepsRecentRunsAndEachBranchsBaseline) {
  for (const char* date : {"2020-01-01", "2020-01-02", "2020-01-03"})
    call(run_words(date) + Words{"--date", date, "--branch", "main"});
  call(run_words("today"));
  for (const char* name : {"2020-01-01", "2020-01-02"}) open().record_verdict(name, true);
  EXPECT_EQ(call({"rm", "--older-than", "30d"}).out, "removed '2020-01-01'\nremoved '2020-01-03'\n");
  EXPECT_EQ(query(open(), "SELECT name FROM runs ORDER BY date"), "2020-01-02\ntoday\n");
}

TEST_F(RunCommands, TwoRunsShareADatabaseWhileItIsRead) {
  const auto slow_run = [&](const std::string& bias) {
    return call(run_words(bias) + Words{"--env", "TEST_DELAY=25000", "--env", "TEST_BIAS=" + bias});
  };
  std::future<CommandResult> one = std::async(std::launch::async, slow_run, "1");
  std::future<CommandResult> two = std::async(std::launch::async, slow_run, "2");
  EXPECT_EQ(call(run_words("quick")).err, "");
  EXPECT_EQ(call({"report", "quick", "quick"}).status, 0);
  EXPECT_EQ(one.get().err, "");
  EXPECT_EQ(two.get().err, "");
  EXPECT_EQ(
      query(open(), "SELECT sum(value) FROM statistics WHERE statistic = 'Instructions' GROUP BY run ORDER BY run"),
      "5150\n5250\n5050\n");
}

// FOSSILSTAT_KILLS sets the number of rounds.
TEST_F(RunCommands, KillsAtRandomMomentsLeaveEveryFinishedRunWhole) {
  constexpr uint32_t count = 3000;
  write_synthetic_archive(folder_ / "a.foz", synthetic_pipelines(count));
  for (const char* index : {"1", "2"})
    call(run_words("part") + Words{"--shard", index + std::string("/2"), "--db", index});
  call(run_words("first"));
  write_file(folder_ / "a.csv", call({"export", "first"}).out);
  const std::vector<Words> commands = {run_words("victim") + Words{"--force", "--no-cache"},
                                       {"import", "victim", folder_ / "a.csv", "--force"},
                                       {"merge", "victim", folder_ / "1", folder_ / "2", "--force"},
                                       {"rm", "victim"}};
  const char* setting = std::getenv("FOSSILSTAT_KILLS");
  const int wanted = setting != nullptr ? parse_number<int>(setting).value_or(0) : 12;
  std::mt19937 random(3);
  for (int kills = 0; kills < wanted;) {
    // A whole run of the command tells how long it takes, and leaves something for the next to replace or remove.
    const Words& command = commands[kills % commands.size()];
    call(commands[1]);
    const auto begin = std::chrono::steady_clock::now();
    ASSERT_EQ(call(command).status, 0) << command[0];
    const auto microseconds =
        std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - begin);
    call(commands[1]);

    const pid_t pid = start(command);
    usleep(random() % microseconds.count());
    if (stop(pid, SIGKILL) == SIGKILL) ++kills;
    const Store store = open();
    ASSERT_EQ(query(store, "PRAGMA integrity_check"), "ok\n");
    ASSERT_TRUE(store.get("first").finished);
    for (const RunInfo& run : store.runs()) {
      if (!run.finished) continue;
      const RunTable table = store.load(run.name, true);
      uint64_t sum = 0;
      for (size_t row = 0; row < table.shaders.size(); ++row) sum += table.columns.at(0).bits(row);
      ASSERT_EQ(sum, count * (count + 1) / 2) << run.name << " after " << command[0];
    }
  }
}

}  // namespace
}  // namespace fossilstat
