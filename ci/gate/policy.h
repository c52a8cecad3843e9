#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/catalogue/catalogue.h"
#include "core/file.h"

namespace fossilstat::ci {

inline constexpr double default_limit_percent = 0.5;

enum class Scope : uint8_t { Total, Application, Shader, Replaced, Drift };

// How much worse a statistic may get. It takes a change above both figures to exceed it.
struct Limit {
  Scope scope = Scope::Total;
  std::string pattern;    // of applications or shaders; empty for each
  std::string statistic;  // or a role
  double percent = 0;
  double absolute = 0;
  bool off = false;
  std::string place;  // in the policy's file; empty for a default

  bool is_default() const { return place.empty(); }
  bool is_exceeded(double before, double worse_by) const;
  std::string text() const;  // "0.5%", "10% and 20"
};

// A known regression, which the gate reports and lets through.
struct Acceptance {
  enum class Kind : uint8_t { Statistic, LostPipelines, LostStages, LostShaders, NewSpills, Execution };

  Kind kind = Kind::Statistic;
  std::vector<std::string> statistics;  // or roles
  std::vector<std::string> patterns;    // of applications, pipelines or shaders; empty for all
  std::optional<double> percent;        // the most that it covers, over the shaders it matches
  std::string reason;
  std::string place;

  bool is_for(const StatisticInfo& statistic) const;
  bool covers(const std::string& name) const;
};

struct Policy {
  std::vector<Limit> limits;
  std::vector<Acceptance> acceptances;
  std::optional<uint64_t> lost_pipelines = 0;  // how many may be; nothing for any number
  std::optional<uint64_t> lost_stages = 0;     // of pipelines that still compile
  std::optional<uint64_t> lost_shaders;        // likewise, but for those that lost_stages counts
  std::optional<uint64_t> new_spills = 0;
  std::optional<double> compile_time_percent;
  bool executes = false;
  bool states_new_spills = false;
  bool drift_fails = false;
  size_t drift_runs = 30;  // how far back drift is summed

  // Those of `scope` for this statistic, the one that takes precedence first: the longest pattern, then the file's,
  // then a statistic's over its role's. The defaults among them are loosened as much as the total is, or off with it.
  std::vector<Limit> limits_for(Scope scope, const StatisticInfo& statistic) const;
  // The total or drift limit in force, or null. Drift has the total's unless it has its own.
  const Limit* overall_limit(Scope scope, const StatisticInfo& statistic) const;
  // Whether a shader that goes from none of it to some starts to spill.
  bool counts_new_spills(const StatisticInfo& statistic) const;
  // Whether any check of two runs looks at it.
  bool limits_anywhere(const StatisticInfo& statistic) const;
  // Throws Error, with a suggestion, for a statistic that is neither in the catalogue nor among `measured`.
  void check_statistics(const Catalogue& catalogue, const std::vector<StatisticInfo>& measured) const;
};

Policy default_policy();
// The file's rules on top of the default ones. Throws Error, naming the line.
Policy read_policy(const Path& file);

// Whether a policy's `word` is a name of the statistic or its role.
bool stands_for(std::string_view word, const StatisticInfo& statistic);

// Whether `name`, or a folder of it, matches the shell pattern. An empty pattern matches all.
bool matches_pattern(const std::string& pattern, const std::string& name);

}  // namespace fossilstat::ci
