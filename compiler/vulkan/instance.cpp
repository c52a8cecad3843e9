#include "compiler/vulkan/instance.h"

#include <dlfcn.h>

#include <algorithm>

#include "compiler/vulkan/registry.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::vulkan {
namespace {

// It stays loaded, as drivers leave threads and exit handlers behind.
PFN_vkGetInstanceProcAddr open_loader() {
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
  void* entry = loader != nullptr ? dlsym(loader, "vkGetInstanceProcAddr") : nullptr;
  if (entry == nullptr) {
    throw Error("cannot load the Vulkan loader: {}. Install it (libvulkan1 on Debian), or use --compiler builtin",
                dlerror());
  }
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
}

VkBool32 note_complaint(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                        const VkDebugUtilsMessengerCallbackDataEXT* message, void* complaints) {
  auto& text = *static_cast<std::string*>(complaints);
  const std::string addition = "; " + std::string(trim(message->pMessage));
  if (text.find(addition) == std::string::npos) text += addition;
  return VK_FALSE;
}

}  // namespace

Instance::Instance(const VkApplicationInfo* application) : get_function_(open_loader()) {
  if (const auto query_version = VULKAN_FUNCTION(*this, vkEnumerateInstanceVersion)) query_version(&api_version_);
  // Under Fossilize's names, a capture with no record meets the same driver settings as it does there.
  const VkApplicationInfo nameless{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                   .pApplicationName = "Fossilize Replayer",
                                   .pEngineName = "Fossilize",
                                   .apiVersion = api_version_};
  VkApplicationInfo info = application != nullptr ? *application : nameless;
  info.apiVersion = std::max(info.apiVersion, VK_API_VERSION_1_0);
  api_version_ = info.apiVersion;

  const VkDebugUtilsMessengerCreateInfoEXT messenger{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                     .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                     .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
                                                     .pfnUserCallback = note_complaint,
                                                     .pUserData = &complaints_};
  const char* const extensions[] = {VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME,
                                    VK_KHR_DEVICE_GROUP_CREATION_EXTENSION_NAME, VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
  const VkInstanceCreateInfo create_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                         .pNext = &messenger,
                                         .pApplicationInfo = &info,
                                         .enabledExtensionCount = std::size(extensions),
                                         .ppEnabledExtensionNames = extensions};
  const VkResult result = VULKAN_FUNCTION(*this, vkCreateInstance)(&create_info, nullptr, &handle_);
  if (result != VK_SUCCESS) {
    throw Error("no Vulkan driver could be loaded ({}){}", item_name(Kind::Result, result), complaints_);
  }
}

Instance::~Instance() { VULKAN_FUNCTION(*this, vkDestroyInstance)(handle_, nullptr); }

std::vector<std::string> Instance::layers() const {
  const auto query = reinterpret_cast<PFN_vkEnumerateInstanceLayerProperties>(
      get_function_(VK_NULL_HANDLE, "vkEnumerateInstanceLayerProperties"));
  std::vector<std::string> names;
  for (const VkLayerProperties& layer : enumerate(VkLayerProperties{}, query)) names.emplace_back(layer.layerName);
  return names;
}

std::vector<PhysicalDevice> Instance::physical_devices() const {
  const auto handles = enumerate(VkPhysicalDevice{}, [this](uint32_t* count, VkPhysicalDevice* found) {
    if (VULKAN_FUNCTION(*this, vkEnumeratePhysicalDevices)(handle_, count, found) < 0) *count = 0;
  });
  std::vector<PhysicalDevice> devices;
  for (VkPhysicalDevice handle : handles) {
    PhysicalDevice& device = devices.emplace_back(PhysicalDevice{.handle = handle});
    const auto extensions = enumerate(VkExtensionProperties{}, [&](uint32_t* count, VkExtensionProperties* found) {
      VULKAN_FUNCTION(*this, vkEnumerateDeviceExtensionProperties)(handle, nullptr, count, found);
    });
    for (const VkExtensionProperties& extension : extensions) device.extensions.emplace_back(extension.extensionName);

    device.driver.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES;
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &device.driver};
    VULKAN_FUNCTION(*this, vkGetPhysicalDeviceProperties2KHR)(handle, &properties);
    device.properties = properties.properties;
  }
  return devices;
}

}  // namespace fossilstat::vulkan
