#include "ci/config/placeholders.h"

#include <algorithm>

namespace fossilstat::ci {

std::string substitute(std::string_view text, const std::map<std::string, std::string>& values) {
  std::string result;
  while (!text.empty()) {
    const auto found = std::ranges::find_if(values, [&](const auto& entry) { return text.starts_with(entry.first); });
    result += found == values.end() ? text.substr(0, 1) : found->second;
    text.remove_prefix(found == values.end() ? 1 : found->first.size());
  }
  return result;
}

}  // namespace fossilstat::ci
