#include <algorithm>
#include <map>

#include "core/compiler_table.h"
#include "core/error.h"
#include "core/text.h"
#include "db/tables/tables.h"
#include "report/steps.h"

namespace fossilstat::comparing {
namespace {

constexpr std::string_view subgroup_heading = "Subgroup size";

struct RunStatistic {
  StatisticInfo info;
  const Column* column = nullptr;
  bool taken = false;
};

std::shared_ptr<const Column> subgroup_column(const RunTable& run) {
  const auto column = std::make_shared<Column>(std::string(subgroup_heading));
  column->reserve(run.shaders.size());
  for (size_t row = 0; row < run.shaders.size(); ++row) column->set_unsigned(row, run.shaders[row].subgroup_size);
  return column;
}

Both<std::vector<RunStatistic>> describe_runs(Comparison& comparison, const Catalogue& catalogue) {
  Both<std::vector<RunStatistic>> statistics;
  Both<StatisticInfo> subgroup;
  for (const Side side : both_sides) {
    const RunTable& run = *comparison.runs[side];
    const RunStatistics names{run.info, column_names(run)};
    std::string& family = comparison.family[side] = run.info.compiler.family;
    if (family.empty() && !holds_programs(run.info)) family = catalogue.guess_family(names.reported);
    const std::string& driver = comparison.driver[side] = catalogue.driver_of(names);
    for (const Column& column : run.columns)
      statistics[side].push_back({catalogue.describe(driver, column.name(), api_of(run.info)), &column});
    subgroup[side] = catalogue.describe(driver, subgroup_heading, api_of(run.info));
  }
  if (subgroup.before.direction != Direction::Identifier && subgroup.after.direction != Direction::Identifier) {
    for (const Side side : both_sides) {
      comparison.subgroups[side] = subgroup_column(*comparison.runs[side]);
      statistics[side].push_back({subgroup[side], comparison.subgroups[side].get()});
    }
  }
  return statistics;
}

// A statistic goes with one of the same name, or else with one that was renamed from or to it.
std::vector<RunStatistic*> find_partners(Both<std::vector<RunStatistic>>& statistics) {
  std::vector<RunStatistic*> partners(statistics.before.size());
  for (const bool by_key : {false, true}) {
    const auto label_of = [&](const RunStatistic& each) -> std::string_view {
      return by_key ? each.info.key : each.column->name();
    };
    std::multimap<std::string_view, RunStatistic*> free;
    for (RunStatistic& after : statistics.after) {
      if (!after.taken) free.emplace(label_of(after), &after);
    }
    for (size_t i = 0; i < partners.size(); ++i) {
      RunStatistic& before = statistics.before[i];
      const auto [partner, end] = free.equal_range(label_of(before));
      if (before.taken || partner == end) continue;
      partners[i] = partner->second;
      before.taken = partners[i]->taken = true;
      free.erase(partner);
    }
  }
  return partners;
}

void pair_up(Comparison& comparison, const RunStatistic& before, const RunStatistic& after) {
  Compared pair{.info = after.info.order == SIZE_MAX ? before.info : after.info,
                .column = {before.column, after.column}};
  if (pair.info.role == Role::None && pair.info.direction == before.info.direction) pair.info.role = before.info.role;
  const bool is_text = before.column->type() == ValueType::Text;
  if (is_text != (after.column->type() == ValueType::Text)) {
    comparison.warnings.push_back(
        fmt::format("{} is text in one run and a number in the other, so it is not compared", pair.info.name));
    return;
  }
  if (is_text && is_summed(pair.info.direction)) pair.info.direction = Direction::None;
  const auto has_name = [&](const Compared& other) { return other.info.name == pair.info.name; };
  if (std::ranges::any_of(comparison.paired, has_name)) pair.info.name += " (" + before.column->name() + ")";
  comparison.paired.push_back(std::move(pair));
}

void check_selection(Comparison& comparison, const Catalogue& catalogue) {
  std::vector<std::string> names;
  for (const Compared& pair : comparison.paired) {
    if (is_summed(pair.info.direction)) names.push_back(pair.info.name);
  }
  for (const std::string& wanted : comparison.selection.statistics) {
    if (std::ranges::any_of(comparison.paired, [&](const Compared& pair) { return pair.is_called(wanted); })) continue;
    const std::string problem = fmt::format("the runs do not both have the statistic '{}'", wanted);
    // A script may ask every driver for the same list.
    if (!catalogue.knows(wanted) || comparison.statistics.empty()) {
      throw Error("{} (they have {}){}", problem, join(names, ", "), suggestion(wanted, names));
    }
    comparison.warnings.push_back(problem);
  }
}

}  // namespace

bool is_selected(const Selection& selection, const Compared& statistic) {
  return selection.statistics.empty() ||
         std::ranges::any_of(selection.statistics, [&](const std::string& name) { return statistic.is_called(name); });
}

void match_statistics(Comparison& comparison, const Catalogue& catalogue) {
  Both<std::vector<RunStatistic>> statistics = describe_runs(comparison, catalogue);
  const std::vector<RunStatistic*> partners = find_partners(statistics);
  for (size_t i = 0; i < partners.size(); ++i) {
    if (partners[i] != nullptr) pair_up(comparison, statistics.before[i], *partners[i]);
  }
  // A log's own order is the one that its driver's developers know.
  if (!holds_programs(comparison.runs.before->info)) {
    std::ranges::stable_sort(comparison.paired, {}, [](const Compared& pair) { return pair.info.order; });
  }
  for (const Side side : both_sides) {
    for (const RunStatistic& statistic : statistics[side]) {
      if (!statistic.taken && is_summed(statistic.info.direction))
        comparison.unpaired[side].push_back(statistic.info.name);
    }
  }
  for (const Compared& pair : comparison.paired) {
    if (is_summed(pair.info.direction) && is_selected(comparison.selection, pair))
      comparison.statistics.push_back(pair);
  }
  check_selection(comparison, catalogue);
}

}  // namespace fossilstat::comparing
