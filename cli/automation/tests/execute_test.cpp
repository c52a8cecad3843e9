#include "cli/automation/tests/project.h"

namespace fossilstat::cli {
namespace {

class Execute : public ToyProject {
 protected:
  using Words = std::vector<std::string>;

  Execute() { replay("before", {}); }

  void replay(const std::string& name, const Words& variables, const std::string& corpus = "game.foz") const {
    Words arguments = {"run", name, folder_ / corpus, "--force"};
    for (const std::string& variable : variables) arguments.insert(arguments.end(), {"--env", variable});
    fossilstat(arguments);
  }

  std::string markdown() const { return fossilstat({"report", "before", "after", "--format", "markdown"}).out; }
};

TEST_F(Execute, EveryChangedShaderGetsOneVerdict) {
  replay("after", {"TOY_SHY=1", "TOY_FICKLE=2", "TOY_MUTE=4", "TOY_HASTY=5", "TOY_WRONG=7", "TOY_HURT=12"});
  const std::string text = fossilstat({"execute", "before", "after", "-j3"}, 1).out;
  EXPECT_TRUE(text.starts_with("12 changed shaders: 5 same, 0 close, 2 differ, 1 unsafe, 4 with no verdict\n")) << text;
  EXPECT_CONTAINS(text, "evidence, not proof");
  EXPECT_CONTAINS(text, "game/0000000000000005/cs is unsafe: ");
  EXPECT_CONTAINS(text, "game/0000000000000007/cs differs: ");
  EXPECT_CONTAINS(text, "global_store_dword");
  EXPECT_CONTAINS(text, "2 with no verdict: the new compiler gives no code (such as game/0000000000000003/cs)");
  EXPECT_CONTAINS(text, "1 with no verdict: the new compiler gave another result than it did in its run");
  EXPECT_CONTAINS(text, "1 with no verdict: asked for its code, the new compiler crashed");

  // A crash may pass, so only that pipeline is tried again.
  const CommandResult again = fossilstat({"execute", "before", "after"}, 1);
  EXPECT_EQ(again.out, text);
  EXPECT_CONTAINS(again.err, "compiled 1 pipeline again on each side, and ran 0 pairs");
  EXPECT_CONTAINS(fossilstat({"execute", "before", "after", "--json"}, 1).out,
                  "\"same\": 5,\n    \"close\": 0,\n    \"differs\": 2,\n    \"unsafe\": 1,\n    \"no_verdict\": 4");
  EXPECT_CONTAINS(fossilstat({"execute", "before", "after", "000000000000000c"}).out, "1 changed shader: 1 same");
  EXPECT_CONTAINS(fossilstat({"execute", "before", "after", "0000000000000003"}, 2).err, "not one changed shader");
  EXPECT_CONTAINS(markdown(), "**Executed 12 changed shaders: 5 same") << "a part does not replace the whole";
  EXPECT_CONTAINS(fossilstat({"report", "before", "after", "--format", "json"}).out,
                  R"("execution": {"same": 5, "close": 0, "differs": 2, "unsafe": 1, "no_verdict": 4, "only": null})");
}

TEST_F(Execute, NothingIsCompiledOrRunTwice) {
  create_directory(folder_ / "twins");
  for (const char* name : {"one.foz", "two.foz"}) copy_file(folder_ / "game.foz", folder_ / "twins" / name);
  replay("before", {}, "twins");
  replay("after", {"TOY_HURT=3"}, "twins");
  const CommandResult first = fossilstat({"execute", "before", "after"});
  EXPECT_CONTAINS(first.out, "6 changed shaders: 6 same");
  EXPECT_CONTAINS(first.err, "compiled 3 pipelines again on each side, and ran 3 pairs");
  EXPECT_CONTAINS(fossilstat({"execute", "before", "after"}).err, "compiled 0 pipelines again on each side, and ran 0");

  replay("after", {"TOY_HURT=4"}, "twins");
  EXPECT_LACKS(markdown(), "Executed");
  remove(folder_ / "twins/one.foz");
  const CommandResult next = fossilstat({"execute", "before", "after"});
  EXPECT_CONTAINS(next.err, "compiled 4 pipelines again on each side, and ran 1 pair ");
  EXPECT_CONTAINS(next.out, "4 with no verdict: one.foz is no longer in");

  fossilstat({"rm", "after"});
  copy_file(folder_ / "game.foz", folder_ / "twins/one.foz");
  replay("after", {"TOY_HURT=4"}, "twins");
  EXPECT_CONTAINS(fossilstat({"execute", "before", "after"}).err, "ran 4 pairs") << "rm takes the verdicts too";
}

TEST_F(Execute, SaysWhatItCannotDo) {
  EXPECT_CONTAINS(fossilstat({"execute", "before", "before"}).out, "0 changed shaders");
  fossilstat({"run", "older", "--compiler", "radv", "--gpu", "polaris10"});
  EXPECT_CONTAINS(fossilstat({"execute", "before", "older"}, 2).err,
                  "cannot execute 'older', a run of radv for polaris10");
  fossilstat({"export", "before", "-o", "before.csv"});
  EXPECT_CONTAINS(fossilstat({"execute", "before.csv", "before"}, 2).err, "came from a file");
}

TEST_F(Execute, AMiscompileThatLooksLikeAGainIsBadNewsEverywhere) {
  replay("after", {"TOY_WRONG=2"});
  EXPECT_LACKS(fossilstat({"gate", "before", "after"}).out, "execute");
  const std::string failed = fossilstat({"gate", "before", "after", "--execute", "--junit", "gate.xml"}, 1).out;
  EXPECT_CONTAINS(failed, "FAIL     code, execute: 2 changed shaders: 0 same, 0 close, 2 differ");
  EXPECT_CONTAINS(read_file(checkout_ / "gate.xml"), "game/0000000000000002/cs differs");
  EXPECT_CONTAINS(markdown(), "- game/0000000000000001/cs differs");

  const auto gate_by_policy = [&](const std::string& accepted, int status) {
    write_file(
        folder_ / "policy.toml",
        fmt::format("execute = true\n[[accept]]\ncheck = 'execute'\nshader = '{}'\nreason = 'known'\n", accepted));
    fossilstat({"gate", "before", "after", "--policy", folder_ / "policy.toml"}, status);
  };
  gate_by_policy("game/*1/cs", 1);
  gate_by_policy("game/*/cs", 0);

  const std::string reduced = fossilstat({"reduce", "before", "after", "0000000000000002", "-o", "wrong.foz"}).out;
  EXPECT_CONTAINS(reduced, "\ncs differs: ");
  EXPECT_CONTAINS(fossilstat({"reduce", "before", "after", "0000000000000003", "-o", "right.foz"}, 2).err,
                  "neither differs nor is unsafe");
}

TEST_F(Execute, NoVerdictAtAllIsNoPass) {
  replay("after", {"TOY_HELP=2", "TOY_MUTE=2"});
  EXPECT_CONTAINS(fossilstat({"gate", "before", "after", "--execute", "--no-record"}, 1).out, "not one changed shader");
  EXPECT_LACKS(markdown(), "Executed");
  fossilstat({"ab", "--no-build", "--after-env", "TOY_HELP=2", "--env", "TOY_MUTE=2", "--execute"}, 2);
}

// Whatever is printed, all that changed must have been judged, and found right.
void expect_clean_execution(std::vector<std::string> arguments) {
  const TemporaryFolder folder;
  arguments.insert(arguments.begin(), {"ab", "--execute", "--corpus", build_folder() / "samples/post.foz"});
  const CommandResult result = run_fossilstat(folder.path(), arguments);
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_CONTAINS(result.out, " 0 differ, 0 unsafe, 0 with no verdict");
  EXPECT_CONTAINS(result.out, "of the changed instructions ran");
}

TEST(ExecuteSamples, TheBuiltinPassesKeepWhatShadersDo) {
  expect_clean_execution({"--compiler", "builtin", "--before-disable", "contract,omod-copy-prop,branch-removal"});
}

TEST(ExecuteSamples, SoDoesTheSchedulerOfRadv) {
  expect_clean_execution({"--compiler", "radv", "--before-env", "ACO_DEBUG=nosched", "-j1"});
}

}  // namespace
}  // namespace fossilstat::cli
