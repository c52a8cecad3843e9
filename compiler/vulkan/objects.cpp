#include "compiler/vulkan/objects.h"

#include <chrono>
#include <cstring>

#include "compiler/vulkan/pipeline_info.h"
#include "core/error.h"
#include "core/heap_mapping.h"

namespace fossilstat::vulkan {
namespace {

VkPipeline call_compiler(const Device& device, VkPipelineCache cache, const Object& object) {
  VkPipeline pipeline = VK_NULL_HANDLE;
  if (object.kind == ObjectKind::GraphicsPipeline) {
    const auto create = VULKAN_FUNCTION(device, vkCreateGraphicsPipelines);
    expect_success(create(device.handle(), cache, 1, &object.as<VkGraphicsPipelineCreateInfo>(), nullptr, &pipeline),
                   "vkCreateGraphicsPipelines");
  } else if (object.kind == ObjectKind::ComputePipeline) {
    const auto create = VULKAN_FUNCTION(device, vkCreateComputePipelines);
    expect_success(create(device.handle(), cache, 1, &object.as<VkComputePipelineCreateInfo>(), nullptr, &pipeline),
                   "vkCreateComputePipelines");
  } else {
    const auto create = VULKAN_FUNCTION(device, vkCreateRayTracingPipelinesKHR);
    const auto& info = object.as<VkRayTracingPipelineCreateInfoKHR>();
    expect_success(create(device.handle(), VK_NULL_HANDLE, cache, 1, &info, nullptr, &pipeline),
                   "vkCreateRayTracingPipelinesKHR");
  }
  return pipeline;
}

uint64_t valid_duration(const VkPipelineCreationFeedback& feedback) {
  return (feedback.flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT) != 0 ? feedback.duration : 0;
}

}  // namespace

void expect_success(VkResult result, std::string_view function) {
  if (result == VK_SUCCESS) return;
  const std::string message = fmt::format("{} returned {}", function, item_name(Kind::Result, result));
  // These tell of the machine and not of the pipeline, so the next pipeline gets a fresh worker.
  for (const VkResult passing : {VK_ERROR_OUT_OF_HOST_MEMORY, VK_ERROR_OUT_OF_DEVICE_MEMORY, VK_ERROR_DEVICE_LOST}) {
    if (result == passing) throw Error("{}", message);
  }
  throw CompileError("{}", message);
}

template <class Handle>
std::shared_ptr<void> DriverObject::own(Handle handle, const char* destroy_name) const {
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);
  const auto destroy = reinterpret_cast<Destroy>(device_->function(destroy_name));
  return {static_cast<void*>(handle),
          [destroy, device = device_->handle()](void* owned) { destroy(device, static_cast<Handle>(owned), nullptr); }};
}

template <class Info, class Handle>
std::shared_ptr<void> DriverObject::create(const Info& info, const char* create_name, const char* destroy_name) const {
  using Create = VkResult (*)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*);
  Handle handle = VK_NULL_HANDLE;
  expect_success(reinterpret_cast<Create>(device_->function(create_name))(device_->handle(), &info, nullptr, &handle),
                 create_name);
  return own(handle, destroy_name);
}

// For an object that vkCreateNAME makes from a VkNAMECreateInfo.
#define CREATE_OBJECT(Name, info) create<Vk##Name##CreateInfo, Vk##Name>(info, "vkCreate" #Name, "vkDestroy" #Name)

DriverObject::DriverObject(std::shared_ptr<const Device> device, Object& object, Parts parts,
                           std::shared_ptr<void> storage)
    : device_(std::move(device)), storage_(std::move(storage)), parts_(std::move(parts)), kind_(object.kind) {
  for (size_t index = 0; index < parts_.size(); ++index) {
    void* const part = parts_[index]->handle();
    std::memcpy(object.handle_slots[index], &part, sizeof part);
  }
  switch (object.kind) {
    case ObjectKind::Sampler:
      create_conversion(object.as<VkSamplerCreateInfo>());
      handle_ = CREATE_OBJECT(Sampler, object.as<VkSamplerCreateInfo>());
      break;
    case ObjectKind::SetLayout: create_set_layout(object.as<VkDescriptorSetLayoutCreateInfo>()); break;
    case ObjectKind::PipelineLayout:
      handle_ = CREATE_OBJECT(PipelineLayout, object.as<VkPipelineLayoutCreateInfo>());
      break;
    case ObjectKind::ShaderModule: handle_ = CREATE_OBJECT(ShaderModule, object.as<VkShaderModuleCreateInfo>()); break;
    case ObjectKind::RenderPass: handle_ = CREATE_OBJECT(RenderPass, object.as<VkRenderPassCreateInfo>()); break;
    case ObjectKind::RenderPass2:
      handle_ = create<VkRenderPassCreateInfo2, VkRenderPass>(object.as<VkRenderPassCreateInfo2>(),
                                                              "vkCreateRenderPass2", "vkDestroyRenderPass");
      break;
    default: create_pipeline(object);
  }
}

// A capture has a conversion's create-info in the sampler's chain, where Vulkan wants the conversion itself.
void DriverObject::create_conversion(const VkSamplerCreateInfo& sampler) {
  auto* link = reinterpret_cast<VkBaseOutStructure*>(const_cast<VkSamplerCreateInfo*>(&sampler));
  while (link->pNext != nullptr && link->pNext->sType != VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO) {
    link = link->pNext;
  }
  if (link->pNext == nullptr) return;
  auto& info = *reinterpret_cast<VkSamplerYcbcrConversionCreateInfo*>(link->pNext);
  const void* rest = std::exchange(info.pNext, nullptr);
  const std::shared_ptr<void> handle = CREATE_OBJECT(SamplerYcbcrConversion, info);
  conversions_.push_back(
      {handle,
       {VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO, rest, static_cast<VkSamplerYcbcrConversion>(handle.get())}});
  link->pNext = reinterpret_cast<VkBaseOutStructure*>(&conversions_.back().link);
}

void DriverObject::create_set_layout(const VkDescriptorSetLayoutCreateInfo& info) {
  // Only the driver knows which types a mutable descriptor may have.
  if (find_in_chain<VkBaseInStructure>(info.pNext, VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT)) {
    VkDescriptorSetLayoutSupport answer{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_SUPPORT};
    VULKAN_FUNCTION(*device_, vkGetDescriptorSetLayoutSupport)(device_->handle(), &info, &answer);
    if (answer.supported == VK_FALSE) throw Unsupported("the device lacks a set layout with these mutable descriptors");
  }
  handle_ = CREATE_OBJECT(DescriptorSetLayout, info);
}

void DriverObject::create_pipeline(Object& object) {
  const auto stages = stages_of(object);
  for (const VkPipelineShaderStageCreateInfo& stage : stages) {
    for (const HeapMapping& mapping : mappings_of(stage)) {
      if (const VkSamplerCreateInfo* sampler = source_of(mapping).embedded_sampler) create_conversion(*sampler);
    }
  }
  VkPipelineCreationFeedback whole{};
  std::vector<VkPipelineCreationFeedback> by_stage(object.kind == ObjectKind::RayTracingPipeline ? 0 : stages.size());
  VkPipelineCreationFeedbackCreateInfo feedback{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
      .pPipelineCreationFeedback = &whole,
      .pipelineStageCreationFeedbackCount = static_cast<uint32_t>(by_stage.size()),
      .pPipelineStageCreationFeedbacks = by_stage.data()};
  const void*& chain = chain_of(object);
  feedback.pNext = chain;
  if (device_->support().has("VK_VERSION_1_3 VK_EXT_pipeline_creation_feedback")) chain = &feedback;

  VkPipelineCreateFlags2CreateInfoKHR wide{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, chain,
                                           flags_of(object)};
  if (device_->code_route() == CodeRoute::Binaries) {
    // That flag keeps the pipeline out of every cache.
    if (find_in_chain<VkBaseInStructure>(chain, wide.sType) == nullptr) chain = &wide;
    add_flags(object, VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR);
  } else {
    // Given no cache, a driver uses one of its own, which would grow and let one pipeline's result depend on another's.
    cache_ = CREATE_OBJECT(PipelineCache, {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO});
  }
  const auto start = std::chrono::steady_clock::now();
  handle_ = own(call_compiler(*device_, static_cast<VkPipelineCache>(cache_.get()), object), "vkDestroyPipeline");
  times_.wall_ns = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  chain = feedback.pNext;
  if (device_->code_route() == CodeRoute::None) cache_.reset();

  times_.duration_ns = valid_duration(whole);
  for (size_t index = 0; index < by_stage.size(); ++index) {
    times_.stages.push_back({stages[index].stage, valid_duration(by_stage[index])});
  }
}

#undef CREATE_OBJECT

}  // namespace fossilstat::vulkan
