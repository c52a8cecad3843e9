#include "compiler/vulkan/identity.h"

#include <algorithm>

#include "compiler/shim.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::vulkan {
namespace {

// The catalogue's name for the driver.
std::string family_of(const PhysicalDevice& device) {
  // By VkDriverId, those that cannot be started by name.
  constexpr std::pair<int, std::string_view> others[] = {
      {1, "amdvlk"}, {2, "amdvlk"}, {4, "nvidia"}, {19, "v3dv"}, {25, "pvr"}};
  const int id = device.driver.driverID;
  for (const CompilerRow& row : compiler_rows()) {
    if (row.driver_id == id && id != 0) return std::string(row.name);
  }
  const auto* other = std::ranges::find(others, id, &std::pair<int, std::string_view>::first);
  return std::string(other == std::end(others) ? "" : other->second);
}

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
  const CompilerRow& row = compiler_for(settings);
  const std::string gpu = row.imitates_gpus() ? wanted_gpu(settings, environment) : to_lower(settings.gpu);
  const std::vector<PhysicalDevice> all = instance.physical_devices();
  const auto is_its_own = [&](const PhysicalDevice& device) { return family_of(device) == row.name; };
  std::vector<PhysicalDevice> matching;
  std::ranges::copy_if(all, std::back_inserter(matching), [&](const PhysicalDevice& device) {
    const std::string_view name = device.properties.deviceName;
    return row.imitates_gpus() ? is_its_own(device) && is_wanted_gpu(settings, environment, name)
                               : to_lower(name).find(gpu) != std::string::npos;
  });
  if (matching.empty()) {
    const std::string instead = all.empty() ? instance.complaints() : ", only " + names_of(all);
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
  CompilerInfo info{.family = family_of(device),
                    .version = device.driver.driverInfo,
                    .device = properties.deviceName,
                    .facts = configuration_facts(configuration_paths(environment))};
  info.gpu = compiler_of_family(info.family).gpu_in(info.device);
  info.facts["device id"] = fmt::format("{:04x}:{:04x}", properties.vendorID, properties.deviceID);
  info.facts["driver version"] = std::to_string(properties.driverVersion);
  std::string& uuid = info.facts["pipeline cache UUID"];
  for (const uint8_t byte : properties.pipelineCacheUUID) uuid += fmt::format("{:02x}", byte);
  return info;
}

}  // namespace fossilstat::vulkan
