#pragma once

#include "compiler/builtin/proof/scene.h"
#include "compiler/vulkan/instance.h"

namespace fossilstat::builtin::proof {

// Mesa's Vulkan driver for the CPU, with every feature on. VK_ICD_FILENAMES chooses another build of it.
class Lavapipe {
 public:
  // Throws Error when the loader does not find it.
  Lavapipe();
  Lavapipe(const Lavapipe&) = delete;
  Lavapipe& operator=(const Lavapipe&) = delete;
  ~Lavapipe();

  // Without mesh shaders it runs such a scene's compute_model, and the results have no targets.
  Results run(const Scene& scene) const;
  bool has_mesh_shaders() const { return has_mesh_shaders_; }
  VkFormatProperties properties_of(VkFormat format) const;

  PFN_vkVoidFunction function(const char* name) const { return instance_.function(name); }
  VkDevice device() const { return device_; }

 private:
  vulkan::Instance instance_;
  VkPhysicalDevice physical_device_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  bool has_mesh_shaders_ = false;
};

}  // namespace fossilstat::builtin::proof
