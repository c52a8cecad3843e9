#include "ci/gate/policy.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "ci/config/toml_table.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

constexpr double largest_limit = 1e15;
// Without scheduling, no application of the reference captures grows by more than 3%.
constexpr double default_application_percent = 10;
// Merged stages do some work of their own, such as culling.
constexpr double default_replaced_percent = 25;

bool is_switched_off(const TomlTable& table, std::string_view key) {
  return !table.is_table(key) && to_lower(trim(table.scalar(key).value_or(""))) == "off";
}

// 0.5 or "0.5%".
std::optional<double> read_percent(const TomlTable& table, std::string_view key) {
  const std::optional<std::string> text = table.scalar(key);
  if (!text) return std::nullopt;
  std::string_view digits = trim(*text);
  if (digits.ends_with('%')) digits.remove_suffix(1);
  const std::optional<double> percent = parse_number<double>(trim(digits));
  if (!percent || !(*percent >= 0 && *percent <= largest_limit)) {
    table.fail(key, fmt::format("must be a percentage of 0 or more, such as 0.5, and not '{}'", printable(*text)));
  }
  return percent;
}

Limit read_limit(const TomlTable& table, const std::string& key, Scope scope, const std::string& pattern) {
  Limit limit{.scope = scope, .pattern = pattern, .statistic = key, .place = table.place(key)};
  limit.off = is_switched_off(table, key);
  if (limit.off) return limit;
  if (!table.is_table(key)) {
    limit.percent = *read_percent(table, key);
    return limit;
  }
  const TomlTable figures = *table.table(key);
  figures.allow_only({"percent", "absolute"});
  if (figures.keys().empty()) table.fail(key, "needs 'percent', 'absolute' or both");
  if (scope == Scope::Drift && figures.has("absolute")) figures.fail("absolute", "does not apply to drift");
  limit.percent = read_percent(figures, "percent").value_or(0);
  limit.absolute = figures.number("absolute", 0, largest_limit).value_or(0);
  return limit;
}

void read_limits(const std::optional<TomlTable>& table, Scope scope, const std::string& pattern, Policy& policy) {
  if (!table) return;
  std::vector<std::string> seen;
  for (const std::string& key : table->keys()) {
    if (scope == Scope::Drift && key == "runs") continue;
    if (std::ranges::find(seen, statistic_key(key)) != seen.end()) table->fail(key, "has two limits in this table");
    seen.push_back(statistic_key(key));
    policy.limits.push_back(read_limit(*table, key, scope, pattern));
  }
}

void read_named_limits(const TomlTable& file, const std::string& key, Scope scope, Policy& policy) {
  const std::optional<TomlTable> named = file.table(key);
  if (!named) return;
  for (const std::string& pattern : named->keys()) {
    if (!named->is_table(pattern)) {
      named->fail(pattern, fmt::format("belongs under [each-{0}], or under [{0}.\"NAME\"] for one {0}", key));
    }
    read_limits(named->table(pattern), scope, pattern, policy);
  }
}

std::optional<uint64_t> read_allowance(const TomlTable& file, std::string_view key, std::optional<uint64_t> otherwise) {
  if (!file.has(key)) return otherwise;
  return is_switched_off(file, key) ? std::nullopt : std::optional<uint64_t>(*file.integer(key, 0, INT32_MAX));
}

Acceptance read_acceptance(const TomlTable& table) {
  table.allow_only({"reason", "statistic", "check", "application", "pipeline", "shader", "percent"});
  Acceptance acceptance{.statistics = table.texts("statistic"),
                        .percent = read_percent(table, "percent"),
                        .reason = std::string(trim(table.text("reason").value_or(""))),
                        .place = table.place()};
  if (acceptance.reason.empty()) table.fail("reason", "is needed in [[accept]]: say why this regression is fine");
  if (table.has("check") == !acceptance.statistics.empty()) {
    throw Error("{}: [[accept]] needs either 'statistic' or 'check'", table.place());
  }
  if (const std::optional<std::string> check = table.text("check")) {
    const std::vector<std::string> checks = {"lost-pipelines", "lost-stages", "lost-shaders", "new-spills", "execute"};
    constexpr std::array kinds = {Acceptance::Kind::LostPipelines, Acceptance::Kind::LostStages,
                                  Acceptance::Kind::LostShaders, Acceptance::Kind::NewSpills,
                                  Acceptance::Kind::Execution};
    const auto found = std::ranges::find(checks, *check);
    if (found == checks.end()) table.fail("check", "must be one of " + join(checks, ", ") + suggestion(*check, checks));
    if (acceptance.percent) table.fail("percent", "goes with 'statistic', not with 'check'");
    acceptance.kind = kinds.at(found - checks.begin());
  }
  for (const char* key : {"application", "pipeline", "shader"}) {
    if (!table.has(key)) continue;
    if (!acceptance.patterns.empty()) table.fail(key, "holds the application's name already; give only one of them");
    acceptance.patterns = table.texts(key);
    if (acceptance.patterns.empty() || std::ranges::count(acceptance.patterns, "") > 0) table.fail(key, "is empty");
  }
  return acceptance;
}

size_t literal_length(const std::string& pattern) { return pattern.size() - std::ranges::count(pattern, '*'); }

std::vector<const Limit*> by_precedence(const std::vector<Limit>& limits, Scope scope, const StatisticInfo& statistic) {
  std::vector<const Limit*> found;
  for (const Limit& limit : limits) {
    // A statistic that happens to be called "size" does not get that role's defaults.
    const bool applies =
        limit.is_default() ? limit.statistic == name_of(statistic.role) : stands_for(limit.statistic, statistic);
    if (limit.scope == scope && applies) found.push_back(&limit);
  }
  std::ranges::stable_sort(found, std::greater<>(), [&](const Limit* limit) {
    return std::tuple(literal_length(limit->pattern), !limit->is_default(), statistic.is_called(limit->statistic));
  });
  return found;
}

}  // namespace

bool Limit::is_exceeded(double before, double worse_by) const {
  // The margin keeps a change of exactly the limit within it, though neither is exact in binary.
  return !off && worse_by > absolute && worse_by * 100 > percent * std::abs(before) * (1 + 1e-12);
}

std::string Limit::text() const {
  if (absolute == 0) return fmt::format("{}%", percent);
  return percent == 0 ? fmt::format("{}", absolute) : fmt::format("{}% and {}", percent, absolute);
}

bool Acceptance::covers(const std::string& name) const {
  return patterns.empty() ||
         std::ranges::any_of(patterns, [&](const auto& each) { return matches_pattern(each, name); });
}

bool Acceptance::is_for(const StatisticInfo& statistic) const {
  return std::ranges::any_of(statistics, [&](const std::string& word) { return stands_for(word, statistic); });
}

std::vector<Limit> Policy::limits_for(Scope scope, const StatisticInfo& statistic) const {
  const Limit* total = overall_limit(Scope::Total, statistic);
  std::vector<Limit> found;
  for (const Limit* stated : by_precedence(limits, scope, statistic)) {
    Limit& limit = found.emplace_back(*stated);
    if (!limit.is_default() || scope == Scope::Total) continue;
    limit.off = total == nullptr;
    if (limit.off) continue;
    limit.percent *= std::max(1.0, total->percent / default_limit_percent);
    limit.absolute = total->absolute;
  }
  return found;
}

const Limit* Policy::overall_limit(Scope scope, const StatisticInfo& statistic) const {
  const std::vector<const Limit*> found = by_precedence(limits, scope, statistic);
  if (found.empty()) return scope == Scope::Drift ? overall_limit(Scope::Total, statistic) : nullptr;
  return found.front()->off ? nullptr : found.front();
}

bool Policy::counts_new_spills(const StatisticInfo& statistic) const {
  if (!new_spills || statistic.role != Role::Spilling) return false;
  const Limit* total = overall_limit(Scope::Total, statistic);
  const bool is_spill_count = statistic_key(statistic.name).find("spill") != std::string::npos;
  if (is_spill_count && states_new_spills) return true;
  // Scratch and the like have other uses too, so a looser total is the whole of what its author wants of them.
  return total != nullptr && (is_spill_count || (total->percent == 0 && total->absolute == 0));
}

bool Policy::limits_anywhere(const StatisticInfo& statistic) const {
  const auto has_limit = [&](Scope scope) {
    const std::vector<Limit> found = limits_for(scope, statistic);
    // A limit for each hides the rest.
    const auto general = std::ranges::find(found, "", &Limit::pattern);
    return !std::all_of(found.begin(), general == found.end() ? general : general + 1, std::mem_fn(&Limit::off));
  };
  constexpr std::array scopes = {Scope::Total, Scope::Application, Scope::Shader, Scope::Replaced};
  return is_summed(statistic.direction) && (counts_new_spills(statistic) || std::ranges::any_of(scopes, has_limit));
}

void Policy::check_statistics(const Catalogue& catalogue, const std::vector<StatisticInfo>& measured) const {
  const std::vector<StatisticInfo> catalogued = catalogue.entries();
  const auto check = [&](const std::string& name, const std::string& place) {
    std::vector<std::string> names;
    for (const Role role : all_roles) {
      if (names.emplace_back(name_of(role)) == statistic_key(name)) return;
    }
    bool never_summed = false;
    for (const std::vector<StatisticInfo>* list : {&measured, &catalogued}) {
      for (const StatisticInfo& statistic : *list) {
        if (statistic.is_called(name) && is_summed(statistic.direction)) return;
        never_summed |= statistic.is_called(name);
        if (is_summed(statistic.direction)) names.push_back(statistic.name);
      }
    }
    if (never_summed) throw Error("{}: '{}' is not summed, so it can have no limit", place, printable(name));
    names.emplace_back("runs");
    throw Error("{}: unknown statistic '{}'{}", place, printable(name), suggestion(name, names));
  };
  for (const Limit& limit : limits) {
    if (!limit.is_default()) check(limit.statistic, limit.place);
  }
  for (const Acceptance& acceptance : acceptances) {
    for (const std::string& name : acceptance.statistics) check(name, acceptance.place);
  }
}

Policy default_policy() {
  Policy policy;
  for (const Role role : all_roles) {
    const std::string name(name_of(role));
    policy.limits.push_back({.statistic = name, .percent = role == Role::Spilling ? 0 : default_limit_percent});
    policy.limits.push_back({.scope = Scope::Application, .statistic = name, .percent = default_application_percent});
    policy.limits.push_back({.scope = Scope::Replaced,
                             .statistic = name,
                             .percent = role == Role::Spilling ? 0 : default_replaced_percent});
  }
  return policy;
}

Policy read_policy(const Path& file) {
  const TomlTable table = TomlTable::read(file);
  table.allow_only({"lost-pipelines", "lost-stages", "lost-shaders", "new-spills", "total", "each-application",
                    "each-shader", "application", "shader", "replaced", "drift", "accept", "compile-time", "execute"});
  Policy policy = default_policy();
  policy.lost_pipelines = read_allowance(table, "lost-pipelines", policy.lost_pipelines);
  policy.lost_shaders = read_allowance(table, "lost-shaders", policy.lost_shaders);
  // By itself, lost-shaders speaks for every shader that went.
  policy.lost_stages =
      read_allowance(table, "lost-stages", table.has("lost-shaders") ? std::nullopt : policy.lost_stages);
  if (!is_switched_off(table, "compile-time")) policy.compile_time_percent = read_percent(table, "compile-time");
  policy.executes = table.boolean("execute").value_or(false);
  policy.states_new_spills = table.has("new-spills");
  policy.new_spills = read_allowance(table, "new-spills", policy.new_spills);
  read_limits(table.table("total"), Scope::Total, "", policy);
  read_limits(table.table("each-application"), Scope::Application, "", policy);
  read_limits(table.table("each-shader"), Scope::Shader, "", policy);
  read_limits(table.table("replaced"), Scope::Replaced, "", policy);
  read_named_limits(table, "application", Scope::Application, policy);
  read_named_limits(table, "shader", Scope::Shader, policy);
  if (const std::optional<TomlTable> drift = table.table("drift")) {
    policy.drift_fails = true;
    policy.drift_runs = drift->integer("runs", 2, 10000).value_or(policy.drift_runs);
    read_limits(drift, Scope::Drift, "", policy);
  }
  for (const TomlTable& entry : table.tables("accept")) policy.acceptances.push_back(read_acceptance(entry));
  return policy;
}

bool stands_for(std::string_view word, const StatisticInfo& statistic) {
  return statistic.is_called(word) || (statistic.role != Role::None && statistic_key(word) == name_of(statistic.role));
}

bool matches_pattern(const std::string& pattern, const std::string& name) {
  if (pattern.empty() || name == pattern || name.starts_with(pattern.ends_with('/') ? pattern : pattern + "/"))
    return true;
  return fnmatch(pattern.c_str(), name.c_str(), FNM_LEADING_DIR) == 0;
}

}  // namespace fossilstat::ci
