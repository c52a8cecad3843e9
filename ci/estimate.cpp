#include "ci/estimate.h"

#include <cmath>

#include "ci/movements.h"
#include "core/digest.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

constexpr size_t fewest_changes_for_interval = 5;

// Student's 97.5% point, by Fisher's series in 1 / freedom. From 4 degrees of freedom it is good to 0.01.
double student_975(double freedom) {
  return 1.959964 + (2.372272 + (2.822499 + 2.555850 / freedom) / freedom) / freedom;
}

// A pipeline's shaders are drawn together, so pipelines are the units of the sample.
std::vector<Change> sums_by_pipeline(const Comparison& comparison, const Compared& statistic) {
  std::vector<Change> sums;
  const Shader* previous = nullptr;
  for (const Shader& shader : comparison.shaders) {
    if (previous == nullptr || previous->hash != shader.hash || previous->archive != shader.archive)
      sums.emplace_back();
    sums.back() += statistic.change(shader).value_or(Change());
    previous = &shader;
  }
  return sums;
}

}  // namespace

bool Sample::takes(const PipelineKey& key) const {
  const uint64_t draw = Digester().add(seed).add(key.archive).add(key.hash).finish().low >> 11;
  return std::ldexp(static_cast<double>(draw), -53) * 100 < percent;
}

// The ratio estimator, with its usual linearised variance.
std::vector<Estimate> estimate_changes(const Comparison& comparison, const Sample& sample) {
  std::vector<Estimate> estimates;
  for (const Compared& statistic : comparison.statistics) {
    if (!statistic.any_change()) continue;
    Estimate& estimate = estimates.emplace_back(Estimate{statistic.info.name, statistic.total.relative()});
    const std::vector<Change> sums = sums_by_pipeline(comparison, statistic);
    double squares = 0;
    for (const Change& sum : sums) {
      squares += std::pow(sum.delta().real() - estimate.relative * sum.before.real(), 2);
      estimate.changed_pipelines += sum.changed() ? 1 : 0;
    }
    if (estimate.changed_pipelines < fewest_changes_for_interval || !std::isfinite(estimate.relative)) continue;
    const auto count = static_cast<double>(sums.size());
    const double deviation = std::sqrt(squares * (1 - sample.percent / 100) * count / (count - 1));
    // Unchanged pipelines say next to nothing about the spread, so they add no freedom.
    estimate.margin = student_975(static_cast<double>(estimate.changed_pipelines - 1)) * deviation /
                      statistic.total.before.magnitude().real();
  }
  return estimates;
}

std::string render_estimate(const Comparison& comparison, const Sample& sample) {
  const std::string& gpu = comparison.runs.after->info.compiler.gpu;
  std::string text = fmt::format("ESTIMATE{}{} from a {}% sample (seed {}), not for a commit message\n",
                                 gpu.empty() ? "" : " for ", printable(gpu), sample.percent, sample.seed);
  text += fmt::format("{} of the sample's {} changed.\n", comparison.affected,
                      counted(comparison.shaders.size(), "shader"));
  const std::vector<Estimate> estimates = estimate_changes(comparison, sample);
  if (estimates.empty()) return text + "No statistic changed in the sample; pipelines outside it may have.\n";
  text += "Change of the whole corpus's total, with a 95% interval:\n";
  for (const Estimate& estimate : estimates) {
    const std::string interval = estimate.margin
                                     ? fmt::format("{} to {}", format_relative(estimate.relative - *estimate.margin),
                                                   format_relative(estimate.relative + *estimate.margin))
                                     : "too few for an interval";
    text += fmt::format("  {:<14} about {:>8}  ({}; {} changed)\n", printable(estimate.statistic),
                        format_relative(estimate.relative), interval, counted(estimate.changed_pipelines, "pipeline"));
  }
  return text;
}

}  // namespace fossilstat::ci
