#include "compiler/vulkan/identity.h"

#include <algorithm>

#include "core/compiler_table.h"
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

std::string wanted_gpu(const CompilerSettings& settings, const Environment& environment) {
  const CompilerRow& row = compiler_for(settings);
  const std::array variables = {std::string(row.force_variable), std::string(row.gpu_variable)};
  std::string gpu = to_lower(settings.gpu);
  for (const std::string& variable : variables) {
    const auto given = settings.environment.find(variable);
    if (given == settings.environment.end()) continue;
    if (!gpu.empty() && row.usual_spelling(gpu) != row.usual_spelling(to_lower(given->second))) {
      throw Error("--env {}={} contradicts the GPU {}; give only --gpu", variable, given->second, gpu);
    }
    gpu = to_lower(given->second);
  }
  for (const std::string& variable : variables) {
    if (gpu.empty() && environment.contains(variable)) gpu = to_lower(environment.at(variable));
  }
  return gpu.empty() ? std::string(row.default_gpu) : gpu;
}

PhysicalDevice choose_device(const Instance& instance, const CompilerSettings& settings,
                             const Environment& environment) {
  const CompilerRow& row = compiler_for(settings);
  const std::string gpu = row.imitates_gpus() ? wanted_gpu(settings, environment) : to_lower(settings.gpu);
  const std::vector<PhysicalDevice> all = instance.physical_devices();
  std::vector<PhysicalDevice> matching;
  std::ranges::copy_if(all, std::back_inserter(matching), [&](const PhysicalDevice& device) {
    const std::string_view name = device.properties.deviceName;
    return row.imitates_gpus() ? row.gpu_in(name) == row.usual_spelling(gpu)
                               : to_lower(name).find(gpu) != std::string::npos;
  });
  if (matching.empty()) {
    const std::string instead = all.empty() ? instance.complaints() : ", only " + names_of(all);
    const auto is_its_own = [&](const PhysicalDevice& device) {
      return !row.gpu_in(device.properties.deviceName).empty();
    };
    if (row.imitates_gpus() && !all.empty() && std::ranges::none_of(all, is_its_own)) {
      throw Error("the driver of {0} is not {1}. Name {1}'s manifest with --icd, or use --compiler vulkan",
                  names_of(all), row.label);
    }
    if (row.imitates_gpus()) throw Error("{} {} for {}{}", row.label, no_such_device, gpu, instead);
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
                    .facts = configuration_facts(configuration_paths(environment))};
  for (const auto& [id, family] : driver_families) {
    if (id == device.driver.driverID) info.family = family;
  }
  info.gpu = compiler_of_family(info.family).gpu_in(info.device);
  info.facts["device id"] = fmt::format("{:04x}:{:04x}", properties.vendorID, properties.deviceID);
  info.facts["driver version"] = std::to_string(properties.driverVersion);
  std::string& uuid = info.facts["pipeline cache UUID"];
  for (const uint8_t byte : properties.pipelineCacheUUID) uuid += fmt::format("{:02x}", byte);
  return info;
}

}  // namespace fossilstat::vulkan
