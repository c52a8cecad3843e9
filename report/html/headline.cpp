#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/compiler_table.h"
#include "core/text.h"
#include "report/html/parts.h"
#include "report/ranking.h"
#include "report/render/text.h"

namespace fossilstat::rendering {
namespace {

struct Clause {
  std::string text;
  std::string_view tone;  // a class in common.css
};

// Empty for a run of its whole corpus.
std::string corpus_part(const RunInfo& run) {
  const std::string corpus = run.partial ? "a selection of the corpus" : "the corpus";
  if (run.shard.count > 1) return fmt::format("shard {}/{} of {}", run.shard.index, run.shard.count, corpus);
  return run.partial ? corpus : "";
}

// All that narrows the comparison, or nothing.
std::string scope_text(const Comparison& comparison) {
  std::vector<std::string> parts = {corpus_part(comparison.runs.before->info), corpus_part(comparison.runs.after->info),
                                    selection_text(comparison.selection)};
  if (parts[0] == parts[1]) parts[1].clear();
  std::erase(parts, "");
  return join(parts, "; ");
}

// The pipelines that count as lost only because the second run is a part that does not hold them.
uint64_t count_outside_part(const Comparison& comparison) {
  const RunInfo& after = comparison.runs.after->info;
  const std::string part = corpus_part(after);
  // Two selections may differ, but a replay has a row for all that it selected. A file lacks what crashed, too.
  const bool may_differ =
      part != corpus_part(comparison.runs.before->info) || (after.partial && after.origin == RunOrigin::Replay);
  if (part.empty() || !may_differ) return 0;
  return std::ranges::count_if(
      comparison.pipelines, [](const PipelineChange& each) { return each.fate == Fate::Lost && !each.status.after; });
}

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
  add(comparison.count(Fate::Lost) - count_outside_part(comparison), noun, "was lost", "were lost");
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
    names.push_back(fmt::format("{}\u00a0({})", statistic.info.name, percent_text(statistic.total)));
  }
  const std::string_view way = better ? "better" : "worse";
  if (names.empty()) return {fmt::format("no total got {}", way), ""};
  return {fmt::format("{} got {}", in_prose(names, most_named), way), better ? "good" : "bad"};
}

// What a total can hide. It is of the leading statistic, unless that hurt no shader and another did.
std::string helped_and_hurt(const Comparison& comparison) {
  const Compared* statistic = leading_statistic(comparison);
  if (statistic == nullptr) return "";
  for (const Compared& other : comparison.statistics) {
    if (statistic->hurt == 0 && other.hurt > 0) statistic = &other;
  }
  return fmt::format(" ({}: {} helped, {} hurt)", statistic->info.name,
                     counted_with_commas(statistic->helped, "shader"), with_commas(statistic->hurt));
}

std::vector<Clause> changes(const Comparison& comparison) {
  if (comparison.shaders.empty()) return {{"no shader compiled in both runs", ""}};
  const std::string all = counted_with_commas(comparison.shaders.size(), "shader");
  if (comparison.affected == 0) return {{fmt::format("nothing changed in the {} that both runs have", all), ""}};
  const Clause extent = {fmt::format("{} of {} changed", with_commas(comparison.affected), all), ""};
  const Clause better = movers(comparison, true);
  const Clause worse = movers(comparison, false);
  if (!worse.tone.empty()) return {extent, better, worse};
  if (better.tone.empty()) return {extent, {"no total moved" + helped_and_hurt(comparison), ""}};
  return {extent, better, {worse.text + helped_and_hurt(comparison), ""}};
}

}  // namespace

const char* class_of(const Compared& statistic, const Change& change) {
  return !change.changed() ? "same" : statistic.is_better(change) ? "good" : "bad";
}

std::string percent_text(const Change& change) {
  return !change.changed() ? "·" : change.before == Number() ? "from 0" : change.percent();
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
  } else if (comparison.runs.after->info.origin == RunOrigin::Replay || count_outside_part(comparison) == 0) {
    // Otherwise a crash looks the same as a pipeline outside the file's part.
    clauses.push_back({"nothing stopped compiling", ""});
  }
  PageData parts;
  if (const std::string scope = scope_text(comparison); !scope.empty())
    parts.push_back({{"text", fmt::format("Only a part was compared ({})", scope)}, {"tone", ""}, {"then", ": "}});
  for (size_t i = 0; i < clauses.size(); ++i) {
    parts.push_back({{"text", parts.empty() ? capitalised(clauses[i].text) : clauses[i].text},
                     {"tone", clauses[i].tone},
                     {"then", i + 1 == clauses.size()   ? "."
                              : i + 2 == clauses.size() ? "; and "
                                                        : "; "}});
  }
  return parts;
}

}  // namespace fossilstat::rendering
