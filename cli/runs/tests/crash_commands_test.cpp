#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <spirv/unified1/spirv.hpp11>

#include "db/fossil/tests/synthetic.h"
#include "db/results/store.h"
#include "replay/triage/reduce/reduction.h"
#include "replay/triage/tests/planted.h"

namespace fossilstat {
namespace {

using Arguments = std::vector<std::string>;

class CrashCommands : public testing::Test {
 protected:
  CrashCommands() { write_synthetic_archive(folder_ / "a.foz", synthetic_pipelines(8)); }

  // gdb must not look for symbols on the network.
  CommandResult call(const Arguments& words, Environment variables = {}) const {
    variables["DEBUGINFOD_URLS"] = "";
    return run_fossilstat(folder_.path(), words, variables);
  }

  CommandResult run(const std::string& name, const std::string& setting, const Path& corpus = "a.foz",
                    const Arguments& more = {}) const {
    Arguments words = {"run",
                       name,
                       corpus,
                       "--worker",
                       driver_worker(),
                       "--env",
                       setting,
                       "--env",
                       "TEST_DRIVER=" + crashing_driver().native()};
    words.insert(words.end(), more.begin(), more.end());
    return call(words);
  }

  nlohmann::json json_of(const Arguments& words) const { return nlohmann::json::parse(call(words).out); }
  reducing::Bundle bundle(const std::string& file) const { return reducing::Bundle(read_file(folder_ / file)); }

  // Makes the run "bad" of a sample archive, in which each pipeline with a dot product crashes. Returns the name of the
  // largest of those, which is extracted as whole.foz.
  std::string plant_crash_in_samples() const {
    run("bad", dot_product_, build_folder() / "samples/lighting.foz");
    std::pair<size_t, std::string> largest;
    const nlohmann::json failures = json_of({"failures", "bad", "--json"});
    for (const auto& pipeline : failures["pipelines"]) {
      const std::string name = "lighting/" + pipeline["pipeline"].get<std::string>();
      call({"extract", "bad", name, "-o", "whole.foz"});
      largest = std::max(largest, {bundle("whole.foz").spirv_bytes(), name});
    }
    call({"extract", "bad", largest.second, "-o", "whole.foz"});
    return largest.second;
  }

  // Of the compute pipelines, by hash.
  std::map<uint64_t, uint64_t> instructions_of(const std::string& name) const {
    RunTable table = Store(folder_ / "fossilstat.db", Store::Access::Read).load(name);
    const Column& column = table.columns.at(table.column_index("Instructions"));
    std::map<uint64_t, uint64_t> counts;
    for (const PipelineRow& row : table.pipelines) {
      if (row.type == PipelineType::Compute) counts[row.hash] = column.bits(row.first_shader);
    }
    return counts;
  }

  // Makes the runs "on" and "off".
  std::string pipeline_hurt_by(const std::string& pass) const {
    const std::string samples = build_folder() / "samples/geometry.foz";
    call({"run", "on", samples});
    call({"run", "off", samples, "--disable", pass});
    const std::map<uint64_t, uint64_t> on = instructions_of("on");
    for (const auto& [hash, count] : instructions_of("off")) {
      if (count > on.at(hash)) return fmt::format("{:016x}", hash);
    }
    throw Error("no sample needs the pass {}", pass);
  }

  const std::string dot_product_ = fmt::format("TEST_OPCODE={}", static_cast<unsigned>(spv::Op::OpDot));
  TemporaryFolder folder_;
};

TEST_F(CrashCommands, RunAbAndFailuresGiveEachGroupsLineAndSmallestPipeline) {
  const std::string faults = "TEST_FAULTS=assert=3,assert=5,store=4";
  const CommandResult ab = call({"ab", "--corpus", "a.foz", "--worker", driver_worker(), "--env",
                                 "TEST_DRIVER=" + crashing_driver().native(), "--after-env", faults});
  EXPECT_EQ(ab.status, 1);
  const std::string summary = run("bad", faults).out;
  for (const std::string& text : {ab.err, summary, call({"failures", "bad"}).out}) {
    EXPECT_CONTAINS(text, "2 crashed: SIGABRT (Aborted): assertion `number % 2 == 0' failed at ");
    EXPECT_CONTAINS(text, "/tests/" + planted_line("odd") + "\n        smallest: a/0000000000000003 (");
    EXPECT_CONTAINS(text, "/tests/" + planted_line("store") + "\n        smallest: a/0000000000000004 (");
  }
  const nlohmann::json json = json_of({"failures", "bad", "--json"});
  EXPECT_EQ(json["groups"].size(), 2U);
  EXPECT_EQ(json["groups"][0]["pipelines"], 2);
  EXPECT_EQ(json["groups"][1]["smallest"]["name"], "a/0000000000000004");
  EXPECT_LACKS(json["pipelines"][1]["detail"].get<std::string>(), "-- backtrace --");
  EXPECT_EQ(json["pipelines"][1]["backtrace"][0]["location"], json["groups"][1]["source"]);

  std::filesystem::remove(folder_ / "a.foz");
  EXPECT_CONTAINS(call({"failures", "bad"}).out, "first: a/0000000000000003\n");
}

TEST_F(CrashCommands, AMessageThatOnlyTheLaterRunPrintsIsAWarning) {
  run("quiet", "TEST_FAULTS=");
  EXPECT_CONTAINS(run("one", "TEST_FAULTS=complain=2", "a.foz", {"--verbose"}).err, "aco.cpp:2\n\tbad v2\n");
  run("moved", "TEST_FAULTS=complain=3");
  run("two", "TEST_FAULTS=complain=2,complain=7");
  const std::string message = "ACO ERROR: In file aco.cpp:N bad vN";
  EXPECT_CONTAINS(call({"report", "quiet", "one"}).err, message + " (1 pipeline)");
  EXPECT_CONTAINS(call({"report", "one", "two"}).err, message + " (2 pipelines, was 1)");
  EXPECT_LACKS(call({"report", "one", "moved"}).err, message);
  EXPECT_LACKS(call({"report", "two", "quiet"}).err, message);
  EXPECT_CONTAINS(call({"failures", "two"}).out, "| \tbad v2\n");
  EXPECT_EQ(json_of({"failures", "two", "--json"})["printed"].size(), 2U);
  EXPECT_LACKS(call({"failures", "quiet", "--all"}).out, "printed");
}

TEST_F(CrashCommands, DebugStopsInTheDriverEachTimeItIsRun) {
  run("bad", "TEST_FAULTS=store=4");
  const CommandResult crash =
      call({"debug", "bad", "a/0000000000000004", "--", "-nx", "-batch", "-ex", "run", "-ex", "run"});
  const size_t first = crash.out.find("SIGSEGV");
  EXPECT_NE(crash.out.find("SIGSEGV", first + 1), std::string::npos) << crash.out << crash.err;
  EXPECT_CONTAINS(crash.out, "crashing_driver.cpp:");
  // LeakSanitizer cannot work under a debugger.
  const CommandResult fine = call(
      {"debug", "bad", "5", "--", "-nx", "-batch", "-ex", "set environment LSAN_OPTIONS detect_leaks=0", "-ex", "run"});
  EXPECT_CONTAINS(fine.err, "not a conformant implementation");
  EXPECT_CONTAINS(fine.out, "exited normally");
}

TEST_F(CrashCommands, ReduceShrinksACrashToATenthAndKeepsItsReason) {
  const CommandResult result = call({"reduce", "bad", plant_crash_in_samples() + "/fs", "-o", "small.foz"});
  ASSERT_EQ(result.status, 0) << result.err;
  const reducing::Bundle small = bundle("small.foz");
  EXPECT_LE(small.spirv_bytes() * 10, bundle("whole.foz").spirv_bytes());
  for (const auto& [hash, code] : small.modules()) EXPECT_EQ(reducing::validity_of(code), reducing::Validity::Vulkan);
  EXPECT_CONTAINS(run("small", dot_product_, "small.foz").out, "1 crashed: SIGABRT (Aborted): assertion `number % 2");
}

TEST_F(CrashCommands, AnInterruptedReductionKeepsTheSmallestSoFar) {
  const std::string name = plant_crash_in_samples();
  // It is the last of the steps, so much has been done by then.
  write_file(folder_ / "spirv-reduce", "#!/bin/sh\n[ \"$1\" = --version ] || { kill -INT $PPID; sleep 60; }\n");
  std::filesystem::permissions(folder_ / "spirv-reduce", std::filesystem::perms::owner_all);
  const CommandResult result = call({"reduce", "bad", name, "-o", "small.foz"},
                                    {{"PATH", folder_.path().native() + ":" + current_environment()["PATH"]}});
  EXPECT_CONTAINS(result.err, "interrupted");
  EXPECT_LT(bundle("small.foz").spirv_bytes() * 2, bundle("whole.foz").spirv_bytes());
  EXPECT_CONTAINS(run("small", dot_product_, "small.foz").out, "1 crashed");
}

TEST_F(CrashCommands, ReduceKeepsARegressionOfTheBuiltinCompiler) {
  const std::string hash = pipeline_hurt_by("contract");
  const CommandResult result = call({"reduce", "on", "off", hash, "--stat", "Instrs", "-o", "small.foz"});
  ASSERT_EQ(result.status, 0) << result.err;
  call({"extract", "off", hash, "-o", "whole.foz"});
  EXPECT_LT(bundle("small.foz").spirv_bytes() * 4, bundle("whole.foz").spirv_bytes());
  call({"run", "small-on", "small.foz"});
  call({"run", "small-off", "small.foz", "--disable", "contract"});
  EXPECT_GT(instructions_of("small-off").begin()->second, instructions_of("small-on").begin()->second);
}

TEST_F(CrashCommands, WhatCannotBeReducedIsRefusedAndNothingIsOverwritten) {
  run("bad", "TEST_FAULTS=store=4");
  run("good", "TEST_FAULTS=");
  const std::string capture = read_file(folder_ / "a.foz");
  const std::vector<std::pair<Arguments, std::string>> cases = {
      {{"reduce", "bad", "5", "-o", "out.foz"}, "did not crash, hang or fail"},
      {{"reduce", "bad", "99", "-o", "out.foz"}, "no pipeline 99"},
      {{"reduce", "bad", "4"}, "-o FILE"},
      {{"show", "bad", "0000000000000004/cs"}, "did not compile in 'bad' (crashed: "},
      {{"reduce", "bad", "4", "-o", "a.foz"}, "would overwrite"},
      {{"extract", "bad", "4", "-o", "a.foz"}, "would overwrite"},
      {{"reduce", "good", "bad", "4", "-o", "out.foz"}, "--stat STAT"},
      {{"reduce", "good", "bad", "0000000000000005", "--stat", "Instructions", "-o", "out.foz"}, "did not change"}};
  for (const auto& [words, message] : cases) {
    const CommandResult result = call(words);
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_CONTAINS(result.err, message);
  }
  EXPECT_CONTAINS(call({"reduce", "bad", "4", "-o", "out.foz"}, {{"PATH", "/nonexistent"}}).err, "spirv-tools");
  EXPECT_EQ(read_file(folder_ / "a.foz"), capture);
  EXPECT_FALSE(exists(folder_ / "out.foz"));
}

TEST_F(CrashCommands, ExtractTakesANameOfARunAFolderOrAnArchive) {
  std::filesystem::create_directories(folder_ / "fossils/apps");
  write_synthetic_archive(folder_ / "fossils/apps/game.foz", {{.hash = 0xabc, .number = 1}}, "game");
  write_synthetic_archive(folder_ / "fossils/apps/other.foz", {{.hash = 0xabc, .number = 2}}, "other");
  run("all", "TEST_FAULTS=", "fossils");
  call({"extract", "fossils/apps/other.foz", "abc", "-o", "wanted.foz"});
  for (const char* where : {"all", "fossils", "fossils/apps/other.foz"}) {
    std::filesystem::remove(folder_ / "out.foz");
    const CommandResult result = call({"extract", where, "apps/other/0000000000000abc/cs", "-o", "out.foz"});
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(read_file(folder_ / "out.foz"), read_file(folder_ / "wanted.foz")) << where;
  }
}

}  // namespace
}  // namespace fossilstat
