#include "compiler/vulkan/device.h"

#include <algorithm>
#include <limits>

#include "compiler/vulkan/feature_choice.h"
#include "core/error.h"

namespace fossilstat::vulkan {
namespace {

constexpr const char* binary_extension = "VK_KHR_pipeline_binary";

// The names by which the registry says what a SPIR-V capability needs. These are in the order of their bits.
constexpr std::string_view subgroup_operations[] = {
    "BASIC_BIT",     "VOTE_BIT", "ARITHMETIC_BIT",     "BALLOT_BIT", "SHUFFLE_BIT", "SHUFFLE_RELATIVE_BIT",
    "CLUSTERED_BIT", "QUAD_BIT", "PARTITIONED_BIT_NV",
};
// And these in the order of their members, each of which comes in three widths.
constexpr std::string_view float_controls[] = {"SignedZeroInfNanPreserve", "DenormPreserve", "DenormFlushToZero",
                                               "RoundingModeRTE", "RoundingModeRTZ"};

void note_properties(Abilities& abilities, const VkPhysicalDeviceSubgroupProperties& subgroups,
                     const VkPhysicalDeviceFloatControlsProperties& floats) {
  for (size_t bit = 0; bit < std::size(subgroup_operations); ++bit) {
    if ((subgroups.supportedOperations >> bit & 1) == 0) continue;
    abilities.insert(fmt::format("VK_SUBGROUP_FEATURE_{}", subgroup_operations[bit]));
  }
  const VkBool32* value = &floats.shaderSignedZeroInfNanPreserveFloat16;
  for (const std::string_view control : float_controls) {
    for (const int width : {16, 32, 64}) {
      if (*value++ != VK_FALSE) abilities.insert(fmt::format("shader{}Float{}", control, width));
    }
  }
}

// These replace the core's.
void raise_limits(Limits& limits, const VkPhysicalDeviceMaintenance7PropertiesKHR& dynamic) {
  limits.core.maxDescriptorSetUniformBuffersDynamic = dynamic.maxDescriptorSetTotalUniformBuffersDynamic;
  limits.core.maxDescriptorSetStorageBuffersDynamic = dynamic.maxDescriptorSetTotalStorageBuffersDynamic;
  limits.indexing.maxDescriptorSetUpdateAfterBindUniformBuffersDynamic =
      dynamic.maxDescriptorSetUpdateAfterBindTotalUniformBuffersDynamic;
  limits.indexing.maxDescriptorSetUpdateAfterBindStorageBuffersDynamic =
      dynamic.maxDescriptorSetUpdateAfterBindTotalStorageBuffersDynamic;
}

uint32_t graphics_queue_family(const Instance& instance, VkPhysicalDevice physical) {
  const auto families = enumerate(VkQueueFamilyProperties{}, [&](uint32_t* count, VkQueueFamilyProperties* found) {
    VULKAN_FUNCTION(instance, vkGetPhysicalDeviceQueueFamilyProperties)(physical, count, found);
  });
  const auto found = std::ranges::find_if(
      families, [](const VkQueueFamilyProperties& family) { return (family.queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0; });
  return found == families.end() ? 0 : found - families.begin();
}

}  // namespace

Device::Device(const Application& application, const Abilities& evident, bool keeps_code,
               const std::function<PhysicalDevice(const Instance&)>& choose)
    : instance_(application.info), get_function_(VULKAN_FUNCTION(instance_, vkGetDeviceProcAddr)) {
  const PhysicalDevice physical = choose(instance_);
  const uint32_t version = physical.properties.apiVersion;
  const Offer offer{.api_version = application.info != nullptr ? version : std::min(version, instance_.api_version()),
                    .extensions = physical.extensions,
                    .query_features = [&](VkPhysicalDeviceFeatures2& features) {
                      VULKAN_FUNCTION(instance_, vkGetPhysicalDeviceFeatures2KHR)(physical.handle, &features);
                    }};
  const FeatureChoice choice(offer, application, evident);
  support_.enabled = choice.enabled();
  support_.offered = choice.offered();
  query_properties(physical);

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = graphics_queue_family(instance_, physical.handle),
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  std::vector<const char*> extensions = choice.extensions();
  const VkPhysicalDevicePipelineBinaryFeaturesKHR binaries{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_BINARY_FEATURES_KHR,
      const_cast<VkPhysicalDeviceFeatures2*>(&choice.features()), VK_TRUE};
  const void* features = &choice.features();
  if (keeps_code) code_route_ = support_.offered.contains(binary_extension) ? CodeRoute::Binaries : CodeRoute::Cache;
  if (code_route_ == CodeRoute::Binaries) {
    // Even for an application that is too old for it: a newer Vulkan version would be another compilation.
    if (!support_.has(binary_extension)) extensions.push_back(binary_extension);
    features = &binaries;
  }
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  const VkResult result = VULKAN_FUNCTION(instance_, vkCreateDevice)(physical.handle, &info, nullptr, &handle_);
  if (result != VK_SUCCESS) {
    throw Error("the driver cannot create a device on {} ({}){}", physical.properties.deviceName,
                item_name(Kind::Result, result), instance_.complaints());
  }
}

Device::~Device() { VULKAN_FUNCTION(*this, vkDestroyDevice)(handle_, nullptr); }

PFN_vkVoidFunction Device::function(const char* name) const {
  PFN_vkVoidFunction& known = functions_[name];
  if (known == nullptr) known = get_function_(handle_, name);
  if (known == nullptr) known = get_function_(handle_, (std::string(name) + "KHR").c_str());
  return known;
}

void Device::query_properties(const PhysicalDevice& physical) {
  Limits& limits = support_.limits;
  // The limit stays so on a device that has only the KHR form of the extension.
  limits.divisors.maxVertexAttribDivisor = std::numeric_limits<uint32_t>::max();
  VkPhysicalDeviceSubgroupProperties subgroups{};
  VkPhysicalDeviceFloatControlsProperties floats{};
  VkPhysicalDeviceMaintenance7PropertiesKHR dynamic{};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  const auto ask = [&](auto& part, VkStructureType type, std::string_view needs) {
    if (!support_.has(needs)) return;
    part.sType = type;
    part.pNext = std::exchange(properties.pNext, &part);
  };
  ask(subgroups, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, "VK_VERSION_1_1");
  ask(floats, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES,
      "VK_VERSION_1_2 VK_KHR_shader_float_controls");
  ask(dynamic, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_7_PROPERTIES_KHR, "maintenance7");
  ask(limits.heaps, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_PROPERTIES_EXT, "descriptorHeap");
  ask(limits.density_layers, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_DENSITY_MAP_LAYERED_PROPERTIES_VALVE,
      "fragmentDensityMapLayered");
  ask(limits.indexing, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_PROPERTIES,
      "VK_VERSION_1_2 VK_EXT_descriptor_indexing");
  ask(limits.inline_uniforms, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_INLINE_UNIFORM_BLOCK_PROPERTIES, "inlineUniformBlock");
  ask(limits.mesh, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_PROPERTIES_EXT, "VK_EXT_mesh_shader");
  ask(limits.multiview, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_PROPERTIES, "multiview");
  ask(limits.push_descriptors, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PUSH_DESCRIPTOR_PROPERTIES_KHR,
      "VK_VERSION_1_4 VK_KHR_push_descriptor");
  ask(limits.ray_tracing, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR, "rayTracingPipeline");
  ask(limits.subgroup_sizes, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES, "subgroupSizeControl");
  ask(limits.divisors, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_PROPERTIES_EXT,
      "VK_EXT_vertex_attribute_divisor");
  VULKAN_FUNCTION(instance_, vkGetPhysicalDeviceProperties2KHR)(physical.handle, &properties);
  limits.core = properties.properties.limits;
  if (support_.has("maintenance7")) raise_limits(limits, dynamic);
  note_properties(support_.enabled, subgroups, floats);
  note_properties(support_.offered, subgroups, floats);

  support_.format_features = [query = VULKAN_FUNCTION(instance_, vkGetPhysicalDeviceFormatProperties),
                              handle = physical.handle,
                              known = std::unordered_map<VkFormat, VkFormatProperties>()](VkFormat format) mutable {
    const auto [entry, is_new] = known.try_emplace(format);
    VkFormatProperties& found = entry->second;
    if (is_new) query(handle, format, &found);
    return found.linearTilingFeatures | found.optimalTilingFeatures | found.bufferFeatures;
  };
}

}  // namespace fossilstat::vulkan
