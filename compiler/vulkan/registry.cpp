#include "compiler/vulkan/registry.h"

#include <algorithm>
#include <utility>

namespace fossilstat::vulkan {
namespace {

struct LateExtension {
  std::string_view name;
  uint32_t minor;
};

#include "compiler/vulkan/registry.inc"

constexpr std::pair<Kind, int64_t> item_key(const Item& item) { return {item.kind, item.value}; }
static_assert(std::ranges::is_sorted(registry_items, {}, item_key));

}  // namespace

const Item* find_item(Kind kind, int64_t value) {
  const auto found = std::ranges::equal_range(registry_items, std::pair(kind, value), {}, item_key);
  return found.empty() ? nullptr : found.begin();
}

const Item* find_spirv_extension(std::string_view name) {
  const auto extensions = std::ranges::equal_range(registry_items, Kind::SpirvExtension, {}, &Item::kind);
  const Item* found = std::ranges::find(extensions, name, &Item::name);
  return found == extensions.end() ? nullptr : found;
}

std::string item_name(Kind kind, int64_t value) {
  const Item* item = find_item(kind, value);
  return item != nullptr ? std::string(item->name) : std::to_string(value);
}

std::span<const FeatureStructure> feature_structures() { return registry_features; }

std::string_view core_feature_names() { return registry_core_features; }

bool is_extension_usable(std::string_view name, uint32_t minor) {
  // Those for windows keep coming, and a driver may be newer than facts.txt.
  if (name.find("_present_") != std::string_view::npos || name.find("_swapchain") != std::string_view::npos)
    return false;
  const auto found = std::ranges::equal_range(registry_late_extensions, name, {}, &LateExtension::name);
  return found.empty() || found.front().minor <= minor;
}

}  // namespace fossilstat::vulkan
