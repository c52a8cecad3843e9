#pragma once

#include <map>
#include <string>
#include <string_view>

namespace fossilstat::ci {

// `text` with each key of `values` replaced by its value. What a value holds is never replaced in turn.
std::string substitute(std::string_view text, const std::map<std::string, std::string>& values);

}  // namespace fossilstat::ci
