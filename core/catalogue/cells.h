#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fossilstat {

// What people and spreadsheets put between the cells of a table.
inline constexpr std::string_view cell_separators = ",;\t|";

struct Cells {
  std::vector<std::string> texts;  // without their quotes and the blanks around them
  bool open_quote = false;         // the last cell goes on in the next line
};

// Splits one row as RFC 4180 does.
Cells split_cells(std::string_view row, char separator);

bool equal_but_for_case(std::string_view left, std::string_view right);

// `text` with no-break spaces, which web pages and word processors put in, as plain ones.
std::string with_plain_spaces(std::string_view text);

// `line` without a UTF-8 byte order mark.
std::string_view without_byte_order_mark(std::string_view line);

// Throws Error, naming `source`, when a file that begins so is UTF-16.
void require_utf8(std::string_view start, std::string_view source);

}  // namespace fossilstat
