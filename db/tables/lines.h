#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/compression.h"

namespace fossilstat {

inline constexpr size_t longest_line = size_t{1} << 20;
inline constexpr size_t most_statistics = 1000;
inline constexpr size_t longest_quote = 80;  // of a cell in an error

// `text` without colours and other codes for a terminal. Where those start the line afresh, as a carriage return does
// after a progress report, it has a line feed.
std::string without_terminal_codes(std::string text);

// The lines of a text file, plain or .zst, a piece of the file at a time.
class LineReader {
 public:
  explicit LineReader(const Path& path);

  // The next line without its end, valid until the next call.
  std::optional<std::string_view> next();

  size_t number() const { return number_; }
  // Whether the file ended within the line last returned.
  bool unterminated() const { return unterminated_; }
  // About how many lines the file has, going by those so far; 0 when that cannot be told.
  size_t expected_lines() const;
  // "results.csv, line 12"
  std::string place() const;

 private:
  bool refill();

  Path path_;
  InputStream input_;
  std::string buffer_;
  size_t start_ = 0;
  size_t end_ = 0;
  char line_end_ = '\n';
  size_t number_ = 0;
  uint64_t consumed_ = 0;
  bool unterminated_ = false;
};

}  // namespace fossilstat
