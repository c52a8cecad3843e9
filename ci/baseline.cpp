#include "ci/baseline.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/results/store.h"

namespace fossilstat::ci {
namespace {

struct BaselineName {
  bool must_have_passed = false;
  std::string branch;
  std::string gpu;
};

// git allows no colon in a branch's name.
BaselineName parse_baseline_name(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, ':');
  if (parts.size() > 3 || parts[1].empty()) {
    throw Error("'{}' names no baseline; write {}:BRANCH or {}:BRANCH:GPU", printable(name), parts[0], parts[0]);
  }
  return {parts[0] == "passed", std::string(parts[1]), parts.size() == 3 ? to_lower(parts[2]) : ""};
}

bool known_to_differ(const std::string& one, const std::string& other) {
  return !one.empty() && !other.empty() && one != other;
}

std::string why_no_baseline(const std::vector<RunInfo>& runs, const std::string& side) {
  const BaselineName name = parse_baseline_name(side);
  std::vector<std::string> branches;
  branches.reserve(runs.size());
  for (const RunInfo& run : runs) branches.push_back(run.tags.branch);
  std::erase(branches, "");
  if (std::ranges::find(branches, name.branch) == branches.end()) {
    return fmt::format("no run was stored with --branch {}{}", printable(name.branch),
                       suggestion(name.branch, branches));
  }
  if (!name.must_have_passed) return "that branch has no earlier whole run for this GPU and compiler";
  return "no earlier run of that branch has passed the gate for this GPU and compiler; 'gate --first-passes' starts "
         "one";
}

RunInfo choose_baseline(const std::vector<RunInfo>& runs, const std::string& side, const RunInfo* other) {
  const std::optional<RunInfo> run = find_baseline(runs, side, other);
  if (!run) throw Error("there is no {}: {}", printable(side), why_no_baseline(runs, side));
  print_note(fmt::format("{} is the run '{}' of {}", side, run->name, format_date(run->tags.date)));
  return *run;
}

}  // namespace

bool is_baseline_name(std::string_view side) { return side.starts_with("passed:") || side.starts_with("latest:"); }

bool is_whole(const RunInfo& run) { return run.finished && !run.partial && run.shard.count == 1; }

std::optional<RunInfo> find_baseline(const std::vector<RunInfo>& runs, std::string_view side, const RunInfo* other) {
  const BaselineName name = parse_baseline_name(side);
  const RunInfo* latest = nullptr;
  std::set<std::string> gpus;
  bool past_other = false;
  for (const RunInfo& run : runs) {
    if (other != nullptr && run.name == other->name) {
      past_other = true;
      continue;
    }
    if (!is_whole(run) || run.tags.branch != name.branch) continue;
    if (name.must_have_passed && run.passed_gate != true) continue;
    if (!name.gpu.empty() && run.compiler.gpu != name.gpu) continue;
    if (other != nullptr) {
      if (name.gpu.empty() && known_to_differ(run.compiler.gpu, other->compiler.gpu)) continue;
      if (known_to_differ(run.compiler.family, other->compiler.family)) continue;
      const bool later = run.tags.date > other->tags.date || (run.tags.date == other->tags.date && past_other);
      if (later) continue;
    }
    if (!run.compiler.gpu.empty()) gpus.insert(run.compiler.gpu);
    if (latest == nullptr || run.tags.date >= latest->tags.date) latest = &run;
  }
  if (gpus.size() > 1) {
    throw Error("{} has runs for {}; name one, as in {}:{}", printable(side),
                join(std::vector(gpus.begin(), gpus.end()), ", "), printable(side), *gpus.begin());
  }
  return latest == nullptr ? std::nullopt : std::optional(*latest);
}

std::string resolve_side(const Path& database, const std::string& side) {
  if (!is_baseline_name(side)) return side;
  return choose_baseline(Store(database, Store::Access::Read).runs(), side, nullptr).name;
}

std::pair<std::string, std::string> resolve_sides(const Path& database, const std::string& before,
                                                  const std::string& after) {
  std::string after_name = resolve_side(database, after);
  if (!is_baseline_name(before)) return {before, after_name};
  const std::vector<RunInfo> runs = Store(database, Store::Access::Read).runs();
  const auto other = std::ranges::find(runs, after_name, &RunInfo::name);
  return {choose_baseline(runs, before, other == runs.end() ? nullptr : &*other).name, after_name};
}

}  // namespace fossilstat::ci
