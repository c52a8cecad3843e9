#include "core/error.h"
#include "core/interrupt.h"
#include "report/assembly_diff.h"
#include "report/html/parts.h"
#include "report/ranking.h"
#include "report/render/text.h"

namespace fossilstat::rendering {
namespace {

constexpr size_t diffs_each_way = 5;
// Ten diffs must leave most of the page to the table of shaders.
constexpr size_t rows_per_diff = 500;
constexpr size_t longest_line = 300;

PageData diff_cell(const DiffLine* line, Side side) {
  if (line == nullptr) return {{"class", "blank"}};
  const char* kind = line->edit == Edit::Kept ? "" : line->edit == Edit::Added ? "added" : "removed";
  return {{"line", line->number[side]}, {"class", kind}, {"text", line->text[side].substr(0, longest_line)}};
}

PageData diff_rows(const std::string& before, const std::string& after, bool ignore_numbering) {
  constexpr size_t context = 3;
  const std::vector<DiffLine> lines = diff_assembly(before, after, ignore_numbering);
  PageData rows;
  const auto banner = [&](std::string_view text) { rows += PageData{{"banner", text}}; };
  for (const std::span<const DiffLine> hunk : hunks_of(lines, context)) {
    banner(hunk_header(hunk));
    for (const Both<const DiffLine*>& row : side_by_side(hunk)) {
      if (rows.size() >= rows_per_diff) {
        banner("Cut here. fossilstat diff shows all of it.");
        return rows;
      }
      rows += PageData{{"cells", {diff_cell(row.before, Side::Before), diff_cell(row.after, Side::After)}}};
    }
  }
  if (rows.empty())
    banner(ignore_numbering ? "No more than register numbers and addresses differ." : "The assembly is the same.");
  return rows;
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

PageData change_data(const Compared& statistic, const Change& change) {
  return {{"values", fmt::format("{} {} → {}", statistic.info.name, change.before.text(), change.after.text())},
          {"class", statistic.is_better(change) ? "good" : "bad"},
          {"percent", change.percent()}};
}

}  // namespace

PageData assembly_data(const Comparison& comparison, const AssemblySource& source) {
  const Compared* statistic = leading_statistic(comparison);
  const std::vector<const Shader*> shaders = largest_changes(comparison, statistic);
  if (shaders.empty() || !source) return {{"hint", "There is no assembly to show."}};
  Both<std::vector<std::string>> texts;
  try {
    for (const Side side : both_sides) texts[side] = source(comparison, shaders, side);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    return {{"hint", fmt::format("No assembly: {}", error.what())}};
  }
  PageData data = {{"hint", statistic == nullptr
                                ? "The smallest affected shaders."
                                : "The largest relative changes each way, but for register numbers and addresses."}};
  for (size_t i = 0; i < shaders.size(); ++i) {
    data["diffs"].push_back(
        {{"open", i == 0},
         {"name", comparison.name(*shaders[i])},
         {"change", statistic == nullptr ? PageData() : change_data(*statistic, *statistic->change(*shaders[i]))},
         {"rows", diff_rows(texts.before[i], texts.after[i], statistic != nullptr)}});
  }
  return data;
}

}  // namespace fossilstat::rendering
