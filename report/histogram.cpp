#include "report/histogram.h"

#include <algorithm>
#include <cmath>

namespace fossilstat {

Histogram histogram_of(const Comparison& comparison, const Compared& statistic) {
  Histogram histogram;
  for (const Shader& shader : comparison.shaders) {
    const Change change = shader.affected ? statistic.change(shader).value_or(Change()) : Change();
    if (!change.changed()) continue;
    const double percent = 100 * change.delta().magnitude().real() / std::abs(change.before.real());
    const size_t bin = std::ranges::upper_bound(histogram_edges, percent) - histogram_edges.begin() - 1;
    ++(change.after < change.before ? histogram.fell : histogram.rose)[bin];
  }
  return histogram;
}

}  // namespace fossilstat
