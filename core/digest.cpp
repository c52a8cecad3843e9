#include "core/digest.h"

#include <fmt/core.h>
#include <xxhash.h>

namespace fossilstat {

std::string Digest::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

Digest digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

Digester& Digester::add(std::string_view bytes) { return add(digest_of(bytes)); }

Digester& Digester::add(uint64_t number) {
  parts_.append(reinterpret_cast<const char*>(&number), sizeof number);
  return *this;
}

Digester& Digester::add(const Digest& digest) { return add(digest.high).add(digest.low); }

}  // namespace fossilstat
