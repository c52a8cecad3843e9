#pragma once

#include <functional>
#include <unordered_map>

#include "compiler/vulkan/instance.h"
#include "compiler/vulkan/support.h"
#include "core/pipeline.h"

namespace fossilstat::vulkan {

// Where a device's pipelines keep their machine code for us.
enum class CodeRoute : uint8_t { None, Binaries, Cache };

// A device, with an instance of its own, set up as one application had it.
class Device {
 public:
  // See FeatureChoice for `evident`. Throws Error when the driver will not create it.
  Device(const Application& application, const Abilities& evident, bool keeps_code,
         const std::function<PhysicalDevice(const Instance&)>& choose);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  VkDevice handle() const { return handle_; }
  const Support& support() const { return support_; }
  CodeRoute code_route() const { return code_route_; }
  // `name` is a literal. Tries it with "KHR" too, for a function that only an extension provides at this version.
  PFN_vkVoidFunction function(const char* name) const;

 private:
  void query_properties(const PhysicalDevice& physical);

  Instance instance_;
  PFN_vkGetDeviceProcAddr get_function_;
  VkDevice handle_ = VK_NULL_HANDLE;
  Support support_;
  CodeRoute code_route_ = CodeRoute::None;
  // The loader finds a function by comparing its name with hundreds of others.
  mutable std::unordered_map<const char*, PFN_vkVoidFunction> functions_;
};

}  // namespace fossilstat::vulkan
