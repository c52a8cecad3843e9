#pragma once

#include "core/verdict.h"
#include "report/comparison.h"

// What `execute` and `time` found out about two runs. The store keeps it for as long as it keeps both.
namespace fossilstat {

// A shader that differs or is unsafe.
struct Alarm {
  std::string shader;  // as Comparison::name gives it
  CodeVerdict verdict;
};

// Why some shaders have no verdict.
struct NoVerdictReason {
  std::string text;
  uint64_t shaders = 0;
  std::string example;
  std::string detail;  // of the example
};

struct Execution {
  std::array<uint64_t, all_findings.size()> counts{};  // of changed shaders, by Finding
  std::vector<Alarm> alarms;                           // the smallest change first
  std::vector<NoVerdictReason> reasons;                // the commonest first
  uint64_t changed_instructions = 0;                   // in the shaders that have a verdict
  uint64_t changed_that_ran = 0;
  uint64_t unpaired = 0;  // shaders that only one run has, which cannot be compared
  std::string scope;      // "application apps/blender; stage fs", or empty for all shaders

  uint64_t count(Finding finding) const { return counts[static_cast<size_t>(finding)]; }
  uint64_t changed() const;
  // Shaders changed, came or went, and not one of them has a verdict.
  bool judged_nothing() const { return changed() + unpaired != 0 && count(Finding::NoVerdict) == changed(); }
};

struct CompileTime {
  double percent = 0;  // positive when it got slower
  double low = 0;      // the 95% interval
  double high = 0;
  uint64_t pipelines = 0;
  std::string scope;  // as in Execution

  // "slower", "faster" or "no clear change"
  const char* verdict() const { return low > 0 ? "slower" : high < 0 ? "faster" : "no clear change"; }
};

struct PairEvidence {
  std::optional<Execution> execution;
  std::optional<CompileTime> compile_time;
};

// Empty for files, and once either run has been replaced.
PairEvidence load_evidence(const Comparison& comparison);
// Stores each part that it has. That of a part of the shaders does not replace that of all. A store that cannot be
// written gets a warning.
void store_evidence(const Comparison& comparison, const PairEvidence& evidence);

// These texts have no line end, and are not escaped.
// "1,991 changed shaders: 1,902 same, 61 close, 2 differ, 1 unsafe, 25 with no verdict", with any scope in brackets.
std::string execution_headline(const Execution& execution);
// "This is evidence, not proof: 96.2% of the changed instructions ran, on generated inputs." Empty when nothing ran.
std::string execution_caveat(const Execution& execution);
// "apps/blender/04abc4daaa217f04/fs differs: REASON"
std::string alarm_headline(const Alarm& alarm);
// "12 with no verdict: REASON (such as apps/blender/04abc4daaa217f04/fs)"
std::string reason_line(const NoVerdictReason& reason);
// "Compile time: +2.1% (+1.6% to +2.6%), slower", with any scope in brackets.
std::string compile_time_headline(const CompileTime& time);

}  // namespace fossilstat
