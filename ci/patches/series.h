#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ci/patches/git.h"
#include "ci/patches/measure.h"
#include "ci/patches/workshop.h"

namespace fossilstat::ci {

struct Series {
  std::string tip_name;         // as typed
  std::vector<Commit> commits;  // parents first, so the tip is last
};

// BASE..TIP, where a missing end is HEAD. BASE alone is BASE..HEAD.
Series read_series(const Git& repository, const std::string& range);

struct SeriesStep {
  Commit commit;
  std::vector<Comparison> comparisons;  // one for each GPU; none when there is a problem
  std::string problem;
  std::vector<Commit> skipped;  // its nearest ancestors, which could not be measured, so that their changes count too
};

// Compares each commit with its first parent, and calls `report` as soon as it has.
void measure_series(Store& store, Workshop& workshop, Workload& workload, const Series& series,
                    const std::function<void(const SeriesStep&)>& report);

}  // namespace fossilstat::ci
