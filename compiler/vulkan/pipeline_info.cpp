#include "compiler/vulkan/pipeline_info.h"

#include "core/vulkan_additions.h"

namespace fossilstat::vulkan {
namespace {

const VkPipelineCreateFlags2CreateInfoKHR* wide_flags_in(const void* next) {
  return find_in_chain<VkPipelineCreateFlags2CreateInfoKHR>(next,
                                                            VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
}

}  // namespace

std::span<const VkPipelineShaderStageCreateInfo> stages_of(const Object& pipeline) {
  return visit_pipeline(pipeline, [](const auto& info) {
    if constexpr (requires { info.stage; }) {
      return elements(&info.stage, 1);
    } else {
      return elements(info.pStages, info.stageCount);
    }
  });
}

uint64_t flags_of(const Object& pipeline) {
  return visit_pipeline(pipeline, [](const auto& info) -> uint64_t {
    const auto* wide = wide_flags_in(info.pNext);
    return wide != nullptr ? wide->flags : info.flags;
  });
}

void set_flags(Object& pipeline, uint64_t flags) {
  visit_pipeline(pipeline, [flags](auto& info) {
    if (const auto* wide = wide_flags_in(info.pNext)) {
      const_cast<VkPipelineCreateFlags2CreateInfoKHR*>(wide)->flags = flags;
    } else {
      info.flags = static_cast<VkPipelineCreateFlags>(flags);
    }
  });
}

void prepare_for_statistics(Object& pipeline, bool keep_assembly) {
  constexpr uint64_t dropped = VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT |
                               VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
                               VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT |
                               VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
  uint64_t flags = (flags_of(pipeline) & ~dropped) | VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  if (keep_assembly) flags |= VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
  set_flags(pipeline, flags);
  visit_pipeline(pipeline, [&](auto& info) {
    std::erase(pipeline.handle_slots, static_cast<void*>(&info.basePipelineHandle));
    info.basePipelineHandle = VK_NULL_HANDLE;
    info.basePipelineIndex = -1;
  });
}

}  // namespace fossilstat::vulkan
