#include "ci/history/failures.h"

#include <algorithm>
#include <map>

#include "ci/history/history.h"
#include "db/results/gate_record.h"

namespace fossilstat::ci {
namespace {

struct FailedChecks {
  std::vector<std::string> names;
  bool is_complete = false;
};

FailedChecks failed_checks(const Store& store, const RunInfo& run) {
  if (run.passed_gate == true) return {.is_complete = true};
  const std::optional<GateRecord> record = find_gate_record(store.database(), run.name);
  if (!record || record->passed) return {};
  FailedChecks checks{.is_complete = true};
  for (const GateReason& reason : record->reasons) {
    if (reason.result != "failed") continue;
    // record_of cuts a long list short with such an entry.
    if (reason.check.ends_with(" more checks")) {
      checks.is_complete = false;
    } else {
      checks.names.push_back(reason.check);
    }
  }
  return checks;
}

// `run` and the judged runs before it, the latest first, as far as one that passed.
std::vector<RunInfo> verdicts_back_from(const Store& store, const RunInfo& run) {
  std::vector<RunInfo> verdicts = {run};
  for (const std::vector<RunInfo>& runs : group_runs(store.runs(), {.branch = run.tags.branch})) {
    auto each = std::ranges::find(runs, run.name, &RunInfo::name);
    if (each == runs.end()) continue;
    while (each != runs.begin() && verdicts.back().passed_gate != true) {
      if ((--each)->passed_gate) verdicts.push_back(*each);
    }
  }
  return verdicts;
}

}  // namespace

Failures trace_failures(const Store& store, const RunInfo& run) {
  const std::vector<RunInfo> verdicts = verdicts_back_from(store, run);
  Failures failures{.count = verdicts.size()};
  if (verdicts.back().passed_gate == true) {
    failures.last_pass = verdicts.back();
    --failures.count;
  }
  failures.first = verdicts[failures.count - 1];

  std::vector<FailedChecks> checks(verdicts.size());
  std::ranges::transform(verdicts, checks.begin(), [&](const RunInfo& each) { return failed_checks(store, each); });
  failures.all_traced = checks[0].is_complete && !checks[0].names.empty();
  std::map<std::pair<size_t, size_t>, std::vector<std::string>, std::greater<>> by_span;
  for (const std::string& name : checks[0].names) {
    size_t to = 0;
    size_t from = 1;
    for (; from < verdicts.size(); ++from) {
      if (std::ranges::count(checks[from].names, name) > 0) {
        to = from;
      } else if (verdicts[from].shader_count > 0 || verdicts[from].passed_gate == true) {
        break;  // a run in which nothing compiled would not show that the check was met
      }
    }
    if (from < verdicts.size() && checks[from].is_complete) {
      by_span[{from, to}].push_back(name);
    } else {
      failures.all_traced = false;
    }
  }
  for (auto& [span, names] : by_span)
    failures.onsets.push_back({verdicts[span.first], verdicts[span.second], std::move(names)});
  return failures;
}

}  // namespace fossilstat::ci
