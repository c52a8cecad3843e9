#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.h"
#include "report/escape.h"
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

using Slots = std::map<std::string_view, std::string>;

// What is put in is not searched again, so a name that looks like a slot stays text.
std::string fill_slots(std::string_view rest, const Slots& slots) {
  std::string out;
  for (size_t start = 0; (start = rest.find("{{")) != std::string_view::npos;) {
    const size_t end = rest.find("}}", start);
    out.append(rest.substr(0, start)).append(slots.at(rest.substr(start + 2, end - start - 2)));
    rest.remove_prefix(end + 2);
  }
  return out.append(rest);
}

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

std::string percent_html(const Change& change) { return change.changed() ? change.percent() : "&middot;"; }

std::string figures_html(const Comparison& comparison) {
  std::string out;
  const auto figure = [&](uint64_t count, std::string_view label, bool alarming) {
    append(out, "<div class=\"card\"><b{}>{}</b> {}</div>\n", alarming && count > 0 ? " class=\"bad\"" : "",
           grouped(count), label);
  };
  figure(comparison.shaders.size(), "shaders compared", false);
  figure(comparison.affected, fmt::format("affected ({})", affected_share(comparison)), false);
  for (const Fate fate : all_fates) figure(comparison.count(fate), name_of(fate), fate != Fate::Gained);
  return out;
}

std::string notes_html(const Comparison& comparison) {
  std::vector<Note> notes = notes_of(comparison, page_note_items);
  if (const std::string selection = selection_text(comparison.selection); !selection.empty())
    notes.push_back({false, "only " + selection});
  std::string out;
  for (const Note& note : notes) {
    const char* kind = note.is_warning ? "note warning" : "note";
    const std::string text = fmt::format("<b>{}</b> {}", note.is_warning ? "Warning" : "Note", escape_html(note.text));
    std::string items;
    for (const std::string& item : note.items) append(items, "<li>{}</li>", escape_html(item));
    if (items.empty()) {
      append(out, "<p class=\"{}\">{}</p>\n", kind, text);
    } else {
      append(out, "<details class=\"{}\"><summary>{}</summary><ul>{}</ul></details>\n", kind, text, items);
    }
  }
  return out;
}

std::string totals_html(const Comparison& comparison) {
  std::string out;
  for (const size_t index : changed_statistics(comparison)) {
    const Compared& statistic = comparison.statistics[index];
    const auto share = [&](uint64_t count) {
      return 100 * static_cast<double>(count) / static_cast<double>(comparison.affected);
    };
    append(out, R"(<tr><th>{0}</th><td>{1}</td><td>{2}</td><td class="{3}"><b>{4}</b></td><td class="{3}">{5}</td>)",
           escape_html(statistic.info.name), grouped(statistic.affected.before.text()),
           grouped(statistic.affected.after.text()), class_of(statistic, statistic.total),
           percent_html(statistic.affected), percent_html(statistic.total));
    append(out,
           R"(<td>{}</td><td>{}</td><td><div class="split"><i class="good" style="width:{:.1f}%"></i>)"
           R"(<i class="bad" style="width:{:.1f}%"></i></div></td></tr>)"
           "\n",
           grouped(statistic.helped), grouped(statistic.hurt), share(statistic.helped), share(statistic.hurt));
  }
  return out;
}

// Falls are drawn to the left of the middle and rises to the right.
std::string plot_html(const Comparison& comparison, const Compared& statistic) {
  constexpr int middle = 150;
  constexpr int bar_width = 14;
  constexpr int baseline = 96;
  constexpr double tallest = 80;
  const Histogram histogram = histogram_of(comparison, statistic);
  const uint64_t most = std::max(std::ranges::max(histogram.fell), std::ranges::max(histogram.rose));
  std::string shapes;
  for (const int sign : {-1, 1}) {
    const char* kind = (sign > 0) == (statistic.info.direction == Direction::More) ? "good" : "bad";
    for (int bin = 0; bin < std::ssize(histogram_edges); ++bin) {
      const int edge = middle + sign * bin * bar_width;
      const double from = histogram_edges[bin];
      if (bin > 0 && bin % 3 == 0) append(shapes, R"(<text x="{}" y="110">{:+}%</text>)", edge, sign * from);
      const uint64_t count = (sign < 0 ? histogram.fell : histogram.rose)[bin];
      if (count == 0) continue;
      const double height = std::max(1.5, tallest * static_cast<double>(count) / static_cast<double>(most));
      const int left = edge + (sign < 0 ? -bar_width : 0);
      const std::string range =
          bin + 1 < std::ssize(histogram_edges) ? fmt::format("to {}%", histogram_edges[bin + 1]) : "or more";
      append(shapes,
             R"(<rect class="{}" x="{}" y="{:.1f}" width="{}" height="{:.1f}" rx="1.5">)"
             R"(<title>{} {} by {}% {}</title></rect>)",
             kind, left + 1, baseline - height, bar_width - 2, height, counted(count, "shader"),
             sign < 0 ? "fell" : "rose", from, range);
      if (count == most) append(shapes, R"(<text x="{}" y="11">{}</text>)", left + bar_width / 2, grouped(count));
    }
  }
  return fmt::format(
      R"(<figure class="card"><figcaption><b>{0}</b> <span class="{1}">{2}</span></figcaption>)"
      R"(<svg viewBox="0 0 300 114" role="img" aria-label="Changes of {0}"><path d="M8 96.5H292M150 14V100"/>)"
      R"(<text x="150" y="110">0</text>{3}</svg></figure>)"
      "\n",
      escape_html(statistic.info.name), class_of(statistic, statistic.affected), percent_html(statistic.affected),
      shapes);
}

std::string heat_map_html(const Comparison& comparison) {
  constexpr std::array shade_edges = {0.001, 0.01, 0.05, 0.2};
  const std::vector<size_t> changed = changed_statistics(comparison);
  std::string out = "<thead><tr><th>Application</th><th>Affected</th>";
  for (const size_t index : changed) append(out, "<th>{}</th>", escape_html(comparison.statistics[index].info.name));
  out += "</tr></thead><tbody>\n";
  for (const App* app : affected_apps(comparison, page_most_apps)) {
    append(out, R"(<tr data-app="{}"><th>{}</th><td>{} / {}</td>)", app - comparison.apps.data(),
           escape_html(app->name), grouped(app->affected), grouped(app->shaders));
    for (const size_t index : changed) {
      const Change& change = app->totals[index];
      const auto shade = std::ranges::upper_bound(shade_edges, std::abs(change.relative())) - shade_edges.begin();
      append(out, R"(<td class="{} shade{}">{}</td>)", class_of(comparison.statistics[index], change), shade,
             percent_html(change));
    }
    out += "</tr>\n";
  }
  out += "</tbody>";
  if (const size_t count = affected_apps(comparison).size(); count > page_most_apps) {
    out.insert(
        0, fmt::format("<caption>The {} most affected of {} applications</caption>", page_most_apps, grouped(count)));
  }
  return out;
}

std::string html_page(const Comparison& comparison, const RenderOptions& options) {
  const auto run = [&](Side side) {
    return fmt::format("<code>{}</code> <small>{}</small>", escape_html(comparison.runs[side]->info.name),
                       escape_html(run_description(comparison, side)));
  };
  std::string plots;
  for (const size_t index : changed_statistics(comparison))
    plots += plot_html(comparison, comparison.statistics[index]);
  Slots slots = {{"title", escape_html(page_title(comparison, options))},
                 {"style", std::string(page_style)},
                 {"script", std::string(page_script)},
                 {"state", comparison.affected == 0 ? "unchanged"
                           : plots.empty()          ? "no-sums"
                                                    : "changed"},
                 {"before", run(Side::Before)},
                 {"after", run(Side::After)},
                 {"figures", figures_html(comparison)},
                 {"notes", notes_html(comparison)},
                 {"totals", totals_html(comparison)},
                 {"commit", escape_html(render_commit({&comparison, 1}))},
                 {"nothing affected",
                  anything_came_or_went(comparison)
                      ? "No shader that both runs have is affected, but the notes above list what broke, came or went."
                      : "No changes."},
                 {"plots", plots},
                 {"heat map", heat_map_html(comparison)},
                 {"assembly", html_assembly(comparison, options.assembly)}};
  size_t used = page_template.size();
  for (const auto& slot : slots) used += slot.second.size();
  for (const App& app : comparison.apps) used += app.name.size() + 3;
  slots["data"] =
      html_shader_data(comparison, options.limit.value_or(SIZE_MAX), page_budget - std::min(used, page_budget / 2));
  return fill_slots(page_template, slots);
}

}  // namespace
}  // namespace rendering

std::string render_html(const Comparison& comparison, const RenderOptions& options) {
  return rendering::html_page(comparison, options);
}

}  // namespace fossilstat
