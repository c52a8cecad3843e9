#pragma once

#include <optional>
#include <string>

#include "ci/gate/gate.h"
#include "db/results/gate_record.h"
#include "replay/execute/executor.h"

// The gate on a branch: which two runs it judges, and when its verdict moves the baseline.
namespace fossilstat::ci {

struct GateRequest {
  Path database;
  Both<std::string> sides;  // as typed
  Policy policy;
  std::optional<std::string> accept;
  bool first_passes = false;
  ExecutionOptions execution;  // whether it writes goes for the compile time too
};

struct Verdict {
  Comparison comparison;
  Judgement judgement;
  std::optional<std::string> accepted;
  // Whether it belongs with the second run: on a branch, only a verdict against the baseline does.
  bool counts = false;
};

// Throws Error when the runs cannot be judged.
Verdict reach_verdict(const GateRequest& request, const Catalogue& catalogue);

// What the pages tell of a judgement. It is kept short, as every night stores one.
GateRecord record_of(const Judgement& judgement);

}  // namespace fossilstat::ci
