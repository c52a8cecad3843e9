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

// Compares each commit with its first parent, for each GPU, and calls `report` as soon as it has.
void measure_series(Store& store, const Workshop& workshop, Workload& workload, const Series& series,
                    const Catalogue& catalogue,
                    const std::function<void(const Commit&, const std::vector<Comparison>&)>& report);

}  // namespace fossilstat::ci
