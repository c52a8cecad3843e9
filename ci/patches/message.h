#pragma once

#include <string>
#include <string_view>

#include "ci/patches/blocks.h"

namespace fossilstat::ci {

// A commit message with `block` in place of its blocks for what was measured, or else above its trailers. Every other
// line stays as it is, and doing it again changes nothing. An empty `block` takes the old ones out, unless they say "No
// changes." A message without a subject comes back as it is.
std::string with_block(const std::string& message, std::string_view block, const Measured& measured);

}  // namespace fossilstat::ci
