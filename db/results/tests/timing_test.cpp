#include "db/results/timing.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace fossilstat {
namespace {

TEST(Timing, RoundedDurationsAreCloseSmallAndStayAsTheyAre) {
  std::mt19937_64 random(1);
  const auto around = [&](double nanoseconds) {
    return static_cast<uint64_t>(nanoseconds * (70 + random() % 60) / 100);
  };
  std::vector<Outcome> outcomes(5000);
  std::vector<std::string> timings;
  for (Outcome& outcome : outcomes) {
    outcome.wall_ns = around(5e5 * std::pow(1.04, random() % 100));
    outcome.duration_ns = outcome.wall_ns - 9000;
    outcome.shaders.resize(random() % 3);
    for (ShaderStats& shader : outcome.shaders) shader.duration_ns = around(static_cast<double>(outcome.wall_ns) / 3);
    timings.push_back(pack_timing(outcome));
  }
  const std::string exact = join_timings(timings, Precision::Exact);
  const std::string blob = join_timings(timings, Precision::Rounded);
  EXPECT_EQ(split_timings(exact, Precision::Exact), timings);
  EXPECT_LT(blob.size(), exact.size() / 4);

  const std::vector<std::string> rounded = split_timings(blob, Precision::Rounded);
  EXPECT_EQ(join_timings(rounded, Precision::Rounded), blob);
  const auto expect_near = [](double found, double measured) { EXPECT_NEAR(found, measured, measured * 0.12); };
  for (size_t i = 0; i < outcomes.size(); ++i) {
    Outcome found = outcomes[i];
    unpack_timing(rounded.at(i), found);
    expect_near(found.wall_ns, outcomes[i].wall_ns);
    expect_near(found.duration_ns, outcomes[i].duration_ns);
    for (size_t j = 0; j < found.shaders.size(); ++j)
      expect_near(found.shaders[j].duration_ns, outcomes[i].shaders[j].duration_ns);
  }
}

TEST(Timing, NothingStaysNothingAndTheLongestDoesNotWrap) {
  const std::vector timings = {pack_timing({.wall_ns = UINT64_MAX, .duration_ns = 0})};
  Outcome found;
  unpack_timing(split_timings(join_timings(timings, Precision::Rounded), Precision::Rounded).at(0), found);
  EXPECT_EQ(found.wall_ns, 820'000'000'000'000'000U);
  EXPECT_EQ(found.duration_ns, 0U);
}

}  // namespace
}  // namespace fossilstat
