#include "compiler/vulkan/pipeline_info.h"

#include <algorithm>

#include "core/vulkan_additions.h"

namespace fossilstat::vulkan {
namespace {

template <class Visit>
decltype(auto) visit_pipeline(const Object& pipeline, Visit visit) {
  switch (pipeline.kind) {
    case ObjectKind::GraphicsPipeline: return visit(pipeline.as<VkGraphicsPipelineCreateInfo>());
    case ObjectKind::ComputePipeline: return visit(pipeline.as<VkComputePipelineCreateInfo>());
    default: return visit(pipeline.as<VkRayTracingPipelineCreateInfoKHR>());
  }
}

const VkPipelineCreateFlags2CreateInfoKHR* wide_flags_in(const void* next) {
  return find_in_chain<VkPipelineCreateFlags2CreateInfoKHR>(next,
                                                            VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
}

}  // namespace

const void*& chain_of(const Object& pipeline) {
  return visit_pipeline(pipeline, [](auto& info) -> const void*& { return info.pNext; });
}

std::span<const VkPipelineShaderStageCreateInfo> stages_of(const Object& pipeline) {
  return visit_pipeline(pipeline, [](const auto& info) {
    if constexpr (requires { info.stage; }) {
      return elements(&info.stage, 1);
    } else {
      return elements(info.pStages, info.stageCount);
    }
  });
}

bool is_static(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
  if (info.pDynamicState == nullptr) return true;
  return std::ranges::count(elements(info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount),
                            state) == 0;
}

uint64_t flags_of(const Object& pipeline) {
  return visit_pipeline(pipeline, [](const auto& info) -> uint64_t {
    const auto* wide = wide_flags_in(info.pNext);
    return wide != nullptr ? wide->flags : info.flags;
  });
}

void add_flags(Object& pipeline, VkPipelineCreateFlags flags) {
  visit_pipeline(pipeline, [flags](auto& info) {
    if (const auto* wide = wide_flags_in(info.pNext)) {
      const_cast<VkPipelineCreateFlags2CreateInfoKHR*>(wide)->flags |= flags;
    } else {
      info.flags |= flags;
    }
  });
}

}  // namespace fossilstat::vulkan
