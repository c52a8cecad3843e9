#include "report/program_summary.h"

// With long doubles, Boost.Math's static initialisers abort the program under Valgrind.
#define BOOST_MATH_PROMOTE_DOUBLE_POLICY false

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

#include "core/compiler_table.h"

namespace fossilstat {
namespace {

double absolute_change(const RankedChange& each) { return each.change.delta().real(); }

double relative_change(const RankedChange& each) {
  return each.change.before == Number() ? 0 : absolute_change(each) / std::abs(each.change.before.real());
}

using Measure = double (*)(const RankedChange&);

double mean_of(const std::vector<double>& values) {
  return static_cast<double>(std::accumulate(values.begin(), values.end(), 0.0L) / values.size());
}

Spread spread_of(const std::vector<RankedChange>& changes, Measure measure) {
  if (changes.empty()) return {};
  std::vector<double> sizes(changes.size());
  std::ranges::transform(changes, sizes.begin(), [&](const RankedChange& each) { return std::abs(measure(each)); });
  std::ranges::sort(sizes);
  return {sizes.front(), sizes.back(), mean_of(sizes), (sizes[(sizes.size() - 1) / 2] + sizes[sizes.size() / 2]) / 2};
}

Interval interval_of(const ProgramSummary& summary, Measure measure) {
  std::vector<double> values;
  for (const ChangeGroup* group : {&summary.helped, &summary.hurt}) {
    std::ranges::transform(group->changes, std::back_inserter(values), measure);
  }
  const double mean = mean_of(values);
  const auto count = static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double half_width =
      std::sqrt(squares / (count - 1) / count) * quantile(boost::math::students_t(count - 1), 0.975);
  return {mean - half_width, mean + half_width};
}

Confidence confidence_in(const ProgramSummary& summary) {
  Confidence result{interval_of(summary, absolute_change), interval_of(summary, relative_change)};
  const auto includes_zero = [](const Interval& interval) { return interval.low < 0 && interval.high > 0; };
  const bool fell = result.absolute.low < 0;
  if (includes_zero(result.absolute)) {
    result.conclusion = Conclusion::ValueIncludesZero;
  } else if (includes_zero(result.relative)) {
    result.conclusion = Conclusion::PercentIncludesZero;
  } else if (fell != (result.relative.low < 0)) {
    result.conclusion = Conclusion::IntervalsDisagree;
  } else {
    result.conclusion =
        fell == (summary.statistic->info.direction == Direction::Less) ? Conclusion::Helped : Conclusion::Hurt;
  }
  return result;
}

// report.py leaves ties as its log has them. A replay's rows lie as its workers finished, so it goes as its export
// does.
void finish_group(ChangeGroup& group, double sign, const RunInfo& before) {
  std::vector<RankedChange>& changes = group.changes;
  if (holds_programs(before)) {
    std::ranges::sort(changes, {}, [&](const RankedChange& each) {
      return std::pair(before.origin == RunOrigin::Log ? 0 : each.shader->archive, each.shader->row.before);
    });
  }
  std::ranges::stable_sort(changes, {}, [&](const RankedChange& each) {
    return each.change.before == Number() ? each.change.after.real() : sign * relative_change(each);
  });
  group.absolute = spread_of(changes, absolute_change);
  group.relative = spread_of(changes, relative_change);
}

bool loops_changed(const Compared* loops, const Shader& shader) {
  return loops != nullptr && loops->change(shader).value_or(Change()).changed();
}

}  // namespace

ProgramSummary summarize_programs(const Comparison& comparison, const Compared& statistic, bool ignore_loops) {
  const std::string& key = statistic.info.key;
  const Compared* loops = ignore_loops || key == "loops" ? nullptr : comparison.find_paired("loops");
  ProgramSummary summary{.statistic = &statistic, .has_distribution = key != "spills" && key != "fills"};
  for (const Shader& shader : comparison.shaders) {
    const std::optional<Change> change = statistic.change(shader);
    if (!change || loops_changed(loops, shader)) continue;
    summary.total += *change;
    if (!change->changed()) continue;
    summary.affected += *change;
    (statistic.is_better(*change) ? summary.helped : summary.hurt).changes.push_back({&shader, *change});
  }
  finish_group(summary.helped, -1, comparison.runs.before->info);
  finish_group(summary.hurt, 1, comparison.runs.before->info);
  if (summary.has_distribution && summary.helped.changes.size() + summary.hurt.changes.size() > 3) {
    summary.confidence = confidence_in(summary);
  }
  return summary;
}

uint64_t count_changed_loops(const Comparison& comparison) {
  const Compared* loops = comparison.find_paired("loops");
  return std::ranges::count_if(comparison.shaders, [&](const Shader& shader) { return loops_changed(loops, shader); });
}

}  // namespace fossilstat
