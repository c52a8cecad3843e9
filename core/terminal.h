#pragma once

#include <cstdio>
#include <string_view>

namespace fossilstat {

bool is_terminal(std::FILE* stream);
// On a terminal, unless NO_COLOR is set.
bool wants_colour(std::FILE* stream);
// 0 when it is no terminal.
unsigned terminal_width(std::FILE* stream);

// Writes a result to standard output. Throws Error when it cannot be written.
void print_result(std::string_view text);
// These write a message and a line end to standard error. Control characters other than tabs and line ends are escaped.
void print_note(std::string_view message);
void print_warning(std::string_view message);

}  // namespace fossilstat
