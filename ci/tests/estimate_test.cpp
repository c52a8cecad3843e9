#include "ci/estimate.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "ci/tests/runs.h"
#include "core/tests/support.h"

namespace fossilstat::ci {
namespace {

TEST(Estimate, ItsIntervalHoldsTheTruthNineteenTimesInTwenty) {
  std::mt19937 random(1);
  Both<std::vector<MadeUpPipeline>> corpus;
  Both<double> totals;
  for (int i = 0; i < 1000; ++i) {
    const uint64_t size = 100 + random() % 2000;
    const uint64_t grown = size + (random() % 3 == 0 ? size * (random() % 10) / 100 : 0);
    corpus.before.push_back({.instrs = size});
    corpus.after.push_back({.instrs = grown});
    totals = {totals.before + static_cast<double>(size), totals.after + static_cast<double>(grown)};
  }
  const Catalogue catalogue = Catalogue::load();
  int held = 0;
  for (uint64_t seed = 1; seed <= 200; ++seed) {
    const Sample sample{.percent = 20, .seed = seed};
    Both<std::vector<MadeUpPipeline>> drawn;
    for (size_t i = 0; i < corpus.before.size(); ++i) {
      if (!sample.takes({"game.foz", i})) continue;
      for (const Side side : both_sides) drawn[side].push_back(corpus[side][i]);
    }
    const Comparison comparison = compare(made_up_run("a", drawn.before), made_up_run("b", drawn.after), catalogue);
    const Estimate estimate = estimate_changes(comparison, sample).at(0);
    held += std::abs(estimate.relative - (totals.after / totals.before - 1)) <= *estimate.margin ? 1 : 0;
  }
  EXPECT_GE(held, 180);
  EXPECT_LE(held, 198);
}

TEST(Estimate, GivesNoIntervalFromOneChange) {
  const Comparison comparison =
      compare(made_up_run("a", {{}, {}}), made_up_run("b", {{}, {.instrs = 1100}}), Catalogue::load());
  EXPECT_CONTAINS(render_estimate(comparison, {.percent = 5}), "+5.00%  (too few for an interval; 1 pipeline changed)");
}

}  // namespace
}  // namespace fossilstat::ci
