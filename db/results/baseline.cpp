#include "db/results/baseline.h"

#include <algorithm>
#include <set>

#include "core/compiler_table.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/results/store.h"

namespace fossilstat {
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

// Whether `run` is of the named branch and GPU, and could be compared with `other`.
bool is_in_history(const RunInfo& run, const BaselineName& name, const RunInfo* other) {
  if (run.partial || run.shard.count > 1 || run.tags.branch != name.branch) return false;
  if (!name.gpu.empty() && !is_for_gpu(run, name.gpu) && (run.finished || !run.compiler.gpu.empty())) return false;
  if (other == nullptr) return true;
  return !known_to_differ(run.compiler.family, other->compiler.family) &&
         (!name.gpu.empty() || !known_to_differ(run.compiler.gpu, other->compiler.gpu));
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
  return "no earlier run of that branch has passed the gate for this GPU and compiler; 'gate --first-passes' or "
         "'gate --accept REASON' starts one";
}

const RunInfo* newer_unfinished(const std::vector<RunInfo>& runs, const BaselineName& name, const RunInfo& chosen,
                                const RunInfo* other) {
  bool past_chosen = false;
  for (const RunInfo& run : runs) {
    if (other != nullptr && run.name == other->name) break;
    past_chosen |= run.name == chosen.name;
    if (past_chosen && (!run.finished || run.outdated) && is_in_history(run, name, other)) return &run;
  }
  return nullptr;
}

RunInfo choose_baseline(const std::vector<RunInfo>& runs, const std::string& side, const RunInfo* other,
                        bool is_before) {
  const std::optional<RunInfo> run = find_baseline(runs, side, other);
  if (!run) throw Error("there is no {}: {}", printable(side), why_no_baseline(runs, side));
  const BaselineName name = parse_baseline_name(side);
  if (const RunInfo* newer = name.must_have_passed ? nullptr : newer_unfinished(runs, name, *run, other)) {
    const std::string news = fmt::format("the latest run of {}, '{}', is unfinished", name.branch, newer->name);
    if (!is_before) throw Error("{}; repeat its command to resume it, or name another run", news);
    print_warning(news);
  }
  print_note(fmt::format("{} is the run '{}' of {}", side, run->name, format_date(run->tags.date)));
  return *run;
}

// Branches that differ only in their numbers, as release branches do, are no slips of the finger. origin/main may well
// mean main, and HEAD is what git calls any branch in a detached checkout.
std::string branch_meant(const std::vector<RunInfo>& runs, const std::string& branch) {
  const auto pattern = [](std::string text) {
    std::ranges::replace_if(
        text, [](char letter) { return letter >= '0' && letter <= '9'; }, '0');
    return std::string(text.begin(),
                       std::unique(text.begin(), text.end(), [](char a, char b) { return a == '0' && b == '0'; }));
  };
  std::vector<std::string> others;
  for (const RunInfo& run : runs) {
    if (run.passed_gate != true || run.tags.branch.empty()) continue;
    if (run.tags.branch == branch) return "";
    if (pattern(run.tags.branch) != pattern(branch)) others.push_back(run.tags.branch);
  }
  for (const std::string& other : others) {
    if (branch == "HEAD" || branch.ends_with("/" + other) || other.ends_with("/" + branch))
      return fmt::format("; did you mean '{}'?", other);
  }
  return suggestion(branch, others);
}

}  // namespace

bool is_baseline_name(std::string_view side) { return side.starts_with("passed:") || side.starts_with("latest:"); }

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
    if (!run.finished || !is_in_history(run, name, other)) continue;
    if (name.must_have_passed && run.passed_gate != true) continue;
    if (other != nullptr && (past_other || run.tags.date > other->tags.date)) continue;
    if (!run.compiler.gpu.empty()) gpus.insert(run.compiler.gpu);
    if (latest == nullptr || run.tags.date >= latest->tags.date) latest = &run;
  }
  if (gpus.size() > 1) {
    throw Error("{} has runs for {}; name one, as in {}:{}", printable(side),
                join(std::vector(gpus.begin(), gpus.end()), ", "), printable(side), *gpus.begin());
  }
  return latest == nullptr ? std::nullopt : std::optional(*latest);
}

void check_starts_history(const std::vector<RunInfo>& runs, const std::string& side, const RunInfo& run,
                          bool accepted) {
  const BaselineName name = parse_baseline_name(side);
  const std::string refusal = fmt::format("there is no {}, and '{}' cannot start it", printable(side), run.name);
  if (run.tags.branch.empty()) throw Error("{}, as it was stored without --branch", refusal);
  if (run.tags.branch != name.branch)
    throw Error("{}, as it is of another branch; did you mean '{}'?", refusal, run.tags.branch);
  if (!run.is_whole()) throw Error("{}, as it covers only a part of its corpus", refusal);
  if (!is_in_history(run, name, nullptr)) throw Error("{}, as it is for the GPU '{}'", refusal, run.compiler.gpu);
  if (accepted || run.passed_gate == true) return;

  constexpr std::string_view remedy = "To start afresh from this run, add --accept REASON";
  if (const std::string hint = branch_meant(runs, name.branch); !hint.empty()) {
    throw Error("{}{} {}", refusal, hint, remedy);
  }
  for (const RunInfo& other : runs) {
    if (other.name == run.name || !other.passed_gate || !is_in_history(other, name, &run)) continue;
    if (*other.passed_gate) throw Error("{}: '{}' has passed, but has a later date. {}", refusal, other.name, remedy);
    // A first run fails only by its faults.
    if (other.faults() == 0) {
      throw Error("{}: '{}' failed against a baseline that is gone. {}", refusal, other.name, remedy);
    }
  }
}

std::string resolve_side(const Path& database, const std::string& side) {
  if (!is_baseline_name(side)) return side;
  return choose_baseline(Store(database, Store::Access::Read).runs(), side, nullptr, false).name;
}

std::pair<std::string, std::string> resolve_sides(const Path& database, const std::string& before,
                                                  const std::string& after) {
  std::string after_name = resolve_side(database, after);
  if (!is_baseline_name(before)) return {before, after_name};
  const std::vector<RunInfo> runs = Store(database, Store::Access::Read).runs();
  const auto other = std::ranges::find(runs, after_name, &RunInfo::name);
  return {choose_baseline(runs, before, other == runs.end() ? nullptr : &*other, true).name, after_name};
}

}  // namespace fossilstat
