#pragma once

#include <functional>
#include <span>
#include <string>

#include "ci/history/history.h"
#include "ci/history/movements.h"
#include "report/html/template.h"

namespace fossilstat::ci {

// One trend's chart, for dashboard.html. Drift is a band, and a step is a mark that links to its row.
PageData chart_data(const History& history, size_t trend, std::span<const Movement> movements,
                    const std::function<std::string(const Movement&)>& row_id);

}  // namespace fossilstat::ci
