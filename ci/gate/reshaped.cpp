#include "ci/gate/reshaped.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "core/catalogue/stage.h"

namespace fossilstat::ci {
namespace {

using Strays = Both<std::vector<const Shader*>>;

std::pair<uint32_t, uint64_t> pipeline_of(const Shader& shader) { return {shader.archive, shader.hash}; }

class ReshapingFinder {
 public:
  explicit ReshapingFinder(const Comparison& comparison) : comparison_(comparison) {
    for (const std::string& stage : comparison.stages) parts_.push_back(parts_of_stage(stage));
    found_.lost_a_width.resize(comparison.shaders.size());
  }

  Reshaping find() && {
    std::map<std::pair<uint32_t, uint64_t>, Strays> pipelines;
    for (const Side side : both_sides) {
      for (const Shader* shader : comparison_.stray_shaders(side))
        pipelines[pipeline_of(*shader)][side].push_back(shader);
    }
    for (const auto& [pipeline, strays] : pipelines) {
      const std::span<const Shader> kept = std::ranges::equal_range(comparison_.shaders, pipeline, {}, pipeline_of);
      sort_out_losses(strays, kept);
      pair_replacements(strays, kept);
    }
    return std::move(found_);
  }

 private:
  const StageParts& parts(const Shader& shader) const { return parts_[shader.stage]; }

  void sort_out_losses(const Strays& strays, std::span<const Shader> kept) {
    std::set<std::string> done;
    for (const Shader& shader : kept) done.insert(parts(shader).stages.begin(), parts(shader).stages.end());
    for (const Shader* shader : strays.after) done.insert(parts(*shader).stages.begin(), parts(*shader).stages.end());
    // A newcomer whose name tells nothing may do the work of any stage but the fragment stage.
    const bool has_stranger =
        std::ranges::any_of(strays.after, [&](const Shader* each) { return !parts(*each).is_known; });
    for (const Shader* shader : strays.before) {
      const StageParts& went = parts(*shader);
      const size_t known = done.size();
      done.insert(went.stages.begin(), went.stages.end());
      const bool may_be_merged = has_stranger && std::ranges::count(went.stages, "fs") == 0;
      (done.size() > known && !may_be_merged ? found_.lost_stages : found_.dropped).push_back(shader);
      for (const Shader& other : kept) {
        if (went.width > parts(other).width && parts(other).stages == went.stages) {
          found_.lost_a_width[&other - comparison_.shaders.data()] = true;
        }
      }
    }
  }

  // No driver merges the fragment stage with another.
  void pair_replacements(const Strays& strays, std::span<const Shader> kept) {
    for (const bool of_fragments : {false, true}) {
      Strays group;
      Both<unsigned> widest;
      for (const Side side : both_sides) {
        for (const Shader* shader : strays[side]) {
          if ((std::ranges::count(parts(*shader).stages, "fs") > 0) != of_fragments) continue;
          group[side].push_back(shader);
          widest[side] = std::max(widest[side], parts(*shader).width);
        }
      }
      if (group.after.empty()) continue;
      if (group.before.empty()) {
        Replacement& addition = found_.additions.emplace_back(Replacement{.came = std::move(group.after)});
        for (const Shader& shader : kept) addition.went.push_back(&shader);
        continue;
      }
      const unsigned widening = widest.before == 0 ? 0 : std::max(widest.after / widest.before, 1U);
      found_.replacements.push_back({std::move(group.before), std::move(group.after), widening});
    }
  }

  const Comparison& comparison_;
  std::vector<StageParts> parts_;  // by Comparison::stages
  Reshaping found_;
};

}  // namespace

std::optional<Change> Replacement::change_in(const Compared& statistic) const {
  Both<std::vector<Number>> values;
  for (const Side side : both_sides) {
    for (const Shader* shader : side == Side::Before ? went : came) {
      if (const std::optional<Number> value = statistic.value(*shader, side)) values[side].push_back(*value);
    }
    if (values[side].empty()) return std::nullopt;
  }
  if (statistic.info.direction == Direction::More) {
    if (widening > 0) return std::nullopt;
    return Change{std::ranges::min(values.before), std::ranges::min(values.after)};
  }
  Number sum;
  for (const Number value : values.before) sum += value;
  return Change{widening > 1 ? Number::from_real(sum.real() * widening) : sum, std::ranges::max(values.after)};
}

Reshaping find_reshaping(const Comparison& comparison) { return ReshapingFinder(comparison).find(); }

}  // namespace fossilstat::ci
