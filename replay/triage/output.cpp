#include "replay/triage/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace fossilstat {
namespace {

constexpr size_t cut_margin = 128 << 10;  // Linux's limit for one variable
constexpr std::string_view gap_line = "\n[the middle of the output is left out]\n";

size_t size_of_file(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 ? status.st_size : 0;
}

// Without zero bytes, which would end the text for SQLite.
std::string text_between(int descriptor, size_t start, size_t end) {
  std::string text(end - start, '\0');
  text.resize(std::max<ssize_t>(pread(descriptor, text.data(), text.size(), static_cast<off_t>(start)), 0));
  std::erase(text, '\0');
  return text;
}

bool continues_letter(char byte) { return (byte & 0xc0) == 0x80; }

// At most `size` bytes from each, cut between lines unless they are very long.
std::string join_ends(std::string_view start, std::string_view end, size_t size) {
  constexpr size_t longest_line = 512;
  size_t kept = std::min(std::max<size_t>(start.size(), 1) - 1, size);  // it may end within a letter
  while (kept > 0 && continues_letter(start[kept])) --kept;
  if (const size_t line = start.rfind('\n', kept); line <= kept && kept - line < longest_line) kept = line;
  end.remove_prefix(end.size() - std::min(end.size(), size));
  while (!end.empty() && continues_letter(end[0])) end.remove_prefix(1);
  if (const size_t line = end.find('\n'); line < longest_line) end.remove_prefix(line + 1);
  return std::string(start.substr(0, kept)).append(gap_line).append(end);
}

}  // namespace

std::string read_output(int descriptor, size_t limit) {
  const size_t size = size_of_file(descriptor);
  const size_t part = limit / 2 + cut_margin;
  std::string text = size <= 2 * part
                         ? text_between(descriptor, 0, size)
                         : text_between(descriptor, 0, part) + '\0' + text_between(descriptor, size - part, size);
  // A flood may be caught in the middle of a write, and half of a secret would not be recognised.
  if (size > 2 * part) {
    const size_t line_end = text.rfind('\n');
    const size_t shortest = text.size() - std::min(text.size(), cut_margin);
    text.erase(line_end != std::string::npos && line_end > shortest ? line_end : shortest);
  }
  return text.erase(text.find_last_not_of(" \t\r\n") + 1);
}

std::string fit_output(std::string text, size_t limit) {
  const size_t half = (limit - gap_line.size()) / 2;
  const size_t cut = text.find('\0');
  if (cut == std::string::npos) return text.size() <= limit ? std::move(text) : join_ends(text, text, half);
  const std::string_view whole = text;
  return join_ends(whole.substr(0, cut - std::min(cut, cut_margin)),
                   whole.substr(std::min(whole.size(), cut + 1 + cut_margin)), half);
}

void free_unread_output(int descriptor, size_t limit) {
  const size_t size = size_of_file(descriptor);
  const size_t part = limit + cut_margin;
  if (size <= 2 * part) return;
  fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(part),
            static_cast<off_t>(size - 2 * part));
}

}  // namespace fossilstat
