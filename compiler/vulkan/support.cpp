#include "compiler/vulkan/support.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace fossilstat::vulkan {
namespace {

bool meets(const Abilities& abilities, std::string_view needs) {
  if (abilities.contains(needs)) return true;
  return std::ranges::any_of(split(needs, ' '), [&](std::string_view alternative) {
    return std::ranges::all_of(split(alternative, '+'),
                               [&](std::string_view name) { return abilities.contains(name); });
  });
}

std::string_view noun_for(Kind kind) {
  switch (kind) {
    case Kind::Capability: return "SPIR-V capability";
    case Kind::DescriptorType: return "descriptor type";
    case Kind::DynamicState: return "dynamic state";
    case Kind::Format: return "format";
    case Kind::ImageLayout: return "image layout";
    case Kind::PipelineFlag: return "pipeline flag";
    case Kind::Stage: return "shader stage";
    case Kind::Structure: return "sType";
    default: return "flag or enumerator";
  }
}

std::string_view noun_for(VkFormatFeatureFlagBits use) {
  switch (use) {
    case VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT: return "a colour attachment";
    case VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT: return "a depth or stencil attachment";
    case VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT: return "a vertex attribute";
    default: return "an image";
  }
}

}  // namespace

NotEnabled::NotEnabled(std::string_view needs, std::string_view what)
    : Unsupported("the capture's application record does not enable {}", what) {
  for (const std::string_view alternative : split(needs, ' ')) {
    for (const std::string_view name : split(alternative, '+')) names.emplace(name);
  }
}

bool Support::has(std::string_view needs) const { return meets(enabled, needs); }

void Support::require(std::string_view needs, std::string_view what) const {
  if (has(needs)) return;
  if (meets(offered, needs)) throw NotEnabled(needs, what);
  throw Unsupported("the device lacks {}", what);
}

void Support::require(Kind kind, int64_t value) const {
  std::vector<int64_t>& passed = granted[static_cast<size_t>(kind)];
  if (std::ranges::find(passed, value) != passed.end()) return;
  const Item* item = find_item(kind, value);
  if (item == nullptr) throw Unsupported("{} {} is unknown to fossilstat", noun_for(kind), value);
  if (has(item->needs)) return passed.push_back(value);
  require(item->needs, kind == Kind::Capability ? fmt::format("{} {}", noun_for(kind), item->name) : item->name);
}

void Support::require_flags(Kind kind, uint64_t flags) const {
  for (; flags != 0; flags &= flags - 1) require(kind, static_cast<int64_t>(flags & -flags));
}

void Support::require_format(VkFormat format, VkFormatFeatureFlagBits use) const {
  require(Kind::Format, format);
  if ((format_features(format) & use) == 0) {
    throw Unsupported("the device lacks {} as {}", item_name(Kind::Format, format), noun_for(use));
  }
}

void require_at_most(uint64_t amount, uint64_t limit, std::string_view limit_name) {
  if (amount > limit) throw Unsupported("it exceeds the device's {} of {}", limit_name, limit);
}

}  // namespace fossilstat::vulkan
