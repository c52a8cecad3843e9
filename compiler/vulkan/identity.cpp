#include "compiler/vulkan/identity.h"

#include <algorithm>

#include "compiler/vulkan/amd_gpus.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::vulkan {
namespace {

// By VkDriverId. Some are newer than the oldest headers that we build with.
constexpr std::pair<int, std::string_view> driver_families[] = {
    {VK_DRIVER_ID_AMD_PROPRIETARY, "amdvlk"},
    {VK_DRIVER_ID_AMD_OPEN_SOURCE, "amdvlk"},
    {VK_DRIVER_ID_MESA_RADV, "radv"},
    {VK_DRIVER_ID_NVIDIA_PROPRIETARY, "nvidia"},
    {VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA, "anv"},
    {VK_DRIVER_ID_MESA_TURNIP, "turnip"},
    {VK_DRIVER_ID_MESA_V3DV, "v3dv"},
    {VK_DRIVER_ID_MESA_PANVK, "panvk"},
    {24, "nvk"},
    {25, "pvr"},
    {26, "honeykrisp"},
};

bool has_statistics(const PhysicalDevice& device) {
  return std::ranges::count(device.extensions, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME) != 0;
}

std::string names_of(const std::vector<PhysicalDevice>& devices) {
  std::vector<std::string> names;
  names.reserve(devices.size());
  for (const PhysicalDevice& device : devices) names.emplace_back(device.properties.deviceName);
  return join(names, ", ");
}

}  // namespace

PhysicalDevice choose_device(const Instance& instance, const CompilerSettings& settings,
                             const Environment& environment) {
  const bool is_radv = settings.compiler == "radv";
  const std::string gpu = is_radv ? wanted_amd_gpu(settings, environment) : to_lower(settings.gpu);
  const std::vector<PhysicalDevice> all = instance.physical_devices();
  std::vector<PhysicalDevice> matching;
  std::ranges::copy_if(all, std::back_inserter(matching), [&](const PhysicalDevice& device) {
    const std::string_view name = device.properties.deviceName;
    return is_radv ? amd_gpu_in(name) == usual_spelling(gpu) : to_lower(name).find(gpu) != std::string::npos;
  });
  if (matching.empty()) {
    const std::string instead = all.empty() ? instance.complaints() : ", only " + names_of(all);
    const auto is_of_radv = [](const PhysicalDevice& device) {
      return !amd_gpu_in(device.properties.deviceName).empty();
    };
    if (is_radv && !all.empty() && std::ranges::none_of(all, is_of_radv)) {
      throw Error("the driver of {} is not RADV. Name RADV's manifest with --icd, or use --compiler vulkan",
                  names_of(all));
    }
    if (is_radv) throw Error("{} for {}{}", no_such_radv_device, gpu, instead);
    if (!all.empty()) throw Error("no Vulkan device has '{}' in its name{}", gpu, instead);
    throw Error("the Vulkan drivers offer no device{}. With no GPU, use --compiler radv or --preload a drm shim",
                instead);
  }
  const auto found = std::ranges::find_if(matching, has_statistics);
  if (found == matching.end()) {
    throw Error("{} reports no statistics, as its driver lacks {}. Use --compiler radv, which needs no GPU, or --icd",
                names_of(matching), VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  }
  return *found;
}

CompilerInfo describe_device(const PhysicalDevice& device, const Environment& environment) {
  const VkPhysicalDeviceProperties& properties = device.properties;
  CompilerInfo info{.version = device.driver.driverInfo,
                    .device = properties.deviceName,
                    .gpu = amd_gpu_in(properties.deviceName),
                    .facts = configuration_facts(configuration_paths(environment))};
  for (const auto& [id, family] : driver_families) {
    if (id == device.driver.driverID) info.family = family;
  }
  info.facts["device id"] = fmt::format("{:04x}:{:04x}", properties.vendorID, properties.deviceID);
  info.facts["driver version"] = std::to_string(properties.driverVersion);
  std::string& uuid = info.facts["pipeline cache UUID"];
  for (const uint8_t byte : properties.pipelineCacheUUID) uuid += fmt::format("{:02x}", byte);
  return info;
}

}  // namespace fossilstat::vulkan
