#include "db/tables/lines.h"

#include <algorithm>
#include <cstring>

#include "core/catalogue/cells.h"
#include "core/error.h"

namespace fossilstat {
namespace {

constexpr size_t piece_size = size_t{1} << 17;

constexpr char escape = '\x1b';

bool is_control(unsigned char letter) { return letter < ' ' && letter != '\t'; }

// The length of the ECMA-48 sequence that `text` begins with.
size_t escape_length(std::string_view text) {
  size_t end = 1;
  const auto skip = [&](char first, char last) {
    while (end < text.size() && text[end] >= first && text[end] <= last) ++end;
  };
  const char kind = text.size() > 1 ? text[1] : '\0';
  if (std::string_view("]PX^_").find(kind) != std::string_view::npos) {
    // A title or a link, up to a bell or the next sequence.
    return std::min(text.find_first_of("\a\x1b", 2), text.size());
  }
  if (kind == '[') {
    ++end;
    skip('0', '?');
  }
  skip(' ', '/');
  return end < text.size() && !is_control(text[end]) ? end + 1 : end;
}

// Erasing the whole line, or moving to a column or to another line.
bool restarts_line(std::string_view sequence) {
  return sequence.starts_with("\x1b[") && (sequence.ends_with("1K") || sequence.ends_with("2K") ||
                                           std::string_view("ABDEFGH").find(sequence.back()) != std::string_view::npos);
}

}  // namespace

std::string without_terminal_codes(std::string text) {
  if (std::ranges::none_of(text, is_control)) return text;
  std::string plain;
  for (std::string_view rest = text; !rest.empty();) {
    const char letter = rest[0];
    const std::string_view piece = rest.substr(0, letter == escape ? escape_length(rest) : 1);
    rest.remove_prefix(piece.size());
    if (letter == '\r' || letter == '\n' || restarts_line(piece)) {
      plain += '\n';
    } else if (letter == '\b' && !plain.empty() && plain.back() != '\n') {
      plain.pop_back();
    } else if (!is_control(letter)) {
      plain += letter;
    }
  }
  return plain;
}

LineReader::LineReader(const Path& path) : path_(path), input_(path) {
  refill();
  const std::string_view start(buffer_.data(), end_);
  require_utf8(start, path_.native());
  if (start.find('\n') == std::string_view::npos && start.find('\r') != std::string_view::npos) line_end_ = '\r';
}

bool LineReader::refill() {
  const size_t kept = end_ - start_;
  if (kept > longest_line) throw Error("{}, line {}: the line is longer than 1 MiB", path_.native(), number_ + 1);
  std::memmove(buffer_.data(), buffer_.data() + start_, kept);
  buffer_.resize(kept + piece_size);
  start_ = 0;
  end_ = kept + input_.read(buffer_.data() + kept, piece_size);
  return end_ > kept;
}

std::optional<std::string_view> LineReader::next() {
  size_t length = 0;
  while ((length = std::string_view(buffer_.data() + start_, end_ - start_).find(line_end_)) ==
         std::string_view::npos) {
    if (refill()) continue;
    if (start_ == end_) return std::nullopt;
    unterminated_ = true;
    length = end_ - start_;
    break;
  }
  std::string_view line(buffer_.data() + start_, length);
  start_ = std::min(start_ + length + 1, end_);
  consumed_ += length + 1;
  ++number_;
  while (line.ends_with('\r')) line.remove_suffix(1);
  // Joined files have a mark at the start of each.
  return without_byte_order_mark(line);
}

size_t LineReader::expected_lines() const {
  std::error_code not_a_file;
  const uint64_t size = std::filesystem::file_size(path_, not_a_file);
  if (not_a_file || input_.is_compressed() || consumed_ == 0) return 0;
  return static_cast<size_t>(static_cast<double>(size) / static_cast<double>(consumed_) * static_cast<double>(number_));
}

std::string LineReader::place() const { return fmt::format("{}, line {}", path_.native(), number_); }

}  // namespace fossilstat
