#include "ci/history/history.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/compiler_table.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "report/comparison.h"

namespace fossilstat::ci {
namespace {

struct KeptTotal {
  StatisticInfo info;
  double sum = 0;
  uint64_t shaders = 0;
};

using KeptTotals = std::map<std::string, KeptTotal>;  // by StatisticInfo::key
using CommonSums = std::map<std::string, Both<double>>;

double sum_in(const RunTable& run, const std::string& reported) {
  const auto column = std::ranges::find(run.columns, reported, &Column::name);
  double sum = 0;
  for (uint32_t row = 0; column != run.columns.end() && row < run.shaders.size(); ++row)
    sum += number_at(*column, row).value_or(Number()).real();
  return sum;
}

// Whether a pipeline that went is back under another archive's name.
bool has_moved_pipeline(const RunTable& gone, const RunTable& come) {
  std::map<uint64_t, std::set<std::string_view>> archives;
  for (const PipelineRow& pipeline : gone.pipelines) archives[pipeline.hash].insert(gone.archives[pipeline.archive]);
  return std::ranges::any_of(come.pipelines, [&](const PipelineRow& pipeline) {
    const auto found = archives.find(pipeline.hash);
    return found != archives.end() && !found->second.contains(come.archives[pipeline.archive]);
  });
}

class HistoryReader {
 public:
  HistoryReader(const Store& store, const Catalogue& catalogue) : store_(store), catalogue_(catalogue) {}

  KeptTotals totals_of(const RunInfo& run) {
    const std::vector<RunTotal> kept = store_.totals(run.name);
    std::vector<std::string> names;
    names.reserve(kept.size());
    for (const RunTotal& total : kept) names.push_back(total.statistic);
    std::vector<StatisticInfo>& infos = described_[{run.origin, run.compiler.family, names}];
    if (infos.empty()) infos = catalogue_.describe({run, names});
    KeptTotals totals;
    for (size_t i = 0; i < kept.size(); ++i) {
      if (is_summed(infos[i].direction)) totals[infos[i].key] = {infos[i], kept[i].total, kept[i].shaders};
    }
    return totals;
  }

  CommonSums common_sums(const RunInfo& before, const RunInfo& after, const Both<KeptTotals>& totals,
                         bool same_shaders) {
    CommonSums sums;
    for (const auto& [key, total] : totals.before) {
      const auto later = totals.after.find(key);
      if (later == totals.after.end()) continue;
      sums[key] = {total.sum, later->second.sum};
      same_shaders &= total.shaders == later->second.shaders;
    }
    if (same_shaders) return sums;

    // Equal results add the same to both sides, so only the others need comparing.
    auto [gone, come] = store_.load_difference(before.name, after.name);
    // It takes all the archives to tell whether one has moved or the whole corpus.
    if (has_moved_pipeline(gone, come))
      std::tie(gone, come) = std::pair(store_.load(before.name), store_.load(after.name));
    const bool share_results = gone.shaders.size() < before.shader_count;
    for (auto& [key, sum] : sums) sum.after = sum.before -= sum_in(gone, totals.before.at(key).info.reported);
    try {
      const Comparison comparison =
          compare(std::make_shared<RunTable>(std::move(gone)), std::make_shared<RunTable>(std::move(come)), catalogue_);
      for (const Compared& statistic : comparison.statistics) {
        sums[statistic.info.key].before += statistic.total.before.real();
        sums[statistic.info.key].after += statistic.total.after.real();
      }
    } catch (const Error& error) {
      if (!share_results)
        print_warning(
            fmt::format("the change from '{}' to '{}' is left out: {}", before.name, after.name, error.what()));
    }
    return sums;
  }

 private:
  const Store& store_;
  const Catalogue& catalogue_;
  std::map<std::tuple<RunOrigin, std::string, std::vector<std::string>>, std::vector<StatisticInfo>> described_;
};

void chain_levels(std::vector<Reading>& readings) {
  const Reading* later = nullptr;
  for (size_t i = readings.size(); i-- > 0;) {
    Reading& reading = readings[i];
    if (later == nullptr || !later->total) {
      reading.level = reading.total.value_or(0);
    } else if (later->after == 0) {
      reading.level = later->level + later->before;
    } else {
      reading.level = later->level / later->after * later->before;
    }
    later = &reading;
  }
}

bool passes_filter(const RunInfo& run, const RunFilter& filter) {
  const auto has_label = [&](const std::string& label) { return std::ranges::count(run.tags.labels, label) > 0; };
  return run.is_whole() && filter.branch.value_or(run.tags.branch) == run.tags.branch &&
         (!filter.gpu || is_for_gpu(run, *filter.gpu)) && std::ranges::all_of(filter.labels, has_label);
}

}  // namespace

std::string History::title() const {
  const RunInfo& run = runs.back();
  std::vector<std::string> parts = {run.tags.branch.empty() ? "no branch" : run.tags.branch, run.compiler.family,
                                    run.compiler.gpu};
  std::erase(parts, "");
  return printable(join(parts, ", "));
}

std::vector<std::vector<RunInfo>> group_runs(const std::vector<RunInfo>& runs, const RunFilter& filter) {
  std::map<std::tuple<std::string, std::string, std::string>, std::vector<RunInfo>> groups;
  bool any_branch = false;
  for (const RunInfo& run : runs) {
    if (!passes_filter(run, filter)) continue;
    groups[{run.tags.branch, run.compiler.family, run.compiler.gpu}].push_back(run);
    any_branch |= !run.tags.branch.empty();
  }
  std::vector<std::vector<RunInfo>> histories;
  for (auto& [key, group] : groups) {
    if (any_branch && group.front().tags.branch.empty()) continue;
    std::ranges::stable_sort(group, {}, [](const RunInfo& run) { return run.tags.date; });
    histories.push_back(std::move(group));
  }
  return histories;
}

History load_history(const Store& store, std::vector<RunInfo> runs, const Catalogue& catalogue) {
  History history{.runs = std::move(runs)};
  HistoryReader reader(store, catalogue);
  std::map<std::string, Trend> trends;
  Both<KeptTotals> totals;
  Both<std::string> shader_set;
  for (size_t i = 0; i < history.runs.size(); ++i) {
    const RunInfo& run = history.runs[i];
    totals = {std::move(totals.after), reader.totals_of(run)};
    shader_set = {shader_set.after, store.shader_set_of(run.name)};
    history.shaders_changed.push_back(i > 0 && shader_set.before != shader_set.after);
    CommonSums sums;
    if (i > 0) sums = reader.common_sums(history.runs[i - 1], run, totals, !history.shaders_changed[i]);
    for (const auto& [key, total] : totals.after) {
      Trend& trend = trends[key];
      trend.info = total.info;
      trend.readings.resize(history.runs.size());
      trend.readings[i] = {total.sum, sums[key].before, sums[key].after};
    }
  }
  for (auto& [key, trend] : trends) {
    chain_levels(trend.readings);
    history.trends.push_back(std::move(trend));
  }
  std::ranges::stable_sort(history.trends, {}, [](const Trend& trend) { return trend.info.order; });
  return history;
}

std::string commit_range(const RunInfo& from, const RunInfo& to) {
  if (from.tags.commit.empty() || to.tags.commit.empty()) return "";
  const auto shortened = [](const std::string& commit) {
    return commit.find_first_not_of("0123456789abcdef") == std::string::npos ? commit.substr(0, 12) : printable(commit);
  };
  return shortened(from.tags.commit) + ".." + shortened(to.tags.commit);
}

}  // namespace fossilstat::ci
