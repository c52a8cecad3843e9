#include "ci/patches/estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ci/history/movements.h"
#include "core/digest.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

// Of the pipelines that were left to chance.
constexpr size_t fewest_changes_for_interval = 20;

// A pipeline's shaders are drawn together, so pipelines are the units of the sample.
struct SampledPipeline {
  double chance = 1;
  double before = 0;
  double delta = 0;
};

std::vector<SampledPipeline> sampled_pipelines(const Comparison& comparison, const Compared& statistic,
                                               const Sample& sample) {
  std::vector<SampledPipeline> pipelines;
  const Shader* previous = nullptr;
  for (const Shader& shader : comparison.shaders) {
    if (previous == nullptr || previous->hash != shader.hash || previous->archive != shader.archive) {
      pipelines.push_back({sample.chances.at({comparison.archive_path(shader.archive, Side::Before), shader.hash})});
    }
    const Change change = statistic.change(shader).value_or(Change());
    pipelines.back().before += change.before.real();
    pipelines.back().delta += change.delta().real();
    previous = &shader;
  }
  return pipelines;
}

// The usual interval holds only while many pipelines share the change. A few shaders with deep loops can carry much of
// it, and the sample that misses them is the one that looks calm. So this adds room for unseen pipelines, by the
// largest that were seen. docs/estimates.md has the coverage that these factors give.
double margin_of(const std::vector<SampledPipeline>& pipelines, double relative) {
  constexpr double normal_975 = 1.96;
  constexpr double unseen_draws = 2;
  constexpr double unseen_outliers = 8;
  double variance = 0;
  double largest_draw = 0;
  double largest_outlier = 0;
  for (const SampledPipeline& pipeline : pipelines) {
    const double residual = std::abs(pipeline.delta - relative * pipeline.before);
    const double spread = std::sqrt(1 - pipeline.chance) / pipeline.chance;
    variance += std::pow(residual * spread, 2);
    largest_draw = std::max(largest_draw, std::max(residual, std::abs(pipeline.delta)) * spread);
    largest_outlier = std::max(largest_outlier, residual);
  }
  return normal_975 * std::sqrt(variance) + unseen_draws * largest_draw + unseen_outliers * largest_outlier;
}

// Chances in proportion to `weights`, but none above 1, that add up to `wanted`.
std::vector<double> chances_by_weight(std::vector<double> weights, double wanted) {
  std::vector<double> falling = weights;
  std::ranges::sort(falling, std::greater());
  double rest = std::accumulate(falling.begin(), falling.end(), 0.0);
  for (size_t certain = 0; certain + 1 < falling.size() && falling[certain] * wanted >= rest; ++certain) {
    rest -= falling[certain];
    --wanted;
  }
  for (double& weight : weights) weight = std::min(1.0, weight * wanted / rest);
  return weights;
}

// To the digits that are printed, and outwards.
std::string format_interval(double middle, double margin) {
  constexpr double steps = 1e4;
  return fmt::format("{} to {}", format_relative(std::floor((middle - margin) * steps) / steps),
                     format_relative(std::ceil((middle + margin) * steps) / steps));
}

}  // namespace

std::vector<bool> Sample::draw(std::span<const Candidate> corpus) {
  const auto count = static_cast<double>(corpus.size());
  double total = 1;
  for (const Candidate& candidate : corpus) total += static_cast<double>(candidate.size);
  // Even the smallest pipeline needs a fair chance, or it would stand for very many.
  const double least_weight = total / count / 10;
  std::vector<double> weights;
  for (const Candidate& candidate : corpus) weights.push_back(static_cast<double>(candidate.size) + least_weight);

  const std::vector<double> all = chances_by_weight(std::move(weights), count * percent / 100);
  std::vector<bool> taken(corpus.size());
  for (size_t i = 0; i < corpus.size(); ++i) {
    const PipelineKey& key = corpus[i].key;
    const double chance = percent < 100 ? all[i] : 1;
    const uint64_t lot = Digester().add(seed).add(key.archive).add(key.hash).finish().low >> 11;
    taken[i] = std::ldexp(static_cast<double>(lot), -53) < chance;
    if (taken[i]) chances[key] = chance;
  }
  return taken;
}

// The ratio of two Horvitz-Thompson totals.
std::vector<Estimate> estimate_changes(const Comparison& comparison, const Sample& sample) {
  std::vector<Estimate> estimates;
  for (const Compared& statistic : comparison.statistics) {
    if (!statistic.any_change()) continue;
    Estimate& estimate = estimates.emplace_back(Estimate{statistic.info.name});
    const std::vector<SampledPipeline> pipelines = sampled_pipelines(comparison, statistic, sample);
    double before = 0;
    double delta = 0;
    size_t changed_by_chance = 0;
    for (const SampledPipeline& pipeline : pipelines) {
      before += pipeline.before / pipeline.chance;
      delta += pipeline.delta / pipeline.chance;
      if (pipeline.delta == 0) continue;
      ++estimate.changed_pipelines;
      if (pipeline.chance < 1) ++changed_by_chance;
    }
    estimate.relative = delta == 0 ? 0 : delta / std::abs(before);
    if (before == 0) continue;
    if (sample.percent == 100) estimate.margin = 0;
    if (changed_by_chance >= fewest_changes_for_interval)
      estimate.margin = margin_of(pipelines, delta / before) / std::abs(before);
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
    const std::string interval =
        estimate.margin ? format_interval(estimate.relative, *estimate.margin) : "too few for an interval";
    text += fmt::format("  {:<14} about {:>8}  ({}; {} changed)\n", printable(estimate.statistic),
                        format_relative(estimate.relative), interval, counted(estimate.changed_pipelines, "pipeline"));
  }
  return text;
}

}  // namespace fossilstat::ci
