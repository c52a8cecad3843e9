#pragma once

#include "ci/history/dashboard.h"
#include "report/html/template.h"

namespace fossilstat::ci {

// "failed", "accepted", "passed" or "unjudged"
std::string_view verdict_word(const RunInfo& run);

// Where a history stands with the gate, for the top of dashboard.html.
PageData standing_data(const DashboardSection& section, const DashboardLinks& links);

// The run's name as HTML, linked to its report if there is an address for that.
std::string run_link(const RunInfo& run, const DashboardLinks& links);
// The same for the commits between two runs. Empty when they name none.
std::string commits_link(const RunInfo& from, const RunInfo& to, const DashboardLinks& links);
// "fossilstat report BEFORE AFTER -o report.html"
std::string report_command_line(const std::string& before, const RunInfo& after);

}  // namespace fossilstat::ci
