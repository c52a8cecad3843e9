#pragma once

#include <optional>

#include "db/results/gate_record.h"
#include "report/explain/explanation.h"

namespace fossilstat {

// What the HTML report shows beside the comparison. Any of it may be missing.
struct PageSources {
  ListingSource listings;
  std::optional<GateRecord> gate;
};

}  // namespace fossilstat
