#include "ci/policy.h"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>

#include "ci/toml_table.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

constexpr double largest_limit = 1e15;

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
    const std::vector<std::string> checks = {"lost-pipelines", "new-spills"};
    if (std::ranges::find(checks, *check) == checks.end()) {
      table.fail("check", "must be lost-pipelines or new-spills" + suggestion(*check, checks));
    }
    if (acceptance.percent) table.fail("percent", "goes with 'statistic', not with 'check'");
    acceptance.kind = *check == checks[0] ? Acceptance::Kind::Lost : Acceptance::Kind::Spills;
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

std::vector<const Limit*> Policy::limits_for(Scope scope, const StatisticInfo& statistic) const {
  std::vector<const Limit*> found;
  for (const Limit& limit : limits) {
    if (limit.scope == scope && statistic.is_called(limit.statistic)) found.push_back(&limit);
  }
  std::ranges::stable_sort(found, std::greater<>(), [](const Limit* limit) {
    return std::pair(literal_length(limit->pattern), !limit->place.empty());
  });
  return found;
}

const Limit* Policy::overall_limit(Scope scope, const StatisticInfo& statistic) const {
  const std::vector<const Limit*> found = limits_for(scope, statistic);
  if (found.empty()) return scope == Scope::Drift ? overall_limit(Scope::Total, statistic) : nullptr;
  return found.front()->off ? nullptr : found.front();
}

void Policy::check_statistics(const Catalogue& catalogue, const std::vector<StatisticInfo>& measured) const {
  const auto check = [&](const std::string& name, const std::string& place) {
    std::vector<std::string> names;
    bool never_summed = false;
    for (const std::vector<StatisticInfo>* list : {&measured, &catalogue.entries()}) {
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
    if (!limit.place.empty()) check(limit.statistic, limit.place);
  }
  for (const Acceptance& acceptance : acceptances) {
    for (const std::string& name : acceptance.statistics) check(name, acceptance.place);
  }
}

Policy default_policy() {
  Policy policy;
  for (const char* statistic : {"Instrs", "CodeSize", "Latency", "InvThroughput", "MaxWaves"}) {
    policy.limits.push_back({.statistic = statistic, .percent = default_limit_percent});
  }
  return policy;
}

Policy read_policy(const Path& file) {
  const TomlTable table = TomlTable::read(file);
  table.allow_only({"lost-pipelines", "lost-shaders", "new-spills", "total", "each-application", "each-shader",
                    "application", "shader", "drift", "accept"});
  Policy policy = default_policy();
  policy.lost_pipelines = read_allowance(table, "lost-pipelines", policy.lost_pipelines);
  policy.lost_shaders = read_allowance(table, "lost-shaders", policy.lost_shaders);
  policy.new_spills = read_allowance(table, "new-spills", policy.new_spills);
  read_limits(table.table("total"), Scope::Total, "", policy);
  read_limits(table.table("each-application"), Scope::Application, "", policy);
  read_limits(table.table("each-shader"), Scope::Shader, "", policy);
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

bool matches_pattern(const std::string& pattern, const std::string& name) {
  if (pattern.empty() || name == pattern || name.starts_with(pattern.ends_with('/') ? pattern : pattern + "/"))
    return true;
  return fnmatch(pattern.c_str(), name.c_str(), FNM_LEADING_DIR) == 0;
}

}  // namespace fossilstat::ci
