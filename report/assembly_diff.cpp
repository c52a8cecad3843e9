#include "report/assembly_diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <dtl/dtl.hpp>

#include "core/text.h"
#include "report/explain/syntax.h"

namespace fossilstat {
namespace {

constexpr std::string_view hexadecimal_digits = "0123456789abcdefABCDEF";

bool consists_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

std::string without_encoding(std::string_view line) {
  constexpr size_t shortest_encoding = 8;
  for (const std::string_view mark : {";", "//"}) {
    const size_t start = line.rfind(mark);
    const std::string_view comment = start == std::string_view::npos ? "" : trim(line.substr(start + mark.size()));
    if (comment.size() >= shortest_encoding && consists_of(comment, std::string(hexadecimal_digits) + " :"))
      line = line.substr(0, start);
  }
  return with_spaces_for_tabs(line.substr(0, line.find_last_not_of(" \t\r") + 1));
}

std::vector<std::string> assembly_lines(std::string_view text) {
  while (text.ends_with('\n')) text.remove_suffix(1);
  std::vector<std::string> lines;
  if (!text.empty()) std::ranges::transform(split(text, '\n'), std::back_inserter(lines), without_encoding);
  return lines;
}

}  // namespace

std::string without_numbering(std::string_view line) { return explaining::read_verbatim(line).shape; }

std::string with_spaces_for_tabs(std::string_view line) {
  std::string text;
  for (const char letter : line) text += letter == '\t' ? "    " : std::string_view(&letter, 1);
  return text;
}

std::vector<Edit> edits_between(const Both<std::vector<uint64_t>>& keys) {
  dtl::Diff<uint64_t> diff(keys.before, keys.after);
  diff.compose();

  std::vector<Edit> edits;
  for (const auto& step : diff.getSes().getSequence()) {
    edits.push_back(step.second.type == dtl::SES_COMMON   ? Edit::Kept
                    : step.second.type == dtl::SES_DELETE ? Edit::Removed
                                                          : Edit::Added);
  }
  for (auto start = edits.begin(); start != edits.end();) {
    const auto end = std::find(start + 1, edits.end(), Edit::Kept);
    std::sort(start, end);
    start = end;
  }
  return edits;
}

std::vector<DiffLine> diff_assembly(std::string_view before, std::string_view after, bool ignore_numbering) {
  const Both<std::vector<std::string>> texts{assembly_lines(before), assembly_lines(after)};
  StringPool distinct;
  Both<std::vector<uint64_t>> keys;
  for (const Side side : both_sides) {
    for (const std::string& line : texts[side])
      keys[side].push_back(distinct.intern(ignore_numbering ? without_numbering(line) : line));
  }
  std::vector<DiffLine> lines;
  Both<size_t> next{1, 1};
  for (const Edit edit : edits_between(keys)) {
    DiffLine& line = lines.emplace_back(DiffLine{.edit = edit, .number = next});
    if (edit != Edit::Added) line.text.before = texts.before[next.before++ - 1];
    if (edit != Edit::Removed) line.text.after = texts.after[next.after++ - 1];
  }
  return lines;
}

std::vector<std::span<const DiffLine>> hunks_of(std::span<const DiffLine> lines, size_t context) {
  std::vector<std::span<const DiffLine>> hunks;
  size_t start = 0;
  size_t end = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].edit == Edit::Kept) continue;
    const size_t first = i - std::min(i, context);
    if (hunks.empty() || first > end) {
      start = first;
      hunks.emplace_back();
    }
    end = i + 1 + std::min(lines.size() - i - 1, context);
    hunks.back() = lines.subspan(start, end - start);
  }
  return hunks;
}

std::vector<Both<const DiffLine*>> side_by_side(std::span<const DiffLine> hunk) {
  std::vector<Both<const DiffLine*>> rows;
  size_t unpaired = 0;  // the first row that still waits for an added line
  for (const DiffLine& line : hunk) {
    if (line.edit == Edit::Added && unpaired < rows.size()) {
      rows[unpaired++].after = &line;
      continue;
    }
    rows.push_back({line.edit == Edit::Added ? nullptr : &line, line.edit == Edit::Removed ? nullptr : &line});
    if (line.edit != Edit::Removed) unpaired = rows.size();
  }
  return rows;
}

std::string hunk_header(std::span<const DiffLine> hunk) {
  const auto range = [&](Side side, Edit lacking) {
    const size_t count = hunk.size() - std::ranges::count(hunk, lacking, &DiffLine::edit);
    return fmt::format("{},{}", hunk.front().number[side] - (count == 0 ? 1 : 0), count);
  };
  return fmt::format("@@ -{} +{} @@", range(Side::Before, Edit::Added), range(Side::After, Edit::Removed));
}

}  // namespace fossilstat
