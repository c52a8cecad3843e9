#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "db/results/store.h"
#include "report/comparison.h"

namespace fossilstat::ci {

// What is wrong at the bad end of a bisection, and how to tell whether a commit has it.
class Symptom {
 public:
  enum class Mark : uint8_t { Good, Bad, Skip };

  struct Finding {
    Mark mark = Mark::Skip;
    std::string text;
  };

  virtual ~Symptom() = default;

  const std::string& description() const { return description_; }
  // The pipelines that show it, which are all that a step needs to replay.
  const std::set<PipelineKey>& pipelines() const { return pipelines_; }
  virtual Finding examine(const SharedRun& run) const = 0;

 protected:
  std::string description_;
  std::set<PipelineKey> pipelines_;
};

struct SymptomChoice {
  bool crash = false;
  std::optional<std::string> statistic;
};

// With no choice: new crashes if there are any, or else the statistic whose total worsened most, those with a
// role first.
// Throws Error when the ends do not show what was chosen. The result refers to `catalogue`.
std::unique_ptr<Symptom> find_symptom(const Comparison& ends, const SymptomChoice& choice, const Catalogue& catalogue);

}  // namespace fossilstat::ci
