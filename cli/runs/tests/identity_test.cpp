#include <fmt/core.h>

#include "db/fossil/tests/synthetic.h"
#include "db/results/tests/fixtures.h"

namespace fossilstat {
namespace {

// The worker's compiler does `fault_` to the seventh pipeline only.
class Identity : public testing::Test {
 protected:
  using Arguments = std::vector<std::string>;

  Identity() { write_synthetic_archive(folder_ / "a.foz", synthetic_pipelines(10)); }

  CommandResult call(const Arguments& words, const Environment& exported = {}) const {
    return run_fossilstat(folder_.path(), words, exported);
  }
  CommandResult run(const std::string& name, Environment exported = {}, Arguments more = {}) const {
    if (!fault_.empty()) exported["TEST_FAULTS"] = fault_ + "=7";
    more.insert(more.begin(), {"run", name, "a.foz", "-j2", "--worker", build_folder() / "replay/faulty-worker"});
    return call(more, exported);
  }
  bool reuses(const Environment& exported = {}, const Arguments& more = {}) {
    const CommandResult result = run(std::to_string(++runs_), exported, more);
    EXPECT_EQ(result.status, 0) << result.err;
    const bool all = result.out.find(" 10 reused") != std::string::npos;
    if (!all) {
      EXPECT_CONTAINS(result.out, " 0 reused");
    }
    return all;
  }
  void install(int variant, const Path& name) const {
    create_directories((folder_ / name).parent_path());
    write_file(folder_ / name, read_file(build_folder() / fmt::format("replay/libstand-in-{}.so", variant)));
  }

  // All that can be had of the runs "a" and "b".
  std::string everything() const {
    std::string text;
    for (const Arguments& words : std::vector<Arguments>{{"runs", "--json"},
                                                         {"runs", "a", "b"},
                                                         {"failures", "b"},
                                                         {"show", "b", "0000000000000001"},
                                                         {"report", "a", "b", "--format", "markdown"},
                                                         {"report", "a", "b", "--format", "html"},
                                                         {"report", "a", "b", "--format", "json"}}) {
      const CommandResult result = call(words);
      text += result.out + result.err;
    }
    return text + read_file(folder_ / "fossilstat.db");
  }

  TemporaryFolder folder_;
  std::string fault_;
  int runs_ = 0;
};

TEST_F(Identity, WhatTheCompilerNeverReadsStopsNeitherReuseNorAMerge) {
  for (const std::string index : {"1", "2"}) {
    Environment exported;
    for (const char* name : {"INVOCATION_ID", "HOST", "COMMIT", "TOKEN", "MESA_CI_JOB_ID", "ACO_DEBUG", "BIAS"})
      exported[name] = index;
    EXPECT_EQ(reuses(exported, {"--env", "GIVEN=" + index}), index == "2");
    run("night", exported, {"--shard", index + "/2", "--db", index});
  }
  EXPECT_EQ(call({"merge", "night", "1", "2"}).err, "");
  call({"run", "builtin", "a.foz"});
  EXPECT_CONTAINS(call({"run", "builtin", "a.foz", "--env", "ACO_DEBUG=nosched"}).out, " 10 reused");
}

TEST_F(Identity, AVariableThatOnePipelineReadsCounts) {
  fault_ = "ask";
  EXPECT_FALSE(reuses());
  EXPECT_FALSE(reuses({{"late_option", "on"}}));
  EXPECT_FALSE(reuses({{"late_option", ""}}));
  EXPECT_TRUE(reuses({{"late_option", "on"}}));
  EXPECT_TRUE(reuses());
  EXPECT_LACKS(call({"report", "1", "2"}).err, "the very same compiler");
  EXPECT_CONTAINS(call({"report", "2", "4"}).err, "the very same compiler");
  EXPECT_CONTAINS(run("1", {{"late_option", "off"}}).err, "the compiler differs (variable late_option)");
  // These two only reused results, and must pass on what those depend on.
  call({"rm", "1", "2", "3"});
  EXPECT_FALSE(reuses({{"late_option", "off"}}));
  EXPECT_CONTAINS(call({"show", "4", "0000000000000007"}).out, "s0, 9");
  EXPECT_CONTAINS(call({"show", "5", "0000000000000007"}, {{"late_option", "on"}}).out, "s0, 7");
}

TEST_F(Identity, ShardsMergeUnlessTwoSawOneVariableDiffer) {
  const auto merge = [&](const std::string& faults, const std::string& one, const std::string& other) {
    for (const std::string index : {"1", "2"}) {
      remove(folder_ / index);
      run("night", {{"TEST_FAULTS", faults}, {"late_option", index == "1" ? one : other}},
          {"--shard", index + "/2", "--db", index});
    }
    return call({"merge", "night", "1", "2", "--force"}).err;
  };
  EXPECT_CONTAINS(merge("ask=1,ask=2,ask=3,ask=4,ask=5,ask=6", "on", "off"), "variable late_option");
  for (const std::string faults : {"ask=1", "ask=2"}) {
    EXPECT_EQ(merge(faults, "on", "on"), "");
    EXPECT_FALSE(reuses({{"TEST_FAULTS", faults}}));
    EXPECT_TRUE(reuses({{"TEST_FAULTS", faults}, {"late_option", "on"}}));
  }
}

TEST_F(Identity, WhatAPreloadedLibraryReadsBeforeMainCounts) {
  install(1, "shim.so");
  const Arguments preload = {"--env", "LD_PRELOAD=" + (folder_ / "shim.so").native(), "--env",
                             "ASAN_OPTIONS=verify_asan_link_order=0"};
  EXPECT_FALSE(reuses({}, preload));
  EXPECT_FALSE(reuses({{"stand_in_option", "1"}}, preload));
}

TEST_F(Identity, WhatALibraryFindsWithoutGetenvOrThenUnsetsCounts) {
  install(1, "shim.so");
  const Arguments preload = {"--env", "LD_PRELOAD=" + (folder_ / "shim.so").native(), "--env",
                             "ASAN_OPTIONS=verify_asan_link_order=0"};
  EXPECT_FALSE(reuses({}, preload));
  for (const char* name : {"RADV_WALKED", "walked", "consumed"}) EXPECT_FALSE(reuses({{name, "1"}}, preload)) << name;
  EXPECT_TRUE(reuses({{"WALKED", "1"}, {"RADV_OTHER", "1"}}, preload));
}

TEST_F(Identity, WhatOnlyAnotherRunReadDoesNotCount) {
  run("asking", {{"TEST_FAULTS", "ask=7"}, {"late_option", "1"}});
  EXPECT_FALSE(reuses({{"late_option", "2"}}));
  EXPECT_TRUE(reuses({{"late_option", "3"}}));
}

TEST_F(Identity, AFileThatIsNamedWithinAnOptionCounts) {
  fault_ = "option";
  for (const char* content : {"one", "three"}) {
    write_file(folder_ / "gpu.json", content);
    for (const bool again : {false, true}) EXPECT_EQ(reuses({{"TEST_FILE", "fast,file=gpu"}}), again) << content;
  }
}

TEST_F(Identity, ALibraryThatOnePipelineLoadsAndUnloadsCounts) {
  fault_ = "load";
  const Environment exported = {{"TEST_FILE", "late.so"},
                                {"LD_LIBRARY_PATH", (folder_ / "near:").native() + (folder_ / "far").native()}};
  install(1, "far/late.so");
  EXPECT_FALSE(reuses(exported));
  EXPECT_TRUE(reuses(exported));
  install(2, "far/late.so");
  EXPECT_FALSE(reuses(exported));
  EXPECT_LACKS(call({"report", "1", "3"}).err, "the very same compiler");
  install(1, "near/late.so");
  EXPECT_FALSE(reuses(exported));
  EXPECT_TRUE(reuses(exported));
}

TEST_F(Identity, TheFilesThatAVariableNamesCountButALogDoesNot) {
  fault_ = "read";
  create_directory(folder_ / "config");
  for (const char* content : {"one", "two"}) {
    write_file(folder_ / "config/one", content);
    EXPECT_FALSE(reuses({{"TEST_FILE", folder_ / "config"}})) << content;
    EXPECT_TRUE(reuses({{"TEST_FILE", folder_ / "config"}})) << content;
  }
  EXPECT_FALSE(reuses({{"TEST_FILE", "config"}}));
  write_file(folder_ / "config/one", "three");
  EXPECT_FALSE(reuses({{"TEST_FILE", "config"}}));
  EXPECT_TRUE(reuses({{"TEST_FILE", "config"}}));
  fault_ = "write";
  EXPECT_FALSE(reuses({{"TEST_FILE", "./log"}}));
  EXPECT_EQ(read_file(folder_ / "log"), "a line\n");
  EXPECT_TRUE(reuses({{"TEST_FILE", "./log"}}));
  write_file(folder_ / "log", "something else");
  EXPECT_TRUE(reuses({{"TEST_FILE", "./log"}}));
  EXPECT_CONTAINS(call({"report", std::to_string(runs_ - 2), std::to_string(runs_)}).err, "the very same compiler");
}

TEST_F(Identity, NoSecretIsStoredOrShownWhereverItCameFromAndWhoeverReadsIt) {
  write_file(folder_ / "fossilstat.toml", "[env]\nMESA_HARMLESS = \"s3cret-toml\"\n");
  run("a");
  const Environment exported = {{"TEST_FAULTS", "ask=1,tell=7"}, {"FOSSILSTAT_CONFIG", ""},
                                {"KEY", "s3cret-key"},           {"late_option", "s3cret-read"},
                                {"TOLD", "s3cret-printed"},      {"VK_X", "a://u:s3cret@h"}};
  const CommandResult result =
      run("b", exported, {"--env", "RADV_GIVEN=s3cret-given", "--env", "TEST_BIAS=s3cret-bias"});
  EXPECT_EQ(result.status, 1) << result.err;
  const std::string text =
      result.out + result.err + run("a", exported).err + run("c", {}, {"--env", "=s3cret"}).err + everything();
  EXPECT_EQ(text.find("s3cret"), std::string::npos) << text.substr(text.find("s3cret") - 50, 100);
  EXPECT_CONTAINS(text, "it is $TOLD");
  EXPECT_CONTAINS(text, "--env late_option=\"$(printenv late_option)\"");
  const Environment again = {{"late_option", "s3cret-read"}, {"TEST_BIAS", "s3cret-bias"}};
  EXPECT_CONTAINS(call({"show", "b", "0000000000000001"}, again).out, "s0, 12");
}

TEST_F(Identity, ASettingThatAScriptPassesOnStartsTheCompilerAgain) {
  write_file(folder_ / "worker.sh", "#!/bin/sh\nTEST_FAULTS=$MODE late_option=on exec \"$WORKER\"\n");
  permissions(folder_ / "worker.sh", std::filesystem::perms::owner_all);
  const Environment exported = {{"WORKER", build_folder() / "replay/faulty-worker"}};
  call({"run", "a", "a.foz", "--worker", "./worker.sh", "--env", "MODE=ask=7"}, exported);
  EXPECT_CONTAINS(call({"show", "a", "0000000000000007"}, exported).out, "s0, 9");
}

TEST_F(Identity, AStoreOfTheFirstSchemaLosesItsSecretsAndNamesItsGpus) {
  {
    Database database(folder_ / "fossilstat.db", true);
    database.execute(read_file(source_folder() / "db/results/tests/data/version_1.sql"));
    database.execute(R"(
      UPDATE run_record SET name = iif(name = 'monday', 'a', 'b') WHERE name IN ('monday', 'tuesday');
      UPDATE run_record SET info = json_set(info, '$.compiler.device', 'NVK ', '$.compiler.gpu', '', '$.compiler.family', 'nvk',
        '$.compiler.facts."variable NAK_DEBUG"', 'serial',
        '$.compiler.facts."variable NOUVEAU_CHIPSET"', iif(name = 'a', '172', '164'),
        '$.compiler.facts."variable HOST"', 's3cret-host', '$.compiler.facts."variable MESA_CI_X"', 's3cret-ci',
        '$.settings.environment.MESA_CI_X', 's3cret-ci', '$.settings.environment.NAK_DEBUG', 'serial')
      WHERE name IN ('a', 'b');
      UPDATE result SET status = 4, detail = 'on s3cret-host' WHERE id = (SELECT max(id) FROM result))");
  }
  const std::string text = everything();
  EXPECT_EQ(text.find("s3cret"), std::string::npos);
  EXPECT_CONTAINS(text, "NAK_DEBUG=serial");
  EXPECT_EQ(
      query({folder_ / "fossilstat.db", Store::Access::Read}, "SELECT gpu FROM runs WHERE name < 'c' ORDER BY name"),
      "172\n164\n");
}

TEST_F(Identity, ChipsWithOneDeviceNameAreDifferentGpus) {
  run("a", {{"NOUVEAU_CHIPSET", "172"}});
  run("b", {{"NOUVEAU_CHIPSET", "164"}});
  const CommandResult result = call({"gate", "a", "b"});
  EXPECT_EQ(result.status, 2);
  EXPECT_CONTAINS(result.err, "164");
}

}  // namespace
}  // namespace fossilstat
