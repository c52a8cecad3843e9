#include <spirv/unified1/spirv.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <optional>

#include "compiler/vulkan/check.h"
#include "core/error.h"
#include "core/spirv.h"
#include "core/text.h"

namespace fossilstat::vulkan {
namespace {

using Words = std::span<const uint32_t>;

// By minor version.
constexpr std::string_view spirv_version_needs[] = {
    "VK_VERSION_1_0", "VK_VERSION_1_1", "VK_VERSION_1_1", "VK_VERSION_1_1", "VK_VERSION_1_2 VK_KHR_spirv_1_4",
    "VK_VERSION_1_2", "VK_VERSION_1_3",
};

// Calls visit(opcode, operands) for each instruction before the first function.
template <class Visit>
void for_each_declaration(const VkShaderModuleCreateInfo& module, Visit visit) {
  const Words words(module.pCode, module.codeSize / sizeof(uint32_t));
  if (!has_spirv_header(words)) throw Damaged("a shader module is not SPIR-V");
  if (!walk_spirv(words, visit, SpvOpFunction)) throw Damaged("a SPIR-V instruction has an impossible length");
}

std::string_view literal_string(Words words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return bytes.substr(0, bytes.find('\0'));
}

bool is_model_of(uint32_t model, VkShaderStageFlagBits stage) {
  switch (model) {
    case SpvExecutionModelTaskNV:
    case SpvExecutionModelTaskEXT: return stage == VK_SHADER_STAGE_TASK_BIT_EXT;
    case SpvExecutionModelMeshNV:
    case SpvExecutionModelMeshEXT: return stage == VK_SHADER_STAGE_MESH_BIT_EXT;
    default:
      // The six classic models are numbered as their stages' bits are.
      if (model <= SpvExecutionModelGLCompute) return stage == 1 << model;
      return stage > VK_SHADER_STAGE_MESH_BIT_EXT;
  }
}

// What a module declares about the entry point of one stage.
class EntryPoint {
 public:
  explicit EntryPoint(const VkPipelineShaderStageCreateInfo& stage) : stage_(stage) {
    for_each_declaration(object_of(stage.module)->as<VkShaderModuleCreateInfo>(),
                         [this](uint32_t opcode, Words operands) { read(opcode, operands); });
    if (!id_) throw Damaged("a shader module lacks the entry point that the pipeline names");
  }

  uint32_t model() const { return model_; }

  bool declares_heaps() const { return declares_heaps_; }

  // This one reads the whole module.
  ShaderResources resources() const {
    const auto& module = object_of(stage_.module)->as<VkShaderModuleCreateInfo>();
    return resources_of({module.pCode, module.codeSize / sizeof(uint32_t)}, *id_);
  }

  uint32_t mode_value(SpvExecutionMode mode) const {
    const auto found = modes_.find(mode);
    return found == modes_.end() || found->second.empty() ? 0 : found->second[0];
  }

  std::optional<WorkgroupSize> workgroup_size() const {
    const auto literal = modes_.find(SpvExecutionModeLocalSize);
    const auto by_id = modes_.find(SpvExecutionModeLocalSizeId);
    if (size_constant_) return values_of(size_parts_);
    if (by_id != modes_.end()) return values_of(by_id->second);
    if (literal == modes_.end() || literal->second.size() != 3) return std::nullopt;
    return WorkgroupSize{literal->second[0], literal->second[1], literal->second[2]};
  }

 private:
  void read(uint32_t opcode, Words operands) {
    if (operands.size() < 3) return;
    switch (opcode) {
      case SpvOpEntryPoint:
        if (is_model_of(operands[0], stage_.stage) && literal_string(operands.subspan(2)) == stage_.pName) {
          model_ = operands[0];
          id_ = operands[1];
        }
        break;
      case SpvOpExecutionMode:
      case SpvOpExecutionModeId:
        if (operands[0] == id_) modes_[operands[1]] = operands.subspan(2);
        break;
      case SpvOpDecorate:
        if (operands[1] == SpvDecorationSpecId) specialize(operands[0], operands[2]);
        if (operands[1] == SpvDecorationBuiltIn && operands[2] == SpvBuiltInWorkgroupSize) size_constant_ = operands[0];
        declares_heaps_ |= operands[1] == SpvDecorationBuiltIn && is_heap_built_in(operands[2]);
        break;
      case SpvOpConstant:
      case SpvOpSpecConstant:
        if (has_workgroup()) constants_.emplace(operands[1], operands[2]);
        break;
      case SpvOpConstantComposite:
      case SpvOpSpecConstantComposite:
        if (operands[1] == size_constant_) size_parts_ = operands.subspan(2);
        break;
      default: break;
    }
  }

  bool has_workgroup() const { return model_ >= SpvExecutionModelGLCompute; }

  // Decorations precede constants, so a value set here keeps the default out.
  void specialize(uint32_t id, uint32_t constant_id) {
    const VkSpecializationInfo* info = stage_.pSpecializationInfo;
    if (info == nullptr) return;
    for (const VkSpecializationMapEntry& entry : elements(info->pMapEntries, info->mapEntryCount)) {
      if (entry.constantID != constant_id || entry.size != sizeof(uint32_t)) continue;
      std::memcpy(&constants_[id], static_cast<const char*>(info->pData) + entry.offset, entry.size);
    }
  }

  std::optional<WorkgroupSize> values_of(Words ids) const {
    if (ids.size() != 3 || !std::ranges::all_of(ids, [&](uint32_t id) { return constants_.contains(id); })) {
      return std::nullopt;
    }
    return WorkgroupSize{constants_.at(ids[0]), constants_.at(ids[1]), constants_.at(ids[2])};
  }

  const VkPipelineShaderStageCreateInfo& stage_;
  std::optional<uint32_t> id_;
  uint32_t model_ = 0;
  bool declares_heaps_ = false;
  std::map<uint32_t, Words> modes_;
  std::map<uint32_t, uint32_t> constants_;
  std::optional<uint32_t> size_constant_;
  Words size_parts_;
};

void check_workgroup(const WorkgroupSize& size, std::span<const uint32_t, 3> largest, uint32_t invocations) {
  for (size_t axis = 0; axis < size.size(); ++axis) require_at_most(size[axis], largest[axis], "workgroup extent");
  require_at_most(uint64_t{size[0]} * size[1] * size[2], invocations, "workgroup size");
}

void check_entry_point(const Limits& limits, const EntryPoint& entry) {
  const auto& mesh = limits.mesh;
  const WorkgroupSize size = entry.workgroup_size().value_or(WorkgroupSize{});
  if (entry.model() == SpvExecutionModelGLCompute) {
    check_workgroup(size, limits.core.maxComputeWorkGroupSize, limits.core.maxComputeWorkGroupInvocations);
  } else if (entry.model() == SpvExecutionModelTaskEXT) {
    check_workgroup(size, mesh.maxTaskWorkGroupSize, mesh.maxTaskWorkGroupInvocations);
  } else if (entry.model() == SpvExecutionModelMeshEXT) {
    check_workgroup(size, mesh.maxMeshWorkGroupSize, mesh.maxMeshWorkGroupInvocations);
    require_at_most(entry.mode_value(SpvExecutionModeOutputVertices), mesh.maxMeshOutputVertices,
                    "maxMeshOutputVertices");
    require_at_most(entry.mode_value(SpvExecutionModeOutputPrimitivesEXT), mesh.maxMeshOutputPrimitives,
                    "maxMeshOutputPrimitives");
  }
}

void check_subgroup_size(const Limits& limits, const VkPipelineShaderStageCreateInfo& stage, const EntryPoint& entry) {
  const auto& sizes = limits.subgroup_sizes;
  const auto* required = find_in_chain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
      stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
  const uint32_t size = required != nullptr ? required->requiredSubgroupSize : sizes.maxSubgroupSize;
  if (required != nullptr && ((sizes.requiredSubgroupSizeStages & stage.stage) == 0 || size < sizes.minSubgroupSize ||
                              size > sizes.maxSubgroupSize)) {
    throw Unsupported("the device lacks subgroups of {} in {}", size, item_name(Kind::Stage, stage.stage));
  }
  if ((stage.flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT) == 0) return;
  const auto workgroup = entry.workgroup_size();
  if (workgroup && size != 0 && (*workgroup)[0] % size != 0) {
    throw Unsupported("it asks for full subgroups, and its workgroup's width is no multiple of {}", size);
  }
}

}  // namespace

std::optional<WorkgroupSize> workgroup_size_of(const VkPipelineShaderStageCreateInfo& stage) {
  return EntryPoint(stage).workgroup_size();
}

uint32_t output_vertices_of(const VkPipelineShaderStageCreateInfo& stage) {
  return EntryPoint(stage).mode_value(SpvExecutionModeOutputVertices);
}

void check_module(const Support& support, const VkShaderModuleCreateInfo& info) {
  for_each_declaration(info, [&](uint32_t opcode, Words operands) {
    if (opcode == SpvOpCapability && !operands.empty()) support.require(Kind::Capability, operands[0]);
    if (opcode != SpvOpExtension) return;
    const std::string_view name = literal_string(operands);
    const Item* extension = find_spirv_extension(name);
    if (extension == nullptr) throw Unsupported("{} is unknown to fossilstat", printable(name));
    support.require(extension->needs, name);
  });
  const uint32_t major = info.pCode[1] >> 16;
  const uint32_t minor = info.pCode[1] >> 8 & 0xff;
  const std::string version = fmt::format("SPIR-V {}.{}", major, minor);
  if (major != 1 || minor >= std::size(spirv_version_needs)) throw Unsupported("{} is unknown to fossilstat", version);
  support.require(spirv_version_needs[minor], version);
  check_chain(support, info.pNext);
}

void check_stage(const Support& support, const VkPipelineShaderStageCreateInfo& stage, bool uses_heaps) {
  support.require(Kind::Stage, stage.stage);
  support.require_flags(Kind::StageFlag, stage.flags);
  check_chain(support, stage.pNext);
  const EntryPoint entry(stage);
  check_entry_point(support.limits, entry);
  check_subgroup_size(support.limits, stage, entry);
  check_mappings(support, stage);
  if (uses_heaps) {
    check_mapped_resources(support, stage, entry.resources());
  } else if (entry.declares_heaps() && entry.resources().indexes_heaps) {
    throw Damaged("a shader indexes a descriptor heap, and its pipeline lacks the flag for that");
  }
}

}  // namespace fossilstat::vulkan
