#include "ci/message.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "core/text.h"

namespace fossilstat::ci {
namespace {

using Lines = std::vector<std::string_view>;

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool is_blank(std::string_view line) { return trim(line).empty(); }

// "Instrs: 10 -> 12 (+20.00%)".
bool is_change_line(std::string_view line) {
  const size_t arrow = line.find(" -> ");
  const size_t colon = line.rfind(": ", arrow);
  if (arrow == std::string_view::npos || colon == std::string_view::npos) return false;
  const std::string_view rest = line.substr(arrow + 4);
  return parse_number<double>(line.substr(colon + 2, arrow - colon - 2)) &&
         parse_number<double>(rest.substr(0, rest.find(' '))) && (!holds(rest, " ") || holds(rest, " ("));
}

bool starts_block(std::string_view line, BlockKind kind) {
  if (kind == BlockKind::ShaderDb) {
    const bool is_count = (line.starts_with("LOST:") || line.starts_with("GAINED:")) &&
                          parse_number<size_t>(trim(line.substr(line.find(':') + 1)));
    return is_count || (line.starts_with("total ") && holds(line, " in shared programs: "));
  }
  return line == "Totals:" || (line.starts_with("Totals from ") && holds(line, " affected shaders:"));
}

bool continues_block(std::string_view line, BlockKind kind) {
  if (kind == BlockKind::Fossil) return is_change_line(line);
  return holds(line, " in affected programs: ") || line.starts_with("helped") || line.starts_with("HURT") ||
         line.starts_with("95% mean ") || line.starts_with("Inconclusive result") || line.ends_with(" are helped.") ||
         line.ends_with(" are HURT.");
}

bool names_a_database(std::string_view line) {
  const std::string lower = to_lower(line);
  return lower.starts_with("foz") || lower.starts_with("fossil") || lower.starts_with("shader-db");
}

// Takes from the end of `kept` the title of the block that follows: a line by itself that ends in a colon.
void drop_title(Lines& kept, const Lines& new_block, BlockKind kind) {
  const bool apart = is_blank(kept.back());
  const size_t index = kept.size() - (apart ? 2 : 1);
  // A new block without a title takes over the old one.
  if (kept.size() < 3 || (apart && starts_block(new_block.front(), kind))) return;
  const std::string_view line = trim(kept[index]);
  const bool is_ours = !line.empty() && std::ranges::count(new_block, line) > 0;
  const bool by_itself = is_blank(kept[index - 1]);
  const bool is_title = names_a_database(line) ? by_itself || !apart : by_itself && !apart;
  if (is_ours || (is_title && (line.ends_with(':') || line.ends_with(')')))) kept.resize(index);
}

// "Foz-DB Vega10: No changes.", which stands among the blocks of other GPUs.
bool is_idle_gpu_line(std::string_view line, const Lines& new_block, BlockKind kind) {
  const bool is_idle = line.ends_with(": No changes.") || line.ends_with(": No shader compiled in both runs.");
  if (!is_idle || new_block.front().empty()) return false;
  const std::string_view title = line.substr(0, line.rfind(": "));
  return title.starts_with(kind == BlockKind::Fossil ? "Foz-DB " : "shader-db ") ||
         std::ranges::any_of(new_block, [&](std::string_view other) { return other.starts_with(title); });
}

Lines without_blocks(const Lines& lines, const Lines& new_block, BlockKind kind) {
  Lines kept = {lines.front()};
  for (size_t i = 1; i < lines.size();) {
    size_t end = i + 1;
    const std::string_view line = trim(lines[i]);
    const bool idle = is_idle_gpu_line(line, new_block, kind);
    const bool starts = starts_block(line, kind);
    while (starts && end < lines.size() && continues_block(trim(lines[end]), kind)) ++end;
    if (!idle && (!starts || (line == "Totals:" && end == i + 1))) {
      kept.push_back(lines[i++]);
      continue;
    }
    if (!idle) drop_title(kept, new_block, kind);
    i = end;
    while (i < lines.size() && is_blank(lines[i]) && is_blank(kept.back())) ++i;
  }
  return kept;
}

bool is_trailer(std::string_view line) {
  const auto in_token = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '-'; };
  const size_t length = std::ranges::find_if_not(line, in_token) - line.begin();
  return (length > 0 && line.substr(length).starts_with(": ")) || line.starts_with("(cherry picked from commit ");
}

// As git-interpret-trailers(1) has it: only trailers, or a quarter of trailers with a sign-off among them.
bool is_trailer_paragraph(const Lines& paragraph) {
  const auto is_indented = [](std::string_view line) { return line.starts_with(' ') || line.starts_with('\t'); };
  const auto trailers = std::ranges::count_if(paragraph, is_trailer);
  const auto lines = std::ssize(paragraph) - std::ranges::count_if(paragraph, is_indented);
  const bool signed_off =
      std::ranges::any_of(paragraph, [](std::string_view line) { return line.starts_with("Signed-off-by: "); });
  return trailers > 0 && (trailers == lines || (signed_off && trailers * 4 >= lines));
}

// The first line of the trailers, which may be several paragraphs. The subject's paragraph is never one.
size_t start_of_trailers(const Lines& lines) {
  size_t start = lines.size();
  for (size_t end = start;; end = start) {
    while (end > 0 && is_blank(lines[end - 1])) --end;
    size_t first = end;
    while (first > 0 && !is_blank(lines[first - 1])) --first;
    if (first == 0 || !is_trailer_paragraph({lines.begin() + first, lines.begin() + end})) return start;
    start = first;
  }
}

void append_paragraphs(Lines lines, std::string& text) {
  while (!lines.empty() && is_blank(lines.back())) lines.pop_back();
  if (!lines.empty() && !text.empty()) text += '\n';
  for (const std::string_view line : lines) text.append(line).push_back('\n');
}

}  // namespace

std::string with_block(const std::string& message, std::string_view block, BlockKind kind) {
  const Lines lines = split(message, '\n');
  const Lines new_block = split(block, '\n');
  const Lines kept = without_blocks(lines, new_block, kind);
  if (block.empty() && kept.size() == lines.size()) return message;
  const auto trailers = kept.begin() + start_of_trailers(kept);
  std::string text;
  append_paragraphs({kept.begin(), trailers}, text);
  if (text.empty()) text = "\n";  // keeps the block out of the subject's place
  append_paragraphs(new_block, text);
  append_paragraphs({trailers, kept.end()}, text);
  return text;
}

}  // namespace fossilstat::ci
