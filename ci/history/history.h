#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/catalogue/catalogue.h"
#include "db/results/store.h"

namespace fossilstat::ci {

// One statistic in one run.
struct Reading {
  std::optional<double> total;
  // Its sums in the run before and in this one, over the shaders that both have. Both are 0 when it is unknown.
  double before = 0;
  double after = 0;
  // The total as if the run had had the last run's shaders, so that a change of corpus moves nothing.
  double level = 0;
};

struct Trend {
  StatisticInfo info;
  std::vector<Reading> readings;  // by History::runs
};

// The runs of one branch for one GPU and compiler family, oldest first.
struct History {
  std::vector<RunInfo> runs;
  std::vector<bool> shaders_changed;  // since the run before
  std::vector<Trend> trends;          // in the order of reports

  std::string title() const;  // "main, radv, navi21"
};

struct RunFilter {
  std::optional<std::string> branch;
  std::optional<std::string> gpu;
  std::vector<std::string> labels;
};

// The whole runs that pass the filter, grouped into histories. Runs without a branch count only when the filter asks
// for them or no other run is left.
std::vector<std::vector<RunInfo>> group_runs(const std::vector<RunInfo>& runs, const RunFilter& filter);

// Reads the totals that the store keeps, and results only where the set of shaders changed.
History load_history(const Store& store, std::vector<RunInfo> runs, const Catalogue& catalogue);

// "1234abcd5678..9abc0123def4", or nothing when either run lacks a commit.
std::string commit_range(const RunInfo& from, const RunInfo& to);

}  // namespace fossilstat::ci
