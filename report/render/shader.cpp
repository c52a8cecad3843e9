#include <algorithm>

#include "core/text.h"
#include "report/render/diff.h"
#include "report/steps.h"

namespace fossilstat {
namespace rendering {
namespace {

std::string shown_value(const Compared& statistic, const Shader& shader, Side side) {
  const Column& column = *statistic.column[side];
  const uint32_t row = shader.row[side];
  if (row == absent_row || !column.has(row)) return "-";
  const bool hexadecimal = statistic.info.direction == Direction::Identifier && column.type() == ValueType::Unsigned;
  return hexadecimal ? fmt::format("{:016x}", column.bits(row)) : printable(text_at(column, row));
}

std::string statistic_table(const Comparison& comparison, const Shader& shader, bool colour) {
  const bool one_run = comparison.runs.before == comparison.runs.after;
  size_t width = 0;
  for (const Compared& statistic : comparison.paired) {
    if (comparing::is_selected(comparison.selection, statistic)) width = std::max(width, statistic.info.name.size());
  }
  std::string out = tinted(printable(comparison.name(shader)), Tint::Heading, colour) + '\n';
  for (const Compared& statistic : comparison.paired) {
    if (!comparing::is_selected(comparison.selection, statistic)) continue;
    const std::string before = shown_value(statistic, shader, Side::Before);
    const std::string after = shown_value(statistic, shader, Side::After);
    if ((before == "-" && after == "-") || (!one_run && statistic.info.direction == Direction::Identifier)) continue;
    append(out, "  {:<{}}  {}", printable(statistic.info.name), width, before);
    if (before != after) out += " -> " + after;
    const Change change = statistic.change(shader).value_or(Change());
    if (change.changed() && is_summed(statistic.info.direction)) {
      append(out, " ({})", tinted(change.percent(), tint_of(statistic, change), colour));
    }
    out += '\n';
  }
  return out;
}

void append_unified(std::string& out, std::span<const DiffLine> hunk, bool colour) {
  for (const DiffLine& line : hunk) {
    out += tinted(edit_mark(line.edit) + printable(line.edit == Edit::Added ? line.text.after : line.text.before),
                  edit_tint(line.edit), colour) +
           '\n';
  }
}

// Long lines go on below, so that no operand is hidden.
void append_columns(std::string& out, std::span<const DiffLine> hunk, size_t width, bool colour) {
  for (const Both<const DiffLine*>& row : side_by_side(hunk)) {
    const char mark = row.before == row.after ? ' ' : row.after == nullptr ? '<' : row.before == nullptr ? '>' : '|';
    const std::string left = row.before != nullptr ? printable(row.before->text.before) : "";
    const std::string right = row.after != nullptr ? printable(row.after->text.after) : "";
    for (size_t start = 0; start < std::max({left.size(), right.size(), size_t{1}}); start += width) {
      const auto piece = [&](const std::string& text) { return text.substr(std::min(start, text.size()), width); };
      const bool paint = colour && mark != ' ';
      append(out, "{} {} {}", tinted(fmt::format("{:<{}}", piece(left), width), Tint::Bad, paint), mark,
             tinted(piece(right), Tint::Good, paint));
      out.erase(out.find_last_not_of(' ') + 1) += '\n';
    }
  }
}

}  // namespace

Tint edit_tint(Edit edit) { return edit == Edit::Kept ? Tint::Plain : edit == Edit::Added ? Tint::Good : Tint::Bad; }

std::string diff_text(const Both<std::string>& names, std::span<const DiffLine> lines, const DiffStyle& style) {
  const std::vector<std::span<const DiffLine>> hunks = hunks_of(lines, style.context);
  if (hunks.empty()) return "";
  const size_t width = (style.width - 3) / 2;
  std::string out = style.side_by_side
                        ? fmt::format("{:<{}}   {}\n", printable(names.before), width, printable(names.after))
                        : fmt::format("--- {}\n+++ {}\n", printable(names.before), printable(names.after));
  for (const std::span<const DiffLine> hunk : hunks) {
    out += tinted(hunk_header(hunk), Tint::Heading, style.colour) + '\n';
    if (style.side_by_side) {
      append_columns(out, hunk, width, style.colour);
    } else {
      append_unified(out, hunk, style.colour);
    }
  }
  return out;
}

}  // namespace rendering

std::string render_shader(const Comparison& comparison, const Shader& shader, bool colour) {
  return rendering::statistic_table(comparison, shader, colour);
}

std::string render_assembly_diff(const Both<std::string>& names, const Both<std::string>& assembly,
                                 const DiffStyle& style, std::string_view listing) {
  std::string text =
      rendering::diff_text(names, diff_assembly(assembly.before, assembly.after, style.ignore_numbering), style);
  if (!text.empty()) return text;
  return fmt::format("The {} is the same{}.\n",
                     listing == assembly_listing ? "assembly" : "listing " + printable(listing),
                     style.ignore_numbering ? ", but for register numbers and addresses" : "");
}

}  // namespace fossilstat
