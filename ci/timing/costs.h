#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "report/comparison.h"

// From repeated measurements of two compilers to a change with an interval.
namespace fossilstat::ci {

// What a pipeline, or a stage of one, cost in each round.
struct Costs {
  size_t batch = 0;  // in each round, the pipelines of a batch share a fresh pair of workers
  std::vector<Both<double>> rounds;
};

struct CostChange {
  Both<double> mean;  // of a round
  double percent = 0;
  double margin = 0;  // half of the 95% interval, in percentage points

  double low() const { return percent - margin; }
  double high() const { return percent + margin; }
};

// The corpus is given, so the only error is the machine's noise, which shows in how the rounds differ. Two processes of
// one program differ in speed for as long as they live, so the noise of the whole is judged by batch and not by
// pipeline. All costs must have the same number of rounds, and at least two.
class CostAnalysis {
 public:
  explicit CostAnalysis(std::span<const Costs> whole);

  const CostChange& whole() const { return whole_; }
  // A part may lie in too few batches to be judged by them, so it gets the whole's spread between processes.
  CostChange part(std::span<const Costs> costs) const;

 private:
  CostChange whole_;
  double process_variance_ = 0;  // of a batch's difference, relative to its cost
};

}  // namespace fossilstat::ci
