#include "db/tables/lines.h"

#include <cstring>

#include "core/catalogue/cells.h"
#include "core/error.h"

namespace fossilstat {
namespace {

constexpr size_t piece_size = size_t{1} << 17;

}  // namespace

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
