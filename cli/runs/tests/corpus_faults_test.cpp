#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "core/compression.h"
#include "core/tests/support.h"
#include "core/text.h"
#include "db/fossil/tests/synthetic.h"

namespace fossilstat {
namespace {

// What goes wrong around a sound corpus is never taken for a fact about it.
class CorpusFaults : public testing::Test {
 protected:
  CorpusFaults() {
    create_directories(folder_ / "corpus/deep");
    write_synthetic_archive(folder_ / "corpus/a.foz", synthetic_pipelines(20));
    write_synthetic_archive(folder_ / "corpus/deep/b.foz", synthetic_pipelines(20, 21));
  }

  // `replay NAME` in the script runs the corpus, and `fossilstat` is the program.
  CommandResult shell(const std::string& script) const {
    const std::string functions =
        "fossilstat() { $AS \"$PROGRAM\" \"$@\"; }\n"
        "replay() { name=$1; shift; fossilstat run $name corpus --worker \"${SCRIPT:-$WORKER}\" \"$@\"; }\n";
    return run_command({.arguments = {"bash", "-c", functions + script},
                        .folder = folder_.path(),
                        .environment = {{"PROGRAM", build_folder() / "fossilstat"},
                                        {"WORKER", build_folder() / "replay/faulty-worker"}}});
  }

  void expect_no_job(const std::string& before, const std::string& cause) const {
    for (const char* command : {"replay night", "fossilstat info corpus"}) {
      const CommandResult result = shell(before + "\n" + command);
      EXPECT_EQ(result.status, 2) << before << command;
      EXPECT_CONTAINS(result.err, cause);
      EXPECT_LACKS(result.out, "damaged");
    }
  }

  void compress(const Path& name) const {
    write_file(folder_ / (name.native() + ".zst"), zstd_compress(read_file(folder_ / name), 1));
    remove(folder_ / name);
  }

  TemporaryFolder folder_;
};

TEST_F(CorpusFaults, AnArchiveThatChangesDuringARunEndsItAndSpoilsNoLaterRun) {
  // The crash makes the run start a second worker, by which time it is well under way.
  write_file(folder_ / "worker.sh", "#!/bin/sh\n[ -e started ] && sh ./change\ntouch started\nexec \"$WORKER\"\n");
  ASSERT_EQ(shell("chmod +x worker.sh; cp -p corpus/a.foz sound").status, 0);
  for (const char* change :
       {"dd if=/dev/zero of=corpus/a.foz bs=$(wc -c <sound) count=1 conv=notrunc", "truncate -s 100 corpus/a.foz",
        "cp corpus/deep/b.foz corpus/a.foz", "cp corpus/deep/b.foz new; mv new corpus/a.foz", "rm corpus/a.foz",
        "dd if=/dev/zero of=corpus/a.foz bs=$(wc -c <sound) count=1 conv=notrunc; touch -r sound corpus/a.foz"}) {
    write_file(folder_ / "change", change);
    const std::string start = "cp -p sound corpus/a.foz; export TEST_FAULTS=crash=1,crash=20,crash=21,crash=40\n";
    const CommandResult first = shell(start + "rm -f started fossilstat.db; SCRIPT=./worker.sh replay first -j1");
    EXPECT_EQ(first.status, 2) << change;
    EXPECT_CONTAINS(first.err, "a.foz changed while it was being read");
    EXPECT_CONTAINS(shell("fossilstat runs").out, "UNFINISHED");
    EXPECT_CONTAINS(shell(start + "replay second").out, ": 36 compiled, 4 crashed\n");
  }
}

TEST_F(CorpusFaults, NoRoomToInflateIsNoDamage) {
  write_synthetic_archive(folder_ / "corpus/a.foz", synthetic_pipelines(20, 1, 100'000));
  compress("corpus/a.foz");
  expect_no_job("export TMPDIR=$PWD/absent", "TMPDIR");
  expect_no_job("trap '' XFSZ; ulimit -f 1000", "File too large");
  EXPECT_CONTAINS(shell("replay night").out, ": 40 compiled\n");
}

TEST_F(CorpusFaults, AFileOrFolderThatMayNotBeReadIsNoDamage) {
  const std::string user = geteuid() == 0 ? "AS='setpriv --bounding-set=-dac_override,-dac_read_search'\n" : "";
  if (shell(user + "$AS true").status != 0) GTEST_SKIP() << "root cannot give up its right to read everything here";
  for (const std::string path : {"corpus/a.foz", "corpus/deep"}) {
    expect_no_job(user + "chmod 0 " + path, path + (path.ends_with("deep") ? "" : ": Permission denied"));
    shell("chmod 755 " + path);
  }
}

TEST_F(CorpusFaults, HundredsOfArchivesNeedFewDescriptorsWithAnyNumberOfJobs) {
  for (uint32_t i = 0; i < 200; ++i) {
    const Path name = fmt::format("corpus/{}.foz", i);
    write_synthetic_archive(folder_ / name, synthetic_pipelines(1, 100 + i));
    if (i % 2 == 0) compress(name);
  }
  for (const std::string jobs : {"1", "500"}) {
    const CommandResult result = shell("ulimit -n 64; replay night --no-cache --verify 100 -j " + jobs);
    EXPECT_EQ(result.err, "");
    EXPECT_CONTAINS(result.out, ": 240 compiled\n");
  }
}

}  // namespace
}  // namespace fossilstat
