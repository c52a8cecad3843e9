#pragma once

#include <optional>
#include <string>
#include <vector>

#include "db/results/store.h"

namespace fossilstat::ci {

// Checks that have failed in every verdict from the run `to` on, and did not in `from`.
struct Onset {
  RunInfo from;
  RunInfo to;
  std::vector<std::string> checks;
};

// The runs that failed the gate since the last that passed.
struct Failures {
  size_t count = 0;
  RunInfo first;
  std::optional<RunInfo> last_pass;
  std::vector<Onset> onsets;  // of the checks that still fail, the oldest first
  bool all_traced = false;    // whether the stored records tell the onset of each of those checks
};

// Up to `run`, which is a whole run that failed. It looks at all of that run's history, however little of it is shown.
Failures trace_failures(const Store& store, const RunInfo& run);

}  // namespace fossilstat::ci
