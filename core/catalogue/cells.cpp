#include "core/catalogue/cells.h"

#include <algorithm>
#include <cctype>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat {

Cells split_cells(std::string_view row, char separator) {
  Cells cells;
  std::string cell;
  for (size_t i = 0; i < row.size(); ++i) {
    const char letter = row[i];
    if (cells.open_quote) {
      const bool doubled = letter == '"' && row.substr(i + 1).starts_with('"');
      cells.open_quote = letter != '"' || doubled;
      if (cells.open_quote) cell += letter;
      if (doubled) ++i;
    } else if (letter == separator) {
      cells.texts.emplace_back(trim(cell));
      cell.clear();
    } else if (letter == '"' && trim(cell).empty()) {
      cells.open_quote = true;
    } else {
      cell += letter;
    }
  }
  cells.texts.emplace_back(trim(cell));
  return cells;
}

bool equal_but_for_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right,
                            [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view no_break_space = "\xc2\xa0";
  std::string plain;
  for (size_t at = 0; (at = text.find(no_break_space)) != std::string_view::npos;) {
    plain.append(text.substr(0, at)) += ' ';
    text.remove_prefix(at + no_break_space.size());
  }
  return plain.append(text);
}

std::string_view without_byte_order_mark(std::string_view line) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return line.starts_with(mark) ? line.substr(mark.size()) : line;
}

void require_utf8(std::string_view start, std::string_view source) {
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    throw Error("{}: the file is encoded as UTF-16; save it as UTF-8", source);
  }
}

}  // namespace fossilstat
