#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <random>

#include "core/remarks.h"
#include "core/secrets.h"
#include "core/tests/support.h"
#include "replay/triage/diagnosis.h"
#include "replay/triage/output.h"
#include "replay/triage/pipeline_name.h"

namespace fossilstat {
namespace {

std::string reason_after(const std::string& output, const std::string& ending = "SIGABRT (Aborted)") {
  Outcome outcome{Status::Crashed, ending, output};
  Symbols symbols;
  diagnose_crash(outcome, {}, symbols);
  EXPECT_EQ(outcome.detail, output);
  return outcome.reason.substr(ending.size());
}

TEST(LastWords, NameTheCauseWithoutFolders) {
  for (const std::string folder : {"../src/", "/home/a b/base/src/", ""}) {
    EXPECT_EQ(
        reason_after("x\nprog: " + folder + "a.cpp:12: void n::f(T) [with T = int]: Assertion `a / b > 'c'' failed.\n"),
        ": assertion `a / b > 'c'' failed at a.cpp:12");
  }
  EXPECT_EQ(reason_after("p: a.c:7: " + std::string(100'000, 'T') + ": Assertion `x' failed."),
            ": assertion `x' failed at a.c:7");
  EXPECT_EQ(reason_after("NIR validation failed after nir_opt_if\nshader\np: v.c:1: f: Assertion `0' failed."),
            ": NIR validation failed after nir_opt_if");
  EXPECT_EQ(reason_after("thread '<unnamed>' panicked at ../nak/ir.rs:88:9:\nno"), ": panic at ir.rs:88");
  EXPECT_EQ(reason_after("LLVM ERROR: Cannot select: 0x5581: i32 = add"), ": LLVM ERROR: Cannot select");
  EXPECT_EQ(reason_after("SUMMARY: AddressSanitizer: heap-use-after-free ../a/b.c:5 in f", "exit status 1"),
            ": a sanitizer's error at b.c:5");
  EXPECT_EQ(reason_after("only chatter"), "");
  EXPECT_EQ(reason_after("NIR validation failed after x", "SIGSEGV (Segmentation fault)"), "");
}

TEST(FunctionNames, LoseParametersTemplatesAndClones) {
  EXPECT_EQ(plain_function_name("nir_opt_if.part.0"), "nir_opt_if");
  EXPECT_EQ(plain_function_name("f"), "f");
  EXPECT_EQ(plain_function_name("_ZN3aco12_GLOBAL__N_14emitIiEEvPNS_7ProgramE.cold"), "aco::emit");
  EXPECT_EQ(plain_function_name("_ZNKSt6vectorIiSaIiEEixEm"), "std::vector::operator[]");
  EXPECT_EQ(plain_function_name("_ZNK3aco4TempltES0_"), "aco::Temp::operator<");
  EXPECT_EQ(plain_function_name("_ZZN3aco5spillEvENKUliE_clEi"), "aco::spill::{lambda#1}::operator()");
}

TEST(Output, NoCutShowsAPartOfASecretOrSplitsALetter) {
  std::mt19937 random(5);
  const Environment secrets = {{"KEY", "QQQQQQQQ\nQQQQQQQQ\nQQQQQQQQQQQ"}};
  for (int round = 0; round < 20; ++round) {
    std::string printed = "start";
    for (const size_t size = random() % 700'000; printed.size() < size;)
      printed += random() % 2 == 0 ? secrets.at("KEY") : round % 2 == 0 ? "ééééééééééééééééééééé" : "a line\n";
    const FileDescriptor file(memfd_create("output", 0));
    write_all(file.get(), printed + "end\n", "output");
    const size_t limit = 100'000 + random() % 100'000;
    free_unread_output(file.get(), limit);
    const std::string kept = fit_output(censored(read_output(file.get(), limit), secrets), limit);
    ASSERT_LE(kept.size(), limit);
    ASSERT_EQ(kept.find_first_of(std::string("Q\0", 2)), std::string::npos);
    ASSERT_EQ(std::ranges::count(kept, '\xc3'), std::ranges::count(kept, '\xa9'));
    ASSERT_TRUE(printed.size() > limit || kept == censored(printed, secrets) + "end");
  }
}

TEST(Output, AFloodIsFreedButForItsEnds) {
  const FileDescriptor file(memfd_create("output", 0));
  write_all(file.get(), "start" + std::string(20 << 20, 'x') + "end", "output");
  const std::string before = read_output(file.get(), kept_output);
  free_unread_output(file.get(), kept_output);
  struct stat status {};
  fstat(file.get(), &status);
  EXPECT_LT(status.st_blocks * S_BLKSIZE, 8 << 20);
  EXPECT_TRUE(read_output(file.get(), kept_output) == before);
}

TEST(Remarks, AreAlikeButForNumbersAndFoldersAndPutComplaintsFirst) {
  RemarkTally tally;
  tally.add("b.foz", 1, "took 12 ms for 0xff at deadbeefcafe\ntook 3 ms for 0x1 at 0123abcd");
  tally.add("a.foz", 2, "took 7 ms for 0x2 at abcdef01\n\nError in /base/x.c:10\n  v_add_f32   v12");
  tally.add("a.foz", 3, "took 7 ms for 0x2 at abcdef01\nError in ../work/x.c:14\n\tv_add_f32 v3");
  const std::vector<Remark> remarks = tally.remarks();
  ASSERT_EQ(remarks.size(), 2U);
  EXPECT_EQ(remarks[0].text, "Error in x.c:N v_add_f32 vN");
  EXPECT_EQ(remarks[1].text, "took N ms for N at N");
  EXPECT_EQ(remarks[1].pipelines, 3U);
  EXPECT_EQ(pipeline_name({remarks[1].archive, remarks[1].hash}), "a/0000000000000002");
}

TEST(PipelineNames, AreTakenAsReportsPrintThem) {
  const std::vector<PipelineKey> keys = {{"apps/game.1f2e.foz", 0x04abc4daaa217f04},
                                         {"old/apps/game.foz.zst", 0x04abc4daaa217f04},
                                         {"apps/game.1f2e.foz", 0x04ab000000000001},
                                         {"gl/a b/1.shader_test", 7}};
  for (const char* name : {"apps/game/04abc4daaa217f04/fs", "apps/game/04abc4daaa217f04 FS", " 0x04ABC", "game/04abc4",
                           "fossils/apps/game/04abc4/vs_gs#2", "4abc4daaa217f04", "apps/game.1f2e.foz/04abc4/cs"})
    EXPECT_EQ(find_pipeline(keys, name, "it"), 0U) << name;
  EXPECT_EQ(find_pipeline(keys, "gl/a b/1.shader_test FS", "it"), 3U);
  for (size_t i = 0; i < keys.size(); ++i) EXPECT_EQ(find_pipeline(keys, pipeline_name(keys[i]), "it"), i);
  EXPECT_CONTAINS(error_of([&] { find_pipeline(keys, "apps/game/04ab", "it"); }), "2 pipelines start with");
  for (const char* name : {"", "other/04abc4", "gl/a b/1.shader_test/99", "zebra"})
    EXPECT_CONTAINS(error_of([&] { find_pipeline(keys, name, "it"); }), "it: no pipeline");
}

}  // namespace
}  // namespace fossilstat
