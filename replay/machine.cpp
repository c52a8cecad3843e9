#include "replay/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "core/text.h"
#include "db/corpus/corpus.h"

namespace fossilstat {
namespace {

std::vector<std::string> lines_in(const Path& file) {
  std::vector<std::string> lines;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// Nothing for "max" and "-1", which set no limit.
std::optional<uint64_t> limit_in(const Path& file, size_t word = 0) {
  std::ifstream stream(file);
  std::string text;
  for (size_t i = 0; i <= word; ++i) stream >> text;
  return stream ? parse_number<uint64_t>(text) : std::nullopt;
}

void tighten(CgroupLimits& limits, const Path& group) {
  const auto take_quota = [&](std::optional<uint64_t> quota, std::optional<uint64_t> period) {
    if (quota && period && *period != 0) limits.cores = std::min(limits.cores, (*quota + *period - 1) / *period);
  };
  take_quota(limit_in(group / "cpu.max"), limit_in(group / "cpu.max", 1));
  take_quota(limit_in(group / "cpu.cfs_quota_us"), limit_in(group / "cpu.cfs_period_us"));
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    limits.memory_bytes = std::min(limits.memory_bytes, limit_in(group / name).value_or(UINT64_MAX));
  }
}

// mountinfo writes a space as \040, and the backslash of systemd's "\x2d" as \134.
Path mounted_path(std::string_view field) {
  std::string text;
  while (!field.empty()) {
    const auto code = field[0] == '\\' ? parse_number<uint8_t>(field.substr(1, 3), 8) : std::nullopt;
    text += code ? static_cast<char>(*code) : field[0];
    field.remove_prefix(std::min<size_t>(code ? 4 : 1, field.size()));
  }
  return text;
}

// Whether a line of mountinfo is the hierarchy of these controllers. That of version 2 names none.
bool is_hierarchy_of(const std::vector<std::string_view>& mount, std::string_view controllers) {
  if (mount.size() < 10) return false;
  const std::string_view type = mount[mount.size() - 3];
  if (controllers.empty()) return type == "cgroup2";
  return type == "cgroup" && std::ranges::count(split(mount.back(), ','), split(controllers, ',').front()) != 0;
}

uint64_t usable_cores() {
  std::array<cpu_set_t, 16> cores{};  // one set ends at 1,024 cores
  const bool known = sched_getaffinity(0, sizeof cores, cores.data()) == 0;
  return known ? CPU_COUNT_S(sizeof cores, cores.data()) : sysconf(_SC_NPROCESSORS_ONLN);
}

uint64_t jobs_within_descriptors(uint64_t jobs) {
  constexpr uint64_t for_each_job = 3;  // reading an archive takes three, and a worker two
  constexpr uint64_t in_passing = 10;
  std::error_code unknown;
  const uint64_t open = std::distance(std::filesystem::directory_iterator("/proc/self/fd", unknown), {});
  const auto taken = [&] { return open + descriptors_for_sources() + in_passing; };
  rlimit limit{};
  if (taken() + jobs * for_each_job > descriptor_limit() && getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
  return std::min(jobs, (descriptor_limit() - std::min(descriptor_limit(), taken())) / for_each_job);
}

}  // namespace

CgroupLimits cgroup_limits(const Path& root) {
  CgroupLimits limits;
  const std::vector<std::string> mounts = lines_in(root / "proc/self/mountinfo");
  for (const std::string& membership : lines_in(root / "proc/self/cgroup")) {
    const std::vector<std::string_view> parts = split(membership, ':');
    if (parts.size() < 3) continue;
    const Path own = membership.substr(parts[0].size() + parts[1].size() + 2);
    for (const std::string& line : mounts) {
      if (line.find(" - cgroup") == std::string::npos) continue;
      const std::vector<std::string_view> mount = split(line, ' ');
      // A container's mount starts at its own group, and not at the top of the hierarchy.
      const Path below = is_hierarchy_of(mount, parts[1]) ? own.lexically_relative(mounted_path(mount[3])) : Path();
      if (below.empty() || *below.begin() == "..") continue;
      Path group = root / mounted_path(mount[4]).relative_path();
      if (below != ".") tighten(limits, group);
      for (const Path& step : below) tighten(limits, group /= step);
    }
  }
  return limits;
}

ReplayLimits settled(ReplayLimits limits, const CgroupLimits& cgroup) {
  const uint64_t wanted = limits.jobs != 0 ? limits.jobs : std::min(usable_cores(), cgroup.cores);
  limits.jobs = std::max<uint64_t>(jobs_within_descriptors(wanted), 1);
  if (limits.memory_bytes == 0) {
    // Few pipelines are huge at one time, so a worker may take more than its share.
    constexpr uint64_t least = uint64_t{4} << 30;
    const uint64_t installed = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    const uint64_t usable = std::min(installed, cgroup.memory_bytes) / 4 * 3;
    limits.memory_bytes = std::min(usable, std::max(least, usable / limits.jobs));
  }
  return limits;
}

}  // namespace fossilstat
