#include <algorithm>

#include "compiler/vulkan/objects.h"
#include "compiler/vulkan/pipeline_info.h"
#include "core/vulkan_additions.h"

namespace fossilstat::vulkan {
namespace {

// Calls query(&size, bytes) twice, as Vulkan wants.
std::string bytes_from(const auto& query, std::string_view function) {
  size_t size = 0;
  expect_success(query(&size, nullptr), function);
  std::string bytes(size, '\0');
  expect_success(query(&size, bytes.data()), function);
  bytes.resize(size);
  return bytes;
}

void add_binaries(const Device& device, VkPipeline pipeline, std::vector<std::string>& data) {
  const VkPipelineBinaryCreateInfoKHR source{.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR,
                                             .pipeline = pipeline};
  const auto handles = enumerate(VkPipelineBinaryKHR{}, [&](uint32_t* count, VkPipelineBinaryKHR* found) {
    VkPipelineBinaryHandlesInfoKHR list{VK_STRUCTURE_TYPE_PIPELINE_BINARY_HANDLES_INFO_KHR, nullptr, *count, found};
    expect_success(VULKAN_FUNCTION(device, vkCreatePipelineBinariesKHR)(device.handle(), &source, nullptr, &list),
                   "vkCreatePipelineBinariesKHR");
    *count = list.pipelineBinaryCount;
  });
  std::vector<std::shared_ptr<void>> binaries;
  binaries.reserve(handles.size());
  for (VkPipelineBinaryKHR handle : handles) {
    binaries.emplace_back(handle, [&device](VkPipelineBinaryKHR owned) {
      VULKAN_FUNCTION(device, vkDestroyPipelineBinaryKHR)(device.handle(), owned, nullptr);
    });
  }
  for (VkPipelineBinaryKHR handle : handles) {
    const VkPipelineBinaryDataInfoKHR info{VK_STRUCTURE_TYPE_PIPELINE_BINARY_DATA_INFO_KHR, nullptr, handle};
    VkPipelineBinaryKeyKHR key{VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR};
    const auto query = [&](size_t* size, void* bytes) {
      return VULKAN_FUNCTION(device, vkGetPipelineBinaryDataKHR)(device.handle(), &info, &key, size, bytes);
    };
    data.push_back(bytes_from(query, "vkGetPipelineBinaryDataKHR"));
  }
}

}  // namespace

std::vector<std::string> DriverObject::driver_data() const {
  std::vector<std::string> data;
  if (!is_pipeline(kind_)) return data;
  if (device_->code_route() == CodeRoute::Binaries) {
    add_binaries(*device_, static_cast<VkPipeline>(handle()), data);
    // Only a ray-tracing pipeline leaves out what it takes from libraries.
    if (kind_ != ObjectKind::RayTracingPipeline) return data;
  } else {
    const auto query = [this](size_t* size, void* bytes) {
      return VULKAN_FUNCTION(*device_, vkGetPipelineCacheData)(device_->handle(),
                                                               static_cast<VkPipelineCache>(cache_.get()), size, bytes);
    };
    data.push_back(bytes_from(query, "vkGetPipelineCacheData"));
  }
  for (const std::shared_ptr<DriverObject>& part : parts_)
    std::ranges::move(part->driver_data(), std::back_inserter(data));
  return data;
}

}  // namespace fossilstat::vulkan
