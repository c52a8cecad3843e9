#pragma once

#include <optional>
#include <vector>

#include "report/ranking.h"

namespace fossilstat {

// Of the sizes of some changes.
struct Spread {
  double least = 0;
  double most = 0;
  double mean = 0;
  double median = 0;
};

struct Interval {
  double low = 0;
  double high = 0;
};

// The shaders that a statistic helped, or hurt.
struct ChangeGroup {
  std::vector<RankedChange> changes;  // in the order of report.py
  Spread absolute;
  Spread relative;
};

enum class Conclusion : uint8_t { Helped, Hurt, ValueIncludesZero, PercentIncludesZero, IntervalsDisagree };

// Student's 95% intervals of the mean change.
struct Confidence {
  Interval absolute;
  Interval relative;
  Conclusion conclusion = Conclusion::Helped;
};

// One statistic as shader-db sees it: only the shaders in which it changed are affected.
struct ProgramSummary {
  const Compared* statistic = nullptr;
  Change total;
  Change affected;
  ChangeGroup helped;
  ChangeGroup hurt;
  bool has_distribution = false;         // spills and fills are too erratic for one
  std::optional<Confidence> confidence;  // when more than three shaders changed

  bool any_change() const { return !helped.changes.empty() || !hurt.changes.empty(); }
};

// Unless `ignore_loops`, a shader whose loop count changed counts for that statistic only: it was likely unrolled.
ProgramSummary summarize_programs(const Comparison& comparison, const Compared& statistic, bool ignore_loops);

// How many shaders that rule leaves out.
uint64_t count_changed_loops(const Comparison& comparison);

}  // namespace fossilstat
