#include "ci/dashboard.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>

#include "ci/chart.h"
#include "ci/history_text.h"
#include "ci/placeholders.h"
#include "core/error.h"
#include "core/text.h"
#include "report/escape.h"
#include "report/ranking.h"
#include "report/render.h"

namespace fossilstat::ci {
namespace {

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

std::string html_link(const std::string& address, std::string_view text) {
  return fmt::format(R"(<a href="{}">{}</a>)", escape_html(address), escape_html(text));
}

std::string html_row(std::initializer_list<std::string> cells) {
  std::string row = "<tr>";
  for (const std::string& cell : cells) row += "<td>" + cell + "</td>";
  return row + "</tr>\n";
}

std::string html_table(std::initializer_list<std::string_view> headings, const std::string& rows) {
  std::string table = "<table><tr>";
  for (const std::string_view heading : headings) table += fmt::format("<th>{}</th>", heading);
  return table + "</tr>\n" + rows + "</table>";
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
  SectionWriter(const DashboardSection& section, size_t index, const DashboardLinks& links)
      : section_(section),
        history_(section.history),
        links_(links),
        id_(fmt::format("h{}", index)),
        anchor_(id_ + "-run") {}

  std::string html() const {
    const RunInfo& last = history_.runs.back();
    return fmt::format(
        "<section id=\"{}\"><h2>{}</h2>\n<p>{}, {} to {}. The latest, {}, has {}.</p>\n{}{}{}{}</section>\n", id_,
        escape_html(history_.title()), counted(history_.runs.size(), "run"), day_of(history_.runs.front()),
        day_of(last), run_name(last), counted(last.shader_count, "shader"), movements(), charts(), reports(), runs());
  }

 private:
  std::string run_name(const RunInfo& run) const {
    if (links_.report.empty()) return escape_html(run.name);
    return html_link(substitute(links_.report, {{"{run}", url_part(run.name)},
                                                {"{commit}", url_part(run.tags.commit)},
                                                {"{branch}", url_part(run.tags.branch)},
                                                {"{gpu}", url_part(run.compiler.gpu)},
                                                {"{date}", day_of(run)}}),
                     run.name);
  }

  std::string commits(const RunInfo& from, const RunInfo& to) const {
    const std::string range = commit_range(from, to);
    if (range.empty() || links_.compare.empty()) return "<code>" + escape_html(range) + "</code>";
    const std::string address =
        substitute(links_.compare, {{"{from}", url_part(from.tags.commit)}, {"{to}", url_part(to.tags.commit)}});
    return "<code>" + html_link(address, range) + "</code>";
  }

  std::string movements() const {
    if (section_.movements.empty()) return "<h3>No steps and no drift</h3>\n";
    std::string rows;
    for (auto each = section_.movements.rbegin(); each != section_.movements.rend(); ++each) {
      const RunInfo& from = history_.runs[each->from];
      const RunInfo& to = history_.runs[each->to];
      const bool step = each->kind == Movement::Kind::Step;
      const std::string_view judged = each->worse ? "worse" : "better";
      rows +=
          html_row({day_of(to),
                    step ? fmt::format(R"(<b class="{0}">step</b>, {0})", judged)
                         : fmt::format(R"(<b class="drift">drift</b> over {})", counted(each->to - each->from, "run")),
                    escape_html(history_.trends[each->trend].info.name), format_relative(each->relative),
                    run_name(from) + " → " + run_name(to), commits(from, to),
                    step ? html_link(fmt::format("#{}{}", anchor_, each->to), "report") : ""});
    }
    return "<h3>Steps and drift</h3>\n<div class=\"card\">" +
           html_table({"Date", "Kind", "Statistic", "Change", "Runs", "Commits", ""}, rows) + "</div>\n";
  }

  std::string charts() const {
    std::string html = "<h3>Totals</h3>\n";
    if (std::count(history_.shaders_changed.begin(), history_.shaders_changed.end(), true) > 0) {
      html +=
          "<p>The set of shaders changed on the way. The lines follow the shaders that neighbouring runs share, scaled "
          "to the latest total.</p>\n";
    }
    html += "<div class=\"charts\">\n";
    std::vector<size_t> order(history_.trends.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_partition(
        order, [&](size_t i) { return std::ranges::count(section_.movements, i, &Movement::trend) > 0; });
    for (const size_t i : order) {
      const Trend& trend = history_.trends[i];
      html += fmt::format(
          "<figure class=\"card\"><figcaption><b>{}</b><small>{} is better</small>{}</figcaption>{}</figure>\n",
          escape_html(trend.info.name), trend.info.direction == Direction::More ? "more" : "less",
          overall_change(trend), render_chart(history_, i, section_.movements, anchor_));
    }
    return html + "</div>\n";
  }

  std::string changed_totals(size_t run) const {
    std::string text;
    for (const Trend& trend : history_.trends) {
      const Change change{Number::from_real(trend.readings[run].before), Number::from_real(trend.readings[run].after)};
      if (change.changed()) text += fmt::format("{}: {}\n", trend.info.name, describe(change));
    }
    return "Totals of all shaders:\n" + text;
  }

  std::string reports() const {
    std::string html;
    for (const size_t run : runs_with_steps(section_.movements)) {
      const RunInfo& from = history_.runs[run - 1];
      const RunInfo& to = history_.runs[run];
      const auto report = section_.reports.find(run);
      html += fmt::format(
          "<article class=\"card\" id=\"{}{}\"><h4>{}, {}</h4><p>Against {} {}</p><pre>{}</pre>"
          "<pre>$ fossilstat report {}</pre></article>\n",
          anchor_, run, run_name(to), day_of(to), run_name(from), commits(from, to),
          escape_html(trim(report != section_.reports.end() ? report->second : changed_totals(run))),
          escape_html(shell_quote(from.name) + " " + shell_quote(to.name) + database_flag(to.database)));
    }
    return html.empty() ? "" : "<h3>Reports of the steps</h3>\n" + html;
  }

  std::string runs() const {
    std::string rows;
    for (size_t i = history_.runs.size(); i-- > 0;) {
      const RunInfo& run = history_.runs[i];
      const char* verdict = !run.passed_gate ? "" : *run.passed_gate ? "passed" : R"(<b class="worse">failed</b>)";
      uint64_t faults = 0;
      for (const Status status : all_statuses)
        faults += is_compiler_fault(status) ? run.counts[static_cast<size_t>(status)] : 0;
      rows += html_row(
          {day_of(run), run_name(run), i == 0 ? "" : commits(history_.runs[i - 1], run), verdict,
           format_total(static_cast<double>(run.shader_count)) + (history_.shaders_changed[i] ? " (changed)" : ""),
           std::to_string(faults), escape_html(join(run.tags.labels, ", "))});
    }
    return "<details><summary>All runs</summary><div class=\"card\">" +
           html_table({"Date", "Run", "Commits", "Gate", "Shaders", "Crashed or failed", "Labels"}, rows) +
           "</div></details>\n";
  }

  const DashboardSection& section_;
  const History& history_;
  const DashboardLinks& links_;
  std::string id_;
  std::string anchor_;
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
  std::string navigation;
  std::string body;
  for (size_t i = 0; i < sections.size(); ++i) {
    if (sections.size() > 1) navigation += html_link(fmt::format("#h{}", i), sections[i].history.title());
    body += SectionWriter(sections[i], i, links).html();
  }
  return fmt::format(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Shader statistics over time</title>
<style>
{}</style></head>
<body><h1>Shader statistics over time</h1><nav>{}</nav>
{}</body></html>
)",
                     dashboard_style, navigation, body);
}

}  // namespace fossilstat::ci
