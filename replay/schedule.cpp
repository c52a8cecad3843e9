#include "replay/schedule.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace fossilstat {
namespace {

void order_tasks(std::vector<ScheduledTask>& tasks) {
  const auto group_of = [](const ScheduledTask& task) { return uint64_t{task.archive} << 32 | task.anchor; };
  std::unordered_map<uint32_t, double> archive_costs;
  std::unordered_map<uint64_t, double> longest_in_group;
  for (const ScheduledTask& task : tasks) {
    archive_costs[task.archive] += task.cost;
    double& longest = longest_in_group[group_of(task)];
    longest = std::max(longest, task.cost);
  }
  std::vector<std::tuple<bool, double, uint32_t, double, uint32_t, size_t>> ranks;
  ranks.reserve(tasks.size());
  for (const ScheduledTask& task : tasks) {
    ranks.emplace_back(!task.urgent, -archive_costs[task.archive], task.archive, -longest_in_group[group_of(task)],
                       task.anchor, ranks.size());
  }
  std::ranges::sort(ranks);
  std::vector<ScheduledTask> ordered;
  ordered.reserve(tasks.size());
  for (const auto& rank : ranks) ordered.push_back(tasks[std::get<5>(rank)]);
  tasks = std::move(ordered);
}

}  // namespace

Schedule::Schedule(std::vector<ScheduledTask> tasks, size_t seats)
    : tasks_(std::move(tasks)), cost_before_{0}, ranges_(seats), last_cost_(seats) {
  order_tasks(tasks_);
  for (const ScheduledTask& task : tasks_) cost_before_.push_back(cost_before_.back() + task.cost);
}

Schedule::Range Schedule::fresh_archive() {
  const size_t begin = first_fresh_;
  const auto part_of = [&](size_t task) { return std::pair(tasks_[task].urgent, tasks_[task].archive); };
  while (first_fresh_ < tasks_.size() && part_of(first_fresh_) == part_of(begin)) ++first_fresh_;
  return {begin, first_fresh_};
}

Schedule::Range Schedule::steal() {
  const auto rank = [&](const Range& range) { return std::pair(cost_of(range), range.end - range.begin); };
  Range& victim = *std::ranges::max_element(ranges_, {}, rank);
  if (victim.begin == victim.end) return {};
  // The thief takes the front, where the long tasks are: it is free now, and the victim is not.
  const double half = cost_before_[victim.begin] + cost_of(victim) / 2;
  const auto split = std::lower_bound(cost_before_.begin() + static_cast<ptrdiff_t>(victim.begin) + 1,
                                      cost_before_.begin() + static_cast<ptrdiff_t>(victim.end), half);
  const Range taken{victim.begin, static_cast<size_t>(split - cost_before_.begin())};
  victim.begin = taken.end;
  return taken;
}

std::optional<ScheduledTask> Schedule::next(size_t seat, bool ahead) {
  Range& range = ranges_[seat];
  // A task that waits behind another is out of the other workers' reach, so both must be short.
  const double short_cost = total_cost() / static_cast<double>(ranges_.size() * 200);
  if (ahead && last_cost_[seat] > short_cost) return std::nullopt;
  if (range.begin == range.end) range = fresh_archive();
  if (range.begin == range.end && !ahead) range = steal();
  if (range.begin == range.end || (ahead && tasks_[range.begin].cost > short_cost)) return std::nullopt;
  last_cost_[seat] = tasks_[range.begin].cost;
  return tasks_[range.begin++];
}

}  // namespace fossilstat
