#include "ci/history/movements.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

// One trend's changes, as logarithms so that they add up, and signed so that more is worse.
class Changes {
 public:
  Changes(const History& history, size_t trend, const Policy& policy)
      : trend_(trend),
        readings_(history.trends[trend].readings),
        sign_(history.trends[trend].info.direction == Direction::More ? -1 : 1),
        step_limit_(limit_or_default(policy, Scope::Total, history.trends[trend].info)),
        drift_limit_(limit_or_default(policy, Scope::Drift, history.trends[trend].info)),
        window_(policy.drift_runs) {}

  const Limit& drift_limit() const { return drift_limit_; }

  std::optional<Movement> step_at(size_t run) const {
    const Reading& reading = readings_[run];
    const double delta = reading.after - reading.before;
    if (!step_limit_.is_exceeded(reading.before, std::abs(delta))) return std::nullopt;
    return Movement{Movement::Kind::Step, trend_, run - 1, run, delta / std::abs(reading.before), sign_ * delta > 0};
  }

  // A step for the worse was reported by itself, so it is left out. One for the better may be the cure, so it counts.
  double creep_at(size_t run) const {
    const Reading& reading = readings_[run];
    const std::optional<Movement> step = step_at(run);
    if (reading.before <= 0 || reading.after < 0 || (step && step->worse)) return 0;
    return sign_ * std::log(reading.after / reading.before);
  }

  Movement drift_over(size_t from, size_t to) const {
    double sum = 0;
    for (size_t run = from + 1; run <= to; ++run) sum += creep_at(run);
    return {Movement::Kind::Drift, trend_, from, to, std::expm1(sign_ * sum)};
  }

  // The largest drift that ends at `to` and starts within the window, no earlier than `floor`.
  Movement worst_drift(size_t floor, size_t to) const {
    size_t from = to;
    double worst = 0;
    double sum = 0;
    for (size_t run = to; run > floor && to - run < window_; --run) {
      sum += creep_at(run);
      if (sum > worst) {
        worst = sum;
        from = run - 1;
      }
    }
    return drift_over(from, to);
  }

  bool is_too_much(const Movement& drift) const {
    return Limit{.percent = drift_limit_.percent}.is_exceeded(1, sign_ * drift.relative * (1 - 1e-9));
  }

 private:
  static Limit limit_or_default(const Policy& policy, Scope scope, const StatisticInfo& info) {
    const Limit* limit = policy.overall_limit(scope, info);
    return limit != nullptr ? *limit : Limit{.percent = default_limit_percent};
  }

  size_t trend_;
  const std::vector<Reading>& readings_;
  double sign_;
  Limit step_limit_;
  Limit drift_limit_;
  size_t window_;
};

}  // namespace

std::vector<Movement> find_movements(const History& history, const Policy& policy) {
  std::vector<Movement> movements;
  for (size_t trend = 0; trend < history.trends.size(); ++trend) {
    const Changes changes(history, trend, policy);
    std::vector<Movement> drifts;
    for (size_t run = 1; run < history.runs.size(); ++run) {
      if (const std::optional<Movement> step = changes.step_at(run)) movements.push_back(*step);
      const Movement drift = changes.worst_drift(0, run);
      if (changes.creep_at(run) <= 0 || !changes.is_too_much(drift)) continue;
      if (drifts.empty() || drifts.back().to <= drift.from) {
        drifts.push_back(drift);
      } else if (const Movement longer = changes.drift_over(drifts.back().from, run);
                 std::abs(longer.relative) > std::abs(drifts.back().relative)) {
        drifts.back() = longer;
      }
    }
    movements.insert(movements.end(), drifts.begin(), drifts.end());
  }
  std::ranges::stable_sort(movements, {}, &Movement::to);
  return movements;
}

std::vector<Check> check_drift(const History& history, const Policy& policy) {
  std::vector<Check> checks;
  const size_t last = history.runs.size() - 1;
  for (size_t trend = 0; trend < history.trends.size(); ++trend) {
    const StatisticInfo& info = history.trends[trend].info;
    const Limit* limit = policy.overall_limit(Scope::Drift, info);
    // A default of 0% makes every change a step.
    if (limit == nullptr || (limit->percent == 0 && (limit->absolute > 0 || limit->is_default()))) continue;
    const Changes changes(history, trend, policy);
    size_t floor = 0;
    for (size_t run = 1; run < last && policy.drift_fails; ++run) {
      if (history.runs[run].passed_gate == true && changes.is_too_much(changes.worst_drift(floor, run))) floor = run;
    }
    const Movement drift = changes.worst_drift(floor, last);
    Check& check = checks.emplace_back(Check{"drift", info.name});
    check.message = drift.from == drift.to ? "none"
                                           : fmt::format("{} over {}", format_relative(drift.relative),
                                                         counted(drift.to - drift.from, "run"));
    check.message += fmt::format(", limit {}%", changes.drift_limit().percent);
    if (!changes.is_too_much(drift)) continue;
    check.result = policy.drift_fails ? Check::Result::Failed : Check::Result::Warned;
    check.details = {describe_span(history, drift)};
  }
  return checks;
}

std::vector<Check> check_drift(const Store& store, const RunInfo& run, const Policy& policy,
                               const Catalogue& catalogue) {
  for (std::vector<RunInfo>& runs : group_runs(store.runs(), {.branch = run.tags.branch, .gpu = run.compiler.gpu})) {
    const auto last = std::ranges::find(runs, run.name, &RunInfo::name);
    if (last == runs.end() || last - runs.begin() < 2) continue;
    // A second window shows whether a run within the first was let through with drift of its own.
    const auto first =
        last - std::min<ptrdiff_t>(last - runs.begin(), policy.drift_runs * (policy.drift_fails ? 2 : 1));
    return check_drift(load_history(store, {first, last + 1}, catalogue), policy);
  }
  return {};
}

std::string format_relative(double relative) { return fmt::format("{:+.2f}%", relative * 100); }

std::string describe_span(const History& history, const Movement& movement) {
  const RunInfo& from = history.runs[movement.from];
  const RunInfo& to = history.runs[movement.to];
  const std::string range = commit_range(from, to);
  return fmt::format("{} -> {}{}{}", printable(from.name), printable(to.name), range.empty() ? "" : ", commits ",
                     range);
}

}  // namespace fossilstat::ci
