#include "ci/patches/symptom.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "ci/gate/gate.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

// A commit is bad when any of the pipelines that broke between the ends is broken there.
class BrokenPipelines : public Symptom {
 public:
  BrokenPipelines(const Comparison& ends, bool unsupported) : unsupported_(unsupported) {
    for (const PipelineChange& pipeline : ends.pipelines) {
      if (pipeline.fate != (unsupported ? Fate::NewlyUnsupported : Fate::NewlyCrashing)) continue;
      pipelines_.insert({ends.archive_path(pipeline.archive, Side::After), pipeline.hash});
    }
    description_ = counted(pipelines_.size(), item_noun(ends.runs.after->info)) +
                   (unsupported ? " became unsupported" : " began to crash, hang or fail");
  }

  Finding examine(const SharedRun& run) const override {
    size_t broken = 0;
    std::string first;
    for (const PipelineRow& row : run->pipelines) {
      const bool is_broken = unsupported_ ? row.status == Status::Unsupported : is_compiler_fault(row.status);
      if (!is_broken || !pipelines_.contains({run->archives[row.archive], row.hash}) || broken++ > 0) continue;
      first = fmt::format(", such as {}{}: {}", row.hash == 0 ? "" : fmt::format("{:016x} in ", row.hash),
                          run->archives[row.archive], run->reasons[row.reason]);
    }
    return {broken > 0 ? Mark::Bad : Mark::Good,
            printable(fmt::format("{} of {} broken{}", broken, pipelines_.size(), first))};
  }

 private:
  bool unsupported_;
};

// A commit is bad when the shaders that were hurt between the ends have half of that harm there. Helped shaders are
// left out, so that an improvement in the same range cannot hide the regression.
class HurtShaders : public Symptom {
 public:
  HurtShaders(const Comparison& ends, const Compared& statistic, const Catalogue& catalogue)
      : good_(ends.runs.before), statistic_(statistic.info.name), catalogue_(catalogue) {
    Change sum;
    for (const Shader& shader : ends.shaders) {
      const std::optional<Change> change = statistic.change(shader);
      if (!change || !statistic.is_worse(*change)) continue;
      harm_[shader.row.before] = worsening(statistic.info.direction, *change);
      pipelines_.insert({ends.archive_path(shader.archive, Side::Before), shader.hash});
      sum += *change;
    }
    whole_harm_ = worsening(statistic.info.direction, sum);
    description_ = fmt::format("{} got worse in {}: {}", statistic_, counted(harm_.size(), "shader"), describe(sum));
  }

  Finding examine(const SharedRun& run) const override {
    const Comparison comparison = compare(good_, run, catalogue_);
    const std::optional<size_t> index = comparison.find_statistic(statistic_);
    if (!index) return {Mark::Skip, "it gives no " + statistic_};
    const Compared& statistic = comparison.statistics[*index];
    Change sum;
    double harm_at_end = 0;
    for (const Shader& shader : comparison.shaders) {
      const auto harm = harm_.find(shader.row.before);
      const std::optional<Change> change = harm == harm_.end() ? std::nullopt : statistic.change(shader);
      if (!change) continue;
      sum += *change;
      harm_at_end += harm->second;
    }
    if (harm_at_end < whole_harm_ / 2) return {Mark::Skip, "too few of the hurt shaders compile"};
    const double share = worsening(statistic.info.direction, sum) / harm_at_end;
    return {share >= 0.5 ? Mark::Bad : Mark::Good,
            fmt::format("{} {}, {}% of the regression", statistic_, describe(sum), std::lround(share * 100))};
  }

 private:
  SharedRun good_;
  std::string statistic_;
  const Catalogue& catalogue_;
  std::map<uint32_t, double> harm_;  // by the shader's row in good_
  double whole_harm_ = 0;
};

const Compared* most_worsened(const Comparison& ends) {
  const Policy policy = default_policy();
  const auto gravity = [&](const Compared& statistic) {
    const Change& total = statistic.total;
    const Limit* limit = policy.overall_limit(Scope::Total, statistic.info);
    const bool fails_gate =
        limit != nullptr && limit->is_exceeded(total.before.real(), worsening(statistic.info.direction, total));
    // A spill or two are many percent, so they come after what is surely a regression.
    return std::tuple(statistic.is_worse(total), fails_gate, limit != nullptr, statistic.info.role != Role::Spilling,
                      std::abs(total.relative()));
  };
  const auto worst = std::ranges::max_element(ends.statistics, {}, gravity);
  return worst != ends.statistics.end() && worst->is_worse(worst->total) ? &*worst : nullptr;
}

}  // namespace

std::unique_ptr<Symptom> find_symptom(const Comparison& ends, const SymptomChoice& choice, const Catalogue& catalogue) {
  if (choice.statistic) {
    const Compared& statistic = ends.statistic(*choice.statistic);
    if (statistic.hurt == 0)
      throw Error("no shader has worse {} at the bad end; the good end comes first", statistic.info.name);
    return std::make_unique<HurtShaders>(ends, statistic, catalogue);
  }
  if (ends.count(Fate::NewlyCrashing) > 0) return std::make_unique<BrokenPipelines>(ends, false);
  if (ends.count(Fate::NewlyUnsupported) > 0) return std::make_unique<BrokenPipelines>(ends, true);
  if (choice.crash) throw Error("no pipeline stopped compiling between the ends");
  if (const Compared* statistic = most_worsened(ends))
    return std::make_unique<HurtShaders>(ends, *statistic, catalogue);
  throw Error("no total got worse and no pipeline stopped compiling between the ends{}",
              ends.affected > 0 ? "; --stat follows the shaders that were hurt even so" : "");
}

}  // namespace fossilstat::ci
