#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace fossilstat {

// 128 bits of XXH3 that stand for some content.
struct Digest {
  uint64_t high = 0;
  uint64_t low = 0;

  auto operator<=>(const Digest&) const = default;
  std::string hex() const;
};

struct DigestHash {
  size_t operator()(const Digest& digest) const { return digest.low; }
};

Digest digest_of(std::string_view bytes);

// Digests a sequence of parts. Where one part ends and the next begins counts too.
class Digester {
 public:
  Digester& add(std::string_view bytes);
  Digester& add(uint64_t number);
  Digester& add(const Digest& digest);
  Digest finish() const { return digest_of(parts_); }

 private:
  std::string parts_;
};

}  // namespace fossilstat
