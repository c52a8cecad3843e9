#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fossilstat::fossil {

// The game's name in the text of one of Steam's appmanifest_ID.acf files. Absent when it gives none.
std::optional<std::string> game_in_manifest(std::string_view text);

}  // namespace fossilstat::fossil
