#include "ci/patches/watch.h"

#include <fmt/core.h>

#include <algorithm>

namespace fossilstat::ci {
namespace {

std::optional<Number> number_in(const Value& value) {
  Column cell("");
  cell.set(0, value);
  return number_at(cell, 0);
}

}  // namespace

Watch::Watch(SharedRun before, FailureLimit limit, std::set<PipelineKey> first, const Catalogue& catalogue)
    : before_(std::move(before)), limit_(limit), first_(std::move(first)) {
  for (size_t row = 0; row < before_->pipelines.size(); ++row)
    rows_[{before_->archives[before_->pipelines[row].archive], before_->pipelines[row].hash}] = row;
  RunStatistics statistics{before_->info};
  for (const Column& column : before_->columns) statistics.reported.push_back(column.name());
  const std::vector<StatisticInfo> described = catalogue.describe(statistics);
  for (size_t i = 0; i < described.size(); ++i) tallies_[statistics.reported[i]].info = described[i];
}

void Watch::add(const ShaderStats& before, const ShaderStats& after) {
  bool changed = false;
  for (const Statistic& old : before.statistics) {
    const auto now = std::ranges::find(after.statistics, old.name, &Statistic::name);
    Tally& tally = tallies_[old.name];
    if (now == after.statistics.end() || tally.info.direction == Direction::Identifier) continue;
    changed |= now->value != old.value;
    const Both<std::optional<Number>> numbers{number_in(old.value), number_in(now->value)};
    if (is_summed(tally.info.direction) && numbers.before && numbers.after)
      tally.total += {*numbers.before, *numbers.after};
  }
  ++shaders_;
  affected_ += changed ? 1 : 0;
}

bool Watch::goes_on_after(const PipelineKey& key, const Outcome& outcome) {
  // A hang costs the whole time limit, so a few are as bad as many crashes.
  constexpr int64_t broken = 50;
  constexpr int64_t weight_of_hang = 10;
  const auto row = rows_.find({key.archive, key.hash});
  const Outcome before = row == rows_.end() ? Outcome() : before_->outcome(row->second);
  for (size_t i = 0; i < std::min(before.shaders.size(), outcome.shaders.size()); ++i) {
    if (before.shaders[i].executable == outcome.shaders[i].executable) add(before.shaders[i], outcome.shaders[i]);
  }
  const bool is_new_failure = is_compiler_fault(outcome.status) && !is_compiler_fault(before.status);
  failures_ += is_new_failure ? 1 : 0;
  if (limit_.most) return *limit_.most == 0 || failures_ < *limit_.most;
  // Those that go first are no fair sample.
  if (goes_first(key)) return true;
  if (is_new_failure) breakage_ += outcome.status == Status::TimedOut ? weight_of_hang : 1;
  if (!outcome.shaders.empty()) --breakage_;
  return !limit_.if_all_break || breakage_ < broken;
}

std::string Watch::status() const {
  if (shaders_ == 0) return "";
  std::vector<const Tally*> changed;
  for (const auto& [name, tally] : tallies_) {
    if (tally.total.changed()) changed.push_back(&tally);
  }
  std::ranges::sort(changed, {},
                    [](const Tally* tally) { return std::pair(tally->info.role == Role::None, tally->info.order); });
  std::string text = fmt::format("so far {} of {} shaders", affected_, shaders_);
  for (const Tally* tally : changed)
    text += fmt::format("{} {} {}", tally == changed.front() ? ":" : ",", tally->info.name, tally->total.percent());
  return text;
}

}  // namespace fossilstat::ci
