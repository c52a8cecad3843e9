#include "compiler/vulkan/shader_resources.h"

#include <spirv/unified1/spirv.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "core/error.h"
#include "core/spirv.h"
#include "core/vulkan_additions.h"

namespace fossilstat::vulkan {
namespace {

// Of SPV_KHR_untyped_pointers, which is newer than Debian 12's headers.
constexpr uint32_t op_untyped_variable = 4418, op_untyped_access_chain = 4419, op_untyped_in_bounds_access_chain = 4420,
                   op_untyped_array_length = 4425;

// One pass is enough, since decorations precede types, and a type or variable precedes its uses.
class ResourceReader {
 public:
  void read(uint32_t opcode, std::span<const uint32_t> operands) {
    operands_ = operands;
    if (opcode == SpvOpFunction) function_ = at(1);
    if (function_) {
      read_use(opcode);
    } else {
      read_declaration(opcode);
    }
  }

  ShaderResources used_by(uint32_t entry_point) {
    ShaderResources resources;
    std::set<uint32_t> reached;
    for (std::vector<uint32_t> pending = {entry_point}; !pending.empty();) {
      const uint32_t id = pending.back();
      pending.pop_back();
      if (reached.insert(id).second) pending.insert(pending.end(), uses_[id].begin(), uses_[id].end());
    }
    for (const auto& [id, variable] : variables_) {
      if (!reached.contains(id)) continue;
      const Decorations& marks = decorations_[id];
      resources.indexes_heaps |= marks.is_heap;
      if (variable.storage == SpvStorageClassPushConstant) {
        resources.push_constant_size = std::max(resources.push_constant_size, variable.type.size);
      } else if (const uint32_t type = resource_type(variable, marks.is_read_only); type != 0 && marks.binding) {
        resources.bound.push_back({marks.set, *marks.binding, type, variable.type.is_array, variable.type.size});
      }
    }
    return resources;
  }

 private:
  struct Decorations {
    uint32_t set = 0;
    std::optional<uint32_t> binding;
    uint32_t array_stride = 0;
    bool is_read_only = false;
    bool is_buffer_block = false;
    bool is_heap = false;
  };
  struct Type {
    uint32_t resource = 0;  // its bit, taking it as writable; of an array, its element's
    bool is_array = false;
    uint64_t size = 0;
  };
  struct Variable {
    uint32_t storage;
    Type type;
  };

  // An instruction that is too short is the driver's to refuse.
  uint32_t at(size_t index) const { return index < operands_.size() ? operands_[index] : 0; }

  void declare(Type type) {
    type.size = std::min<uint64_t>(type.size, UINT32_MAX);
    types_[at(0)] = type;
  }

  void read_declaration(uint32_t opcode) {
    switch (opcode) {
      case SpvOpDecorate: return decorate(decorations_[at(0)], at(1), at(2));
      case SpvOpGroupDecorate:
        for (size_t index = 1; index < operands_.size(); ++index)
          apply_group(decorations_[at(0)], decorations_[at(index)]);
        return;
      case SpvOpMemberDecorate:
        if (at(2) == SpvDecorationOffset) member_offsets_[{at(0), at(1)}] = at(3);
        return;
      case SpvOpConstant: constants_[at(1)] = at(2); return;
      case SpvOpTypeInt:
      case SpvOpTypeFloat: return declare({.size = at(1) / 8});
      case SpvOpTypeVector:
      case SpvOpTypeMatrix: return declare({.size = types_[at(1)].size * at(2)});
      case SpvOpTypeSampler: return declare({VK_SPIRV_RESOURCE_TYPE_SAMPLER_BIT_EXT});
      case SpvOpTypeSampledImage: return declare({VK_SPIRV_RESOURCE_TYPE_COMBINED_SAMPLED_IMAGE_BIT_EXT});
      case SpvOpTypeAccelerationStructureKHR: return declare({VK_SPIRV_RESOURCE_TYPE_ACCELERATION_STRUCTURE_BIT_EXT});
      case SpvOpTypeImage: return declare_image();
      case SpvOpTypeArray:
      case SpvOpTypeRuntimeArray: return declare_array();
      case SpvOpTypeStruct: return declare_block();
      case SpvOpTypePointer: pointees_[at(0)] = at(2); return declare({.size = 8});
      case SpvOpVariable: variables_[at(1)] = {at(2), types_[pointees_[at(0)]]}; return;
      case op_untyped_variable: variables_[at(1)] = {at(2), types_[at(3)]}; return;
      default: return;
    }
  }

  static void decorate(Decorations& marks, uint32_t decoration, uint32_t value) {
    if (decoration == SpvDecorationDescriptorSet) marks.set = value;
    if (decoration == SpvDecorationBinding) marks.binding = value;
    if (decoration == SpvDecorationArrayStride) marks.array_stride = value;
    if (decoration == SpvDecorationNonWritable) marks.is_read_only = true;
    if (decoration == SpvDecorationBufferBlock) marks.is_buffer_block = true;
    if (decoration == SpvDecorationBuiltIn) marks.is_heap = is_heap_built_in(value);
  }

  static void apply_group(const Decorations& group, Decorations& marks) {
    if (group.binding) marks.binding = group.binding;
    marks.set |= group.set;
    marks.array_stride |= group.array_stride;
    marks.is_read_only |= group.is_read_only;
    marks.is_buffer_block |= group.is_buffer_block;
  }

  void declare_image() {
    if (at(6) == 1) return declare({VK_SPIRV_RESOURCE_TYPE_SAMPLED_IMAGE_BIT_EXT});
    declare({VK_SPIRV_RESOURCE_TYPE_READ_WRITE_IMAGE_BIT_EXT});
  }

  // One whose length is not a plain constant counts as empty.
  void declare_array() {
    const Type element = types_[at(1)];
    const uint64_t length = constants_[at(2)];
    declare({element.resource, true, length == 0 ? 0 : (length - 1) * decorations_[at(0)].array_stride + element.size});
  }

  void declare_block() {
    Type block{VK_SPIRV_RESOURCE_TYPE_UNIFORM_BUFFER_BIT_EXT};
    if (decorations_[at(0)].is_buffer_block) block.resource = VK_SPIRV_RESOURCE_TYPE_READ_WRITE_STORAGE_BUFFER_BIT_EXT;
    for (uint32_t member = 0; member + 1 < operands_.size(); ++member) {
      block.size = std::max(block.size, member_offsets_[{at(0), member}] + types_[at(member + 1)].size);
    }
    declare(block);
  }

  void read_use(uint32_t opcode) {
    const auto use = [this](size_t first, size_t count) {
      for (size_t index = first; index < first + count; ++index) {
        if (variables_.contains(at(index))) uses_[*function_].insert(at(index));
      }
    };
    switch (opcode) {
      case SpvOpStore: return use(0, 1);
      case SpvOpCopyMemory: return use(0, 2);
      case SpvOpLoad:
      case SpvOpAccessChain:
      case SpvOpInBoundsAccessChain:
      case SpvOpPtrAccessChain:
      case SpvOpImageTexelPointer:
      case SpvOpArrayLength:
      case SpvOpCopyObject: return use(2, 1);
      case op_untyped_access_chain:
      case op_untyped_in_bounds_access_chain:
      case op_untyped_array_length: return use(3, 1);
      case SpvOpFunctionCall: uses_[*function_].insert(at(2)); [[fallthrough]];
      case SpvOpSelect:
      case SpvOpPhi: return use(2, operands_.size());
      default: return;
    }
  }

  // As in Mesa, only the variable's own decoration makes it read-only, and not those of its members.
  static uint32_t resource_type(const Variable& variable, bool is_read_only) {
    uint32_t type = variable.type.resource;
    if (variable.storage == SpvStorageClassStorageBuffer)
      type = VK_SPIRV_RESOURCE_TYPE_READ_WRITE_STORAGE_BUFFER_BIT_EXT;
    if (!is_read_only) return type;
    if (type == VK_SPIRV_RESOURCE_TYPE_READ_WRITE_IMAGE_BIT_EXT) return VK_SPIRV_RESOURCE_TYPE_READ_ONLY_IMAGE_BIT_EXT;
    if (type != VK_SPIRV_RESOURCE_TYPE_READ_WRITE_STORAGE_BUFFER_BIT_EXT) return type;
    return VK_SPIRV_RESOURCE_TYPE_READ_ONLY_STORAGE_BUFFER_BIT_EXT;
  }

  std::span<const uint32_t> operands_;
  std::optional<uint32_t> function_;
  std::unordered_map<uint32_t, Decorations> decorations_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> member_offsets_;
  std::unordered_map<uint32_t, uint32_t> constants_;
  std::unordered_map<uint32_t, Type> types_;
  std::unordered_map<uint32_t, uint32_t> pointees_;
  std::map<uint32_t, Variable> variables_;
  std::unordered_map<uint32_t, std::set<uint32_t>> uses_;  // by function: variables and callees
};

}  // namespace

ShaderResources resources_of(std::span<const uint32_t> module, uint32_t entry_point) {
  ResourceReader reader;
  if (!walk_spirv(module,
                  [&](uint32_t opcode, std::span<const uint32_t> operands) { reader.read(opcode, operands); })) {
    throw Damaged("a SPIR-V instruction has an impossible length");
  }
  return reader.used_by(entry_point);
}

}  // namespace fossilstat::vulkan
