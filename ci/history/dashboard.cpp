#include "ci/history/dashboard.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>

#include "ci/config/placeholders.h"
#include "ci/history/chart.h"
#include "ci/history/history_text.h"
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

std::string url_part(std::string_view text) {
  std::string encoded;
  for (const unsigned char byte : text) {
    const bool plain = std::isalnum(byte) != 0 || byte == '-' || byte == '_' || byte == '.';
    encoded += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string link_or_text(const std::string& address, const std::string& text) {
  return fill_template(address.empty() ? "{{text}}" : R"(<a href="{{address}}">{{text}}</a>)",
                       {{"address", address}, {"text", text}});
}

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

class SectionWriter {
 public:
  SectionWriter(const DashboardSection& section, const DashboardLinks& links)
      : section_(section), history_(section.history), links_(links) {}

  PageData data(size_t index) const {
    const RunInfo& last = history_.runs.back();
    PageData data = {{"id", fmt::format("h{}", index)},
                     {"title", history_.title()},
                     {"count", counted(history_.runs.size(), "run")},
                     {"first_day", day_of(history_.runs.front())},
                     {"last_day", day_of(last)},
                     {"latest", run_link(last)},
                     {"shaders", counted(last.shader_count, "shader")},
                     {"shaders_changed", std::ranges::count(history_.shaders_changed, true) > 0},
                     {"has_movements", !section_.movements.empty()},
                     {"has_reports", !runs_with_steps(section_.movements).empty()}};
    for (size_t i = section_.movements.size(); i-- > 0;) data["movements"] += movement_row(section_.movements[i]);
    for (const size_t trend : moved_trends_first()) data["charts"] += chart_data(history_, trend, section_.movements);
    for (const size_t run : runs_with_steps(section_.movements)) data["reports"] += report(run);
    for (size_t run = history_.runs.size(); run-- > 0;) data["runs"] += run_row(run);
    return data;
  }

 private:
  std::string run_link(const RunInfo& run) const {
    return link_or_text(substitute(links_.report, {{"{run}", url_part(run.name)},
                                                   {"{commit}", url_part(run.tags.commit)},
                                                   {"{branch}", url_part(run.tags.branch)},
                                                   {"{gpu}", url_part(run.compiler.gpu)},
                                                   {"{date}", day_of(run)}}),
                        run.name);
  }

  // `more`, with what says which two runs it is about.
  PageData span(size_t first, size_t last, PageData more) const {
    const RunInfo& from = history_.runs[first];
    const RunInfo& to = history_.runs[last];
    const std::string range = first == last ? "" : commit_range(from, to);
    const std::string address =
        substitute(links_.compare, {{"{from}", url_part(from.tags.commit)}, {"{to}", url_part(to.tags.commit)}});
    more.update({{"run", last},
                 {"day", day_of(to)},
                 {"from", run_link(from)},
                 {"to", run_link(to)},
                 {"commits", range.empty() ? "" : link_or_text(address, range)}});
    return more;
  }

  PageData movement_row(const Movement& movement) const {
    return span(movement.from, movement.to,
                {{"step", movement.kind == Movement::Kind::Step},
                 {"judged", movement.worse ? "worse" : "better"},
                 {"length", counted(movement.to - movement.from, "run")},
                 {"statistic", history_.trends[movement.trend].info.name},
                 {"change", format_relative(movement.relative)}});
  }

  std::vector<size_t> moved_trends_first() const {
    std::vector<size_t> order(history_.trends.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_partition(
        order, [&](size_t i) { return std::ranges::count(section_.movements, i, &Movement::trend) > 0; });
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

  PageData report(size_t run) const {
    const RunInfo& to = history_.runs[run];
    const auto loaded = section_.reports.find(run);
    return span(run - 1, run,
                {{"text", trim(loaded != section_.reports.end() ? loaded->second : changed_totals(run))},
                 {"operands",
                  shell_quote(history_.runs[run - 1].name) + " " + shell_quote(to.name) + database_flag(to.database)}});
  }

  PageData run_row(size_t index) const {
    const RunInfo& run = history_.runs[index];
    return span(index == 0 ? 0 : index - 1, index,
                {{"passed", run.passed_gate == true},
                 {"failed", run.passed_gate == false},
                 {"shaders", format_total(static_cast<double>(run.shader_count))},
                 {"changed", bool{history_.shaders_changed[index]}},
                 {"faults", run.faults()},
                 {"labels", join(run.tags.labels, ", ")}});
  }

  const DashboardSection& section_;
  const History& history_;
  const DashboardLinks& links_;
};

}  // namespace

void add_step_reports(DashboardSection& section, const Store& store, const Catalogue& catalogue, size_t most) {
  const auto load = [&](size_t run) { return std::make_shared<RunTable>(store.load(section.history.runs[run].name)); };
  for (const size_t run : runs_with_steps(section.movements)) {
    if (section.reports.size() == most) break;
    section.reports[run] = step_report(compare(load(run - 1), load(run), catalogue), section, run);
  }
}

std::string render_dashboard(std::span<const DashboardSection> sections, const DashboardLinks& links) {
  PageData page = {{"style", dashboard_style}, {"several", sections.size() > 1}};
  for (size_t i = 0; i < sections.size(); ++i) page["sections"] += SectionWriter(sections[i], links).data(i);
  return fill_template(dashboard_template, page);
}

}  // namespace fossilstat::ci
