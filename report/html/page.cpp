#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "report/histogram.h"
#include "report/html/parts.h"
#include "report/render/text.h"

namespace fossilstat {
namespace rendering {
namespace {

constexpr std::string_view page_template =
#include "report/page_html.inc"
    ;
constexpr std::string_view page_style =
#include "report/page_css.inc"
    ;
constexpr std::string_view page_script =
#include "report/page_js.inc"
    ;

constexpr size_t page_budget = 9'800'000;
constexpr size_t page_most_apps = 500;
constexpr size_t page_note_items = 200;

// "1,234,567.5"
std::string grouped(std::string digits) {
  const size_t first = digits.starts_with('-') ? 1 : 0;
  for (size_t at = std::min(digits.find('.'), digits.size()); at > first + 3;) digits.insert(at -= 3, ",");
  return digits;
}

std::string grouped(uint64_t count) { return grouped(std::to_string(count)); }

const char* class_of(const Compared& statistic, const Change& change) {
  return !change.changed() ? "same" : statistic.is_better(change) ? "good" : "bad";
}

std::string percent_or_dot(const Change& change) { return change.changed() ? change.percent() : "·"; }

PageData figures_data(const Comparison& comparison) {
  const auto figure = [&](uint64_t count, std::string_view label, bool alarming) {
    return PageData{{"count", grouped(count)}, {"label", label}, {"alarming", alarming && count > 0}};
  };
  PageData figures = {figure(comparison.shaders.size(), "shaders compared", false),
                      figure(comparison.affected, fmt::format("affected ({})", affected_share(comparison)), false)};
  for (const Fate fate : all_fates) figures += figure(comparison.count(fate), name_of(fate), fate != Fate::Gained);
  return figures;
}

PageData notes_data(const Comparison& comparison) {
  std::vector<Note> notes = notes_of(comparison, page_note_items);
  if (const std::string selection = selection_text(comparison.selection); !selection.empty())
    notes.push_back({false, "only " + selection});
  PageData data;
  for (const Note& note : notes) {
    data.push_back({{"class", note.is_warning ? "note warning" : "note"},
                    {"kind", note.is_warning ? "Warning" : "Note"},
                    {"text", note.text},
                    {"has_items", !note.items.empty()},
                    {"items", note.items}});
  }
  return data;
}

// Falls are drawn to the left of the middle and rises to the right.
PageData bins_data(const Comparison& comparison, const Compared& statistic) {
  constexpr int middle = 150;
  constexpr int bar_width = 14;
  constexpr int baseline = 96;
  constexpr double tallest = 80;
  const Histogram histogram = histogram_of(comparison, statistic);
  const uint64_t most = std::max(std::ranges::max(histogram.fell), std::ranges::max(histogram.rose));
  PageData bins;
  for (const int sign : {-1, 1}) {
    for (int index = 0; index < std::ssize(histogram_edges); ++index) {
      const int edge = middle + sign * index * bar_width;
      const double from = histogram_edges[index];
      PageData& bin = bins.emplace_back(PageData{{"edge", edge}});
      if (index > 0 && index % 3 == 0) bin["tick"] = fmt::format("{:+}%", sign * from);
      const uint64_t count = (sign < 0 ? histogram.fell : histogram.rose)[index];
      if (count == 0) continue;
      const double height = std::max(1.5, tallest * static_cast<double>(count) / static_cast<double>(most));
      const int left = edge + (sign < 0 ? -bar_width : 0);
      const std::string range =
          index + 1 < std::ssize(histogram_edges) ? fmt::format("to {}%", histogram_edges[index + 1]) : "or more";
      bin.update(
          {{"class", (sign > 0) == (statistic.info.direction == Direction::More) ? "good" : "bad"},
           {"x", left + 1},
           {"centre", left + bar_width / 2},
           {"y", baseline - height},
           {"height", height},
           {"tip", fmt::format("{} {} by {}% {}", counted(count, "shader"), sign < 0 ? "fell" : "rose", from, range)},
           {"peak", count == most ? grouped(count) : ""}});
    }
  }
  return bins;
}

PageData statistic_data(const Comparison& comparison, const Compared& statistic) {
  const auto share = [&](uint64_t count) {
    return 100 * static_cast<double>(count) / static_cast<double>(comparison.affected);
  };
  return {{"name", statistic.info.name},
          {"before", grouped(statistic.affected.before.text())},
          {"after", grouped(statistic.affected.after.text())},
          {"class", class_of(statistic, statistic.total)},
          {"change", percent_or_dot(statistic.affected)},
          {"overall", percent_or_dot(statistic.total)},
          {"helped", grouped(statistic.helped)},
          {"hurt", grouped(statistic.hurt)},
          {"helped_share", share(statistic.helped)},
          {"hurt_share", share(statistic.hurt)},
          {"bins", bins_data(comparison, statistic)}};
}

PageData app_data(const Comparison& comparison, const App& app, const std::vector<size_t>& changed) {
  constexpr std::array shade_edges = {0.001, 0.01, 0.05, 0.2};
  PageData row = {{"index", &app - comparison.apps.data()},
                  {"name", app.name},
                  {"affected", grouped(app.affected)},
                  {"shaders", grouped(app.shaders)}};
  for (const size_t index : changed) {
    const Change& change = app.totals[index];
    const auto shade = std::ranges::upper_bound(shade_edges, std::abs(change.relative())) - shade_edges.begin();
    row["cells"].push_back({{"class", class_of(comparison.statistics[index], change)},
                            {"shade", shade},
                            {"change", percent_or_dot(change)}});
  }
  return row;
}

std::string html_page(const Comparison& comparison, const RenderOptions& options) {
  const std::vector<size_t> changed = changed_statistics(comparison);
  PageData page = {{"title", page_title(comparison, options)},
                   {"style", page_style},
                   {"script", page_script},
                   {"state", comparison.affected == 0 ? "unchanged"
                             : changed.empty()        ? "no-sums"
                                                      : "changed"},
                   {"figures", figures_data(comparison)},
                   {"notes", notes_data(comparison)},
                   {"commit", render_commit({&comparison, 1})},
                   {"came_or_went", anything_came_or_went(comparison)},
                   {"assembly", assembly_data(comparison, options.assembly)}};
  for (const Side side : both_sides) {
    page["runs"].push_back({{"side", side == Side::Before ? "Before" : "After"},
                            {"name", comparison.runs[side]->info.name},
                            {"description", run_description(comparison, side)}});
  }
  for (const size_t index : changed) page["statistics"] += statistic_data(comparison, comparison.statistics[index]);
  for (const App* app : affected_apps(comparison, page_most_apps)) page["apps"] += app_data(comparison, *app, changed);
  if (const size_t count = affected_apps(comparison).size(); count > page_most_apps)
    page["apps_cut"] = fmt::format("The {} most affected of {} applications", page_most_apps, grouped(count));

  size_t used = fill_template(page_template, page).size();
  for (const App& app : comparison.apps) used += app.name.size() + 3;
  page["data"] =
      html_shader_data(comparison, options.limit.value_or(SIZE_MAX), page_budget - std::min(used, page_budget / 2));
  return fill_template(page_template, page);
}

}  // namespace
}  // namespace rendering

std::string render_html(const Comparison& comparison, const RenderOptions& options) {
  return rendering::html_page(comparison, options);
}

}  // namespace fossilstat
