#include "core/outcome.h"

#include <algorithm>

namespace fossilstat {

std::string_view name_of(PipelineType type) {
  constexpr std::array names = {"graphics", "compute", "ray tracing"};
  return names.at(static_cast<size_t>(type));
}

std::string_view name_of(Status status) {
  constexpr std::array names = {"compiled", "unsupported", "damaged", "failed", "crashed", "timed out"};
  return names.at(static_cast<size_t>(status));
}

std::string listing_named(const Listings& listings, std::string_view name) {
  const auto found = std::ranges::find(listings, name, &Listing::name);
  return found == listings.end() ? "" : found->text;
}

bool has_listings(const Outcome& outcome) {
  return !std::ranges::all_of(outcome.shaders, &Listings::empty, &ShaderStats::listings);
}

}  // namespace fossilstat
