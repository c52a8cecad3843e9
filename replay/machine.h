#pragma once

#include <cstdint>

#include "core/file.h"
#include "replay/replay.h"

// How much of this machine a run may use.
namespace fossilstat {

struct CgroupLimits {
  uint64_t cores = UINT64_MAX;  // a quota of CPU time, rounded up
  uint64_t memory_bytes = UINT64_MAX;
};

// The tightest limits of this process's control groups and their ancestors, in both versions of cgroups.
// `root` holds proc/ and the mounts.
CgroupLimits cgroup_limits(const Path& root = "/");

// Fills in what `limits` leaves to the machine, and allows no more jobs than there are file descriptors for.
ReplayLimits settled(ReplayLimits limits, const CgroupLimits& cgroup = cgroup_limits());

}  // namespace fossilstat
