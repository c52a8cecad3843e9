#include "ci/history/dashboard.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>

#include "ci/history/chart.h"
#include "ci/history/history_text.h"
#include "ci/history/standing.h"
#include "core/error.h"
#include "core/text.h"
#include "report/ranking.h"
#include "report/render.h"

namespace fossilstat::ci {
namespace {

constexpr std::string_view dashboard_template =
#include "dashboard.html.inc"
    ;
constexpr std::string_view dashboard_style =
#include "dashboard.css.inc"
    ;
constexpr std::string_view dashboard_script =
#include "dashboard.js.inc"
    ;

std::set<size_t, std::greater<>> runs_with_steps(const std::vector<Movement>& movements) {
  std::set<size_t, std::greater<>> runs;
  for (const Movement& movement : movements) {
    if (movement.kind == Movement::Kind::Step) runs.insert(movement.to);
  }
  return runs;
}

std::string step_report(const Comparison& comparison, const DashboardSection& section, size_t run) {
  constexpr size_t shaders_listed = 5;
  std::string text = affected_block(comparison);
  for (const Movement& step : section.movements) {
    if (step.kind != Movement::Kind::Step || step.to != run) continue;
    const Compared& statistic = comparison.statistic(section.history.trends[step.trend].info.name);
    text += fmt::format("\nMost {} in {}:\n", step.worse ? "hurt" : "helped", statistic.info.name);
    const Verdict verdict = step.worse ? Verdict::Hurt : Verdict::Helped;
    for (const RankedChange& ranked : rank_changes(comparison, statistic, verdict, RankBy::Absolute, shaders_listed)) {
      text += fmt::format("  {}: {}\n", comparison.name(*ranked.shader), describe(ranked.change));
    }
  }
  for (const Note& note : notes_of(comparison, 0)) text += "\n" + note.text;
  return text;
}

// Made of what a later dashboard has too, so that an address outlives the night: "main-radv-navi21".
std::string section_id(const History& history) {
  std::vector<std::string> parts;
  const std::string title = history.title();
  for (const std::string_view part : split(title, ',')) parts.push_back(url_part(trim(part)));
  return join(parts, "-");
}

class SectionWriter {
 public:
  SectionWriter(const DashboardSection& section, const DashboardLinks& links)
      : section_(section), history_(section.history), links_(links) {}

  PageData data() const {
    const RunInfo& last = history_.runs.back();
    PageData data = {{"id", section_id(history_)},
                     {"title", history_.title()},
                     {"standing", standing_data(section_, links_)},
                     {"count", counted(history_.runs.size(), "run")},
                     {"first_day", day_of(history_.runs.front())},
                     {"last_day", day_of(last)},
                     {"shaders", counted_with_commas(last.shader_count, "shader")},
                     {"shaders_changed", std::ranges::count(history_.shaders_changed, true) > 0},
                     {"rows", rows()}};
    const bool any_changed = !std::ranges::all_of(history_.trends, is_flat);
    std::vector<std::string> unchanged;
    for (const size_t trend : moved_trends_first()) {
      if (any_changed && is_flat(history_.trends[trend])) {
        unchanged.push_back(history_.trends[trend].info.name);
        continue;
      }
      data["charts"] +=
          chart_data(history_, trend, section_.movements, [&](const Movement& step) { return row_id(step); });
    }
    data["unchanged"] = in_prose(unchanged);
    for (size_t run = history_.runs.size(); run-- > 0;) data["runs"] += run_row(run);
    return data;
  }

 private:
  static bool is_flat(const Trend& trend) {
    return overall_change(trend) == "unchanged" &&
           std::ranges::all_of(trend.readings, [](const Reading& reading) { return reading.before == reading.after; });
  }

  // "2026-01-31", or "2026-01-31.2" for the second run of that day.
  std::string run_id(size_t index) const {
    const std::string day = day_of(history_.runs[index]);
    const auto earlier = std::ranges::count(std::span(history_.runs).first(index), day, day_of);
    return earlier == 0 ? day : fmt::format("{}.{}", day, earlier + 1);
  }

  std::string row_id(const Movement& movement) const {
    const std::string start = movement.kind == Movement::Kind::Step ? "step" : "drift-" + run_id(movement.from);
    return fmt::format("{}-{}-{}", section_id(history_), start, run_id(movement.to));
  }

  // One for all the statistics that moved between the same two runs, the latest first.
  PageData rows() const {
    std::map<std::tuple<size_t, size_t, Movement::Kind>, std::vector<Movement>, std::greater<>> spans;
    for (const Movement& movement : section_.movements)
      spans[{movement.to, movement.from, movement.kind}].push_back(movement);
    PageData rows;
    for (auto& [span, movements] : spans) {
      std::ranges::stable_sort(movements, std::greater(), [&](const Movement& movement) {
        return std::pair(history_.trends[movement.trend].info.role != Role::None, std::abs(movement.relative));
      });
      rows += row(movements);
    }
    return rows;
  }

  std::string movers(std::span<const Movement> movements, bool worse, size_t most) const {
    std::vector<std::string> parts;
    for (const Movement& movement : movements) {
      if (movement.worse == worse)
        parts.push_back(history_.trends[movement.trend].info.name + "\u00a0" + format_relative(movement.relative));
    }
    return in_prose(parts, most);
  }

  PageData row(std::span<const Movement> movements) const {
    constexpr size_t most_in_brief = 2;
    const Movement& first = movements.front();
    const RunInfo& from = history_.runs[first.from];
    const RunInfo& to = history_.runs[first.to];
    const bool is_step = first.kind == Movement::Kind::Step;
    const auto loaded = section_.reports.find(first.to);
    const std::string text = !is_step                           ? movers(movements, true, SIZE_MAX)
                             : loaded != section_.reports.end() ? loaded->second
                                                                : changed_totals(first.to);
    return {{"row", row_id(first)},
            {"day", day_of(to)},
            {"drift", is_step ? "" : counted(first.to - first.from, "run")},
            {"verdict", is_step && to.passed_gate ? verdict_word(to) : ""},
            {"worse", movers(movements, true, most_in_brief)},
            {"better", movers(movements, false, most_in_brief)},
            {"range", commit_range(from, to)},
            {"from", run_link(from, links_)},
            {"to", run_link(to, links_)},
            {"commits", commits_link(from, to, links_)},
            {"text", trim(text)},
            {"command", report_command_line(from.name, to)}};
  }

  std::vector<size_t> moved_trends_first() const {
    std::vector<size_t> order(history_.trends.size());
    std::iota(order.begin(), order.end(), 0);
    // The latest news leads, and bad news before good.
    std::vector<std::tuple<size_t, bool, bool>> news(order.size());
    for (const Movement& movement : section_.movements)
      news[movement.trend] = {movement.to, movement.worse, history_.trends[movement.trend].info.role != Role::None};
    std::ranges::stable_sort(order, std::greater(), [&](size_t trend) { return news[trend]; });
    return order;
  }

  std::string changed_totals(size_t run) const {
    std::string text;
    for (const Trend& trend : history_.trends) {
      const Change change{Number::from_real(trend.readings[run].before), Number::from_real(trend.readings[run].after)};
      if (change.changed()) text += fmt::format("{}: {}\n", trend.info.name, describe(change));
    }
    return "Totals of all shaders:\n" + text;
  }

  PageData run_row(size_t index) const {
    const RunInfo& run = history_.runs[index];
    return {{"day", day_of(run)},
            {"run", run_link(run, links_)},
            {"commits", index == 0 ? "" : commits_link(history_.runs[index - 1], run, links_)},
            {"verdict", run.passed_gate ? verdict_word(run) : ""},
            {"shaders", with_commas(run.shader_count)},
            {"changed", bool{history_.shaders_changed[index]}},
            {"faults", run.faults()},
            {"labels", join(run.tags.labels, ", ")}};
  }

  const DashboardSection& section_;
  const History& history_;
  const DashboardLinks& links_;
};

}  // namespace

std::optional<size_t> last_judged(const History& history) {
  for (size_t run = history.runs.size(); run-- > 0;) {
    if (history.runs[run].passed_gate) return run;
  }
  return std::nullopt;
}

void load_details(DashboardSection& section, const Store& store, const Catalogue& catalogue, size_t most) {
  const std::vector<RunInfo>& runs = section.history.runs;
  if (const std::optional<size_t> judged = last_judged(section.history)) {
    section.gate = find_gate_record(store.database(), runs[*judged].name);
    if (section.gate && section.gate->passed != runs[*judged].passed_gate) section.gate.reset();
    if (runs[*judged].passed_gate == false) section.failures = trace_failures(store, runs[*judged]);
  }
  const auto load = [&](size_t run) { return std::make_shared<RunTable>(store.load(runs[run].name)); };
  for (const size_t run : runs_with_steps(section.movements)) {
    if (section.reports.size() == most) break;
    section.reports[run] = step_report(compare(load(run - 1), load(run), catalogue), section, run);
  }
}

std::string render_dashboard(std::span<const DashboardSection> sections, const DashboardLinks& links) {
  PageData page = {{"style", with_common_style(dashboard_style)}, {"script", with_common_script(dashboard_script)}};
  // Those that failed come first.
  for (const bool failed : {true, false}) {
    for (const DashboardSection& section : sections) {
      const std::optional<size_t> judged = last_judged(section.history);
      if ((judged && section.history.runs[*judged].passed_gate == false) == failed)
        page["sections"] += SectionWriter(section, links).data();
    }
  }
  return fill_template(dashboard_template, page);
}

}  // namespace fossilstat::ci
