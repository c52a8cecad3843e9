#include "replay/machine.h"

#include <gtest/gtest.h>

namespace fossilstat {
namespace {

class Cgroups : public testing::Test {
 protected:
  void put(const Path& name, const std::string& text) const {
    create_directories((root_ / name).parent_path());
    write_file(root_ / name, text + "\n");
  }
  std::pair<uint64_t, uint64_t> limits() const {
    const CgroupLimits found = cgroup_limits(root_.path());
    return {found.cores, found.memory_bytes};
  }

  using Pair = std::pair<uint64_t, uint64_t>;
  TemporaryFolder root_;
};

TEST_F(Cgroups, Version2TakesTheTightestAncestor) {
  EXPECT_EQ(limits(), Pair(UINT64_MAX, UINT64_MAX));
  put("proc/self/cgroup", "0::/ci.slice/job:1");
  put("proc/self/mountinfo", "35 24 0:30 / /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate");
  put("sys/fs/cgroup/ci.slice/job:1/cpu.max", "max 100000");
  put("sys/fs/cgroup/ci.slice/job:1/memory.max", "max");
  put("sys/fs/cgroup/other.slice/memory.max", "1");
  EXPECT_EQ(limits(), Pair(UINT64_MAX, UINT64_MAX));
  put("sys/fs/cgroup/ci.slice/cpu.max", "250000 100000");
  put("sys/fs/cgroup/ci.slice/job:1/memory.max", "8000");
  EXPECT_EQ(limits(), Pair(3, 8000));
  put("sys/fs/cgroup/ci.slice/job:1/cpu.max", "20000 100000");
  put("sys/fs/cgroup/memory.high", "5000");
  EXPECT_EQ(limits(), Pair(1, 5000));
}

TEST_F(Cgroups, Version1FindsEachControllerBelowItsMount) {
  put("proc/self/cgroup", "5:cpuset:/\n4:memory:/box\\x2d1/inner\n3:cpu,cpuacct:/box\\x2d1\n0::/");
  put("proc/self/mountinfo",
      "37 36 0:33 /box\\134x2d1 /my\\040groups/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
      "38 36 0:34 /box\\134x2d1 /my\\040groups/memory rw - cgroup cgroup rw,memory\n"
      "39 36 0:34 /neighbour /neighbour rw - cgroup cgroup rw,memory");
  put("my groups/cpu/cpu.cfs_quota_us", "-1");
  put("my groups/cpu/cpu.cfs_period_us", "50000");
  put("my groups/memory/inner/memory.limit_in_bytes", "9223372036854771712");
  put("my groups/memory/memory.limit_in_bytes", "4096");
  put("neighbour/memory.limit_in_bytes", "1");
  EXPECT_EQ(limits(), Pair(UINT64_MAX, 4096));
  put("my groups/cpu/cpu.cfs_quota_us", "200000");
  EXPECT_EQ(limits(), Pair(4, 4096));
}

TEST_F(Cgroups, TheDefaultsStayWithinThemAndTheUsersChoiceStands) {
  const CgroupLimits small{.cores = 1, .memory_bytes = 400 << 20};
  EXPECT_EQ(settled({}, small).jobs, 1U);
  EXPECT_EQ(settled({}, small).memory_bytes, 300U << 20);
  EXPECT_EQ(settled({.jobs = 3}, small).jobs, 3U);
  EXPECT_EQ(settled({.memory_bytes = 1 << 30}, small).memory_bytes, 1U << 30);
}

}  // namespace
}  // namespace fossilstat
