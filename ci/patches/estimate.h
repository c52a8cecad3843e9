#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "replay/replay.h"
#include "report/comparison.h"

namespace fossilstat::ci {

// Takes each pipeline by itself, with a chance that grows with the size of its shaders, so that the largest are always
// taken. A larger sample with the same seed holds the smaller one.
struct Sample {
  double percent = 100;
  uint64_t seed = 1;
  std::map<PipelineKey, double> chances;  // of those that were drawn

  std::vector<bool> draw(std::span<const Candidate> corpus);
};

// The change of a statistic's total over the whole corpus, as a share of that total.
struct Estimate {
  std::string statistic;
  double relative = 0;
  std::optional<double> margin;  // half of the interval; nothing when the sample cannot support one
  size_t changed_pipelines = 0;
};

// For each statistic that changed, from a comparison of two runs of the sample.
std::vector<Estimate> estimate_changes(const Comparison& comparison, const Sample& sample);

// Unlike a commit block in every line, so that it is never taken for one.
std::string render_estimate(const Comparison& comparison, const Sample& sample);

}  // namespace fossilstat::ci
