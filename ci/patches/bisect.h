#pragma once

#include <string>
#include <vector>

#include "ci/patches/measure.h"
#include "ci/patches/symptom.h"
#include "ci/patches/workshop.h"

namespace fossilstat::ci {

struct Bisection {
  Commit first_bad;
  std::vector<Commit> untested;  // before it; any of them may be the real one
  std::string symptom;
  std::string at_parent;  // what was found there; empty when it was not tested
  std::string at_first_bad;
};

// The ends show nothing to follow.
class NoSymptom : public Error {
 public:
  using Error::Error;
};

// Replays the workload, for its one GPU, at both ends, and then lets git bisect choose the commits between them. There
// it replays only the pipelines that show the symptom. A commit that does not build or start is skipped.
Bisection bisect(Store& store, Workshop& workshop, Workload workload, const Commit& good, const Commit& bad,
                 const SymptomChoice& choice);

std::string describe(const Bisection& bisection);

}  // namespace fossilstat::ci
