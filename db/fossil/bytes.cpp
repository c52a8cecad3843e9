#include "db/fossil/bytes.h"

#include <boost/beast/core/detail/base64.hpp>

namespace fossilstat::fossil {

namespace base64 = boost::beast::detail::base64;

std::string encode_base64(std::span<const char> bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

bool decode_base64(std::string_view text, std::span<char> bytes) {
  if (text.size() != base64::encoded_size(bytes.size())) return false;
  std::string decoded(base64::decoded_size(text.size()), '\0');
  if (base64::decode(decoded.data(), text.data(), text.size()).first != bytes.size()) return false;
  decoded.copy(bytes.data(), bytes.size());
  return true;
}

std::string encode_varints(std::span<const uint32_t> words) {
  std::string bytes;
  for (uint32_t word : words) {
    for (; word >= 0x80; word >>= 7) bytes += static_cast<char>(word | 0x80);
    bytes += static_cast<char>(word);
  }
  return bytes;
}

bool decode_varints(std::string_view bytes, std::span<uint32_t> words) {
  size_t position = 0;
  for (uint32_t& word : words) {
    uint32_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      if (position == bytes.size() || shift >= 32) return false;
      const auto byte = static_cast<uint8_t>(bytes[position++]);
      value |= static_cast<uint32_t>(byte & 0x7f) << shift;
      if (byte < 0x80) break;
    }
    word = value;
  }
  return position == bytes.size();
}

}  // namespace fossilstat::fossil
