#include "ci/gate.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "report/ranking.h"
#include "report/render.h"

namespace fossilstat::ci {
namespace {

using Result = Check::Result;

constexpr size_t shaders_named = 10;

struct ChangedShader {
  std::string name;
  uint32_t app = 0;
  Change change;
  double worse_by = 0;
  const Acceptance* accepted = nullptr;
};

// A pipeline or shader that breaks a rule.
struct Offender {
  std::string line;
  const Acceptance* accepted = nullptr;
};

void name_first(std::vector<std::string> lines, Check& check) {
  const size_t total = lines.size();
  lines.resize(std::min(total, shaders_named));
  if (total > lines.size()) lines.push_back(fmt::format("and {} more", total - lines.size()));
  check.details.insert(check.details.end(), lines.begin(), lines.end());
}

void give_reasons(const std::set<const Acceptance*>& acceptances, Check& check) {
  for (const Acceptance* acceptance : acceptances) check.details.push_back("accepted: " + acceptance->reason);
}

// Fails when more than `allowed` offenders are not accepted.
Check count_offenders(Check check, const std::vector<Offender>& offenders, uint64_t allowed) {
  std::vector<std::string> open;
  std::vector<std::string> known;
  std::set<const Acceptance*> acceptances;
  for (const Offender& offender : offenders) {
    (offender.accepted == nullptr ? open : known).push_back(offender.line);
    if (offender.accepted != nullptr) acceptances.insert(offender.accepted);
  }
  if (!known.empty()) check.message += fmt::format(", {} accepted", known.size());
  if (allowed > 0) check.message += fmt::format(", {} allowed", allowed);
  check.result = open.size() > allowed ? Result::Failed : known.empty() ? Result::Passed : Result::Accepted;
  name_first(open.empty() ? known : open, check);
  give_reasons(acceptances, check);
  return check;
}

std::string line_for(const ChangedShader& shader) { return shader.name + ": " + describe(shader.change); }

const Limit* limit_in_force(const std::vector<const Limit*>& limits, const std::string& name) {
  const auto found =
      std::ranges::find_if(limits, [&](const Limit* limit) { return matches_pattern(limit->pattern, name); });
  return found == limits.end() || (*found)->off ? nullptr : *found;
}

class Judge {
 public:
  Judge(const Comparison& comparison, const Policy& policy) : comparison_(comparison), policy_(policy) {}

  Judgement run() && {
    check_pipelines();
    check_lost_shaders();
    check_spills();
    for (size_t index = 0; index < comparison_.statistics.size(); ++index) check_statistic(index);
    note_idle_rules();
    return std::move(judgement_);
  }

 private:
  const Acceptance* accept(Acceptance::Kind kind, const std::string& name) {
    for (const Acceptance& acceptance : policy_.acceptances) {
      if (acceptance.kind == kind && acceptance.covers(name)) return *used_.insert(&acceptance).first;
    }
    return nullptr;
  }

  void check_pipelines() {
    if (!policy_.lost_pipelines) return;
    std::vector<Offender> lost;
    for (const PipelineChange& pipeline : comparison_.pipelines) {
      if (pipeline.status.before != Status::Compiled) continue;
      const std::string name = comparison_.name(pipeline);
      const std::string_view fate = pipeline.status.after ? name_of(*pipeline.status.after) : "missing";
      lost.push_back({fmt::format("{}: {}{}{}", name, fate, pipeline.reason.empty() ? "" : ": ", pipeline.reason),
                      accept(Acceptance::Kind::Lost, name)});
    }
    const std::string message = counted(lost.size(), "pipeline") + " stopped compiling or went missing";
    judgement_.checks.push_back(
        count_offenders({.group = "pipelines", .name = "lost", .message = message}, lost, *policy_.lost_pipelines));
  }

  // Drivers merge stages and drop SIMD widths on purpose, so this fails only where a policy asks.
  void check_lost_shaders() {
    std::vector<Offender> lost;
    for (const Shader* shader : comparison_.stray_shaders(Side::Before)) lost.push_back({comparison_.name(*shader)});
    if (lost.empty() && !policy_.lost_shaders) return;
    const std::string message = counted(lost.size(), "shader") + " went missing from pipelines that still compile";
    Check check = count_offenders({.group = "shaders", .name = "lost", .message = message}, lost,
                                  policy_.lost_shaders.value_or(0));
    if (!policy_.lost_shaders) check.result = Result::Warned;
    judgement_.checks.push_back(std::move(check));
  }

  void check_spills() {
    if (!policy_.new_spills) return;
    std::vector<const Compared*> spills;
    for (const Compared& statistic : comparison_.statistics) {
      if (statistic_key(statistic.info.name).find("spill") != std::string::npos) spills.push_back(&statistic);
    }
    if (spills.empty()) {
      judgement_.checks.push_back({"spills", "new", Result::Skipped, "these runs have no statistic for spills"});
      return;
    }
    std::vector<Offender> spilling;
    for (const Shader& shader : comparison_.shaders) {
      if (!shader.affected) continue;
      std::vector<std::string> begun;
      for (const Compared* statistic : spills) {
        const std::optional<Change> change = statistic->change(shader);
        if (change && change->before == Number() && change->after > Number()) {
          begun.push_back(fmt::format("{} 0 -> {}", statistic->info.name, change->after.text()));
        }
      }
      if (begun.empty()) continue;
      const std::string name = comparison_.name(shader);
      spilling.push_back({name + ": " + join(begun, ", "), accept(Acceptance::Kind::Spills, name)});
    }
    const std::string message = counted(spilling.size(), "shader") + " started to spill";
    judgement_.checks.push_back(
        count_offenders({.group = "spills", .name = "new", .message = message}, spilling, *policy_.new_spills));
  }

  // The worst first.
  std::vector<ChangedShader> changed_shaders(const Compared& statistic) const {
    std::vector<ChangedShader> changed;
    for (const Shader& shader : comparison_.shaders) {
      const std::optional<Change> change = shader.affected ? statistic.change(shader) : std::nullopt;
      if (!change || !change->changed()) continue;
      changed.push_back({comparison_.name(shader), comparison_.archives[shader.archive].app, *change,
                         worsening(statistic.info.direction, *change)});
    }
    std::ranges::stable_sort(changed, std::greater<>(), &ChangedShader::worse_by);
    return changed;
  }

  void apply(const Acceptance& acceptance, const Compared& statistic, std::vector<ChangedShader>& changed) {
    Change covered;
    for (const Shader& shader : comparison_.shaders) {
      if (acceptance.covers(comparison_.name(shader))) covered += statistic.change(shader).value_or(Change());
    }
    const Limit cap{.percent = acceptance.percent.value_or(0), .off = !acceptance.percent};
    if (cap.is_exceeded(covered.before.real(), worsening(statistic.info.direction, covered))) {
      used_.insert(&acceptance);
      judgement_.notes.push_back(fmt::format("{}: this accepts {} of {}, but the change is {}", acceptance.place,
                                             cap.text(), statistic.info.name, describe(covered)));
      return;
    }
    for (ChangedShader& shader : changed) {
      if (shader.accepted == nullptr && acceptance.covers(shader.name))
        shader.accepted = *used_.insert(&acceptance).first;
    }
  }

  // Accepted shaders count as unchanged.
  static Check check_sum(Check check, const Change& sum, Direction direction, const Limit& limit,
                         const std::vector<const ChangedShader*>& changed) {
    check.message = fmt::format("{}, limit {}", describe(sum), limit.text());
    if (!limit.is_exceeded(sum.before.real(), worsening(direction, sum))) return check;
    Change rest = sum;
    std::vector<std::string> worst;
    std::set<const Acceptance*> acceptances;
    for (const ChangedShader* shader : changed) {
      if (shader->accepted != nullptr) {
        rest.after = rest.after - shader->change.delta();
        acceptances.insert(shader->accepted);
      } else if (shader->worse_by > 0) {
        worst.push_back(line_for(*shader));
      }
    }
    const bool failed = limit.is_exceeded(rest.before.real(), worsening(direction, rest));
    check.result = failed ? Result::Failed : Result::Accepted;
    if (!acceptances.empty())
      check.message += fmt::format("; {} without what is accepted", rest.changed() ? rest.percent() : "unchanged");
    if (failed) name_first(worst, check);
    give_reasons(acceptances, check);
    return check;
  }

  void check_applications(size_t index, const std::vector<const Limit*>& limits,
                          const std::vector<ChangedShader>& changed) {
    const StatisticInfo& info = comparison_.statistics[index].info;
    std::vector<std::vector<const ChangedShader*>> by_app(comparison_.apps.size());
    for (const ChangedShader& shader : changed) by_app[shader.app].push_back(&shader);
    size_t within = 0;
    for (size_t i = 0; i < comparison_.apps.size(); ++i) {
      const App& app = comparison_.apps[i];
      const Limit* limit = limit_in_force(limits, app.name);
      if (limit == nullptr || app.shaders == 0) continue;
      Check check = check_sum({"application", info.name + " in " + app.name}, app.totals[index], info.direction, *limit,
                              by_app[i]);
      if (check.result == Result::Passed) {
        ++within;
      } else {
        judgement_.checks.push_back(std::move(check));
      }
    }
    if (within == 0) return;
    judgement_.checks.push_back(
        {"application", info.name, Result::Passed, counted(within, "application") + " within the limit"});
  }

  void check_shaders(const StatisticInfo& info, const std::vector<const Limit*>& limits,
                     const std::vector<ChangedShader>& changed) {
    std::vector<Offender> over;
    for (const ChangedShader& shader : changed) {
      const Limit* limit = limit_in_force(limits, shader.name);
      if (limit == nullptr || !limit->is_exceeded(shader.change.before.real(), shader.worse_by)) continue;
      over.push_back({fmt::format("{}, limit {}", line_for(shader), limit->text()), shader.accepted});
    }
    const std::string message = counted(over.size(), "shader") + " over the limit";
    judgement_.checks.push_back(count_offenders({.group = "shader", .name = info.name, .message = message}, over, 0));
  }

  void check_statistic(size_t index) {
    const Compared& statistic = comparison_.statistics[index];
    const Limit* total = policy_.overall_limit(Scope::Total, statistic.info);
    const std::vector<const Limit*> of_apps = policy_.limits_for(Scope::Application, statistic.info);
    const std::vector<const Limit*> of_shaders = policy_.limits_for(Scope::Shader, statistic.info);
    if (total == nullptr && of_apps.empty() && of_shaders.empty()) return;

    std::vector<ChangedShader> changed = changed_shaders(statistic);
    for (const Acceptance& acceptance : policy_.acceptances) {
      const auto is_this = [&](const std::string& name) { return statistic.info.is_called(name); };
      if (std::ranges::any_of(acceptance.statistics, is_this)) apply(acceptance, statistic, changed);
    }
    if (total != nullptr) {
      std::vector<const ChangedShader*> all;
      all.reserve(changed.size());
      for (const ChangedShader& shader : changed) all.push_back(&shader);
      judgement_.checks.push_back(
          check_sum({"total", statistic.info.name}, statistic.total, statistic.info.direction, *total, all));
    }
    if (!of_apps.empty()) check_applications(index, of_apps, changed);
    if (!of_shaders.empty()) check_shaders(statistic.info, of_shaders, changed);
  }

  void note_idle_rules() {
    std::set<std::string> skipped;
    for (const Limit& limit : policy_.limits) {
      const auto is_this = [&](const Compared& statistic) { return statistic.info.is_called(limit.statistic); };
      if (limit.off || std::ranges::any_of(comparison_.statistics, is_this)) continue;
      if (!skipped.insert(statistic_key(limit.statistic)).second) continue;
      judgement_.checks.push_back({"total", limit.statistic, limit.place.empty() ? Result::Skipped : Result::Warned,
                                   "not checked, as it is not in both runs"});
    }
    for (const Acceptance& acceptance : policy_.acceptances) {
      if (!used_.contains(&acceptance))
        judgement_.notes.push_back(acceptance.place + ": this [[accept]] matched no change");
    }
  }

  const Comparison& comparison_;
  const Policy& policy_;
  std::set<const Acceptance*> used_;
  Judgement judgement_;
};

// A limit on a misspelt name would guard nothing.
void refuse_unmatched_patterns(const Comparison& comparison, const Policy& policy) {
  std::vector<std::string> apps;
  apps.reserve(comparison.apps.size());
  for (const App& app : comparison.apps) apps.push_back(app.name);
  for (const Limit& limit : policy.limits) {
    if (limit.pattern.empty()) continue;
    const auto is_app = [&](const std::string& app) { return matches_pattern(limit.pattern, app); };
    const auto is_shader = [&](const Shader& shader) {
      return matches_pattern(limit.pattern, comparison.name(shader));
    };
    if (std::ranges::any_of(apps, is_app)) continue;
    if (limit.scope == Scope::Application) {
      throw Error("{}: neither run has an application '{}'{}", limit.place, printable(limit.pattern),
                  suggestion(limit.pattern, apps));
    }
    if (std::ranges::none_of(comparison.shaders, is_shader) &&
        std::ranges::none_of(comparison.only_in.before, is_shader) &&
        std::ranges::none_of(comparison.only_in.after, is_shader)) {
      throw Error("{}: neither run has a shader '{}'; shaders are named APPLICATION/HASH/STAGE", limit.place,
                  printable(limit.pattern));
    }
  }
}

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
  std::vector<StatisticInfo> measured;
  for (const Side side : both_sides) {
    for (const Column& column : comparison.runs[side]->columns) {
      measured.push_back(catalogue.describe(comparison.family[side], column.name()));
    }
  }
  policy.check_statistics(catalogue, measured);
  refuse_unmatched_patterns(comparison, policy);

  Judgement judgement = Judge(comparison, policy).run();
  if (comparison.shaders.empty()) {
    judgement.checks.push_back({"pipelines", "compared", Result::Failed, "no shader is in both runs"});
  } else if (!has_numbers(comparison)) {
    judgement.checks.push_back({"pipelines", "compared", Result::Failed, "no shader has a statistic in both runs"});
  }
  judgement.before = comparison.runs.before->info.name;
  judgement.after = comparison.runs.after->info.name;
  if (comparison.affected > 0) judgement.totals = affected_block(comparison);
  for (const Note& note : notes_of(comparison, 0)) judgement.notes.push_back(note.text);
  return judgement;
}

}  // namespace fossilstat::ci
