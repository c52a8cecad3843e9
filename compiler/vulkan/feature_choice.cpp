#include "compiler/vulkan/feature_choice.h"

#include <algorithm>
#include <cstring>

#include "core/text.h"

namespace fossilstat::vulkan {
namespace {

// Obsolete, in conflict with their successors, or for debugging, which can change the code.
constexpr std::string_view unwanted_extensions[] = {
    "VK_AMD_negative_viewport_height",
    "VK_AMD_shader_info",
    "VK_EXT_device_fault",
    "VK_KHR_device_fault",
    "VK_KHR_shader_abort",
    "VK_NV_ray_tracing",
};

// The feature structures that follow the application, by their first members.
constexpr std::string_view following_structures[] = {
    "descriptorBuffer",
    "fragmentShadingRateEnums",
    "image2DViewOf3D",
    "maintenance8",
    "pipelineRobustness",
    "pipelineFragmentShadingRate",
    "primitivesGeneratedQuery",
    "robustBufferAccess2",
    "robustImageAccess",
    "shaderObject",
    "taskShader",
};

// A version's own structure repeats those of its extensions, and may not be enabled beside them.
bool is_version_summary(const FeatureStructure& structure) {
  return structure.type >= VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES &&
         structure.type <= VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES + 2;
}

uint32_t minor_version_for(const Application& application, uint32_t offered) {
  const uint32_t wanted = application.info != nullptr ? application.info->apiVersion : offered;
  return std::min(VK_API_VERSION_MINOR(wanted), VK_API_VERSION_MINOR(offered));
}

// Old captures of these engines do not mention features that the engines always enabled.
bool is_implied(std::string_view feature, const Application& application) {
  const VkApplicationInfo* info = application.info;
  if (info == nullptr || info->pEngineName == nullptr || application.features == nullptr) return false;
  const bool is_vkd3d = std::strcmp(info->pEngineName, "vkd3d") == 0;
  if (!is_vkd3d && std::strcmp(info->pEngineName, "DXVK") != 0) return false;
  if (feature == "robustBufferAccess2" || feature == "robustImageAccess2") {
    return application.features->features.robustBufferAccess != VK_FALSE;
  }
  if (feature == "maintenance8") {
    return info->engineVersion >= (is_vkd3d ? VK_MAKE_API_VERSION(0, 2, 14, 1) : VK_MAKE_API_VERSION(0, 3, 0, 0));
  }
  return feature == "nullDescriptor" || (is_vkd3d && feature.ends_with("FragmentShadingRate"));
}

std::string version_ability(uint32_t minor) { return "VK_VERSION_1_" + std::to_string(minor); }

}  // namespace

// Room for any feature structure.
struct FeatureChoice::Block {
  struct Layout {
    VkBaseOutStructure head;
    VkBool32 values[64];
  };

  const FeatureStructure* structure;
  std::vector<std::string_view> names;
  Layout layout;

  bool is_empty() const { return std::ranges::count(layout.values, VK_FALSE) == std::ssize(layout.values); }
};

FeatureChoice::FeatureChoice(const Offer& offer, const Application& application, const Abilities& evident) {
  choose_extensions(offer, application);
  query(offer);
  note_features(support_.offered);
  follow(application, evident);
  resolve_conflicts();
  note_features(support_.enabled);
  std::erase_if(blocks_, [](const Block& block) { return is_version_summary(*block.structure); });
  link_blocks();
}

FeatureChoice::~FeatureChoice() = default;

std::vector<const char*> FeatureChoice::extensions() const {
  std::vector<const char*> names;
  for (const std::string& name : extensions_) {
    if (support_.enabled.contains(name)) names.push_back(name.c_str());
  }
  return names;
}

void FeatureChoice::choose_extensions(const Offer& offer, const Application& application) {
  const uint32_t minor = minor_version_for(application, offer.api_version);
  for (uint32_t version = 0; version <= VK_API_VERSION_MINOR(offer.api_version); ++version) {
    support_.offered.insert(version_ability(version));
    if (version <= minor) support_.enabled.insert(version_ability(version));
  }
  extensions_ = offer.extensions;
  for (const std::string& name : extensions_) {
    if (std::ranges::count(unwanted_extensions, name) != 0) continue;
    support_.offered.insert(name);
    if (is_extension_usable(name, minor)) support_.enabled.insert(name);
  }
  if (support_.has("VK_KHR_buffer_device_address")) support_.enabled.erase("VK_EXT_buffer_device_address");
}

void FeatureChoice::query(const Offer& offer) {
  for (const FeatureStructure& structure : feature_structures()) {
    if (!support_.has(structure.providers)) continue;
    blocks_.push_back({&structure, split(structure.members, ' '), {{static_cast<VkStructureType>(structure.type)}}});
  }
  link_blocks();
  offer.query_features(features_);
}

void FeatureChoice::follow(const Application& application, const Abilities& evident) {
  const VkPhysicalDeviceFeatures2* recorded = application.features;
  if (recorded == nullptr || recorded->features.robustBufferAccess == VK_FALSE) {
    features_.features.robustBufferAccess = VK_FALSE;
  }
  for (Block& block : blocks_) {
    if (is_version_summary(*block.structure) || std::ranges::count(following_structures, block.names[0]) == 0) continue;
    const auto* head =
        recorded != nullptr ? find_in_chain<VkBaseInStructure>(recorded->pNext, block.layout.head.sType) : nullptr;
    const auto* values = head != nullptr ? reinterpret_cast<const VkBool32*>(head + 1) : nullptr;
    for (size_t index = 0; index < block.names.size(); ++index) {
      const std::string_view name = block.names[index];
      const bool wanted =
          values != nullptr ? values[index] != VK_FALSE : evident.contains(name) || is_implied(name, application);
      if (!wanted) block.layout.values[index] = VK_FALSE;
    }
    if (!block.is_empty()) continue;
    // Some drivers compile differently for the extension alone.
    for (const std::string_view provider : split(block.structure->providers, ' ')) {
      if (!provider.starts_with("VK_VERSION")) support_.enabled.erase(std::string(provider));
    }
  }
  std::erase_if(blocks_, [](const Block& block) { return block.is_empty(); });
}

void FeatureChoice::resolve_conflicts() {
  Abilities chosen;
  note_features(chosen);
  switch_off("cooperativeMatrixRobustBufferAccess");
  if (!chosen.contains("primitiveFragmentShadingRate")) switch_off("primitiveFragmentShadingRateMeshShader");
  if (chosen.contains("descriptorBuffer")) support_.enabled.erase("VK_AMD_shader_fragment_mask");
  // Fossilize decides this by what the device has, not by what the application enabled.
  if (support_.offered.contains("pipelineFragmentShadingRate")) {
    for (const char* rival : {"shadingRateImage", "shadingRateCoarseSampleOrder", "fragmentDensityMap"}) {
      switch_off(rival);
    }
  }
}

void FeatureChoice::switch_off(std::string_view feature) {
  for (Block& block : blocks_) {
    const auto found = std::ranges::find(block.names, feature);
    if (found != block.names.end()) block.layout.values[found - block.names.begin()] = VK_FALSE;
  }
}

void FeatureChoice::link_blocks() {
  features_.pNext = nullptr;
  for (Block& block : blocks_) {
    block.layout.head.pNext = static_cast<VkBaseOutStructure*>(features_.pNext);
    features_.pNext = &block.layout;
  }
}

void FeatureChoice::note_features(Abilities& abilities) const {
  const auto* core = reinterpret_cast<const VkBool32*>(&features_.features);
  for (const std::string_view name : split(core_feature_names(), ' ')) {
    if (*core++ != VK_FALSE) abilities.emplace(name);
  }
  for (const Block& block : blocks_) {
    for (size_t index = 0; index < block.names.size(); ++index) {
      const std::string_view name = block.names[index];
      if (is_version_summary(*block.structure) && std::ranges::count(following_structures, name) != 0) continue;
      if (block.layout.values[index] != VK_FALSE) abilities.emplace(name);
    }
  }
}

}  // namespace fossilstat::vulkan
