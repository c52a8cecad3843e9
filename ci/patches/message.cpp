#include "ci/patches/message.h"

#include <algorithm>
#include <cctype>
#include <span>
#include <vector>

#include "core/text.h"

namespace fossilstat::ci {
namespace {

using Lines = std::vector<std::string_view>;
using LineSpan = std::span<const std::string_view>;

bool is_blank(std::string_view line) { return trim(line).empty(); }
bool is_comment(std::string_view line) { return line.starts_with('#'); }

// Each with its end, so that together they are `text`.
Lines lines_of(std::string_view text) {
  Lines lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

bool is_trailer(std::string_view line) {
  const auto in_token = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '-'; };
  const size_t length = std::ranges::find_if_not(line, in_token) - line.begin();
  return (length > 0 && line.substr(length).starts_with(": ")) || line.starts_with("(cherry picked from commit ");
}

// As git-interpret-trailers(1) has it: only trailers, or a quarter of trailers with one of git's own among them.
bool is_trailer_paragraph(LineSpan paragraph) {
  const auto counts = [](std::string_view line) { return line[0] != ' ' && line[0] != '\t' && !is_comment(line); };
  const auto trailers = std::ranges::count_if(paragraph, is_trailer);
  const auto lines = std::ranges::count_if(paragraph, counts);
  const bool has_gits_own = std::ranges::any_of(paragraph, [](std::string_view line) {
    return line.starts_with("Signed-off-by: ") || line.starts_with("(cherry picked from commit ");
  });
  return trailers > 0 && (trailers == lines || (has_gits_own && trailers * 4 >= lines));
}

// The line after the last one of the prose. Paragraphs of trailers and comments follow it; the subject's is never one.
size_t end_of_prose(LineSpan lines) {
  for (size_t end = lines.size();;) {
    while (is_blank(lines[end - 1])) --end;
    size_t first = end;
    while (first > 0 && !is_blank(lines[first - 1])) --first;
    const LineSpan paragraph = lines.subspan(first, end - first);
    if (first == 0 || !(is_trailer_paragraph(paragraph) || std::ranges::all_of(paragraph, is_comment))) return end;
    end = first;
  }
}

// The message proper, from its subject. Git drops what is below the scissors, and `git am` what is below a "---".
LineSpan from_subject_to_cut(LineSpan lines) {
  lines = {std::ranges::find_if_not(lines, is_blank), lines.end()};
  bool after_trailer = false;
  for (size_t at = 1; at < lines.size(); ++at) {
    const std::string_view line = trim(lines[at]);
    if (line.ends_with(" ------------------------ >8 ------------------------") || (line == "---" && after_trailer))
      return lines.first(at);
    if (!line.empty()) after_trailer = is_trailer(line);
  }
  return lines;
}

// The lines to replace, with the blank ones between neighbours.
std::vector<bool> replaced_lines(LineSpan lines, const std::vector<BlockLines>& blocks, const Lines& new_block) {
  std::vector<bool> replaced(lines.size());
  for (const BlockLines& block : blocks) {
    if (block.is_measured && !(new_block.empty() && says_no_changes(lines[block.begin])))
      std::fill(replaced.begin() + block.begin, replaced.begin() + block.end, true);
  }
  // The very same lines are ours under any title.
  const auto same = std::ranges::search(lines.subspan(1), new_block, {}, trim, trim);
  std::fill_n(replaced.begin() + (same.begin() - lines.begin()), same.size(), true);
  for (size_t at = 1; at < lines.size(); ++at) {
    if (!replaced[at - 1]) continue;
    const size_t next = std::find_if_not(lines.begin() + at, lines.end(), is_blank) - lines.begin();
    replaced[at] = replaced[at] || (next < lines.size() && next > at && replaced[next]);
  }
  return replaced;
}

}  // namespace

std::string with_block(const std::string& message, std::string_view block, const Measured& measured) {
  const Lines all_lines = lines_of(message);
  const LineSpan lines = from_subject_to_cut(all_lines);
  if (lines.empty()) return message;
  const auto offset_of = [&](size_t at) {
    return static_cast<size_t>((at < lines.size() ? lines[at].begin() : lines.back().end()) - message.data());
  };
  const std::string line_end = lines.front().ends_with("\r\n") ? "\r\n" : "\n";
  const Lines new_block = lines_of(block);
  std::string new_text;
  for (const std::string_view line : new_block) new_text.append(line.substr(0, line.find('\n'))).append(line_end);

  const std::vector<BlockLines> blocks = find_blocks(lines, measured);
  const std::vector<bool> replaced = replaced_lines(lines, blocks, new_block);
  std::string text = message;
  const size_t first = std::ranges::find(replaced, true) - replaced.begin();
  if (first == lines.size() && !block.empty()) {
    // "LOST: 3" looks like a trailer.
    const size_t at = std::max(end_of_prose(lines), blocks.empty() ? 0 : blocks.back().end);
    const std::string above = lines[at - 1].ends_with('\n') ? line_end : line_end + line_end;
    return text.insert(offset_of(at), above + new_text + (at < lines.size() && !is_blank(lines[at]) ? line_end : ""));
  }
  // From the end, so that the offsets hold.
  for (size_t end = lines.size(); end > first; --end) {
    if (!replaced[end - 1]) continue;
    size_t begin = end;
    while (replaced[begin - 1]) --begin;
    const std::string_view put = begin == first ? std::string_view(new_text) : "";
    // A paragraph that goes takes its blank line along.
    if (put.empty() && is_blank(lines[begin - 1]) && (end == lines.size() || is_blank(lines[end]))) --begin;
    text.replace(offset_of(begin), offset_of(end) - offset_of(begin), put);
    end = begin + 1;
  }
  return text;
}

}  // namespace fossilstat::ci
