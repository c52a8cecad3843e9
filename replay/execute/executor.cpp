#include "replay/execute/executor.h"

#include <algorithm>
#include <map>

#include "core/interrupt.h"
#include "replay/again.h"
#include "replay/execute/code_pair.h"
#include "replay/execute/ledger.h"
#include "replay/machine.h"
#include "replay/pool.h"
#include "replay/progress.h"
#include "replay/schedule.h"

namespace fossilstat {
namespace executing {
namespace {

// Each job has a lane of three workers, of which one works at a time. It takes a few pipelines through these steps, so
// no worker waits for another lane, each keeps its devices, and only those few pipelines' code is in memory.
enum Step : uint8_t { CompileBefore, CompileAfter, Compare, StepCount };
constexpr size_t most_pipelines_in_lane = 8;

// A pipeline's content, which several archives may hold.
struct Content {
  size_t planned = 0;  // in the plan
  std::vector<size_t> shaders;
};

struct Subjects {
  std::array<const RunTable*, 2> runs;  // by the steps that compile
  std::span<const RowsToExecute> rows;

  uint32_t row(size_t shader, Step step) const {
    return step == CompileBefore ? rows[shader].before : rows[shader].after;
  }
  uint32_t pipeline(size_t shader, Step step) const { return runs[step]->shaders[row(shader, step)].pipeline; }
  PipelineKey key(size_t shader, Step step) const {
    const PipelineRow& found = runs[step]->pipelines[pipeline(shader, step)];
    return {runs[step]->archives[found.archive], found.hash};
  }
};

class LaneWork final : public PoolWork {
 public:
  LaneWork(const Subjects& subjects, Plan& plan, std::vector<Content> contents, Ledger& ledger, size_t jobs)
      : subjects_(subjects),
        kinship_(kinship_of(subjects.runs[0]->info, subjects.runs[1]->info)),
        plan_(plan),
        contents_(std::move(contents)),
        ledger_(ledger),
        schedule_(scheduled_contents(), jobs),
        lanes_(jobs) {
    for (size_t lane = 0; lane < jobs; ++lane) take_pipelines(lane);
  }

  // A task is a lane's number and the place of one of its messages.
  std::optional<size_t> next(size_t seat, bool /*ahead*/) override {
    Lane& lane = lanes_[seat / StepCount];
    if (lane.step != seat % StepCount || lane.sent == lane.messages.size()) return std::nullopt;
    return lane.sent++ * lanes_.size() + seat / StepCount;
  }

  std::string bundle(size_t task) override { return lanes_[task % lanes_.size()].messages[task / lanes_.size()]; }

  void done(size_t task, Outcome outcome) override {
    const size_t index = task % lanes_.size(), place = task / lanes_.size();
    Lane& lane = lanes_[index];
    if (lane.step == Compare) {
      ledger_.take_answer(lane.pairs[place], outcome);
    } else {
      lane.pipelines[place].outcomes[lane.step] = std::move(outcome);
    }
    if (++lane.answered < lane.messages.size()) return;
    lane.step = static_cast<Step>(lane.step + 1);
    lane.sent = lane.answered = 0;
    if (lane.step == Compare) form_pairs(lane);
    if (lane.step == StepCount || lane.messages.empty()) take_pipelines(index);
  }

  void tick() override {
    ledger_.save_now_and_then();
    bar_.show({.done = ledger_.settled(), .total = subjects_.rows.size(), .share = share_done_},
              [&] { return ledger_.alarms() == 0 ? "" : fmt::format("{} differ or are unsafe", ledger_.alarms()); });
  }

  const ExecutionEffort& effort() const { return effort_; }

 private:
  struct Compiled {
    const Content* content = nullptr;
    std::array<Outcome, 2> outcomes;
  };

  struct Lane {
    Step step = CompileBefore;
    std::vector<Compiled> pipelines;
    std::vector<Digest> pairs;
    std::vector<std::string> messages;  // one for each pipeline, and then one for each pair
    size_t sent = 0;
    size_t answered = 0;
    double cost = 0;
  };

  std::vector<ScheduledTask> scheduled_contents() const {
    std::vector<ScheduledTask> tasks;
    tasks.reserve(contents_.size());
    for (const Content& content : contents_) {
      const PipelineSource& source = plan_.sources[content.planned];
      tasks.push_back({tasks.size(), static_cast<double>(source.cost + 1), plan_.pipelines[content.planned].archive,
                       source.anchor});
    }
    return tasks;
  }

  void take_pipelines(size_t index) {
    Lane& lane = lanes_[index];
    share_done_ += lane.cost / schedule_.total_cost();
    lane = {};
    while (lane.pipelines.size() < most_pipelines_in_lane) {
      const std::optional<ScheduledTask> task = schedule_.next(index, !lane.pipelines.empty());
      if (!task) break;
      lane.pipelines.push_back({&contents_[task->id]});
      lane.messages.push_back(plan_.bundle(contents_[task->id].planned));
      lane.cost += task->cost;
      ++effort_.compiled;
    }
  }

  // Empty when the shader has been settled for lack of it.
  std::string_view code_of(size_t shader, Step step, const Outcome& outcome) {
    const RunTable& run = *subjects_.runs[step];
    const char* side = step == CompileBefore ? "old" : "new";
    if (outcome.status != Status::Compiled) {
      ledger_.give_up_for_now(shader, fmt::format("asked for its code, the {} compiler {}{}: {}", side,
                                                  is_compiler_fault(outcome.status) ? "" : "found it ",
                                                  name_of(outcome.status), outcome.reason));
      return {};
    }
    const uint32_t pipeline = subjects_.pipeline(shader, step);
    // The code of a ray-tracing shader holds identifiers, which depend on how it was asked for.
    if (!same_result(run.outcome(pipeline), outcome, run.pipelines[pipeline].type != PipelineType::RayTracing)) {
      ledger_.give_up(shader, fmt::format("the {} compiler gave another result than it did in its run", side));
      return {};
    }
    const std::string& code = outcome.shaders[subjects_.row(shader, step) - run.pipelines[pipeline].first_shader].code;
    if (code.empty())
      ledger_.give_up(shader,
                      outcome.reason.empty() ? fmt::format("the {} compiler gives no code", side) : outcome.reason);
    return code;
  }

  void form_pairs(Lane& lane) {
    lane.messages.clear();
    for (const auto& [content, outcomes] : lane.pipelines) {
      for (const size_t shader : content->shaders) {
        const std::string_view before = code_of(shader, CompileBefore, outcomes[CompileBefore]);
        const std::string_view after = before.empty() ? "" : code_of(shader, CompileAfter, outcomes[CompileAfter]);
        if (after.empty()) continue;
        std::string message = code_pair_message(before, after, kinship_);
        const std::optional<Digest> pair = ledger_.enter(shader, message);
        if (!pair) continue;
        lane.pairs.push_back(*pair);
        lane.messages.push_back(std::move(message));
        ++effort_.compared;
      }
    }
    lane.pipelines.clear();
  }

  const Subjects& subjects_;
  Kinship kinship_;
  Plan& plan_;
  std::vector<Content> contents_;
  Ledger& ledger_;
  Schedule schedule_;
  std::vector<Lane> lanes_;
  ProgressBar bar_{true};
  double share_done_ = 0;
  ExecutionEffort effort_;
};

// Sorts shaders by the content of their pipelines. Those whose capture cannot be had are settled.
std::vector<Content> plan_contents(const Store& store, const Subjects& subjects, std::span<const size_t> shaders,
                                   Ledger& ledger, Plan& plan) {
  std::map<uint32_t, std::vector<size_t>> by_pipeline;
  for (const size_t shader : shaders) by_pipeline[subjects.pipeline(shader, CompileAfter)].push_back(shader);
  const RunInfo& before = subjects.runs[CompileBefore]->info;
  const RunInfo& after = subjects.runs[CompileAfter]->info;
  std::vector<StoredPipeline> stored;
  std::vector<std::string> problems;
  for (const auto& [pipeline, its_shaders] : by_pipeline) {
    StoredPipeline found = stored_pipeline(store, after, subjects.key(its_shaders[0], CompileAfter));
    const bool is_one_capture =
        before.corpus_digest == after.corpus_digest ||
        stored_pipeline(store, before, subjects.key(its_shaders[0], CompileBefore)).input == found.input;
    problems.emplace_back(is_one_capture ? "" : "its capture changed between the two runs");
    stored.push_back({.key = std::move(found.key), .type = found.type, .input = found.input});
  }
  plan = plan_of(after, stored, [&](size_t index, const Error& error) { problems[index] = error.what(); });

  std::vector<Content> contents;
  std::map<Digest, size_t> places;
  for (size_t index = 0; const auto& [pipeline, its_shaders] : by_pipeline) {
    if (problems[index].empty()) {
      const auto [place, is_new] = places.try_emplace(stored[index].input, contents.size());
      if (is_new) contents.push_back({index});
      std::ranges::copy(its_shaders, std::back_inserter(contents[place->second].shaders));
    } else {
      for (const size_t shader : its_shaders) ledger.give_up_for_now(shader, problems[index]);
    }
    ++index;
  }
  return contents;
}

// Every seat needs descriptors, though most of them are idle.
ReplayLimits limits_of_lanes(ReplayLimits wanted, size_t contents) {
  wanted.jobs = std::min<size_t>(settled(wanted).jobs, contents);
  ReplayLimits limits = settled(wanted);
  limits.jobs = std::max(settled({.jobs = limits.jobs * StepCount}).jobs / StepCount, 1U);
  return limits;
}

ExecutionEffort compile_and_compare(const Store& store, const Subjects& subjects, std::span<const size_t> shaders,
                                    const ExecutionOptions& options, Ledger& ledger) {
  Launcher judges = launch_judges();
  Plan plan;
  std::vector<Content> contents = plan_contents(store, subjects, shaders, ledger, plan);
  if (contents.empty()) return {};
  std::array<std::optional<Launcher>, 2> compilers;
  try {
    for (const Step step : {CompileBefore, CompileAfter}) {
      options.prepare(subjects.runs[step]->info);
      compilers[step] = launch_as_then(subjects.runs[step]->info, {.detail = Detail::Code});
    }
  } catch (const Error& error) {
    check_interrupt();
    for (const Content& content : contents) {
      for (const size_t shader : content.shaders) ledger.give_up_for_now(shader, error.what());
    }
    return {};
  }
  const ReplayLimits limits = limits_of_lanes(options.limits, contents.size());
  LaneWork work(subjects, plan, std::move(contents), ledger, limits.jobs);
  run_pools({&*compilers[CompileBefore], &*compilers[CompileAfter], &judges}, limits, work);
  return work.effort();
}

}  // namespace
}  // namespace executing

ExecutionEffort execute_shaders(const RunTable& before, const RunTable& after, std::span<const RowsToExecute> shaders,
                                const ExecutionOptions& options, const VerdictSink& sink) {
  const InterruptGuard guard;
  Store store(after.info.database, Store::Access::Write);
  executing::Ledger ledger(store, before, after, shaders, options.writes, sink);
  std::vector<size_t> unknown;
  for (size_t shader = 0; shader < shaders.size(); ++shader) {
    if (!ledger.recall(shader)) unknown.push_back(shader);
  }
  if (unknown.empty()) return {};
  try {
    const ExecutionEffort effort =
        executing::compile_and_compare(store, {{&before, &after}, shaders}, unknown, options, ledger);
    ledger.save(true);
    return effort;
  } catch (const Interrupted&) {
    ledger.save(false);
    throw;
  }
}

}  // namespace fossilstat
