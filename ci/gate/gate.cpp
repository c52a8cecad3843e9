#include "ci/gate/gate.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "ci/gate/checks.h"
#include "ci/gate/evidence.h"
#include "ci/gate/reshaped.h"
#include "core/error.h"
#include "core/text.h"
#include "db/tables/tables.h"
#include "report/render.h"

namespace fossilstat::ci {
namespace {

using Result = Check::Result;

const Limit* limit_in_force(const std::vector<Limit>& limits, const std::string& name) {
  const auto found =
      std::ranges::find_if(limits, [&](const Limit& each) { return matches_pattern(each.pattern, name); });
  return found == limits.end() || found->off ? nullptr : &*found;
}

// How one statistic changed, the worst first.
struct StatisticChanges {
  std::vector<ChangedShader> shaders;
  std::vector<ChangedShader> replacements;  // each named after a shader that came
  Change replaced;                          // the sum over all replacements, changed or not
};

ChangedShaders pointers_to(const std::vector<ChangedShader>& shaders) {
  ChangedShaders pointers;
  pointers.reserve(shaders.size());
  for (const ChangedShader& shader : shaders) pointers.push_back(&shader);
  return pointers;
}

// The median of the values that are not 0, which one huge shader cannot move.
double typical_value(const Comparison& comparison, const Compared& statistic) {
  std::vector<double> values;
  for (const Shader& shader : comparison.shaders) {
    if (const double value = statistic.value(shader, Side::Before).value_or(Number()).real(); value > 0)
      values.push_back(value);
  }
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// A tiny application moves by many percent at a touch. Half a typical shader is such a touch, unless it is nearly half
// of the application. A twentieth of one always is.
double negligible_change(double application_sum, double typical) {
  return std::floor(std::clamp(application_sum * 0.45, typical / 20, typical / 2) * 100) / 100;
}

class Judge {
 public:
  Judge(const Comparison& comparison, const Policy& policy)
      : comparison_(comparison), policy_(policy), reshaping_(find_reshaping(comparison)) {}

  // `before` describes the columns of the first run.
  Judgement run(const std::vector<StatisticInfo>& before) && {
    check_pipelines();
    check_stages();
    check_lost_shaders();
    for (size_t i = 0; i < before.size(); ++i) check_still_reported(before[i], comparison_.runs.before->columns[i]);
    for (size_t index = 0; index < comparison_.statistics.size(); ++index) check_statistic(index);
    check_new_spills();
    note_idle_rules();
    return std::move(judgement_);
  }

 private:
  void add(Check check) { judgement_.checks.push_back(std::move(check)); }

  const Acceptance* first_acceptance(const auto& applies) {
    const auto found = std::ranges::find_if(policy_.acceptances, applies);
    return found == policy_.acceptances.end() ? nullptr : *used_.insert(&*found).first;
  }

  const Acceptance* accept(Acceptance::Kind kind, const std::string& name) {
    return first_acceptance([&](const Acceptance& each) { return each.kind == kind && each.covers(name); });
  }

  std::vector<Offender> offenders_among(const std::vector<const Shader*>& shaders, Acceptance::Kind kind) {
    std::vector<Offender> offenders;
    for (const Shader* shader : shaders) {
      const std::string name = comparison_.name(*shader);
      offenders.push_back({name, accept(kind, name)});
    }
    return offenders;
  }

  void check_pipelines() {
    if (!policy_.lost_pipelines) return;
    std::vector<Offender> lost;
    for (const PipelineChange& pipeline : comparison_.pipelines) {
      const bool began_to_crash = pipeline.fate == Fate::NewlyCrashing && pipeline.status.before == Status::Unsupported;
      if (pipeline.status.before != Status::Compiled && !began_to_crash) continue;
      const std::string name = comparison_.name(pipeline);
      const std::string_view fate = pipeline.status.after ? name_of(*pipeline.status.after) : "missing";
      lost.push_back({fmt::format("{}: {}{}{}", name, fate, pipeline.reason.empty() ? "" : ": ", pipeline.reason),
                      accept(Acceptance::Kind::LostPipelines, name)});
    }
    const std::string message =
        counted(lost.size(), item_noun(comparison_.runs.before->info)) + " stopped compiling or went missing";
    add(count_offenders({.group = "pipelines", .name = "lost", .message = message}, lost, *policy_.lost_pipelines));
  }

  void check_stages() {
    if (!policy_.lost_stages) return;
    const std::vector<Offender> lost = offenders_among(reshaping_.lost_stages, Acceptance::Kind::LostStages);
    const std::string message = counted(lost.size(), "stage") + " went missing from pipelines that still compile";
    add(count_offenders({.group = "stages", .name = "lost", .message = message}, lost, *policy_.lost_stages));
  }

  // Drivers merge stages and drop SIMD widths on purpose, so this fails only where a policy asks.
  void check_lost_shaders() {
    const std::vector<Offender> lost =
        offenders_among(policy_.lost_stages ? reshaping_.dropped : comparison_.stray_shaders(Side::Before),
                        Acceptance::Kind::LostShaders);
    if (lost.empty() && !policy_.lost_shaders) return;
    const std::string message = counted(lost.size(), "shader") + " went missing from pipelines that still compile";
    Check check = count_offenders({.group = "shaders", .name = "lost", .message = message}, lost,
                                  policy_.lost_shaders.value_or(0));
    if (!policy_.lost_shaders && check.result == Result::Failed) check.result = Result::Warned;
    add(std::move(check));
  }

  void check_still_reported(const StatisticInfo& info, const Column& column) {
    if (!policy_.limits_anywhere(info)) return;
    std::vector<Offender> lost;
    for (const Shader* shader : shaders_that_lost(comparison_, column)) {
      const std::string name = comparison_.name(*shader);
      const auto applies = [&](const Acceptance& each) {
        return each.is_for(info) && !each.percent && each.covers(name);
      };
      lost.push_back({name, first_acceptance(applies)});
    }
    if (lost.empty()) return;
    const std::string message = fmt::format("no longer reported for {}", counted(lost.size(), "shader"));
    add(count_offenders({.group = "statistic", .name = info.name, .message = message}, lost, 0));
  }

  StatisticChanges changes_in(const Compared& statistic) const {
    StatisticChanges changes;
    const auto changed = [&](const Shader& shader, const Change& change) {
      const bool is_new_spill = statistic.info.role == Role::Spilling && change.before == Number();
      return ChangedShader{.name = comparison_.name(shader),
                           .app = comparison_.archives[shader.archive].app,
                           .change = change,
                           .worse_by = worsening(statistic.info.direction, change),
                           .excuse = is_new_spill ? "new spills" : nullptr};
    };
    for (size_t i = 0; i < comparison_.shaders.size(); ++i) {
      const Shader& shader = comparison_.shaders[i];
      const std::optional<Change> change = shader.affected ? statistic.change(shader) : std::nullopt;
      if (!change || !change->changed()) continue;
      changes.shaders.push_back(changed(shader, *change));
      // Intel gives the widest variant's width as a statistic of the others.
      if (statistic.info.role == Role::Occupancy && reshaping_.lost_a_width[i]) {
        changes.shaders.back().excuse = "dropped SIMD widths";
      }
    }
    for (const Replacement& replacement : reshaping_.replacements) {
      const std::optional<Change> change = replacement.change_in(statistic);
      if (!change) continue;
      changes.replaced += *change;
      if (change->changed()) changes.replacements.push_back(changed(*replacement.came.front(), *change));
    }
    for (const Replacement& addition : reshaping_.additions) {
      const std::optional<Change> change = addition.change_in(statistic);
      if (statistic.info.role == Role::Spilling && change && change->changed() && change->before == Number())
        changes.replacements.push_back(changed(*addition.came.front(), *change));
    }
    std::ranges::stable_sort(changes.shaders, std::greater<>(), &ChangedShader::worse_by);
    std::ranges::stable_sort(changes.replacements, std::greater<>(), &ChangedShader::worse_by);
    return changes;
  }

  void apply(const Acceptance& acceptance, const Compared& statistic, StatisticChanges& changes) {
    Change covered;
    for (const Shader& shader : comparison_.shaders) {
      if (acceptance.covers(comparison_.name(shader))) covered += statistic.change(shader).value_or(Change());
    }
    for (const ChangedShader& replacement : changes.replacements) {
      if (acceptance.covers(replacement.name)) covered += replacement.change;
    }
    const Limit cap{.percent = acceptance.percent.value_or(0), .off = !acceptance.percent};
    if (cap.is_exceeded(covered.before.real(), worsening(statistic.info.direction, covered))) {
      used_.insert(&acceptance);
      judgement_.notes.push_back(fmt::format("{}: this accepts {} of {}, but the change is {}", acceptance.place,
                                             cap.text(), statistic.info.name, describe(covered)));
      return;
    }
    for (std::vector<ChangedShader>* list : {&changes.shaders, &changes.replacements}) {
      for (ChangedShader& shader : *list) {
        if (shader.accepted == nullptr && acceptance.covers(shader.name)) {
          shader.accepted = *used_.insert(&acceptance).first;
        }
      }
    }
  }

  void check_statistic(size_t index) {
    const Compared& statistic = comparison_.statistics[index];
    const StatisticInfo& info = statistic.info;
    if (!policy_.limits_anywhere(info)) return;
    StatisticChanges changes = changes_in(statistic);
    for (const Acceptance& acceptance : policy_.acceptances) {
      if (acceptance.is_for(info)) apply(acceptance, statistic, changes);
    }
    std::vector<Limit> of_apps = policy_.limits_for(Scope::Application, info);
    if (const Limit* total = policy_.overall_limit(Scope::Total, info)) {
      add(check_sum({"total", info.name}, statistic.total, info.direction, *total, pointers_to(changes.shaders)));
      // The default is there for what a calm total hides, and would only repeat a failed one.
      if (judgement_.checks.back().result == Result::Failed) std::erase_if(of_apps, std::mem_fn(&Limit::is_default));
    }
    check_applications(index, of_apps, changes.shaders);
    check_shaders(info, policy_.limits_for(Scope::Shader, info), changes.shaders);
    const std::vector<Limit> of_replacements = policy_.limits_for(Scope::Replaced, info);
    if (const Limit* limit = limit_in_force(of_replacements, ""); limit != nullptr && !changes.replacements.empty()) {
      add(check_sum({"replaced", info.name}, changes.replaced, info.direction, *limit,
                    pointers_to(changes.replacements)));
    }
    if (policy_.counts_new_spills(info)) collect_new_spills(info, changes);
  }

  void check_applications(size_t index, const std::vector<Limit>& limits, const std::vector<ChangedShader>& changed) {
    const Compared& statistic = comparison_.statistics[index];
    const StatisticInfo& info = statistic.info;
    const double typical = limits.empty() || changed.empty() ? 0 : typical_value(comparison_, statistic);
    std::vector<ChangedShaders> by_app(comparison_.apps.size());
    for (const ChangedShader& shader : changed) by_app[shader.app].push_back(&shader);
    size_t within = 0;
    for (size_t i = 0; i < comparison_.apps.size(); ++i) {
      const App& app = comparison_.apps[i];
      const Limit* stated = limit_in_force(limits, app.name);
      if (stated == nullptr || app.shaders == 0) continue;
      Limit limit = *stated;
      if (limit.is_default())
        limit.absolute = std::max(limit.absolute, negligible_change(app.totals[index].before.real(), typical));
      Check check = check_sum({"application", info.name + " in " + app.name}, app.totals[index], info.direction, limit,
                              by_app[i]);
      if (check.result == Result::Passed) {
        ++within;
      } else {
        add(std::move(check));
      }
    }
    if (within > 0)
      add({"application", info.name, Result::Passed, counted(within, "application") + " within the limit"});
  }

  void check_shaders(const StatisticInfo& info, const std::vector<Limit>& limits,
                     const std::vector<ChangedShader>& changed) {
    if (limits.empty()) return;
    std::vector<Offender> over;
    for (const ChangedShader& shader : changed) {
      const Limit* limit = limit_in_force(limits, shader.name);
      if (limit == nullptr || !limit->is_exceeded(shader.change.before.real(), shader.worse_by)) continue;
      over.push_back({fmt::format("{}, limit {}", shader.line(), limit->text()), shader.accepted});
    }
    const std::string message = counted(over.size(), "shader") + " over the limit";
    add(count_offenders({.group = "shader", .name = info.name, .message = message}, over, 0));
  }

  void collect_new_spills(const StatisticInfo& info, const StatisticChanges& changes) {
    has_spills_ = true;
    for (const std::vector<ChangedShader>* list : {&changes.shaders, &changes.replacements}) {
      for (const ChangedShader& shader : *list) {
        if (shader.change.before != Number() || shader.worse_by <= 0) continue;
        const auto [entry, is_first] = new_spills_.try_emplace(shader.name, Offender{shader.name, shader.accepted});
        Offender& offender = entry->second;
        offender.line += fmt::format("{} {} 0 -> {}", is_first ? ":" : ",", info.name, shader.change.after.text());
        if (shader.accepted == nullptr) offender.accepted = nullptr;
      }
    }
  }

  void check_new_spills() {
    if (!policy_.new_spills || !has_spills_) return;
    std::vector<Offender> spilling;
    for (auto& [name, offender] : new_spills_) {
      if (offender.accepted == nullptr) offender.accepted = accept(Acceptance::Kind::NewSpills, name);
      spilling.push_back(std::move(offender));
    }
    const std::string message = counted(spilling.size(), "shader") + " started to spill";
    add(count_offenders({.group = "spills", .name = "new", .message = message}, spilling, *policy_.new_spills));
  }

  void note_idle_rules() {
    std::set<std::string> skipped;
    // The file's limits come last, and it is they that deserve a warning.
    for (auto limit = policy_.limits.rbegin(); limit != policy_.limits.rend(); ++limit) {
      const auto is_this = [&](const Compared& statistic) { return stands_for(limit->statistic, statistic.info); };
      if (limit->off || std::ranges::any_of(comparison_.statistics, is_this)) continue;
      if (!skipped.insert(statistic_key(limit->statistic)).second) continue;
      add({"total", limit->statistic, limit->is_default() ? Result::Skipped : Result::Warned,
           limit->is_default() ? "not checked, as no statistic of both runs has this role"
                               : "not checked, as it is not in both runs"});
    }
    for (const Acceptance& acceptance : policy_.acceptances) {
      // Code is executed later, if at all.
      if (!used_.contains(&acceptance) && acceptance.kind != Acceptance::Kind::Execution)
        judgement_.notes.push_back(acceptance.place + ": this [[accept]] matched no change");
    }
  }

  const Comparison& comparison_;
  const Policy& policy_;
  Reshaping reshaping_;
  std::set<const Acceptance*> used_;
  bool has_spills_ = false;
  std::map<std::string, Offender> new_spills_;  // by shader
  Judgement judgement_;
};

}  // namespace

size_t Judgement::count(Check::Result result) const { return std::ranges::count(checks, result, &Check::result); }

void Judgement::accept_failures(const std::string& reason) {
  for (Check& check : checks) {
    if (check.result != Result::Failed) continue;
    check.result = Result::Accepted;
    check.details.push_back("accepted: " + reason);
  }
}

void refuse_different_gpus(const RunInfo& before, const RunInfo& after) {
  const bool by_name = !before.compiler.gpu.empty() && !after.compiler.gpu.empty();
  const std::string& one = by_name ? before.compiler.gpu : before.compiler.device;
  const std::string& other = by_name ? after.compiler.gpu : after.compiler.device;
  if (!one.empty() && !other.empty() && one != other) {
    throw Error("'{}' is for {} and '{}' is for {}; the gate compares runs for one GPU", before.name, one, after.name,
                other);
  }
}

double worsening(Direction direction, const Change& change) {
  return direction == Direction::More ? -change.delta().real() : change.delta().real();
}

std::string describe(const Change& change) {
  if (!change.changed()) return change.before.text() + " (unchanged)";
  return fmt::format("{} -> {} ({})", change.before.text(), change.after.text(), change.percent());
}

Judgement judge(const Comparison& comparison, const Policy& policy, const Catalogue& catalogue) {
  Both<std::vector<StatisticInfo>> described;
  std::vector<StatisticInfo> measured;
  for (const Side side : both_sides) {
    described[side] = catalogue.describe({comparison.runs[side]->info, column_names(*comparison.runs[side])});
    measured.insert(measured.end(), described[side].begin(), described[side].end());
  }
  policy.check_statistics(catalogue, measured);
  refuse_unmatched_patterns(comparison, policy);
  // With no shader in both runs, every pipeline stopped or started compiling, and that is a finding.
  if (!comparison.shaders.empty() && !has_evidence(comparison, policy)) throw Error("{}", why_no_evidence(comparison));

  Judgement judgement = Judge(comparison, policy).run(described.before);
  if (comparison.shaders.empty()) {
    judgement.checks.push_back({"pipelines", "compared", Result::Failed, "no shader is in both runs"});
  }
  judgement.before = comparison.runs.before->info.name;
  judgement.after = comparison.runs.after->info.name;
  if (comparison.affected > 0) judgement.totals = affected_block(comparison);
  for (const Note& note : notes_of(comparison, 0)) judgement.notes.push_back(note.text);
  return judgement;
}

}  // namespace fossilstat::ci
