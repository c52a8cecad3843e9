#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ci/history/failures.h"
#include "ci/history/history.h"
#include "ci/history/movements.h"
#include "db/results/gate_record.h"

namespace fossilstat::ci {

struct DashboardSection {
  History history;
  std::vector<Movement> movements;
  std::map<size_t, std::string> reports;  // by run: as text, against the run before
  std::optional<GateRecord> gate;         // of the last run that was judged
  std::optional<Failures> failures;       // if that run failed
};

// Addresses to link to. Either may be empty.
struct DashboardLinks {
  std::string report;   // with {run}, {commit}, {branch}, {gpu} and {date}
  std::string compare;  // with {from} and {to}, which are commits
};

// The index of the last run that has a verdict.
std::optional<size_t> last_judged(const History& history);

// Fills in the gate's record, the failures, and the reports of the latest `most` runs that have a step. Each report
// loads two runs.
void load_details(DashboardSection& section, const Store& store, const Catalogue& catalogue, size_t most);

// One page that needs no other file.
std::string render_dashboard(std::span<const DashboardSection> sections, const DashboardLinks& links);

}  // namespace fossilstat::ci
