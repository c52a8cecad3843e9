#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/digest.h"
#include "core/outcome.h"

namespace fossilstat {

enum class ObjectKind : uint8_t {
  Sampler,             // VkSamplerCreateInfo
  SetLayout,           // VkDescriptorSetLayoutCreateInfo
  PipelineLayout,      // VkPipelineLayoutCreateInfo
  ShaderModule,        // VkShaderModuleCreateInfo
  RenderPass,          // VkRenderPassCreateInfo
  RenderPass2,         // VkRenderPassCreateInfo2
  GraphicsPipeline,    // VkGraphicsPipelineCreateInfo
  ComputePipeline,     // VkComputePipelineCreateInfo
  RayTracingPipeline,  // VkRayTracingPipelineCreateInfoKHR
};

// One captured Vulkan object, as its create-info structure. A handle inside that structure, at any depth, is null
// or the address of another Object: see object_of.
struct Object {
  ObjectKind kind = ObjectKind::Sampler;
  uint64_t hash = 0;  // its name in the archive
  Digest digest;      // of its content and all that it refers to
  void* create_info = nullptr;
  // Where each non-null handle lies within the structure, for a compiler that puts real handles there.
  std::vector<void*> handle_slots;

  template <class Info>
  Info& as() const {
    return *static_cast<Info*>(create_info);
  }
};

template <class Handle>
const Object* object_of(Handle handle) {
  return reinterpret_cast<const Object*>(handle);
}

template <class Handle>
Handle handle_of(const Object& object) {
  return reinterpret_cast<Handle>(const_cast<Object*>(&object));
}

// The application that created a pipeline. Drivers compile differently by its names and features.
struct Application {
  Digest digest;
  const VkApplicationInfo* info = nullptr;              // null when the capture has none
  const VkPhysicalDeviceFeatures2* features = nullptr;  // with its pNext chain; likewise
};

// A pipeline with everything it needs. It belongs to one compilation, which may change it.
struct Pipeline {
  PipelineType type = PipelineType::Graphics;
  Application application;
  std::vector<Object*> objects;   // each once, after those it refers to; the pipeline itself is last
  std::shared_ptr<void> storage;  // owns all that the members above point to
  std::string label;              // the name of the files that `pack` made it from; empty for a capture

  Object& root() const { return *objects.back(); }
};

// The structure of type `type` in the chain that starts at `next`, or null.
template <class Info>
const Info* find_in_chain(const void* next, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(next);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const Info*>(link);
}

}  // namespace fossilstat
