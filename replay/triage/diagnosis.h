#pragma once

#include "core/outcome.h"
#include "replay/triage/stack.h"
#include "replay/triage/symbols.h"

// Turns a worker's end into a reason that is alike for pipelines with one cause, and a backtrace. A reason depends on
// nothing but its own pipeline, and names no folder, so builds in two places give the same one.
namespace fossilstat {

// `outcome` has the way the worker ended as its reason, and its output as its detail. These add to both.
void diagnose_crash(Outcome& outcome, const Stack& stack, Symbols& symbols);
// For a compiler that we stopped, for its time or its memory.
void diagnose_hang(Outcome& outcome, const Stack& stack, Symbols& symbols);

struct BacktraceLine {
  std::string function;  // may be empty
  std::string location;  // "src/amd/compiler/aco_spill.cpp:120", or without debug information "libc.so.6+0x8aebc"
  bool is_blamed = false;

  std::string text() const;  // "FUNCTION at LOCATION"
};

// The two parts of an outcome's detail.
struct Evidence {
  std::string_view output;
  std::vector<BacktraceLine> backtrace;  // from the innermost frame
};
Evidence evidence_in(std::string_view detail);

}  // namespace fossilstat
