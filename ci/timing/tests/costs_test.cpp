#include "ci/timing/costs.h"

#include <gtest/gtest.h>

#include <random>

#include "ci/timing/timing.h"

namespace fossilstat::ci {
namespace {

// Pipelines of very different sizes, with noise of their own and that of each process.
std::vector<Costs> noisy_costs(std::mt19937& random, double slowdown) {
  std::normal_distribution<double> noise;
  std::vector<Costs> costs(240);
  for (size_t i = 0; i < costs.size(); ++i) costs[i].batch = i / 20;
  for (int round = 0; round < 2; ++round) {
    Both<double> speed;
    for (size_t i = 0; i < costs.size(); ++i) {
      if (i % 20 == 0) speed = {1 + 0.012 * noise(random), 1 + 0.012 * noise(random)};
      const auto size = static_cast<double>(1 + i * i % 37);
      costs[i].rounds.push_back({size * speed.before * (1 + 0.02 * noise(random)),
                                 size * speed.after * slowdown * (1 + 0.02 * noise(random))});
    }
  }
  return costs;
}

TEST(CompileCosts, IntervalsHoldTheTruthThoughProcessesDiffer) {
  std::mt19937 random(1);
  int whole_held = 0, part_held = 0, found = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const std::vector<Costs> costs = noisy_costs(random, 1.02);
    const CostAnalysis analysis(costs);
    const CostChange part = analysis.part(std::span(costs).first(20));
    whole_held += analysis.whole().low() <= 2 && analysis.whole().high() >= 2 ? 1 : 0;
    part_held += part.low() <= 2 && part.high() >= 2 ? 1 : 0;
    found += analysis.whole().low() > 0 ? 1 : 0;
  }
  EXPECT_GE(whole_held, 186);
  EXPECT_GE(part_held, 180);
  EXPECT_GE(found, 190);
}

TEST(CompileCosts, ALimitFailsOnlyWhatIsClearlySlower) {
  const auto result = [](double percent, double margin) {
    return check_timing({.whole = {.percent = percent, .margin = margin}}, 3).result;
  };
  EXPECT_EQ(result(4, 2), Check::Result::Failed);
  EXPECT_EQ(result(4, 5), Check::Result::Warned);
  EXPECT_EQ(result(2, 2), Check::Result::Warned);
  EXPECT_EQ(result(2, 0.5), Check::Result::Passed);
}

}  // namespace
}  // namespace fossilstat::ci
