#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ci/git.h"
#include "ci/measure.h"
#include "ci/workshop.h"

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

// The ref that amending the series moves. Throws Error when its tip is not a branch or HEAD.
std::string ref_to_amend(const Git& repository, const Series& series);

struct Amendment {
  size_t messages_changed = 0;
  std::string backup_ref;  // empty when nothing changed
};

// Gives each commit the message that `edit` makes of its own, and keeps its tree, people and dates. The ref and its
// backup are written in one transaction, which fails if the ref has moved.
Amendment amend_series(const Git& repository, const Series& series, const std::string& ref,
                       const std::function<std::string(const Commit&, const std::string&)>& edit);

}  // namespace fossilstat::ci
