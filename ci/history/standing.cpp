#include "ci/history/standing.h"

#include <algorithm>

#include "ci/config/placeholders.h"
#include "ci/history/history_text.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

std::string link_or_text(const std::string& address, const std::string& text) {
  return fill_template(address.empty() ? "{{text}}" : R"(<a href="{{address}}">{{text}}</a>)",
                       {{"address", address}, {"text", text}});
}

PageData recent_verdicts(std::span<const RunInfo> runs) {
  constexpr size_t most = 30;
  const std::span<const RunInfo> recent = runs.last(std::min(runs.size(), most));
  PageData data = {
      {"label", fmt::format("{} of the latest {} failed", std::ranges::count(recent, "failed", verdict_word),
                            counted(recent.size(), "run"))}};
  for (const RunInfo& run : recent) {
    data["marks"].push_back(
        {{"word", verdict_word(run)}, {"tip", fmt::format("{}, {}: {}", run.name, day_of(run), verdict_word(run))}});
  }
  return data;
}

PageData failures_data(const Failures& failures, const DashboardLinks& links) {
  constexpr size_t most_checks = 3;
  PageData data = {{"count", failures.count > 1 ? std::to_string(failures.count) : ""},
                   {"has_passed", failures.last_pass.has_value()},
                   {"first", run_link(failures.first, links)},
                   {"first_day", day_of(failures.first)}};
  const bool is_one_onset = failures.all_traced && failures.onsets.size() == 1;
  if (is_one_onset && failures.onsets[0].to.name == failures.first.name) {
    data["began"] = commits_link(failures.onsets[0].from, failures.first, links);
    return data;
  }
  for (const Onset& onset : failures.onsets) {
    data["onsets"].push_back({{"checks", in_prose(onset.checks, most_checks)},
                              {"since", run_link(onset.to, links)},
                              {"commits", commits_link(onset.from, onset.to, links)}});
  }
  if (!failures.all_traced && failures.last_pass)
    data["first_commits"] = commits_link(*failures.last_pass, failures.first, links);
  return data;
}

}  // namespace

std::string_view verdict_word(const RunInfo& run) {
  return !run.passed_gate ? "unjudged" : !*run.passed_gate ? "failed" : run.accepted ? "accepted" : "passed";
}

PageData standing_data(const DashboardSection& section, const DashboardLinks& links) {
  const std::span<const RunInfo> runs = section.history.runs;
  const std::optional<size_t> judged = last_judged(section.history);
  const size_t later = runs.size() - (judged ? *judged + 1 : 0);
  const bool has_failed = judged && runs[*judged].passed_gate == false;
  // An older pass says nothing of the latest run, but a failure stands until something passes.
  const RunInfo& run = has_failed ? runs[*judged] : runs.back();
  PageData data = {{"word", verdict_word(run)},
                   {verdict_word(run), true},
                   {"run", run_link(run, links)},
                   {"day", day_of(run)},
                   {"later", has_failed && later > 0 ? counted(later, "later run") : ""},
                   {"unfinished", runs.back().outdated},
                   {"acceptance", run.accepted.value_or("")},
                   {"recent", recent_verdicts(runs)}};
  if (section.failures) data["failures"] = failures_data(*section.failures, links);
  if (judged && !run.passed_gate) data["last_pass"] = run_link(runs[*judged], links);
  if (run.passed_gate && section.gate) {
    data["reasons"] = reasons_html(section.gate->reasons);
    if (section.gate->baseline != run.name) data["baseline"] = section.gate->baseline;
    if (has_failed && section.gate->baseline != run.name)
      data["command"] = report_command_line(section.gate->baseline, run);
  } else if (has_failed) {
    data["reasons_missing"] = true;
    data["command"] = fmt::format("fossilstat gate {} {} --no-record{}",
                                  run.tags.branch.empty() ? "BEFORE" : shell_quote("passed:" + run.tags.branch),
                                  shell_quote(run.name), database_flag(run.database));
  }
  return data;
}

std::string run_link(const RunInfo& run, const DashboardLinks& links) {
  return link_or_text(substitute(links.report, {{"{run}", url_part(run.name)},
                                                {"{commit}", url_part(run.tags.commit)},
                                                {"{branch}", url_part(run.tags.branch)},
                                                {"{gpu}", url_part(run.compiler.gpu)},
                                                {"{date}", day_of(run)}}),
                      run.name);
}

std::string commits_link(const RunInfo& from, const RunInfo& to, const DashboardLinks& links) {
  const std::string range = commit_range(from, to);
  const std::string address =
      substitute(links.compare, {{"{from}", url_part(from.tags.commit)}, {"{to}", url_part(to.tags.commit)}});
  return range.empty() ? "" : link_or_text(address, range);
}

std::string report_command_line(const std::string& before, const RunInfo& after) {
  return fmt::format("fossilstat report {} {} -o report.html{}", shell_quote(before), shell_quote(after.name),
                     database_flag(after.database));
}

}  // namespace fossilstat::ci
