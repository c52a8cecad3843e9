#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/error.h"

namespace fossilstat {

// Numbers in 7-bit groups, low group first, and strings behind their length.
class WireWriter {
 public:
  WireWriter& number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
    return *this;
  }
  WireWriter& text(std::string_view value) {
    number(value.size()).bytes_ += value;
    return *this;
  }
  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// Throws Error on reading past the end.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  uint64_t number() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto group = static_cast<uint8_t>(take(1).front());
      value |= uint64_t{group & 0x7fU} << shift;
      if (group < 0x80) return value;
    }
    throw Error("a packed number is too long");
  }
  std::string_view text() { return take(number()); }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view take(uint64_t size) {
    if (size > rest_.size()) throw Error("packed data is cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace fossilstat
