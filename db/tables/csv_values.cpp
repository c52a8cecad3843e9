#include "db/tables/csv_values.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "db/tables/lines.h"

namespace fossilstat {
namespace {

constexpr size_t hash_digits = 16;

// Such as 1.2E+15.
std::optional<double> parse_scientific(std::string_view cell) {
  std::string number(cell);
  std::ranges::replace(number, ',', '.');
  return number.find_first_of("eE") != std::string::npos ? parse_number<double>(number) : std::nullopt;
}

[[noreturn]] void reject_cell(std::string_view cell, std::string_view wanted) {
  if (cell.empty()) throw Error("the cell is empty, but must hold {}", wanted);
  if (parse_scientific(cell)) {
    throw Error("'{}' is not {}: a spreadsheet has rounded it and its digits are lost; use the original file", cell,
                wanted);
  }
  const bool grouped = cell.find_first_not_of("0123456789.,' \xc2\xa0\xe2\x80\xaf") == std::string_view::npos;
  throw Error("'{}' is not {}{}", cell.substr(0, longest_quote), wanted,
              grouped ? "; save numbers without thousands separators or added decimals" : "");
}

std::optional<Value> parse_whole(std::string_view cell) {
  if (cell.starts_with("0x") || cell.starts_with("0X")) return parse_number<uint64_t>(cell.substr(2), 16);
  if (const auto number = parse_number<uint64_t>(cell.substr(cell.starts_with('+') ? 1 : 0))) return *number;
  return parse_number<int64_t>(cell);
}

// Three zeros could as well be thousands.
std::string_view without_zero_decimals(std::string_view cell) {
  for (const std::string_view zeros : {".0", ".00", ",0", ",00"}) {
    if (cell.ends_with(zeros)) return cell.substr(0, cell.size() - zeros.size());
  }
  return cell;
}

// As Fossilize writes floats.
bool has_six_decimals(std::string_view cell) {
  constexpr size_t decimals = 6;
  return cell.size() > decimals && cell.find_last_not_of("0123456789") == cell.size() - decimals - 1 &&
         cell[cell.size() - decimals - 1] == '.';
}

bool needs_guard(std::string_view text) {
  const size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

}  // namespace

uint64_t parse_pipeline_hash(std::string_view cell) {
  const std::string_view digits = cell.substr(cell.starts_with("0x") || cell.starts_with("0X") ? 2 : 0);
  const auto hash = parse_number<uint64_t>(digits, 16);
  // A spreadsheet drops the leading zeros of what it takes for a number, which does no harm unless it saw an exponent.
  const bool rounded =
      digits.size() < hash_digits / 2 && digits.find('E') != std::string_view::npos && parse_scientific(cell);
  if (!hash || rounded) reject_cell(cell, "a hash of 16 hexadecimal digits");
  return *hash;
}

PipelineType parse_pipeline_type(std::string_view cell) {
  if (cell == "GRAPHICS") return PipelineType::Graphics;
  const std::string type = to_lower(cell);
  if (type == "graphics") return PipelineType::Graphics;
  if (type == "compute") return PipelineType::Compute;
  if (type.starts_with("ray")) return PipelineType::RayTracing;
  reject_cell(cell, "GRAPHICS or COMPUTE");
}

uint64_t parse_count(std::string_view cell) {
  const std::optional<Value> number = parse_whole(without_zero_decimals(cell));
  if (!number || type_of(*number) != ValueType::Unsigned) reject_cell(cell, "a whole number from 0 up");
  return std::get<uint64_t>(*number);
}

uint64_t parse_duration(std::string_view cell) {
  const std::optional<double> rounded = parse_scientific(cell);
  return rounded && *rounded >= 0 && *rounded < 0x1p64 ? static_cast<uint64_t>(*rounded) : parse_count(cell);
}

Value parse_statistic(std::string_view cell, std::optional<ValueType> type, char separator) {
  if (type == ValueType::Text) return std::string(unguarded(cell));
  const bool whole = type == ValueType::Unsigned;
  if (std::optional<Value> number = parse_whole(whole ? without_zero_decimals(cell) : cell)) return *number;
  // A driver's statistic may become a float before the catalogue says so.
  if (whole && !has_six_decimals(cell)) reject_cell(cell, "a whole number of at most 64 bits");

  std::string word = to_lower(cell);
  if (type != ValueType::Real && (word == "true" || word == "false")) return word == "true";
  if (type == ValueType::Boolean) reject_cell(cell, "true or false");
  if (separator != ',') std::ranges::replace(word, ',', '.');
  if (const auto real = parse_number<double>(word)) return *real;
  if (type) reject_cell(cell, "a number");
  return std::string(unguarded(cell));
}

std::string text_cell(std::string_view text) {
  std::string cell = (needs_guard(text) ? "'" : "") + std::string(text);
  if (cell.find_first_of(",\"\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string_view unguarded(std::string_view cell) {
  return cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell;
}

}  // namespace fossilstat
