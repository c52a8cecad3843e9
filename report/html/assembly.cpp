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

std::string diff_table(const std::string& before, const std::string& after) {
  constexpr size_t context = 3;
  const std::vector<DiffLine> lines = diff_assembly(before, after, true);
  std::string rows;
  const auto banner = [&](std::string_view text) { append(rows, "<tr><th colspan=\"4\">{}</th></tr>\n", text); };
  for (const std::span<const DiffLine> hunk : hunks_of(lines, context)) {
    if (rows.size() < bytes_per_diff) banner(hunk_header(hunk));
    for (const Both<const DiffLine*>& row : side_by_side(hunk)) {
      if (rows.size() < bytes_per_diff)
        append(rows, "<tr>{}{}</tr>\n", diff_cells(row.before, Side::Before), diff_cells(row.after, Side::After));
    }
  }
  if (rows.empty()) banner("Only register numbers and addresses differ.");
  if (rows.size() >= bytes_per_diff) banner("Cut here. fossilstat diff shows all of it.");
  return "<table class=\"diff\"><col class=\"line\"><col><col class=\"line\"><col>\n" + rows + "</table>";
}

}  // namespace

std::string html_assembly(const Comparison& comparison, const AssemblySource& source) {
  const Compared* statistic = leading_statistic(comparison);
  if (statistic == nullptr || !source) return "<p class=\"hint\">There is no assembly to show.</p>";
  std::string out;
  try {
    for (const Verdict verdict : {Verdict::Hurt, Verdict::Helped}) {
      for (const auto& [shader, change] :
           rank_changes(comparison, *statistic, verdict, RankBy::Relative, diffs_each_way)) {
        const std::string before = source(comparison, *shader, Side::Before);
        const std::string table = diff_table(before, source(comparison, *shader, Side::After));
        append(out,
               "<details class=\"card\"{}><summary><code>{}</code> <span>{} {} &rarr; {} <b "
               "class=\"{}\">{}</b></span></summary>{}</details>\n",
               out.empty() ? " open" : "", escape_html(comparison.name(*shader)), escape_html(statistic->info.name),
               change.before.text(), change.after.text(), verdict == Verdict::Hurt ? "bad" : "good", change.percent(),
               table);
      }
    }
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    return out + fmt::format("<p class=\"hint\">No assembly: {}</p>", escape_html(error.what()));
  }
  return "<p class=\"hint\">The largest relative changes each way. Register numbers and addresses are ignored.</p>\n" +
         out;
}

}  // namespace fossilstat::rendering
