#include "ci/gate/evidence.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

bool has_any_number(const Comparison& comparison, const Compared& statistic) {
  return std::ranges::any_of(comparison.shaders,
                             [&](const Shader& each) { return statistic.change(each).has_value(); });
}

bool fell_silent(const Compared& statistic) {
  // A few shaders may well lose their last stall, but never their last instruction.
  constexpr uint64_t too_many_for_chance = 20;
  const Role role = statistic.info.role;
  return statistic.total.after == Number() && statistic.total.changed() &&
         (role == Role::Size || (role == Role::Time && statistic.helped >= too_many_for_chance));
}

}  // namespace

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

bool has_evidence(const Comparison& comparison, const Policy& policy) {
  return std::ranges::any_of(comparison.statistics, [&](const Compared& statistic) {
    const StatisticInfo& info = statistic.info;
    // Spills are mostly 0, so while they stand still they say nothing of the rest.
    const bool has_role = info.role != Role::None && (info.role != Role::Spilling || statistic.any_change());
    const bool has_limit = std::ranges::any_of(policy.limits, [&](const Limit& limit) {
      return !limit.off && limit.scope != Scope::Drift && info.is_called(limit.statistic) && !limit.is_default();
    });
    return (has_role || has_limit) && has_any_number(comparison, statistic);
  });
}

std::string why_no_evidence(const Comparison& comparison) {
  std::vector<std::string> names;
  for (const Compared& statistic : comparison.statistics) {
    // Every row has a subgroup size, if only 0.
    const bool is_subgroup_size = statistic.column.before == comparison.subgroups.before.get();
    if (!is_subgroup_size && statistic.info.role == Role::None && has_any_number(comparison, statistic)) {
      names.push_back(statistic.column.before->name());
    }
  }
  return fmt::format(
      "the gate can judge nothing: {}\n"
      "give statistics the role size, time, occupancy or spilling in a table like this, and name it with --catalogue:\n"
      "  driver, reported name, role\n"
      "  *, {}, size\n"
      "or set limits on them under [total] in a --policy file",
      names.empty() ? "no shader has a statistic in both runs, spills aside"
                    : fmt::format("none of {} has a role or a limit", join(names, ", ")),
      names.empty() ? "NAME" : names.front());
}

std::vector<const Shader*> shaders_that_lost(const Comparison& comparison, const Column& column) {
  const auto paired =
      std::ranges::find(comparison.statistics, &column, [](const Compared& each) { return each.column.before; });
  const bool all_lost = paired == comparison.statistics.end() || fell_silent(*paired);
  std::vector<const Shader*> shaders;
  if (!all_lost && paired->one_sided == 0) return shaders;
  for (const Shader& shader : comparison.shaders) {
    if (number_at(column, shader.row.before) && (all_lost || !paired->value(shader, Side::After))) {
      shaders.push_back(&shader);
    }
  }
  return shaders;
}

}  // namespace fossilstat::ci
