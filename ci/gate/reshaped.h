#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/comparison.h"

// Pipelines that compile in both runs, but to other executables. Those that came or went are in no total.
namespace fossilstat::ci {

// Executables that took the place of others: merged or split stages, or another SIMD width.
struct Replacement {
  std::vector<const Shader*> went;
  std::vector<const Shader*> came;
  unsigned widening = 0;  // how many times wider those that came are, at least 1; 0 when they have no SIMD width

  // From the sum of those that went, times the widening, to the largest that came. For occupancy, from lowest to
  // lowest. Nothing where that says nothing.
  std::optional<Change> change_in(const Compared& statistic) const;
};

struct Reshaping {
  std::vector<const Shader*> lost_stages;  // one shader for each stage that nothing in its pipeline does any more
  std::vector<const Shader*> dropped;      // the other shaders that went
  std::vector<Replacement> replacements;
  std::vector<Replacement> additions;  // shaders that came beside others, which stand in `went` though they stay
  std::vector<bool> lost_a_width;      // by Comparison::shaders: another SIMD width of it went
};

Reshaping find_reshaping(const Comparison& comparison);

}  // namespace fossilstat::ci
