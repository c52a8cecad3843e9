#include "core/error.h"
#include "core/interrupt.h"
#include "report/assembly_diff.h"
#include "report/escape.h"
#include "report/html/parts.h"
#include "report/ranking.h"
#include "report/render/text.h"

namespace fossilstat::rendering {
namespace {

constexpr size_t diffs_each_way = 5;
constexpr size_t bytes_per_diff = 100'000;

std::string diff_cells(const DiffLine* line, Side side) {
  if (line == nullptr) return R"(<td class="line"></td><td class="blank"></td>)";
  const char* kind = line->edit == Edit::Kept    ? ""
                     : line->edit == Edit::Added ? R"( class="added")"
                                                 : R"( class="removed")";
  return fmt::format(R"(<td class="line">{}</td><td{}>{}</td>)", line->number[side], kind,
                     escape_html(line->text[side]));
}

std::string diff_table(const std::string& before, const std::string& after, bool ignore_numbering) {
  constexpr size_t context = 3;
  const std::vector<DiffLine> lines = diff_assembly(before, after, ignore_numbering);
  std::string rows;
  const auto banner = [&](std::string_view text) { append(rows, "<tr><th colspan=\"4\">{}</th></tr>\n", text); };
  for (const std::span<const DiffLine> hunk : hunks_of(lines, context)) {
    if (rows.size() < bytes_per_diff) banner(hunk_header(hunk));
    for (const Both<const DiffLine*>& row : side_by_side(hunk)) {
      if (rows.size() < bytes_per_diff)
        append(rows, "<tr>{}{}</tr>\n", diff_cells(row.before, Side::Before), diff_cells(row.after, Side::After));
    }
  }
  if (rows.empty())
    banner(ignore_numbering ? "No more than register numbers and addresses differ." : "The assembly is the same.");
  if (rows.size() >= bytes_per_diff) banner("Cut here. fossilstat diff shows all of it.");
  return "<table class=\"diff\"><col class=\"line\"><col><col class=\"line\"><col>\n" + rows + "</table>";
}

std::vector<const Shader*> largest_changes(const Comparison& comparison, const Compared* statistic) {
  if (statistic == nullptr) return smallest_affected(comparison, diffs_each_way);
  std::vector<const Shader*> shaders;
  for (const Verdict verdict : {Verdict::Hurt, Verdict::Helped}) {
    for (const RankedChange& each : rank_changes(comparison, *statistic, verdict, RankBy::Relative, diffs_each_way)) {
      shaders.push_back(each.shader);
    }
  }
  return shaders;
}

std::string change_html(const Compared& statistic, const Change& change) {
  return fmt::format(R"({} {} &rarr; {} <b class="{}">{}</b>)", escape_html(statistic.info.name), change.before.text(),
                     change.after.text(), statistic.is_better(change) ? "good" : "bad", change.percent());
}

}  // namespace

std::string html_assembly(const Comparison& comparison, const AssemblySource& source) {
  const Compared* statistic = leading_statistic(comparison);
  const std::vector<const Shader*> shaders = largest_changes(comparison, statistic);
  if (shaders.empty() || !source) return R"(<p class="hint">There is no assembly to show.</p>)";
  Both<std::vector<std::string>> texts;
  try {
    for (const Side side : both_sides) texts[side] = source(comparison, shaders, side);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    return fmt::format(R"(<p class="hint">No assembly: {}</p>)", escape_html(error.what()));
  }
  std::string out = fmt::format("<p class=\"hint\">{}</p>\n",
                                statistic == nullptr
                                    ? "The smallest affected shaders."
                                    : "The largest relative changes each way, but for register numbers and addresses.");
  for (size_t i = 0; i < shaders.size(); ++i) {
    append(out, "<details class=\"card\"{}><summary><code>{}</code> <span>{}</span></summary>{}</details>\n",
           i == 0 ? " open" : "", escape_html(comparison.name(*shaders[i])),
           statistic == nullptr ? "" : change_html(*statistic, *statistic->change(*shaders[i])),
           diff_table(texts.before[i], texts.after[i], statistic != nullptr));
  }
  return out;
}

}  // namespace fossilstat::rendering
