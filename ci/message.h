#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fossilstat::ci {

enum class BlockKind : uint8_t { Fossil, ShaderDb };

// A commit message with `block` above its trailers, and without its older blocks of that kind and their titles,
// whoever pasted them. `block` may be empty. Doing it again changes nothing.
std::string with_block(const std::string& message, std::string_view block, BlockKind kind);

}  // namespace fossilstat::ci
