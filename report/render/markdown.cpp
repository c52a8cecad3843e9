#include "core/text.h"
#include "report/escape.h"
#include "report/ranking.h"
#include "report/render/text.h"

namespace fossilstat {
namespace rendering {
namespace {

// Forges limit the size of a comment, GitHub to 65,536 characters.
constexpr size_t markdown_list_length = 10;
constexpr size_t markdown_most_apps = 50;

// `summary` is never the user's text: Markdown's escapes do not work there.
std::string folded(std::string_view summary, std::string_view body) {
  return fmt::format("<details><summary>{}</summary>\n\n{}\n</details>\n\n", summary, body);
}

std::string marked_percent(const Compared& statistic, const Change& change) {
  if (!change.changed()) return "";
  return statistic.is_better(change) ? change.percent() : "**" + change.percent() + "**";
}

std::string markdown_notes(const Comparison& comparison, size_t limit) {
  std::string out;
  for (const Note& note : notes_of(comparison, limit)) {
    append(out, "- **{}:** {}\n", note.is_warning ? "Warning" : "Note", escape_markdown(note.text));
    for (const std::string& item : note.items) append(out, "  - {}\n", escape_markdown(item));
  }
  return out.empty() ? out : out + '\n';
}

std::string markdown_evidence(const PairEvidence& evidence, size_t limit) {
  std::string out;
  if (const std::optional<Execution>& execution = evidence.execution) {
    const bool is_bad_news = !execution->alarms.empty() || execution->judged_nothing();
    const std::string caveat = execution_caveat(*execution);
    append(out, "{0}Executed {1}.{0}{2}{3}\n\n", is_bad_news ? "**" : "",
           escape_markdown(execution_headline(*execution)), caveat.empty() ? "" : " ", caveat);
    const size_t alarms = execution->alarms.size(), reasons = execution->reasons.size();
    for (size_t i = 0; i < std::min(alarms, limit); ++i)
      append(out, "- {}\n", escape_markdown(alarm_headline(execution->alarms[i])));
    if (alarms > limit) append(out, "- and {} more\n", alarms - limit);
    for (size_t i = 0; i < std::min(reasons, limit); ++i)
      append(out, "- {}\n", escape_markdown(reason_line(execution->reasons[i])));
    if (alarms + reasons != 0) out += '\n';
  }
  if (evidence.compile_time) append(out, "{}.\n\n", escape_markdown(compile_time_headline(*evidence.compile_time)));
  return out;
}

std::string markdown_totals(const Comparison& comparison) {
  std::string out =
      "| Statistic | Before | After | Change | Of all shaders | Helped | Hurt |\n|:--|--:|--:|--:|--:|--:|--:|\n";
  for (const size_t index : changed_statistics(comparison)) {
    const Compared& statistic = comparison.statistics[index];
    append(out, "| {} | {} | {} | {} | {} | {} | {} |\n", escape_markdown(statistic.info.name),
           statistic.affected.before.text(), statistic.affected.after.text(),
           marked_percent(statistic, statistic.affected), marked_percent(statistic, statistic.total), statistic.helped,
           statistic.hurt);
  }
  return out + "\nSums are over the affected shaders. Changes for the worse are bold.\n\n";
}

std::string markdown_apps(const Comparison& comparison) {
  const std::vector<size_t> changed = changed_statistics(comparison);
  std::string out = "| Application | Affected |";
  std::string rule = "|:--|--:|";
  for (const size_t index : changed) {
    append(out, " {} |", escape_markdown(comparison.statistics[index].info.name));
    rule += "--:|";
  }
  append(out, "\n{}\n", rule);
  for (const App* app : affected_apps(comparison, markdown_most_apps)) {
    append(out, "| {} | {} of {} |", escape_markdown(app->name), app->affected, app->shaders);
    for (const size_t index : changed)
      append(out, " {} |", marked_percent(comparison.statistics[index], app->totals[index]));
    out += '\n';
  }
  const size_t count = affected_apps(comparison).size();
  return folded(count > markdown_most_apps
                    ? fmt::format("The {} most affected of {} applications", markdown_most_apps, count)
                    : counted(count, "affected application"),
                out);
}

std::string markdown_changes(const Comparison& comparison, const Compared& statistic, Verdict verdict, size_t limit) {
  std::string rows;
  for (const auto& [shader, change] : rank_changes(comparison, statistic, verdict, RankBy::Relative, limit)) {
    append(rows, "| {} | {} | {} | {} |\n", escape_markdown(comparison.name(*shader)), change.before.text(),
           change.after.text(), change.percent());
  }
  if (rows.empty()) return "";
  return folded(verdict == Verdict::Hurt ? "Most hurt shaders" : "Most helped shaders",
                fmt::format("| Shader | {} before | After | Change |\n|:--|--:|--:|--:|\n{}",
                            escape_markdown(statistic.info.name), rows));
}

std::string markdown_report(const Comparison& comparison, const RenderOptions& options) {
  const size_t limit = options.limit.value_or(markdown_list_length);
  const auto run = [&](Side side) {
    return escape_markdown(fmt::format("{} ({})", comparison.runs[side]->info.name, run_description(comparison, side)));
  };
  std::string out = fmt::format("### {}\n\nFrom {} to {}.\n\n", escape_markdown(page_title(comparison, options)),
                                run(Side::Before), run(Side::After));
  if (const std::string selection = selection_text(comparison.selection); !selection.empty())
    append(out, "Only {}.\n\n", escape_markdown(selection));
  if (comparison.affected == 0 && !anything_came_or_went(comparison)) {
    append(out, "**No changes** in {}.\n\n", counted(comparison.shaders.size(), "shader"));
  } else {
    append(out, "**{} of {} affected** ({}).\n\n", comparison.affected, counted(comparison.shaders.size(), "shader"),
           affected_share(comparison));
  }
  out += markdown_notes(comparison, limit) + markdown_evidence(options.evidence, limit);
  const Compared* leading = leading_statistic(comparison);
  if (leading != nullptr) {
    out += markdown_totals(comparison) + markdown_apps(comparison);
    for (const Verdict verdict : {Verdict::Hurt, Verdict::Helped})
      out += markdown_changes(comparison, *leading, verdict, limit);
  }
  if (leading != nullptr || anything_came_or_went(comparison))
    out += folded("For the commit message", markdown_block(render_commit({&comparison, 1})));
  out.pop_back();
  return out;
}

}  // namespace
}  // namespace rendering

std::string render_markdown(const Comparison& comparison, const RenderOptions& options) {
  return rendering::markdown_report(comparison, options);
}

}  // namespace fossilstat
