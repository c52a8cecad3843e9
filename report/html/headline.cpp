#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/compiler_table.h"
#include "report/html/parts.h"
#include "report/render/text.h"

namespace fossilstat::rendering {
namespace {

struct Clause {
  std::string text;
  std::string_view tone;  // a class in common.css
};

std::vector<std::string> breakages(const Comparison& comparison, const PairEvidence& evidence) {
  const char* noun = item_noun(comparison.runs.before->info);
  std::vector<std::string> parts;
  const auto add = [&](uint64_t count, std::string_view what, std::string_view one, std::string_view several) {
    if (count > 0) parts.push_back(fmt::format("{} {}", counted_with_commas(count, what), count == 1 ? one : several));
  };
  if (const std::optional<Execution>& execution = evidence.execution) {
    add(execution->count(Finding::Differs), "shader", "now gives other results", "now give other results");
    add(execution->count(Finding::Unsafe), "shader", "is now unsafe", "are now unsafe");
  }
  add(comparison.count(Fate::NewlyCrashing), noun, "now crashes or fails", "now crash or fail");
  add(comparison.count(Fate::NewlyUnsupported), noun, "is no longer supported", "are no longer supported");
  add(comparison.count(Fate::Lost), noun, "was lost", "were lost");
  add(comparison.stray_shaders(Side::Before).size(), "shader", "was lost", "were lost");
  return parts;
}

Clause movers(const Comparison& comparison, bool better) {
  constexpr size_t most_named = 3;
  std::vector<Change> totals;
  std::ranges::transform(comparison.statistics, std::back_inserter(totals), &Compared::total);
  std::vector<std::string> names;
  for (const size_t index : by_importance(comparison, totals)) {
    const Compared& statistic = comparison.statistics[index];
    if (statistic.is_better(statistic.total) != better) continue;
    const std::string size = statistic.total.before == Number() ? "from 0" : statistic.total.percent();
    names.push_back(fmt::format("{}\u00a0({})", statistic.info.name, size));
  }
  const std::string_view way = better ? "better" : "worse";
  if (names.empty()) return {fmt::format("no total got {}", way), ""};
  return {fmt::format("{} got {}", in_prose(names, most_named), way), better ? "good" : "bad"};
}

std::vector<Clause> changes(const Comparison& comparison) {
  if (comparison.shaders.empty()) return {{"no shader compiled in both runs", ""}};
  const std::string all = counted_with_commas(comparison.shaders.size(), "shader");
  if (comparison.affected == 0) return {{fmt::format("nothing changed in the {} that both runs have", all), ""}};
  const Clause extent = {fmt::format("{} of {} changed", with_commas(comparison.affected), all), ""};
  const Clause better = movers(comparison, true);
  const Clause worse = movers(comparison, false);
  if (better.tone.empty() && worse.tone.empty()) return {extent, {"no total moved", ""}};
  return {extent, better, worse};
}

}  // namespace

const char* class_of(const Compared& statistic, const Change& change) {
  return !change.changed() ? "same" : statistic.is_better(change) ? "good" : "bad";
}

std::vector<size_t> by_importance(const Comparison& comparison, std::span<const Change> sums) {
  std::vector<size_t> indices = changed_statistics(comparison);
  std::erase_if(indices, [&](size_t index) { return !sums[index].changed(); });
  std::ranges::stable_sort(indices, std::greater(), [&](size_t index) {
    return std::pair(comparison.statistics[index].info.role != Role::None, std::abs(sums[index].relative()));
  });
  return indices;
}

PageData headline_data(const Comparison& comparison, const PairEvidence& evidence) {
  std::vector<Clause> clauses = changes(comparison);
  if (const std::optional<CompileTime>& time = evidence.compile_time; time && (time->low > 0 || time->high < 0))
    clauses.push_back(
        {fmt::format("compiling got {} ({:+.1f}%)", time->verdict(), time->percent), time->low > 0 ? "bad" : "good"});
  if (const std::vector<std::string> broken = breakages(comparison, evidence); !broken.empty()) {
    clauses.insert(clauses.begin(), {in_prose(broken), "broken"});
  } else {
    clauses.push_back({"nothing stopped compiling", ""});
  }
  PageData parts;
  for (size_t i = 0; i < clauses.size(); ++i) {
    parts.push_back({{"text", i == 0 ? capitalised(clauses[i].text) : clauses[i].text},
                     {"tone", clauses[i].tone},
                     {"then", i + 1 == clauses.size()   ? "."
                              : i + 2 == clauses.size() ? "; and "
                                                        : "; "}});
  }
  return parts;
}

}  // namespace fossilstat::rendering
