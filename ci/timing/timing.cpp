#include "ci/timing/timing.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

#include "core/catalogue/stage.h"
#include "core/interrupt.h"
#include "core/text.h"
#include "replay/again.h"
#include "replay/kept.h"
#include "replay/machine.h"
#include "replay/pool.h"
#include "replay/progress.h"
#include "report/render/text.h"

namespace fossilstat::ci {
namespace {

constexpr size_t most_batches = 12;
constexpr size_t least_worker_pairs = 24;
// After that, rounds are added until the interval is this narrow, or the time is up.
constexpr double wanted_margin = 0.8;
constexpr auto patience = std::chrono::seconds(30);

struct Subject {
  const Shader* shader = nullptr;  // any of the pipeline's
  bool after_goes_first = false;
  bool broke = false;
  Costs costs;
  std::map<std::string, Costs> stages;
};

// A pipeline's cost is shared out by the durations that its compiler reports. Without them, its stages count as one.
std::map<std::string, double> stage_shares(const Outcome& outcome, bool by_duration) {
  std::map<std::string, double> shares;
  double sum = 0;
  for (const ShaderStats& shader : outcome.shaders) {
    shares[canonical_stage(shader.executable)] += static_cast<double>(shader.duration_ns);
    sum += static_cast<double>(shader.duration_ns);
  }
  std::vector<std::string> names;
  for (auto& [name, share] : shares) {
    names.push_back(name);
    share /= std::max(sum, 1.0);
  }
  return by_duration ? shares : std::map<std::string, double>{{join(names, "+"), 1}};
}

class Trial {
 public:
  Trial(const Comparison& comparison, Timing& timing) : comparison_(comparison), timing_(timing) {
    const Store store(comparison.runs.after->info.database, Store::Access::Read);
    std::vector<StoredPipeline> stored;
    const Shader* last = nullptr;
    for (const Shader& shader : comparison.shaders) {
      if (last != nullptr && last->archive == shader.archive && last->hash == shader.hash) continue;
      last = &shader;
      stored.push_back(stored_pipeline(store, comparison.runs.after->info,
                                       {comparison.archive_path(shader.archive, Side::After), shader.hash}));
      stored.back().outcome = {};
      subjects_.push_back({.shader = &shader});
    }
    if (subjects_.empty()) throw Error("no pipeline compiled in both runs, so there is nothing to time");
    plan_ = plan_of(comparison.runs.after->info, stored);
    form_batches();
  }

  void run_round() {
    std::ranges::shuffle(batches_, random_);
    for (std::vector<size_t>& batch : batches_) run_batch(batch);
    ++timing_.rounds;
    std::erase_if(batches_, [&](std::vector<size_t>& batch) {
      std::erase_if(batch, [&](size_t index) { return subjects_[index].broke; });
      return batch.empty();
    });
    if (batches_.empty()) throw Error("no pipeline gave its stored result on both sides, so nothing was timed");
  }

  size_t worker_pairs() const { return batches_.size() * timing_.rounds; }
  const std::vector<Subject>& subjects() const { return subjects_; }

 private:
  // Neighbours share a device and libraries, so a batch is a stretch of the corpus.
  void form_batches() {
    double total = 0;
    for (const PipelineSource& source : plan_.sources) total += static_cast<double>(source.cost + 1);
    double done = 0;
    for (size_t index = 0; index < subjects_.size(); ++index) {
      if (done >= total * static_cast<double>(batches_.size()) / most_batches) batches_.emplace_back();
      done += static_cast<double>(plan_.sources[index].cost + 1);
      subjects_[index].costs.batch = batches_.size() - 1;
      batches_.back().push_back(index);
    }
  }

  void run_batch(std::vector<size_t>& batch) {
    std::ranges::shuffle(batch, random_);
    std::ranges::stable_sort(batch, {}, [&](size_t index) { return plan_.pipelines[index].archive; });
    Both<std::unique_ptr<KeptWorker>> workers;
    Both<std::optional<Meter>> meters;
    for (const Side side : in_order(random_() % 2 == 0))
      workers[side] =
          std::make_unique<KeptWorker>(launch_as_then(comparison_.runs[side]->info, {}), settled({.jobs = 1}));
    uint32_t warm_archive = UINT32_MAX;
    for (const size_t index : batch) {
      Subject& subject = subjects_[index];
      // The second to compile finds warmer caches, so the next round turns the order round.
      subject.after_goes_first = timing_.rounds % 2 == 0 ? random_() % 2 == 0 : !subject.after_goes_first;
      const std::string bundle = plan_.bundle(index);
      // An archive's first pipeline also makes its device.
      const bool is_cold =
          std::exchange(warm_archive, plan_.pipelines[index].archive) != plan_.pipelines[index].archive;
      Both<Outcome> outcomes;
      Both<double> cost;
      for (const Side side : in_order(subject.after_goes_first)) {
        if (is_cold || !meters[side]) workers[side]->compile(bundle);
        if (workers[side]->pid() != 0) {
          const Meter& meter =
              meters[side] ? *meters[side] : meters[side].emplace(workers[side]->pid(), timing_.effort);
          const uint64_t start = meter.count();
          outcomes[side] = workers[side]->compile(bundle);
          if (workers[side]->pid() != 0) cost[side] = static_cast<double>(meter.count() - start);
        }
        if (workers[side]->pid() == 0) meters[side].reset();
        const RunTable& run = *comparison_.runs[side];
        subject.broke |= !same_result(run.outcome(run.shaders[subject.shader->row[side]].pipeline), outcomes[side]);
      }
      if (!subject.broke) record(subject, outcomes, cost);
      const size_t round_done = ++compiled_ % subjects_.size();
      bar_.show({.done = round_done, .total = subjects_.size()},
                [&] { return fmt::format("timing, round {}", timing_.rounds + 1); });
    }
    for (const Side side : both_sides) {
      if (const std::optional<Meter>& meter = meters[side])
        timing_.peak_memory_bytes[side] = std::max(timing_.peak_memory_bytes[side], meter->peak_memory_bytes());
    }
  }

  static std::array<Side, 2> in_order(bool after_first) {
    return after_first ? std::array{Side::After, Side::Before} : both_sides;
  }

  void record(Subject& subject, const Both<Outcome>& outcomes, const Both<double>& cost) const {
    if (cost.before == 0 || cost.after == 0)
      throw Error("a worker compiles in another process than the one started; its script must end in 'exec'");
    subject.costs.rounds.push_back(cost);
    const bool by_duration = std::ranges::all_of(both_sides, [&](Side side) {
      return std::ranges::any_of(outcomes[side].shaders, [](const ShaderStats& each) { return each.duration_ns != 0; });
    });
    for (const Side side : both_sides) {
      for (const auto& [name, share] : stage_shares(outcomes[side], by_duration)) {
        Costs& stage = subject.stages.try_emplace(name, Costs{subject.costs.batch}).first->second;
        stage.rounds.resize(timing_.rounds + 1);
        stage.rounds.back()[side] = share * cost[side];
      }
    }
  }

  const Comparison& comparison_;
  Timing& timing_;
  std::vector<Subject> subjects_;  // by the plan's pipelines
  Plan plan_;
  std::vector<std::vector<size_t>> batches_;
  std::mt19937 random_{std::random_device()()};
  ProgressBar bar_{true};
  size_t compiled_ = 0;
};

std::vector<Costs> costs_of(const std::vector<Subject>& subjects) {
  std::vector<Costs> costs;
  for (const Subject& subject : subjects) {
    if (!subject.broke) costs.push_back(subject.costs);
  }
  return costs;
}

// A large change needs no decimals.
bool is_precise(const CostChange& change) {
  return change.margin <= std::max(wanted_margin, std::abs(change.percent) / 5);
}

void break_down(const Comparison& comparison, const std::vector<Subject>& subjects, Timing& timing) {
  constexpr size_t most_listed = 10;
  const CostAnalysis analysis(costs_of(subjects));
  std::map<std::string, std::vector<Costs>> stages;
  std::map<std::string, std::vector<Costs>> apps;
  for (const Subject& subject : subjects) {
    if (subject.broke) continue;
    ++timing.pipelines;
    apps[comparison.app_of(*subject.shader).name].push_back(subject.costs);
    for (const auto& [name, costs] : subject.stages) stages[name].emplace_back(costs).rounds.resize(timing.rounds);
    if (!std::ranges::all_of(subject.costs.rounds, [](const auto& round) { return round.after > round.before; }))
      continue;
    const std::string name = comparison.name(*subject.shader);
    timing.slowest.push_back({name.substr(0, name.rfind('/')), analysis.part({&subject.costs, 1})});
  }
  for (const auto& [name, costs] : stages) timing.stages.push_back({name, analysis.part(costs)});
  for (const auto& [name, costs] : apps) timing.apps.push_back({name, analysis.part(costs)});
  for (std::vector<NamedChange>* list : {&timing.apps, &timing.slowest})
    std::ranges::stable_sort(*list, {},
                             [](const NamedChange& each) { return each.change.mean.before - each.change.mean.after; });
  timing.slowest.resize(std::min(timing.slowest.size(), most_listed));
  if (timing.pipelines < subjects.size()) {
    timing.warnings.push_back(fmt::format("{} did not give their stored results, and are left out",
                                          counted(subjects.size() - timing.pipelines, "pipeline")));
  }
}

void warn_of_other_options(const Comparison& comparison, Timing& timing) {
  Both<std::string> options;
  for (const Side side : both_sides) {
    const Facts& facts = comparison.runs[side]->info.compiler.facts;
    options[side] = facts.contains(build_options_fact) ? facts.at(build_options_fact) : "unknown options";
  }
  if (options.before == options.after) return;
  timing.warnings.push_back(
      fmt::format("the builds' options differ, which may matter more than the patch: {} against {}", options.before,
                  options.after));
}

}  // namespace

Timing time_compilers(const Comparison& comparison) {
  for (const Side side : both_sides) {
    const RunInfo& run = comparison.runs[side]->info;
    if (run.origin != RunOrigin::Replay) throw Error("'{}' came from a file, so it has no compiler to time", run.name);
  }
  const InterruptGuard guard;
  const OneCore one_core;
  Timing timing{.effort = best_effort_to_count(), .scope = rendering::selection_text(comparison.selection)};
  warn_of_other_options(comparison, timing);
  Trial trial(comparison, timing);
  const auto start = std::chrono::steady_clock::now();
  bool is_enough = false;
  while (!is_enough) {
    trial.run_round();
    trial.run_round();
    timing.whole = CostAnalysis(costs_of(trial.subjects())).whole();
    is_enough = std::chrono::steady_clock::now() - start > patience ||
                (trial.worker_pairs() >= least_worker_pairs && is_precise(timing.whole));
  }
  break_down(comparison, trial.subjects(), timing);
  return timing;
}

}  // namespace fossilstat::ci
