#pragma once

#include <array>
#include <cstdint>

#include "report/comparison.h"

namespace fossilstat {

// Where each bin of relative change begins, in percent. The last has no end.
inline constexpr std::array<double, 10> histogram_edges = {0, 0.1, 0.3, 1, 2, 5, 10, 20, 50, 100};

// How many shaders' values fell and rose, by the size of the change.
struct Histogram {
  std::array<uint64_t, histogram_edges.size()> fell{};
  std::array<uint64_t, histogram_edges.size()> rose{};
};

Histogram histogram_of(const Comparison& comparison, const Compared& statistic);

}  // namespace fossilstat
