#include "core/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "core/file.h"
#include "core/text.h"

namespace fossilstat {

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

bool wants_colour(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  return is_terminal(stream) && (no_colour == nullptr || *no_colour == '\0');
}

unsigned terminal_width(std::FILE* stream) {
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void print_result(std::string_view text) { write_all(STDOUT_FILENO, text, "standard output"); }

void print_note(std::string_view message) {
  std::string text;
  for (const std::string_view line : split(message, '\n')) {
    for (const std::string_view cell : split(line, '\t')) text += printable(cell) + '\t';
    text.back() = '\n';
  }
  std::fputs(text.c_str(), stderr);
}

void print_warning(std::string_view message) { print_note("warning: " + std::string(message)); }

}  // namespace fossilstat
