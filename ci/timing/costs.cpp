#include "ci/timing/costs.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace fossilstat::ci {
namespace {

Both<double> mean_of(const Costs& costs) {
  Both<double> mean;
  for (const Both<double>& round : costs.rounds) {
    for (const Side side : both_sides) mean[side] += round[side] / static_cast<double>(costs.rounds.size());
  }
  return mean;
}

std::vector<Costs> batches_of(std::span<const Costs> costs) {
  std::vector<Costs> batches;
  for (const Costs& each : costs) {
    batches.resize(std::max(batches.size(), each.batch + 1), {0, std::vector<Both<double>>(each.rounds.size())});
    for (size_t round = 0; round < each.rounds.size(); ++round) {
      for (const Side side : both_sides) batches[each.batch].rounds[round][side] += each.rounds[round][side];
    }
  }
  return batches;
}

// Of a sum of independent mean differences, with Welch and Satterthwaite's degrees of freedom.
struct Spread {
  double variance = 0;
  double squares = 0;

  explicit Spread(std::span<const Costs> terms) {
    for (const Costs& term : terms) {
      const Both<double> mean = mean_of(term);
      const auto rounds = static_cast<double>(term.rounds.size());
      double own = 0;
      for (const Both<double>& round : term.rounds)
        own += std::pow(round.after - round.before - (mean.after - mean.before), 2) / (rounds - 1) / rounds;
      variance += own;
      squares += own * own / (rounds - 1);
    }
  }
  double freedom() const { return squares > 0 ? std::max(1.0, variance * variance / squares) : 1; }
};

double squared_batch_costs(std::span<const Costs> costs) {
  double sum = 0;
  for (const Costs& batch : batches_of(costs)) sum += std::pow(mean_of(batch).before, 2);
  return sum;
}

CostChange change_of(std::span<const Costs> costs, const Spread& spread, double more_variance) {
  CostChange change;
  for (const Costs& each : costs) {
    for (const Side side : both_sides) change.mean[side] += mean_of(each)[side];
  }
  if (change.mean.before <= 0) return change;
  const double error = std::sqrt(spread.variance + more_variance);
  change.percent = 100 * (change.mean.after / change.mean.before - 1);
  change.margin = 100 * error / change.mean.before * quantile(boost::math::students_t(spread.freedom()), 0.975);
  return change;
}

}  // namespace

CostAnalysis::CostAnalysis(std::span<const Costs> whole) {
  const Spread by_batch(batches_of(whole));
  whole_ = change_of(whole, by_batch, 0);
  if (whole_.mean.before > 0)
    process_variance_ = std::max(0.0, by_batch.variance - Spread(whole).variance) / squared_batch_costs(whole);
}

CostChange CostAnalysis::part(std::span<const Costs> costs) const {
  return change_of(costs, Spread(costs), process_variance_ * squared_batch_costs(costs));
}

}  // namespace fossilstat::ci
