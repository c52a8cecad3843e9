#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "ci/history/history.h"
#include "ci/history/movements.h"

namespace fossilstat::ci {

struct DashboardSection {
  History history;
  std::vector<Movement> movements;
  std::map<size_t, std::string> reports;  // by run: as text, against the run before
};

// Addresses to link to. Either may be empty.
struct DashboardLinks {
  std::string report;   // with {run}, {commit}, {branch}, {gpu} and {date}
  std::string compare;  // with {from} and {to}, which are commits
};

// Fills in the reports of the latest `most` runs that have a step. Each loads two runs.
void add_step_reports(DashboardSection& section, const Store& store, const Catalogue& catalogue, size_t most);

// One page, with no script, that needs no other file.
std::string render_dashboard(std::span<const DashboardSection> sections, const DashboardLinks& links);

}  // namespace fossilstat::ci
