#include "db/fossil/listing.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "core/error.h"
#include "core/vulkan_additions.h"
#include "db/fossil/load.h"

namespace fossilstat {
namespace {

std::string listed_stage_name(VkShaderStageFlagBits stage) {
  constexpr std::array<std::string_view, 14> names_by_bit = {"vertex",
                                                             "tessellation control",
                                                             "tessellation evaluation",
                                                             "geometry",
                                                             "fragment",
                                                             "compute",
                                                             "task",
                                                             "mesh",
                                                             "ray generation",
                                                             "any hit",
                                                             "closest hit",
                                                             "miss",
                                                             "intersection",
                                                             "callable"};
  const size_t bit = std::countr_zero(static_cast<uint32_t>(stage));
  return bit < names_by_bit.size() ? std::string(names_by_bit[bit]) : fmt::format("stage {:#x}", 1u << bit);
}

template <class Info>
void describe_stages(const Info& info, std::span<const VkPipelineShaderStageCreateInfo> stages,
                     ListedPipeline& listed) {
  const auto* wide = find_in_chain<VkPipelineCreateFlags2CreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
  listed.is_library = ((wide != nullptr ? wide->flags : info.flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0;
  for (const VkPipelineShaderStageCreateInfo& stage : stages) listed.stages.push_back(listed_stage_name(stage.stage));
}

void describe_pipeline(const Pipeline& pipeline, ListedPipeline& listed) {
  listed.label = pipeline.label;
  for (const Object* object : pipeline.objects) {
    if (object->kind == ObjectKind::ShaderModule) listed.spirv_bytes += object->as<VkShaderModuleCreateInfo>().codeSize;
    if (object->kind == pipeline.root().kind && object != &pipeline.root()) listed.libraries.push_back(object->hash);
  }
  if (pipeline.type == PipelineType::Compute) {
    const auto& info = pipeline.root().as<VkComputePipelineCreateInfo>();
    describe_stages(info, {&info.stage, 1}, listed);
  } else if (pipeline.type == PipelineType::Graphics) {
    const auto& info = pipeline.root().as<VkGraphicsPipelineCreateInfo>();
    describe_stages(info, {info.pStages, info.stageCount}, listed);
  } else {
    const auto& info = pipeline.root().as<VkRayTracingPipelineCreateInfoKHR>();
    describe_stages(info, {info.pStages, info.stageCount}, listed);
  }
}

}  // namespace

ArchiveListing list_archive(Archive& archive) {
  ArchiveListing listing;
  for (unsigned number = 0; number < tag_count; ++number) {
    const auto tag = static_cast<Tag>(number);
    if (const size_t count = archive.count(tag)) listing.entry_counts[tag] = count;
  }
  for (size_t index = 0; index < archive.pipelines().size(); ++index) {
    ListedPipeline& listed = listing.pipelines.emplace_back(ListedPipeline{archive.pipelines()[index]});
    try {
      const Pipeline pipeline = load_pipeline(archive.bundle(index));
      describe_pipeline(pipeline, listed);
      if (const VkApplicationInfo* info = pipeline.application.info) {
        const auto text = [](const char* name) { return name != nullptr ? name : ""; };
        const ListedApplication application{text(info->pApplicationName), text(info->pEngineName), info->apiVersion};
        if (std::ranges::count(listing.applications, application) == 0) listing.applications.push_back(application);
      }
    } catch (const Damaged& error) {
      listed.fault = Status::Damaged;
      listed.reason = error.what();
    } catch (const Unsupported& error) {
      listed.fault = Status::Unsupported;
      listed.reason = error.what();
    }
  }
  archive.check_unused();
  archive.check_unchanged();
  return listing;
}

}  // namespace fossilstat
