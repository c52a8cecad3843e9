#pragma once

#include <vulkan/vulkan_core.h>

#include <string>
#include <vector>

// The function called `name`, with its type, from an Instance or a Device.
#define VULKAN_FUNCTION(owner, name) reinterpret_cast<PFN_##name>((owner).function(#name))

namespace fossilstat::vulkan {

// Calls query(&count, elements) twice, as Vulkan's enumerations want. `blank` is an element before it is filled.
template <class Element, class Query>
std::vector<Element> enumerate(const Element& blank, Query query) {
  uint32_t count = 0;
  query(&count, static_cast<Element*>(nullptr));
  std::vector<Element> found(count, blank);
  if (count != 0) query(&count, found.data());
  found.resize(count, blank);
  return found;
}

struct PhysicalDevice {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceDriverProperties driver{};  // zero when the driver does not say
  std::vector<std::string> extensions;
};

// A connection to the drivers in the name of one application, since drivers configure themselves by it.
class Instance {
 public:
  // Null stands for a capture with no application record. Throws Error when there is no loader or no driver.
  explicit Instance(const VkApplicationInfo* application);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  PFN_vkVoidFunction function(const char* name) const { return get_function_(handle_, name); }
  // What the application may use at most.
  uint32_t api_version() const { return api_version_; }
  std::vector<PhysicalDevice> physical_devices() const;
  std::vector<std::string> layers() const;  // that are installed
  // The loader's and the drivers' errors so far, each after "; ".
  const std::string& complaints() const { return complaints_; }

 private:
  PFN_vkGetInstanceProcAddr get_function_ = nullptr;
  VkInstance handle_ = VK_NULL_HANDLE;
  uint32_t api_version_ = VK_API_VERSION_1_0;
  std::string complaints_;
};

}  // namespace fossilstat::vulkan
