#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// What facts.txt says, with needs.txt laid over it. Lists in these tables are separated by spaces.
namespace fossilstat::vulkan {

// In alphabetical order, by which the generated table is sorted.
enum class Kind : uint8_t {
  AddressMode,
  BindingFlag,
  BlendFactor,
  BlendFlag,
  BlendOp,
  BorderColor,
  Capability,
  DependencyFlag,
  DepthStencilFlag,
  DescriptorType,
  DynamicState,
  Filter,
  Format,
  ImageLayout,
  LoadOp,
  PipelineFlag,
  PipelineLayoutFlag,
  PolygonMode,
  RenderPassFlag,
  Result,
  SamplerFlag,
  SetLayoutFlag,
  SpirvExtension,
  Stage,
  StageFlag,
  StoreOp,
  Structure,
  SubpassFlag,
  Topology,
};
inline constexpr size_t kind_count = static_cast<size_t>(Kind::Topology) + 1;

// Something that a pipeline can use.
struct Item {
  Kind kind;
  int64_t value;
  std::string_view name;
  std::string_view needs;  // see Support::has
};

// A structure that extends VkPhysicalDeviceFeatures2. Its members are all VkBool32.
struct FeatureStructure {
  int32_t type;
  std::string_view providers;
  std::string_view members;
};

// These two return null for what the registry does not have.
const Item* find_item(Kind kind, int64_t value);
const Item* find_spirv_extension(std::string_view name);
// Vulkan's name for the value, or else its number.
std::string item_name(Kind kind, int64_t value);

std::span<const FeatureStructure> feature_structures();
// The members of VkPhysicalDeviceFeatures.
std::string_view core_feature_names();

// Whether a program of Vulkan 1.`minor` that opens no window may enable this device extension.
bool is_extension_usable(std::string_view name, uint32_t minor);

}  // namespace fossilstat::vulkan
