#pragma once

#include <string>
#include <string_view>

namespace fossilstat {

// Each gives valid UTF-8, whatever bytes it is given.

// For a terminal: control characters but tab and line end are written as \xNN.
std::string printable_lines(std::string_view text);
// The same for HTML and XML, in content or a quoted attribute.
std::string escape_html(std::string_view text);
// One line of Markdown, also within a table's cell, that makes no link, mention or markup.
std::string escape_markdown(std::string_view text);
// A fenced block that `text` cannot end.
std::string markdown_block(std::string_view text);
// A JSON string with its quotes, which is safe within <script> too.
std::string json_string(std::string_view text);

}  // namespace fossilstat
