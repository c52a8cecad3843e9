#include "ci/patches/estimate.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "ci/tests/runs.h"
#include "core/tests/support.h"

namespace fossilstat::ci {
namespace {

// Sizes spread over three orders of magnitude, and a few shaders have loops that their size does not show.
class Estimates : public testing::Test {
 protected:
  Estimates() {
    std::mt19937 random(1);
    for (uint64_t hash = 1; hash <= 1000; ++hash) {
      const auto size = static_cast<uint64_t>(50 / std::pow((1.0 + random() % 10000) / 10000, 0.8));
      const uint64_t latency = size * (random() % 100 == 0 ? 64 : 8);
      const auto grown = [&](uint64_t value) {
        return value + (random() % 3 == 0 ? 0 : value * (random() % 20) / 100);
      };
      candidates_.push_back({{"game.foz", hash}, size});
      corpus_.before.push_back({.instrs = size, .latency = latency});
      corpus_.after.push_back(
          {.instrs = grown(size), .latency = grown(latency), .copies = hash % 200 == 0 ? 1U : 100U});
    }
  }

  Comparison replay(Sample& sample) const {
    const std::vector<bool> taken = sample.draw(candidates_);
    Both<std::vector<MadeUpPipeline>> drawn = corpus_;
    for (size_t i = 0; i < taken.size(); ++i) {
      if (!taken[i]) drawn.before[i].status = drawn.after[i].status = Status::Unsupported;
    }
    return compare(made_up_run("a", drawn.before), made_up_run("b", drawn.after), catalogue_);
  }

  Catalogue catalogue_ = Catalogue::load();
  std::vector<Candidate> candidates_;
  Both<std::vector<MadeUpPipeline>> corpus_;
};

TEST_F(Estimates, AnIntervalHoldsTheTruthAndIsOfUse) {
  Sample all;
  const Comparison truth = replay(all);
  std::map<std::string, int> held;
  int above_zero = 0;
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    Sample sample{.percent = 20, .seed = seed};
    for (const Estimate& estimate : estimate_changes(replay(sample), sample)) {
      ASSERT_EQ(estimate.margin.has_value(), estimate.statistic != "Copies");
      if (!estimate.margin) continue;
      const double error = std::abs(estimate.relative - truth.statistic(estimate.statistic).total.relative());
      held[estimate.statistic] += error <= *estimate.margin ? 1 : 0;
      above_zero += estimate.statistic == "Instrs" && estimate.relative > *estimate.margin ? 1 : 0;
    }
  }
  EXPECT_GE(held["Instrs"], 95);
  EXPECT_GE(held["Latency"], 95);
  EXPECT_GE(above_zero, 95);
}

TEST_F(Estimates, ASampleHasItsShareTheLargestAndEverySmallerSample) {
  Sample small{.percent = 10};
  Sample large{.percent = 30};
  small.draw(candidates_);
  large.draw(candidates_);
  EXPECT_NEAR(static_cast<double>(large.chances.size()), 300, 40);
  EXPECT_EQ(small.chances.at(std::ranges::max(candidates_, {}, &Candidate::size).key), 1);
  for (const auto& [key, chance] : small.chances) EXPECT_GE(large.chances.at(key), chance);
}

TEST_F(Estimates, TheWholeCorpusGivesTheExactChange) {
  Sample all;
  const Comparison truth = replay(all);
  EXPECT_EQ(all.chances.size(), candidates_.size());
  for (const Estimate& estimate : estimate_changes(truth, all)) {
    EXPECT_NEAR(estimate.relative, truth.statistic(estimate.statistic).total.relative(), 1e-12);
    EXPECT_EQ(estimate.margin, 0);
  }
}

TEST_F(Estimates, OneChangeGivesNoInterval) {
  const Comparison comparison =
      compare(made_up_run("a", {{}, {}}), made_up_run("b", {{}, {.instrs = 1100}}), catalogue_);
  const Sample sample{.percent = 5, .chances = {{{"game.foz", 1}, 0.25}, {{"game.foz", 2}, 1}}};
  EXPECT_CONTAINS(render_estimate(comparison, sample), "+2.00%  (too few for an interval; 1 pipeline changed)");
}

}  // namespace
}  // namespace fossilstat::ci
