#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

// The encodings of binary data in payloads.
namespace fossilstat::fossil {

template <class Value>
Value read_as(const void* address) {
  Value value;
  std::memcpy(&value, address, sizeof(Value));  // NOLINT(bugprone-sizeof-expression)
  return value;
}

template <class Value>
void write_as(void* address, Value value) {
  std::memcpy(address, &value, sizeof(Value));  // NOLINT(bugprone-sizeof-expression)
}

std::string encode_base64(std::span<const char> bytes);
// Words in groups of seven bits, low group first, with the top bit of a byte set when more follow.
std::string encode_varints(std::span<const uint32_t> words);

// These return whether the input is well formed and fills the output exactly.
bool decode_base64(std::string_view text, std::span<char> bytes);
bool decode_varints(std::string_view bytes, std::span<uint32_t> words);

}  // namespace fossilstat::fossil
