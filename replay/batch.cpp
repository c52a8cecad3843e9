#include "replay/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/catalogue/catalogue.h"
#include "core/terminal.h"
#include "replay/pool.h"
#include "replay/progress.h"
#include "replay/schedule.h"
#include "replay/triage/diagnosis.h"

namespace fossilstat {
namespace {

// A task is a position in batch.pipelines, and stands for those after it that have the same content.
class BatchWork final : public PoolWork {
 public:
  BatchWork(Plan& plan, const ReplayRequest& request, Batch batch)
      : plan_(plan),
        batch_(by_content(plan, std::move(batch))),
        watcher_(request.watcher),
        verbose_(request.verbose),
        nanoseconds_per_byte_(observed_rate()),
        schedule_(distinct_tasks(), request.limits.jobs),
        bar_(!request.quiet),
        progress_{.total = batch_.pipelines.size()} {}

  std::optional<size_t> next(size_t seat, bool ahead) override {
    const std::optional<ScheduledTask> task = schedule_.next(seat, ahead);
    return task ? std::optional(task->id) : std::nullopt;
  }

  std::string bundle(size_t task) override { return plan_.bundle(batch_.pipelines[task]); }

  void done(size_t task, Outcome outcome) override {
    if (verbose_) pass_on_output(task, outcome);
    ++compiled_;
    progress_.share += cost_of(batch_.pipelines[task]) / schedule_.total_cost();
    const size_t end = end_of(task);
    keep_within_allowance(outcome, end - task);
    progress_.done += end - task;
    if (is_compiler_fault(outcome.status)) progress_.faults += end - task;
    for (size_t twin = task + 1; twin < end; ++twin) batch_.on_outcome(batch_.pipelines[twin], outcome);
    batch_.on_outcome(batch_.pipelines[task], std::move(outcome));
  }

  void tick() override {
    batch_.on_tick();
    bar_.show(progress_, [&] { return watcher_ != nullptr ? watcher_->status() : ""; });
  }

  uint64_t compiled() const { return compiled_; }

 private:
  static Batch by_content(const Plan& plan, Batch batch) {
    std::ranges::stable_sort(batch.pipelines, {}, [&](size_t i) { return plan.pipelines[i].input; });
    batch.past_durations.resize(plan.pipelines.size());
    return batch;
  }

  size_t end_of(size_t task) const {
    const auto input_at = [&](size_t position) { return plan_.pipelines[batch_.pipelines[position]].input; };
    size_t end = task + 1;
    while (end < batch_.pipelines.size() && input_at(end) == input_at(task)) ++end;
    return end;
  }

  // Puts pipelines with no past on the scale of those that have one.
  double observed_rate() const {
    double nanoseconds = 1;
    double bytes = 1;
    for (size_t i = 0; i < plan_.pipelines.size(); ++i) {
      if (batch_.past_durations[i] == 0) continue;
      nanoseconds += static_cast<double>(batch_.past_durations[i]);
      bytes += static_cast<double>(plan_.sources[i].cost);
    }
    return nanoseconds / bytes;
  }

  double cost_of(size_t pipeline) const {
    const uint64_t past = batch_.past_durations[pipeline];
    return past != 0 ? static_cast<double>(past)
                     : static_cast<double>(plan_.sources[pipeline].cost + 1) * nanoseconds_per_byte_;
  }

  std::vector<ScheduledTask> distinct_tasks() const {
    std::vector<ScheduledTask> tasks;
    for (size_t task = 0; task < batch_.pipelines.size(); task = end_of(task)) {
      const size_t pipeline = batch_.pipelines[task];
      tasks.push_back({task, cost_of(pipeline), plan_.pipelines[pipeline].archive, plan_.sources[pipeline].anchor,
                       watcher_ != nullptr && watcher_->goes_first(plan_.key(pipeline))});
    }
    return tasks;
  }

  void pass_on_output(size_t task, Outcome& outcome) {
    if (outcome.detail.empty()) return;
    bar_.clear();
    const PipelineKey key = plan_.key(batch_.pipelines[task]);
    print_note(fmt::format("== {}\n{}", key.text(), outcome.detail));
    if (outcome.status != Status::Compiled && !is_compiler_fault(outcome.status)) outcome.detail.clear();
  }

  // So that a run in which every pipeline floods does not fill the store. Chatter cannot use up what crashes may.
  void keep_within_allowance(Outcome& outcome, size_t copies) {
    constexpr size_t allowance = 64 << 20;
    constexpr size_t beyond_allowance = 2 << 10;
    if (outcome.detail.empty()) return;
    size_t& spent = output_spent_[is_compiler_fault(outcome.status) ? 1 : 0];
    const std::string_view output = evidence_in(outcome.detail).output;
    const bool fits = spent + std::min(output.size(), kept_output) * copies <= allowance;
    const std::string kept = fit_output(std::string(output), fits ? kept_output : beyond_allowance);
    spent += kept.size() * copies;
    outcome.detail = kept + outcome.detail.substr(output.size());
  }

  Plan& plan_;
  Batch batch_;
  const Watcher* watcher_;
  bool verbose_;
  double nanoseconds_per_byte_;
  Schedule schedule_;
  ProgressBar bar_;
  Progress progress_;
  uint64_t compiled_ = 0;
  std::array<size_t, 2> output_spent_{};
};

bool has_direction(const std::string& statistic, Direction direction) {
  static const Catalogue catalogue = Catalogue::load();
  return std::ranges::any_of(catalogue.entries(), [&](const StatisticInfo& entry) {
    return entry.direction == direction && entry.reported == statistic;
  });
}

bool same_statistic(const Statistic& one, const Statistic& other, bool by_code_hash) {
  const auto is_nan = [](const Value& value) {
    return type_of(value) == ValueType::Real && std::isnan(std::get<double>(value));
  };
  if (one.name != other.name) return false;
  // An identifier says nothing of the code. RADV 26 gives a pipeline another one when it is asked for listings.
  return one.value == other.value || (is_nan(one.value) && is_nan(other.value)) ||
         has_direction(one.name, Direction::Identifier) || (!by_code_hash && has_direction(one.name, Direction::Hash));
}

}  // namespace

uint64_t compile_batch(Launcher& launcher, Plan& plan, const ReplayRequest& request, Batch batch) {
  BatchWork work(plan, request, std::move(batch));
  run_pool(launcher, request.limits, work);
  for (const std::unique_ptr<Source>& archive : plan.archives) {
    if (archive) archive->check_unchanged();
  }
  return work.compiled();
}

bool same_result(const Outcome& one, const Outcome& other, bool by_code_hash) {
  const auto same = [&](const Statistic& a, const Statistic& b) { return same_statistic(a, b, by_code_hash); };
  const auto same_shader = [&](const ShaderStats& a, const ShaderStats& b) {
    return a.executable == b.executable && a.subgroup_size == b.subgroup_size &&
           std::ranges::equal(a.statistics, b.statistics, same);
  };
  return one.status == other.status && std::ranges::equal(one.shaders, other.shaders, same_shader);
}

}  // namespace fossilstat
