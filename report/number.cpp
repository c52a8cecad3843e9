#include "report/number.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace fossilstat {

Number Number::from_real(double value) {
  constexpr double largest = 0x1p64;
  // Ties go to even, as when Fossilize prints six decimals.
  return Number(
      static_cast<Wide>(std::nearbyint(static_cast<long double>(std::clamp(value, -largest, largest)) * scale)));
}

double Number::real() const {
  if (!is_whole()) return static_cast<double>(millionths_) / scale;
  const Wide whole = millionths_ / scale;
  return static_cast<double>(whole);
}

std::string Number::text() const {
  if (is_whole()) return fmt::format("{}", millionths_ / scale);
  const Wide size = magnitude().millionths_;
  std::string digits = fmt::format("{}{}.{:06}", millionths_ < 0 ? "-" : "", size / scale, size % scale);
  return digits.erase(digits.find_last_not_of('0') + 1);
}

double Change::relative() const {
  if (!changed()) return 0;
  const double sign = after > before ? 1 : -1;
  if (before == Number()) return sign * std::numeric_limits<double>::infinity();
  // The sign is the change's, also below zero and where a double cannot tell the two apart.
  return std::copysign(after.real() / before.real() - 1, sign);
}

std::string Change::percent() const {
  if (!changed()) return ".";
  return fmt::format("{:+.2f}%", relative() * 100);
}

std::string with_commas(std::string digits) {
  const size_t first = digits.find_first_not_of("+-");
  for (size_t at = std::min(digits.find('.'), digits.size()); at > first + 3;) digits.insert(at -= 3, ",");
  return digits;
}

}  // namespace fossilstat
