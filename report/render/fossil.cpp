#include <algorithm>
#include <set>

#include "core/text.h"
#include "report/ranking.h"
#include "report/render/text.h"

namespace fossilstat {
namespace rendering {
namespace {

constexpr size_t fossil_list_length = 40;

// Widths are in characters, as Python counts them.
size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

class FossilReport {
 public:
  FossilReport(const Comparison& comparison, const RenderOptions& options)
      : comparison_(comparison), options_(options), limit_(options.limit.value_or(fossil_list_length)) {}

  std::string two_runs() {
    if (out_ = coverage_lines(comparison_); !out_.empty()) out_ += '\n';
    ignored_shaders(Side::After, "after");
    ignored_shaders(Side::Before, "before");
    append(out_, "Totals:\n{}\n{}\n", total_lines(comparison_, &Compared::total, options_.colour),
           affected_block(comparison_, options_.colour));
    change_lists(options_.rel_changes, RankBy::Relative, "RELATIVE");
    change_lists(options_.abs_changes, RankBy::Absolute, "ABSOLUTE");
    change_lists(options_.rel_small_changes, RankBy::SmallRelative, "SMALL RELATIVE");
    if (options_.affected) affected_shader_list();
    if (options_.affected_apps) affected_app_list();
    if (!options_.hide_table) app_table();
    return one_run();
  }

  std::string one_run() {
    value_lists(options_.worst, true);
    value_lists(options_.best, false);
    return std::move(out_);
  }

 private:
  void heading(std::string_view text) { out_ += tinted(text, Tint::Heading, options_.colour) + '\n'; }
  std::string name(const Shader& shader) const { return printable(comparison_.name(shader)); }

  template <class Ranked>
  size_t longest_name(const std::vector<Ranked>& list) const {
    size_t longest = 0;
    for (const Ranked& each : list) longest = std::max(longest, characters_in(name(*each.shader)));
    return longest;
  }

  std::vector<const Compared*> statistics_for(const StatisticList& list, bool only_changed) const {
    std::vector<const Compared*> statistics;
    if (!list) return statistics;
    for (const std::string& wanted : *list) statistics.push_back(&comparison_.statistic(wanted));
    for (const Compared& statistic : comparison_.statistics) {
      if (list->empty() && (statistic.any_change() || !only_changed)) statistics.push_back(&statistic);
    }
    return statistics;
  }

  void ignored_shaders(Side side, std::string_view side_name) {
    constexpr size_t shaders_named = 5;
    constexpr size_t apps_named = 7;
    const std::vector<Shader>& shaders = comparison_.only_in[side];
    if (shaders.empty()) return;
    std::vector<std::string> names;
    std::set<uint32_t> apps;
    for (const Shader& shader : shaders) {
      if (names.size() < shaders_named) names.push_back(name(shader));
      apps.insert(comparison_.archives[shader.archive].app);
    }
    if (shaders.size() > shaders_named) names.push_back(fmt::format("and {} more", shaders.size() - shaders_named));
    std::vector<std::string> app_names;
    for (const uint32_t app : apps) {
      if (app_names.size() < apps_named) app_names.push_back(printable(comparison_.apps[app].name));
    }
    append(out_, "*** Shaders only in '{}' results are ignored:\n{}\nfrom {} apps: {}{}\n\n", side_name,
           join(names, ", "), apps.size(), join(app_names, ", "), apps.size() > apps_named ? "..." : "");
  }

  void change_lists(const StatisticList& list, RankBy order, std::string_view kind) {
    constexpr size_t narrowest = 32;
    for (const Compared* statistic : statistics_for(list, true)) {
      for (const Verdict verdict : {Verdict::Helped, Verdict::Hurt}) {
        const std::vector<RankedChange> changes = rank_changes(comparison_, *statistic, verdict, order, limit_);
        const std::string title =
            fmt::format("{} {} - {}", kind, verdict == Verdict::Helped ? "IMPROVEMENTS" : "REGRESSIONS",
                        printable(statistic->info.name));
        const size_t width = std::max({longest_name(changes), characters_in(title), narrowest}) + 5;
        heading(fmt::format(" {:{}}Before     After      Delta      Percentage", title, width));
        for (const auto& [shader, change] : changes) {
          const std::string difference = fmt::format("{:<10} {:<11}", delta_text(change), fossil_percent(change));
          append(out_, " {:{}}{:<10} {:<10} {}\n", name(*shader), width, change.before.text(), change.after.text(),
                 tinted(difference, tint_of(*statistic, change), options_.colour));
        }
        out_ += '\n';
      }
    }
  }

  void value_lists(const StatisticList& list, bool worst) {
    for (const Compared* statistic : statistics_for(list, false)) {
      heading(fmt::format(" {} SHADERS - {}", worst ? "WORST" : "BEST", printable(statistic->info.name)));
      const std::vector<RankedValue> values = rank_values(comparison_, *statistic, worst, limit_);
      const size_t width = longest_name(values) + 5;
      for (const auto& [shader, value] : values) append(out_, " {:{}}{}\n", name(*shader), width, value.text());
      out_ += '\n';
    }
  }

  void affected_shader_list() {
    heading(" AFFECTED SHADERS");
    // This list of report-fossil.py is one longer than its others.
    for (const Shader* shader : smallest_affected(comparison_, options_.limit.value_or(fossil_list_length + 1))) {
      append(out_, " {}\n", name(*shader));
    }
    out_ += '\n';
  }

  void affected_app_list() {
    heading(" AFFECTED APPLICATIONS");
    for (const App& app : comparison_.apps) {
      if (std::ranges::any_of(app.totals, &Change::changed)) append(out_, " {}\n", printable(app.name));
    }
    out_ += '\n';
  }

  // A cell for each statistic whose total changed.
  std::string table_cells(const std::function<std::string(size_t statistic, size_t width)>& cell) const {
    constexpr size_t narrowest = 9;
    std::string cells;
    for (size_t i = 0; i < comparison_.statistics.size(); ++i) {
      const Compared& statistic = comparison_.statistics[i];
      if (statistic.total.changed())
        cells += cell(i, std::max(characters_in(printable(statistic.info.name)), narrowest) + 1);
    }
    return cells;
  }

  void table_row(std::string_view label, size_t label_width, uint64_t shaders,
                 const std::function<Change(size_t)>& change_of) {
    append(out_, " {:<{}}{:<8}{}\n", label, label_width, shaders, table_cells([&](size_t i, size_t width) {
             const Change change = change_of(i);
             return tinted(fmt::format("{:^{}}", fossil_percent(change), width),
                           tint_of(comparison_.statistics[i], change), options_.colour);
           }));
  }

  void app_table() {
    constexpr std::string_view corner = "PERCENTAGE DELTAS";
    constexpr size_t rows_per_legend = 20;
    const std::vector<Compared>& statistics = comparison_.statistics;
    std::vector<const App*> apps;
    size_t width = corner.size() + 1;
    for (const App& app : comparison_.apps) {
      if (app.shaders == 0) continue;
      apps.push_back(&app);
      width = std::max(width, characters_in(printable(app.name)) + 1);
    }
    const std::string legend =
        fmt::format(" {:<{}}Shaders {}", corner, width, table_cells([&](size_t i, size_t cell_width) {
                      return fmt::format("{:^{}}", printable(statistics[i].info.name), cell_width);
                    }));
    const size_t legends = std::max<size_t>(1, apps.size() / rows_per_legend);
    const size_t spacing = (apps.size() + legends - 1) / legends;
    for (size_t row = 0; row < apps.size(); ++row) {
      if (row % spacing == 0) heading(legend);
      table_row(printable(apps[row]->name), width, apps[row]->shaders, [&](size_t i) { return apps[row]->totals[i]; });
    }
    const std::string rule = ' ' + std::string(characters_in(legend), '-') + '\n';
    out_ += rule;
    table_row("All affected", width, comparison_.affected, [&](size_t i) { return statistics[i].affected; });
    out_ += rule;
    table_row("Total", width, comparison_.shaders.size(), [&](size_t i) { return statistics[i].total; });
    out_ += '\n';
  }

  const Comparison& comparison_;
  const RenderOptions& options_;
  size_t limit_;
  std::string out_;
};

}  // namespace
}  // namespace rendering

std::string affected_block(const Comparison& comparison, bool colour) {
  return fmt::format("Totals from {} ({} of {}) affected shaders:\n{}", comparison.affected,
                     rendering::affected_share(comparison), comparison.shaders.size(),
                     rendering::total_lines(comparison, &Compared::affected, colour));
}

std::string render_fossil(const Comparison& comparison, const RenderOptions& options) {
  return rendering::FossilReport(comparison, options).two_runs();
}

std::string render_single_run(const Comparison& comparison, const RenderOptions& options) {
  return rendering::FossilReport(comparison, options).one_run();
}

}  // namespace fossilstat
