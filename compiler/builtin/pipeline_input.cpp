#include "compiler/builtin/pipeline_input.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "compiler/builtin/abi/layout.h"
#include "compiler/builtin/graphics_state.h"
#include "compiler/builtin/resource_access.h"
#include "core/error.h"
#include "core/vulkan_additions.h"

namespace fossilstat::builtin {
namespace {

using GraphicsInfo = VkGraphicsPipelineCreateInfo;

Stage stage_of(const VkPipelineShaderStageCreateInfo& stage) {
  for (const Stage known : all_stages) {
    if (vulkan_bit_of(known) == static_cast<uint32_t>(stage.stage)) return known;
  }
  throw Unsupported("shader stage {:#x}", static_cast<uint32_t>(stage.stage));
}

StageInput read_stage(const StageOwner& owner, const VkPipelineShaderStageCreateInfo& stage) {
  const auto& module = object_of(stage.module)->as<VkShaderModuleCreateInfo>();
  StageInput input{stage_of(stage), listed(module.pCode, module.codeSize / sizeof(uint32_t)), stage.pName};
  read_resource_access(owner, stage, input);
  if (const auto* required = find_in_chain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
          stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO)) {
    input.required_subgroup_size = required->requiredSubgroupSize;
  }
  input.allows_varying_subgroup_size =
      (stage.flags & VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT) != 0;
  const VkSpecializationInfo* constants = stage.pSpecializationInfo;
  if (constants == nullptr || constants->pData == nullptr) return input;
  for (const VkSpecializationMapEntry& entry : listed(constants->pMapEntries, constants->mapEntryCount)) {
    uint64_t value = 0;
    std::memcpy(&value, static_cast<const char*>(constants->pData) + entry.offset, std::min(entry.size, sizeof value));
    input.specializations.push_back({entry.constantID, value});
  }
  return input;
}

// Such a sampler would need code to join its planes and convert its colours.
bool converts_ycbcr(const VkDescriptorSetLayoutBinding& binding) {
  if (binding.descriptorType != VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) return false;
  return std::ranges::any_of(listed(binding.pImmutableSamplers, binding.descriptorCount), [](VkSampler sampler) {
    const void* chain = object_of(sampler)->as<VkSamplerCreateInfo>().pNext;
    return find_in_chain<void>(chain, VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO) != nullptr;
  });
}

// Libraries with independent sets each know only some of them.
void add_sets(VkPipelineLayout handle, std::vector<SetLayout>& sets) {
  if (handle == VK_NULL_HANDLE) return;
  const auto& layout = object_of(handle)->as<VkPipelineLayoutCreateInfo>();
  const auto handles = listed(layout.pSetLayouts, layout.setLayoutCount);
  if (handles.size() > max_descriptor_sets) throw Unsupported("more than {} descriptor sets", max_descriptor_sets);
  sets.resize(std::max(sets.size(), handles.size()));
  for (size_t i = 0; i < handles.size(); ++i) {
    if (handles[i] == VK_NULL_HANDLE || !sets[i].bindings.empty()) continue;
    const auto& set = object_of(handles[i])->as<VkDescriptorSetLayoutCreateInfo>();
    for (const VkDescriptorSetLayoutBinding& binding : listed(set.pBindings, set.bindingCount)) {
      if (converts_ycbcr(binding)) throw Unsupported("samplers with Y'CbCr conversion");
      sets[i].bindings.push_back({binding.binding, binding.descriptorType, binding.descriptorCount});
    }
  }
}

// In the order of the bits of VkGraphicsPipelineLibraryFlagsEXT.
enum Part : uint8_t { VertexInputPart, VertexPart, FragmentPart, OutputPart, PartCount };

struct PartSource {
  const GraphicsInfo* info = nullptr;
  const GraphicsInfo* compiled_in = nullptr;  // the pipeline whose other parts were known when it was compiled
};
using Parts = std::array<PartSource, PartCount>;

template <class Info>
uint64_t flags_of(const Info& info) {
  const auto* wide = find_in_chain<VkPipelineCreateFlags2CreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
  return wide != nullptr ? wide->flags : info.flags;
}

bool is_library(const GraphicsInfo& info) { return (flags_of(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0; }

Parts parts_of(const GraphicsInfo& info, const std::unordered_map<const Object*, Parts>& libraries) {
  const auto* linked =
      find_in_chain<VkPipelineLibraryCreateInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  const auto handles =
      linked != nullptr ? listed(linked->pLibraries, linked->libraryCount) : std::span<const VkPipeline>();
  Parts parts;
  for (VkPipeline handle : handles) {
    const auto library = libraries.find(object_of(handle));
    if (library == libraries.end()) throw Damaged("it links a pipeline that is no library of its kind");
    for (size_t part = 0; part < PartCount; ++part) {
      if (library->second[part].info != nullptr) parts[part] = library->second[part];
    }
  }
  const auto* own = find_in_chain<VkGraphicsPipelineLibraryCreateInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
  const uint32_t own_parts = own != nullptr ? own->flags : is_library(info) || !handles.empty() ? 0 : 0xf;
  const bool optimises = (flags_of(info) & VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT) != 0;
  for (size_t part = 0; part < PartCount; ++part) {
    if ((own_parts >> part & 1) != 0) parts[part] = {&info, &info};
    if (optimises && parts[part].info != nullptr) parts[part].compiled_in = &info;
  }
  return parts;
}

// Those from `first` to `last` that it has.
void add_stages(const Application& application, const GraphicsInfo& info, Stage first, Stage last,
                ProgramInput& program) {
  for (const VkPipelineShaderStageCreateInfo& stage : listed(info.pStages, info.stageCount)) {
    if (stage_of(stage) >= first && stage_of(stage) <= last)
      program.stages.push_back(read_stage({application, info.pNext, flags_of(info)}, stage));
  }
  std::ranges::sort(program.stages, {}, &StageInput::stage);
  const auto twin = std::ranges::adjacent_find(program.stages, {}, &StageInput::stage);
  if (twin != program.stages.end()) throw Damaged("it has two {} stages", name_of(twin->stage));
  add_sets(info.layout, program.sets);
  program.multiview |= has_views(info);
}

// The stages that were compiled in `unit`, with the state that was known there.
ProgramInput read_graphics_program(const Application& application, const Parts& parts, const GraphicsInfo& unit) {
  const auto known = [&](Part part) { return parts[part].compiled_in == &unit ? parts[part].info : nullptr; };
  ProgramInput program;
  add_sets(unit.layout, program.sets);
  if (const GraphicsInfo* vertex = known(VertexPart)) {
    add_stages(application, *vertex, Stage::Vertex, Stage::Mesh, program);
    const bool has_vertex_stage = !program.stages.empty() && program.stages.front().stage == Stage::Vertex;
    if (has_vertex_stage && known(VertexInputPart) != nullptr) read_vertex_input(*known(VertexInputPart), program);
    separate_robust_attributes(program);
    if (makes_primitives(*vertex)) program.may_draw_points = false;
    read_patch_size(*vertex, program);
    read_rasterisation(*vertex, program);
  }
  if (const GraphicsInfo* fragment = known(FragmentPart)) {
    add_stages(application, *fragment, Stage::Fragment, Stage::Fragment, program);
    const GraphicsInfo* output = known(OutputPart);
    read_multisampling(output != nullptr && output->pMultisampleState != nullptr ? *output : *fragment, program);
    if (output != nullptr) read_fragment_output(*output, program);
    program.feeds_no_fragment_stage = program.stages.empty() || program.stages.back().stage != Stage::Fragment;
  }
  return program;
}

std::vector<ProgramInput> graphics_programs(const Pipeline& pipeline) {
  std::unordered_map<const Object*, Parts> libraries;
  for (const Object* object : pipeline.objects) {
    if (object->kind == ObjectKind::GraphicsPipeline && is_library(object->as<GraphicsInfo>())) {
      libraries[object] = parts_of(object->as<GraphicsInfo>(), libraries);
    }
  }
  const Parts parts = parts_of(pipeline.root().as<GraphicsInfo>(), libraries);
  if (parts[VertexPart].info != nullptr && parts[FragmentPart].info != nullptr &&
      smooths_lines(*parts[VertexPart].info, parts[VertexInputPart].info)) {
    throw Unsupported("smooth lines");
  }
  const GraphicsInfo* vertex_unit = parts[VertexPart].compiled_in;
  const GraphicsInfo* fragment_unit = parts[FragmentPart].compiled_in;
  std::vector<ProgramInput> programs;
  for (const GraphicsInfo* unit : {vertex_unit, fragment_unit != vertex_unit ? fragment_unit : nullptr}) {
    if (unit != nullptr) programs.push_back(read_graphics_program(pipeline.application, parts, *unit));
  }
  std::erase_if(programs, [](const ProgramInput& program) { return program.stages.empty(); });
  return programs;
}

}  // namespace

std::vector<ProgramInput> programs_of(const Pipeline& pipeline) {
  if (pipeline.type == PipelineType::RayTracing) throw Unsupported("ray tracing shaders");
  if (pipeline.type == PipelineType::Graphics) return graphics_programs(pipeline);
  const auto& info = pipeline.root().as<VkComputePipelineCreateInfo>();
  ProgramInput program{.stages = {read_stage({pipeline.application, info.pNext, flags_of(info)}, info.stage)}};
  add_sets(info.layout, program.sets);
  return {program};
}

}  // namespace fossilstat::builtin
