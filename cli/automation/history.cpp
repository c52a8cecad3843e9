#include <algorithm>

#include "ci/history/dashboard.h"
#include "ci/history/history_text.h"
#include "cli/automation/commands.h"
#include "cli/reports/sides.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"

namespace fossilstat::cli {
namespace {

std::vector<std::vector<RunInfo>> select_histories(const Store& store, const Arguments& arguments) {
  ci::RunFilter filter{.branch = arguments.text("branch"), .labels = arguments.texts("label")};
  if (const std::optional<std::string> gpu = arguments.text("gpu")) filter.gpu = to_lower(*gpu);
  const std::vector<RunInfo> runs = store.runs();
  std::vector<std::vector<RunInfo>> groups = ci::group_runs(runs, filter);
  if (groups.empty()) {
    throw Error("{} has no whole run{}; 'fossilstat runs{}' lists what it has", store.path().string(),
                ci::group_runs(runs, {}).empty() ? "" : " of that branch, GPU and label", database_flag(store.path()));
  }
  const size_t last = arguments.integer("last", 1).value_or(SIZE_MAX);
  for (std::vector<RunInfo>& group : groups) group.erase(group.begin(), group.end() - std::min(last, group.size()));
  return groups;
}

std::vector<StatisticInfo> statistics_in(const std::vector<ci::DashboardSection>& sections) {
  std::vector<StatisticInfo> statistics;
  for (const ci::DashboardSection& section : sections) {
    for (const ci::Trend& trend : section.history.trends) statistics.push_back(trend.info);
  }
  return statistics;
}

void keep_statistics(const std::vector<std::string>& names, std::vector<ci::DashboardSection>& sections) {
  const std::vector<StatisticInfo> measured = statistics_in(sections);
  std::vector<std::string> known(measured.size());
  std::ranges::transform(measured, known.begin(), &StatisticInfo::name);
  for (const std::string& name : names) {
    if (std::ranges::none_of(measured, [&](const StatisticInfo& info) { return info.is_called(name); })) {
      throw Error("these runs have no statistic '{}'{}", name, suggestion(name, known));
    }
  }
  for (ci::DashboardSection& section : sections) {
    std::erase_if(section.history.trends, [&](const ci::Trend& trend) {
      return std::ranges::none_of(names, [&](const std::string& name) { return trend.info.is_called(name); });
    });
  }
}

int run_history(const Arguments& arguments) {
  refuse_overwriting_inputs(arguments, {"html"});
  const ci::Policy policy = read_policy_option(arguments, ci::find_config());
  const Catalogue catalogue = read_catalogue(arguments);
  const size_t reports = arguments.integer("reports").value_or(5);
  const Store store(database_path(arguments), Store::Access::Read);
  std::vector<ci::DashboardSection> sections;
  for (std::vector<RunInfo>& runs : select_histories(store, arguments)) {
    sections.push_back({.history = ci::load_history(store, std::move(runs), catalogue)});
  }
  policy.check_statistics(catalogue, statistics_in(sections));
  if (arguments.has("stats")) keep_statistics(read_list(arguments, "stats"), sections);

  std::vector<std::string> texts;
  for (ci::DashboardSection& section : sections) {
    section.movements = ci::find_movements(section.history, policy);
    texts.push_back(ci::history_text(section.history, section.movements));
  }
  print_result(join(texts, "\n"));
  if (const std::optional<std::string> file = arguments.text("html")) {
    for (ci::DashboardSection& section : sections) ci::load_details(section, store, catalogue, reports);
    write_file(*file, ci::render_dashboard(sections, {.report = arguments.text("report-url").value_or(""),
                                                      .compare = arguments.text("compare-url").value_or("")}));
  }
  return exit_done;
}

}  // namespace

Subcommand history_command() {
  const std::vector<Option> own = {
      {"branch", Takes::One, "NAME", "only this branch"},
      {"gpu", Takes::One, "FAMILY", "only this GPU"},
      {"label", Takes::Repeated, "TEXT", "only runs with this label"},
      {"last", Takes::One, "N", "only the latest N runs of each branch"},
      {"stats", Takes::Several, "NAME", "only these statistics"},
      {"html", Takes::One, "FILE", "write the dashboard too"},
      {"reports", Takes::One, "N", "name the shaders behind the latest N steps on the dashboard (default: 5)"},
      {"report-url", Takes::One, "URL",
       "link each run to this, with {run}, {commit}, {branch}, {gpu} and {date} filled in"},
      {"compare-url", Takes::One, "URL", "link each commit range to this, with {from} and {to} filled in"},
  };
  return {
      .name = "history",
      .summary = "Show each statistic over time, with its steps and its drift",
      .description =
          "Runs are grouped by branch, compiler and GPU. A step is a change from one run to the next that is over "
          "the policy's limit for the total. Drift is what smaller changes add up to.",
      .options = own + policy_options() + side_options(),
      .examples = {"fossilstat history --branch main", "fossilstat history --stats Instrs VGPRs --html dashboard.html"},
      .run = run_history,
  };
}

}  // namespace fossilstat::cli
