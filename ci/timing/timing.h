#pragma once

#include "ci/gate/gate.h"
#include "ci/timing/costs.h"
#include "replay/meter.h"
#include "report/evidence.h"

// Whether compiling got slower. Stored durations vary too much to say, so both compilers work again.
namespace fossilstat::ci {

struct NamedChange {
  std::string name;
  CostChange change;
};

struct Timing {
  Effort effort = Effort::CpuNanoseconds;
  std::string scope;  // as in CompileTime
  size_t pipelines = 0;
  size_t rounds = 0;
  CostChange whole;
  std::vector<NamedChange> stages;
  std::vector<NamedChange> apps;     // the most slowed first
  std::vector<NamedChange> slowest;  // pipelines that were slower in every round, the most slowed first
  Both<uint64_t> peak_memory_bytes;
  std::vector<std::string> warnings;
};

// Of the pipelines that compiled in both runs. Throws Error when a compiler or a capture is out of reach.
Timing time_compilers(const Comparison& comparison);

// What reports show of it.
CompileTime summary_of(const Timing& timing);
std::string timing_text(const Timing& timing);
std::string timing_json(const Timing& timing);

// Fails when it is slower, by an estimate over the limit. Warns when the interval does not rule that out.
Check check_timing(const Timing& timing, double limit_percent);

}  // namespace fossilstat::ci
