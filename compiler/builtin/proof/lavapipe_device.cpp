#include <cstdlib>

#include "compiler/builtin/proof/lavapipe_objects.h"

namespace fossilstat::builtin::proof {
namespace {

// The driver reads its settings as it is loaded.
const VkApplicationInfo* configured_application() {
  setenv("GALLIVM_PERF", "nopt,no_aos_sampling,no_quad_lod", 0);  // compile quickly, and sample exactly
  setenv("LP_NUM_THREADS", "0", 0);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
  static constexpr VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .apiVersion = VK_API_VERSION_1_3};
  return &application;
}

}  // namespace

Lavapipe::Lavapipe() : instance_(configured_application()) {
  for (const vulkan::PhysicalDevice& candidate : instance_.physical_devices())
    if (candidate.driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) physical_device_ = candidate.handle;
  if (physical_device_ == VK_NULL_HANDLE) throw Error("lavapipe is not installed (mesa-vulkan-drivers on Debian)");

  std::vector<const char*> extensions = {
      VK_EXT_PROVOKING_VERTEX_EXTENSION_NAME, VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME,
      VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME,
      VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME};
  VkPhysicalDeviceMeshShaderFeaturesEXT mesh{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT};
  VkPhysicalDeviceProvokingVertexFeaturesEXT provoking{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROVOKING_VERTEX_FEATURES_EXT,
                                                       &mesh};
  VkPhysicalDeviceTransformFeedbackFeaturesEXT feedback{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT, &provoking};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT add{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
                                                   &feedback};
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT minimum{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, &add};
  VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisor{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT, &minimum};
  VkPhysicalDeviceVulkan13Features v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &divisor};
  VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &v13};
  VkPhysicalDeviceVulkan11Features v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
  VULKAN_FUNCTION(*this, vkGetPhysicalDeviceFeatures2)(physical_device_, &features);
  has_mesh_shaders_ = mesh.meshShader != VK_FALSE && mesh.taskShader != VK_FALSE;
  if (has_mesh_shaders_)
    extensions.push_back(VK_EXT_MESH_SHADER_EXTENSION_NAME);
  else
    provoking.pNext = nullptr;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = count_of(extensions),
                                .ppEnabledExtensionNames = extensions.data()};
  check_result(VULKAN_FUNCTION(*this, vkCreateDevice)(physical_device_, &info, nullptr, &device_));
}

Lavapipe::~Lavapipe() { VULKAN_FUNCTION(*this, vkDestroyDevice)(device_, nullptr); }

VkFormatProperties Lavapipe::properties_of(VkFormat format) const {
  VkFormatProperties properties{};
  VULKAN_FUNCTION(*this, vkGetPhysicalDeviceFormatProperties)(physical_device_, format, &properties);
  return properties;
}

}  // namespace fossilstat::builtin::proof

// LeakSanitizer reads this. Lavapipe loses a few bytes of its own.
extern "C" const char* __lsan_default_suppressions() { return "leak:libvulkan_lvp.so"; }
