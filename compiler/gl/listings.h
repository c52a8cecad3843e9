#pragma once

#include <span>
#include <string_view>

#include "core/compiler_table.h"
#include "core/outcome.h"

namespace fossilstat::gl {

// Starts each of the driver's messages within its output.
inline constexpr const char* message_mark = "\x1e";

// Gives the shaders their assembly from all that the driver printed and said while it linked them. Detail::Everything
// adds all the rest, as the listing "log". A shader gets no assembly when it cannot be told which is its own.
void add_listings(std::string_view output, const GlRow& driver, Detail detail, std::span<ShaderStats> shaders);

}  // namespace fossilstat::gl
