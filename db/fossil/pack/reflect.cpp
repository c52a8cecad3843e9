#include "db/fossil/pack/reflect.h"

#include <spirv/unified1/spirv.hpp11>

#include <algorithm>
#include <optional>

#include "core/error.h"
#include "core/spirv.h"

namespace fossilstat::pack {
namespace {

using spv::Decoration;
using spv::Op;
using spv::StorageClass;

constexpr uint64_t most_locations = 128;
constexpr unsigned deepest_interface = 16;
constexpr uint32_t whole_object = UINT32_MAX;  // in place of a member's index

// An instruction's operands, checked on each access.
struct Operands {
  std::span<const uint32_t> words;

  uint32_t operator[](size_t index) const {
    if (index >= words.size()) throw Error("an instruction lacks an operand");
    return words[index];
  }
};

// Each type is summarised as it is declared, from those declared before it.
struct TypeSummary {
  Slot slot;
  uint64_t elements = 1;  // over all array dimensions
  uint32_t columns = 0;   // of a matrix, or of those in an array
  uint64_t bytes = 0;     // under its explicit layout
  bool is_array = false;
  uint32_t structure = 0;                      // its id, or that of an array's elements
  std::span<const uint32_t> members;           // the types in that structure
  std::optional<VkDescriptorType> descriptor;  // of an opaque type or a BufferBlock
  uint64_t inner_elements = 1;                 // over all array dimensions but the first
};

VkShaderStageFlagBits stage_of(spv::ExecutionModel model) {
  using enum spv::ExecutionModel;
  switch (model) {
    case Vertex: return VK_SHADER_STAGE_VERTEX_BIT;
    case TessellationControl: return VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
    case TessellationEvaluation: return VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
    case Geometry: return VK_SHADER_STAGE_GEOMETRY_BIT;
    case Fragment: return VK_SHADER_STAGE_FRAGMENT_BIT;
    case GLCompute: return VK_SHADER_STAGE_COMPUTE_BIT;
    case TaskNV:
    case TaskEXT: return VK_SHADER_STAGE_TASK_BIT_EXT;
    case MeshNV:
    case MeshEXT: return VK_SHADER_STAGE_MESH_BIT_EXT;
    case RayGenerationKHR: return VK_SHADER_STAGE_RAYGEN_BIT_KHR;
    case IntersectionKHR: return VK_SHADER_STAGE_INTERSECTION_BIT_KHR;
    case AnyHitKHR: return VK_SHADER_STAGE_ANY_HIT_BIT_KHR;
    case ClosestHitKHR: return VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR;
    case MissKHR: return VK_SHADER_STAGE_MISS_BIT_KHR;
    case CallableKHR: return VK_SHADER_STAGE_CALLABLE_BIT_KHR;
    default: throw Error("execution model {} is not one of Vulkan's", static_cast<uint32_t>(model));
  }
}

VkDescriptorType image_descriptor(spv::Dim dimension, bool is_storage) {
  if (dimension == spv::Dim::SubpassData) return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
  if (dimension == spv::Dim::Buffer) {
    return is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
  }
  return is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

class Reflector {
 public:
  void visit(Op op, Operands operands) {
    switch (op) {
      case Op::OpEntryPoint: return add_entry_point(operands);
      case Op::OpExecutionMode: return add_mode(operands);
      case Op::OpDecorate: return decorate(operands[0], whole_object, operands, 1);
      case Op::OpMemberDecorate: return decorate(operands[0], operands[1], operands, 2);
      case Op::OpConstant:
      case Op::OpSpecConstant: constants_[operands[1]] = operands[2]; return;
      case Op::OpSpecConstantOp: return fold(operands);
      case Op::OpVariable: return add_variable(operands[1], static_cast<StorageClass>(operands[2]), operands[0]);
      case Op::OpTypePointer: pointees_[operands[0]] = operands[2]; [[fallthrough]];
      case Op::OpTypeForwardPointer: types_[operands[0]] = {.bytes = 8}; return;
      default:
        if (const std::optional<TypeSummary> summary = summarise(op, operands)) types_[operands[0]] = *summary;
    }
  }

  Reflection finish() {
    if (result_.entry_points.empty()) throw Error("the module has no entry point");
    return std::move(result_);
  }

 private:
  struct Interface {
    uint32_t function;
    std::span<const uint32_t> variables;
  };

  void add_entry_point(Operands operands) {
    EntryPoint entry{.stage = stage_of(static_cast<spv::ExecutionModel>(operands[0]))};
    const auto character = [&](size_t index) { return static_cast<char>(operands[2 + index / 4] >> (index % 4 * 8)); };
    while (const char next = character(entry.name.size())) entry.name += next;
    interfaces_.push_back({operands[1], operands.words.subspan(3 + entry.name.size() / 4)});
    result_.entry_points.push_back(std::move(entry));
  }

  void add_mode(Operands operands) {
    for (size_t i = 0; i < interfaces_.size(); ++i) {
      if (interfaces_[i].function != operands[0]) continue;
      EntryPoint& entry = result_.entry_points[i];
      using enum spv::ExecutionMode;
      switch (static_cast<spv::ExecutionMode>(operands[1])) {
        case InputPoints: entry.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST; break;
        case InputLines: entry.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST; break;
        case InputLinesAdjacency: entry.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY; break;
        case InputTrianglesAdjacency: entry.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY; break;
        case OutputVertices: entry.patch_size = operands[2]; break;
        default: break;
      }
    }
  }

  void decorate(uint32_t id, uint32_t member, Operands operands, size_t at) {
    const uint32_t value = at + 1 < operands.words.size() ? operands[at + 1] : 0;
    decorations_[{id, member, static_cast<Decoration>(operands[at])}] = value;
  }

  std::optional<uint32_t> decoration(uint32_t id, Decoration kind, uint32_t member = whole_object) const {
    const auto found = decorations_.find({id, member, kind});
    return found == decorations_.end() ? std::nullopt : std::optional(found->second);
  }

  // The sums and products that array lengths are made of.
  void fold(Operands operands) {
    const auto op = static_cast<Op>(operands[2]);
    if (op != Op::OpIAdd && op != Op::OpISub && op != Op::OpIMul) return;
    if (!constants_.contains(operands[3]) || !constants_.contains(operands[4])) return;
    const uint32_t left = constants_[operands[3]];
    const uint32_t right = constants_[operands[4]];
    constants_[operands[1]] = op == Op::OpIAdd ? left + right : op == Op::OpISub ? left - right : left * right;
  }

  const TypeSummary& type(uint32_t id) const {
    const auto found = types_.find(id);
    if (found == types_.end()) throw Error("type %{} is undeclared, or of a kind that is not supported", id);
    return found->second;
  }

  std::optional<TypeSummary> summarise(Op op, Operands operands) const {
    TypeSummary summary;
    switch (op) {
      case Op::OpTypeVoid:
      case Op::OpTypeBool:
      case Op::OpTypeRayQueryKHR: return summary;
      case Op::OpTypeInt: summary.slot.scalar = operands[2] != 0 ? Scalar::Signed : Scalar::Unsigned; [[fallthrough]];
      case Op::OpTypeFloat: return TypeSummary{{summary.slot.scalar, operands[1], 1}, 1, 0, operands[1] / 8};
      case Op::OpTypeVector:
        summary = type(operands[1]);
        summary.slot.components = operands[2];
        summary.bytes *= operands[2];
        return summary;
      case Op::OpTypeMatrix:
        summary = type(operands[1]);
        summary.columns = operands[2];
        return summary;
      case Op::OpTypeArray: {
        const auto length = constants_.find(operands[2]);
        return array_of(operands, length != constants_.end() ? length->second : unsized_descriptor_count);
      }
      case Op::OpTypeRuntimeArray: return array_of(operands, unsized_descriptor_count);
      case Op::OpTypeStruct: return structure(operands);
      case Op::OpTypeSampler: return TypeSummary{.descriptor = VK_DESCRIPTOR_TYPE_SAMPLER};
      case Op::OpTypeAccelerationStructureKHR:
        return TypeSummary{.descriptor = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR};
      case Op::OpTypeImage:
        summary.slot.scalar = type(operands[1]).slot.scalar;
        summary.descriptor = image_descriptor(static_cast<spv::Dim>(operands[2]), operands[6] == 2);
        return summary;
      case Op::OpTypeSampledImage:
        summary = type(operands[1]);
        if (summary.descriptor == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE) {
          summary.descriptor = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        }
        return summary;
      default: return std::nullopt;
    }
  }

  TypeSummary array_of(Operands operands, uint64_t length) const {
    TypeSummary summary = type(operands[1]);
    summary.is_array = true;
    summary.inner_elements = summary.elements;
    summary.elements = std::min<uint64_t>(summary.elements * length, UINT32_MAX);
    summary.bytes = decoration(operands[0], Decoration::ArrayStride).value_or(0) * length;
    return summary;
  }

  TypeSummary structure(Operands operands) const {
    TypeSummary summary;
    const uint32_t id = operands[0];
    summary.structure = id;
    summary.members = operands.words.subspan(1);
    if (decoration(id, Decoration::BufferBlock)) summary.descriptor = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    for (uint32_t index = 0; index + 1 < operands.words.size(); ++index) {
      const TypeSummary& member = type(operands[index + 1]);
      uint64_t bytes = member.bytes;
      if (member.columns > 0 && !member.is_array) {
        const uint64_t strides = decoration(id, Decoration::RowMajor, index) ? member.slot.components : member.columns;
        bytes = strides * decoration(id, Decoration::MatrixStride, index).value_or(0);
      }
      summary.bytes = std::max(summary.bytes, decoration(id, Decoration::Offset, index).value_or(0) + bytes);
    }
    return summary;
  }

  void add_variable(uint32_t id, StorageClass storage, uint32_t pointer) {
    const auto pointee = [&]() -> const TypeSummary& { return type(pointees_[pointer]); };
    switch (storage) {
      case StorageClass::PushConstant:
        result_.push_constant_bytes = std::max<uint64_t>(result_.push_constant_bytes,
                                                         (std::min<uint64_t>(pointee().bytes, INT32_MAX) + 3) / 4 * 4);
        return;
      case StorageClass::StorageBuffer: return add_descriptor(id, pointee(), VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
      case StorageClass::Uniform:
        return add_descriptor(id, pointee(), pointee().descriptor.value_or(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER));
      case StorageClass::UniformConstant:
        if (!pointee().descriptor) throw Error("uniform %{} is outside a block, which Vulkan does not allow", id);
        return add_descriptor(id, pointee(), *pointee().descriptor);
      case StorageClass::Input:
      case StorageClass::Output: return add_interface_variable(id, pointee(), storage == StorageClass::Input);
      default: return;
    }
  }

  void add_descriptor(uint32_t id, const TypeSummary& summary, VkDescriptorType kind) {
    result_.descriptors.push_back({decoration(id, Decoration::DescriptorSet).value_or(0),
                                   decoration(id, Decoration::Binding).value_or(0), kind,
                                   static_cast<uint32_t>(summary.elements)});
    if (const auto index = decoration(id, Decoration::InputAttachmentIndex)) {
      occupy(result_.input_attachments, *index, summary, 0);
    }
  }

  // A built-in is a variable, or a member of a block.
  bool is_view_index(uint32_t id, const TypeSummary& summary) const {
    constexpr auto view_index = static_cast<uint32_t>(spv::BuiltIn::ViewIndex);
    for (uint32_t member = 0; member < summary.members.size(); ++member) {
      if (decoration(summary.structure, Decoration::BuiltIn, member) == view_index) return true;
    }
    return decoration(id, Decoration::BuiltIn) == view_index;
  }

  void add_interface_variable(uint32_t id, const TypeSummary& summary, bool is_input) {
    if (is_view_index(id, summary)) {
      for (size_t i = 0; i < interfaces_.size(); ++i)
        result_.entry_points[i].reads_view_index |= std::ranges::count(interfaces_[i].variables, id) > 0;
    }
    std::optional<uint32_t> location = decoration(id, Decoration::Location);
    if (!location) location = decoration(summary.structure, Decoration::Location, 0);
    if (!location) return;
    for (size_t i = 0; i < interfaces_.size(); ++i) {
      EntryPoint& entry = result_.entry_points[i];
      constexpr VkFlags tessellation =
          VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
      const VkFlags arrayed =
          is_input ? tessellation | VK_SHADER_STAGE_GEOMETRY_BIT : VkFlags{VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT};
      const VkFlags plain = VK_SHADER_STAGE_FRAGMENT_BIT | (is_input ? VK_SHADER_STAGE_VERTEX_BIT : 0);
      if ((entry.stage & (arrayed | plain)) == 0 || std::ranges::count(interfaces_[i].variables, id) == 0) continue;
      const bool of_patch = (entry.stage & tessellation) != 0 &&
                            (decoration(id, Decoration::Patch) || decoration(summary.structure, Decoration::Patch, 0));
      TypeSummary each = summary;
      if ((entry.stage & arrayed) != 0 && !of_patch) each.elements = summary.inner_elements;
      place(of_patch   ? entry.patch_varyings
            : is_input ? entry.inputs
                       : entry.outputs,
            *location, each, decoration(id, Decoration::Component).value_or(0));
      entry.has_second_source |= decoration(id, Decoration::Index) == 1u;
    }
  }

  // These two return the location that follows.
  uint32_t place(std::map<uint32_t, Slot>& slots, uint32_t next, const TypeSummary& summary, uint32_t component,
                 unsigned depth = 0) const {
    if (summary.members.empty()) return occupy(slots, next, summary, component);
    if (depth > deepest_interface) throw Error("an input is nested deeper than the limit of {}", deepest_interface);
    for (uint64_t element = 0; element < std::max<uint64_t>(summary.elements, 1); ++element) {
      for (uint32_t index = 0; index < summary.members.size(); ++index) {
        // Only the members of a block can have locations of their own.
        if (depth == 0 && element == 0)
          next = decoration(summary.structure, Decoration::Location, index).value_or(next);
        next = place(slots, next, type(summary.members[index]),
                     decoration(summary.structure, Decoration::Component, index).value_or(0), depth + 1);
      }
    }
    return next;
  }

  static uint32_t occupy(std::map<uint32_t, Slot>& slots, uint32_t first, const TypeSummary& summary,
                         uint32_t component) {
    Slot slot = summary.slot;
    slot.components += slot.bits == 64 ? component / 2 : component;
    if (slot.components < 1 || slot.components > 4)
      throw Error("location {} has {} components", first, slot.components);
    const uint64_t step = slot.bits == 64 && slot.components > 2 ? 2 : 1;
    const uint64_t count = std::max<uint64_t>(summary.elements, 1) * std::clamp(summary.columns, 1u, 4u);
    if (first + count * step > most_locations) throw Error("a location is above the limit of {}", most_locations - 1);
    for (uint32_t i = 0; i < count; ++i) {
      Slot& taken = slots.try_emplace(first + i * step, slot).first->second;
      taken.components = std::max(taken.components, slot.components);
    }
    return first + count * step;
  }

  Reflection result_;
  std::vector<Interface> interfaces_;  // of each entry point
  std::map<std::tuple<uint32_t, uint32_t, Decoration>, uint32_t> decorations_;
  std::map<uint32_t, uint32_t> constants_;
  std::map<uint32_t, uint32_t> pointees_;
  std::map<uint32_t, TypeSummary> types_;
};

}  // namespace

Reflection reflect(std::span<const uint32_t> code) {
  if (!has_spirv_header(code)) throw Error("not SPIR-V");
  Reflector reflector;
  bool has_function = false;
  const bool is_whole = walk_spirv(code, [&](uint32_t opcode, std::span<const uint32_t> operands) {
    reflector.visit(Op{opcode}, {operands});
    has_function |= Op{opcode} == Op::OpFunctionEnd;
  });
  if (!is_whole || !has_function) throw Error("the SPIR-V is cut short or corrupt");
  return reflector.finish();
}

}  // namespace fossilstat::pack
