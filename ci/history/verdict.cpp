#include "ci/history/verdict.h"

#include "ci/execution/execution.h"
#include "ci/history/movements.h"
#include "ci/timing/timing.h"
#include "core/error.h"
#include "core/text.h"
#include "db/results/baseline.h"
#include "report/side.h"

namespace fossilstat::ci {
namespace {

bool starts_history(const GateRequest& request, const std::string& after) {
  if (!is_baseline_name(request.sides.before) || !is_stored_side(after, request.database)) return false;
  const Store store(request.database, Store::Access::Read);
  const RunInfo run = store.get(after);
  if (!request.first_passes && !request.accept && run.passed_gate != true) return false;
  const std::vector<RunInfo> runs = store.runs();
  if (!run.finished || find_baseline(runs, request.sides.before, &run)) return false;
  check_starts_history(runs, request.sides.before, run, request.accept.has_value());
  return true;
}

// With no baseline to tell new faults from old ones, all count.
std::vector<Check> check_first_run(const GateRequest& request, const RunInfo& run) {
  if (run.passed_gate == true)
    return {
        {"baseline", request.sides.before, Check::Result::Passed, "this run is the baseline, and none came before it"}};
  std::vector<Check> checks = {{"baseline", request.sides.before, Check::Result::Warned,
                                "there is none yet, so this run starts it if it passes"}};
  const uint64_t faults = run.faults();
  Check& check = checks.emplace_back(Check{"pipelines", "broken", Check::Result::Passed,
                                           counted(faults, item_noun(run)) + " crashed, failed or timed out"});
  if (faults > request.policy.lost_pipelines.value_or(faults)) {
    check.result = Check::Result::Failed;
    check.details = {fmt::format("see 'fossilstat failures {}{}'; if they are known, add --accept REASON",
                                 shell_quote(run.name), database_flag(run.database))};
  }
  return checks;
}

std::string extent_of(const RunInfo& run) {
  if (run.shard.count > 1) return fmt::format("shard {}/{}", run.shard.index, run.shard.count);
  return run.partial ? "a part of its corpus" : "a whole run";
}

void refuse_unlike_runs(const RunInfo& before, const RunInfo& after) {
  if (after.outdated) {
    throw Error(
        "the latest run named '{}' is unfinished, and the one of {} would be judged in its place; repeat its "
        "'fossilstat run' command to resume it",
        after.name, format_date(after.tags.date));
  }
  refuse_different_gpus(before, after);
  if (extent_of(before) != extent_of(after)) {
    throw Error("'{}' is {} and '{}' is {}; the gate compares runs of the same pipelines", before.name,
                extent_of(before), after.name, extent_of(after));
  }
}

// `before` is null for a file.
void decide_whether_it_counts(const GateRequest& request, const Store& store, const RunInfo* before,
                              const RunInfo& after, Verdict& verdict) {
  const bool itself = before != nullptr && before->name == after.name;
  if (after.tags.branch.empty() || !after.is_whole()) {
    verdict.counts = !itself;
    return;
  }
  const std::string side = "passed:" + after.tags.branch;
  const std::optional<RunInfo> baseline = find_baseline(store.runs(), side, &after);
  verdict.counts = baseline ? before != nullptr && before->name == baseline->name : request.accept.has_value();
  if (!verdict.counts) {
    verdict.judgement.notes.push_back(
        fmt::format("the verdict is not recorded, as '{}' is not the baseline, {}", verdict.judgement.before, side));
  }
  // Only a night that is repeated, and so names its baseline as a nightly does, inherits an acceptance.
  if (after.accepted && !request.accept && !request.sides.before.starts_with("passed:")) verdict.counts = false;
}

}  // namespace

Verdict reach_verdict(const GateRequest& request, const Catalogue& catalogue) {
  const std::string after_name = resolve_side(request.database, request.sides.after);
  const bool first = starts_history(request, after_name);
  const std::string before_name =
      first ? after_name : resolve_sides(request.database, request.sides.before, after_name).first;
  const std::vector<SharedRun> runs = load_sides(std::vector{before_name, after_name}, request.database, catalogue);
  const RunInfo& before = runs[0]->info;
  const RunInfo& after = runs[1]->info;
  refuse_unlike_runs(before, after);

  Verdict verdict{.comparison = compare(runs[0], runs[1], catalogue), .accepted = request.accept, .counts = first};
  Judgement& judgement = verdict.judgement = judge(verdict.comparison, request.policy, catalogue);
  std::vector<Check>& checks = judgement.checks;
  if (first) {
    checks = check_first_run(request, after);
  } else if (!after.database.empty()) {
    const Store store(request.database, Store::Access::Read);
    decide_whether_it_counts(request, store, before.database.empty() ? nullptr : &before, after, verdict);
    if (after.is_whole() && !after.tags.branch.empty()) {
      std::ranges::copy(check_drift(store, after, request.policy, catalogue), std::back_inserter(checks));
    }
  }
  // With no shader in both runs, a check has failed already.
  if (request.policy.executes && !first && !verdict.comparison.shaders.empty())
    checks.push_back(check_execution(execute_changes(verdict.comparison, request.execution), request.policy));
  if (const std::optional<double> limit = request.policy.compile_time_percent; limit && !first) {
    const Timing timing = time_compilers(verdict.comparison);
    checks.push_back(check_timing(timing, *limit));
    if (request.execution.writes) store_evidence(verdict.comparison, {.compile_time = summary_of(timing)});
  }
  if (request.policy.drift_fails && (!after.is_whole() || after.tags.branch.empty())) {
    judgement.notes.emplace_back("drift was not checked, as that takes a whole, stored run with a branch");
  }
  if (after.partial || after.shard.count > 1) {
    checks.push_back({"pipelines", "extent", Check::Result::Warned, "each run is only " + extent_of(after)});
  }
  if (verdict.counts && !verdict.accepted && !after.tags.branch.empty()) verdict.accepted = after.accepted;
  if (verdict.accepted) judgement.accept_failures(*verdict.accepted);
  return verdict;
}

GateRecord record_of(const Judgement& judgement) {
  constexpr size_t most_reasons = 20;
  using Result = Check::Result;
  GateRecord record{.passed = judgement.passed(), .baseline = judgement.before};
  for (const auto& [result, word] :
       {std::pair(Result::Failed, "failed"), {Result::Accepted, "accepted"}, {Result::Warned, "warning"}}) {
    for (const Check& check : judgement.checks) {
      if (check.result != result) continue;
      record.reasons.push_back({word, fmt::format("{} ({})", check.name, check.group), check.message, check.details});
    }
  }
  if (record.reasons.size() > most_reasons + 1) {
    const size_t rest = record.reasons.size() - most_reasons;
    record.reasons.resize(most_reasons + 1);
    record.reasons.back() = {record.reasons.back().result, fmt::format("and {} more checks", rest),
                             "that the gate's own output lists"};
  }
  return record;
}

}  // namespace fossilstat::ci
