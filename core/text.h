#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fossilstat {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

// The number that the whole of `text` spells. `base` is for integers.
template <class Number, class... Base>
std::optional<Number> parse_number(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// "1 pipeline", "2 pipelines".
std::string counted(uint64_t count, std::string_view noun);

// "; did you mean 'Instrs'?" when a candidate is close to `word`, and otherwise nothing.
std::string suggestion(std::string_view word, std::span<const std::string> candidates);

// `text` with control characters written as \xNN, so that it cannot drive a terminal or break a line.
std::string printable(std::string_view text);

// `word` as a shell must be given it, for commands that we print.
std::string shell_quote(std::string_view word);

// Seconds since 1970 as "2026-01-31 23:59:59", in UTC.
std::string format_date(int64_t seconds);

}  // namespace fossilstat
