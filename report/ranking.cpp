#include "report/ranking.h"

#include <algorithm>
#include <cmath>

namespace fossilstat {
namespace {

template <class Key>
struct Scored {
  Key key;  // the lowest comes first
  uint32_t position = 0;
  const Shader* shader = nullptr;
};

template <class Key>
std::vector<Scored<Key>> lowest(std::vector<Scored<Key>> scored, size_t limit) {
  for (uint32_t i = 0; i < scored.size(); ++i) scored[i].position = i;
  const auto end = scored.begin() + static_cast<ptrdiff_t>(std::min(limit, scored.size()));
  std::partial_sort(scored.begin(), end, scored.end(), [](const Scored<Key>& left, const Scored<Key>& right) {
    return left.key != right.key ? left.key < right.key : left.position < right.position;
  });
  scored.erase(end, scored.end());
  return scored;
}

const Compared* size_statistic(const Comparison& comparison) {
  const Compared* bytes = comparison.find_paired("codesize");
  return bytes != nullptr ? bytes : comparison.find_paired("instrs");
}

// Unknown sizes count as huge.
double size_of(const Compared* size, const Shader& shader) {
  constexpr double unknown = 1e18;
  const std::optional<Change> change = size != nullptr ? size->change(shader) : std::nullopt;
  const double larger = change ? std::max(change->before, change->after).real() : 0;
  return larger > 0 ? larger : unknown;
}

// The measure of report-fossil.py, so that lists come in its order.
double relative_measure(const Change& change) {
  constexpr double near_zero = 0.0001;
  return std::abs(change.before.real() / std::max(change.after.real(), near_zero) - 1);
}

}  // namespace

std::vector<RankedChange> rank_changes(const Comparison& comparison, const Compared& statistic, Verdict verdict,
                                       RankBy order, size_t limit) {
  const Compared* size = size_statistic(comparison);
  std::vector<Scored<std::pair<double, double>>> scored;
  for (const Shader& shader : comparison.shaders) {
    const std::optional<Change> change = shader.affected ? statistic.change(shader) : std::nullopt;
    if (!change || !change->changed() || statistic.is_better(*change) != (verdict == Verdict::Helped)) continue;
    const double absolute = change->delta().magnitude().real();
    const double relative = relative_measure(*change) / (order == RankBy::SmallRelative ? size_of(size, shader) : 1);
    const bool by_absolute = order == RankBy::Absolute;
    scored.push_back(
        {.key = by_absolute ? std::pair(-absolute, 0.0) : std::pair(-relative, -absolute), .shader = &shader});
  }
  std::vector<RankedChange> ranked;
  for (const auto& each : lowest(std::move(scored), limit))
    ranked.push_back({each.shader, *statistic.change(*each.shader)});
  return ranked;
}

std::vector<RankedValue> rank_values(const Comparison& comparison, const Compared& statistic, bool worst,
                                     size_t limit) {
  const bool highest_first = (statistic.info.direction == Direction::More) != worst;
  std::vector<Scored<Number>> scored;
  for (const std::vector<Shader>* shaders : {&comparison.shaders, &comparison.only_in.before}) {
    for (const Shader& shader : *shaders) {
      const std::optional<Number> value = statistic.value(shader, Side::Before);
      if (value) scored.push_back({.key = highest_first ? Number() - *value : *value, .shader = &shader});
    }
  }
  std::vector<RankedValue> ranked;
  for (const auto& each : lowest(std::move(scored), limit)) {
    ranked.push_back({each.shader, *statistic.value(*each.shader, Side::Before)});
  }
  return ranked;
}

std::vector<const Shader*> smallest_affected(const Comparison& comparison, size_t limit) {
  const Compared* size = size_statistic(comparison);
  std::vector<Scored<double>> scored;
  for (const Shader& shader : comparison.shaders) {
    if (shader.affected) scored.push_back({.key = size_of(size, shader), .shader = &shader});
  }
  std::vector<const Shader*> ranked;
  for (const auto& each : lowest(std::move(scored), limit)) ranked.push_back(each.shader);
  return ranked;
}

const Compared* leading_statistic(const Comparison& comparison) {
  const Compared* first = nullptr;
  for (const Compared& statistic : comparison.statistics) {
    if (statistic.any_change() && (first == nullptr || statistic.info.key == "instrs")) first = &statistic;
  }
  return first;
}

bool has_numbers(const Comparison& comparison) {
  return std::ranges::any_of(comparison.statistics, [&](const Compared& statistic) {
    // Every row has a subgroup size, if only 0.
    if (statistic.column.before == comparison.subgroups.before.get()) return false;
    return std::ranges::any_of(comparison.shaders,
                               [&](const Shader& each) { return statistic.change(each).has_value(); });
  });
}

}  // namespace fossilstat
