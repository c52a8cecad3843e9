#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace fossilstat {

// A statistic's value or a sum of them, in millionths: the precision of Fossilize's CSV and of shader-db's logs.
// Sums are exact in any order, and have room for a million million values of 64 bits.
class Number {
 public:
  using Wide = __int128;

  Number() = default;
  static Number from_integer(Wide value) { return Number(value * scale); }
  static Number from_real(double value);  // which must be finite; beyond 64 bits it saturates

  double real() const;
  bool is_whole() const { return millionths_ % scale == 0; }
  // Every digit: "12", "-0.1875".
  std::string text() const;
  Number magnitude() const { return Number(millionths_ < 0 ? -millionths_ : millionths_); }

  Number& operator+=(Number other) {
    millionths_ += other.millionths_;
    return *this;
  }
  Number operator+(Number other) const { return Number(millionths_ + other.millionths_); }
  Number operator-(Number other) const { return Number(millionths_ - other.millionths_); }
  auto operator<=>(const Number&) const = default;

 private:
  static constexpr int64_t scale = 1'000'000;
  explicit Number(Wide millionths) : millionths_(millionths) {}

  Wide millionths_ = 0;
};

// "1,234,567.5"
std::string with_commas(std::string digits);
inline std::string with_commas(uint64_t count) { return with_commas(std::to_string(count)); }

// A value, or a sum, in both runs.
struct Change {
  Number before;
  Number after;

  bool changed() const { return before != after; }
  Number delta() const { return after - before; }
  // after / before - 1. It is 0 when nothing changed, and infinite from 0.
  double relative() const;
  // "+1.25%", "-0.00%", "+inf%" from 0, and "." for no change.
  std::string percent() const;

  Change& operator+=(const Change& other) {
    before += other.before;
    after += other.after;
    return *this;
  }
  bool operator==(const Change&) const = default;
};

}  // namespace fossilstat
