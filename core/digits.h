#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace fossilstat {

// Steps over the decimal digits at `at` and returns their value modulo 2^64. A report reads millions of short numbers,
// whose lengths the processor cannot predict, so the first eight digits are read at once.
[[gnu::always_inline]] inline uint64_t take_digits(const char*& at, const char* end) {
  uint64_t number = 0;
  if (std::endian::native == std::endian::little && end - at >= 8) {
    constexpr uint64_t each_byte = 0x0101010101010101;
    uint64_t bytes = 0;
    std::memcpy(&bytes, at, sizeof bytes);
    bytes ^= '0' * each_byte;
    // A carry can only mark bytes that follow one which is marked already.
    const uint64_t above_nine = ((bytes + (0x80 - 10) * each_byte) | bytes) & (0x80 * each_byte);
    const int count = std::countr_zero(above_nine) / 8;
    if (count == 0) return 0;
    bytes <<= 64 - 8 * count;
    const uint64_t pairs = (bytes * 10 + (bytes >> 8)) & 0x00ff00ff00ff00ff;
    const uint64_t fours = (pairs * 100 + (pairs >> 16)) & 0x0000ffff0000ffff;
    number = (fours * 10'000 + (fours >> 32)) & 0xffffffff;
    at += count;
    if (count < 8) return number;
  }
  for (; at != end && *at >= '0' && *at <= '9'; ++at) number = number * 10 + (*at - '0');
  return number;
}

}  // namespace fossilstat
