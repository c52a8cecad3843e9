#pragma once

#include <functional>

#include "compiler/vulkan/instance.h"
#include "compiler/vulkan/support.h"
#include "core/pipeline.h"

namespace fossilstat::vulkan {

// A device, with an instance of its own, set up as one application had it.
class Device {
 public:
  // See FeatureChoice for `evident`. Throws Error when the driver will not create it.
  Device(const Application& application, const Abilities& evident,
         const std::function<PhysicalDevice(const Instance&)>& choose);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  VkDevice handle() const { return handle_; }
  const Support& support() const { return support_; }
  // Tries the name with "KHR" too, for a function that only an extension provides at this version.
  PFN_vkVoidFunction function(const char* name) const;

 private:
  void query_properties(const PhysicalDevice& physical);

  Instance instance_;
  PFN_vkGetDeviceProcAddr get_function_;
  VkDevice handle_ = VK_NULL_HANDLE;
  Support support_;
};

}  // namespace fossilstat::vulkan
