#pragma once

#include <span>
#include <string>

#include "ci/history.h"
#include "ci/movements.h"

namespace fossilstat::ci {

// One trend as inline SVG for the dashboard's style sheet. Drift is a band, and a step is a mark that links to the
// element whose id is `anchor` followed by the run's index.
std::string render_chart(const History& history, size_t trend, std::span<const Movement> movements,
                         const std::string& anchor);

}  // namespace fossilstat::ci
