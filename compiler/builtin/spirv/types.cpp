#include "compiler/builtin/spirv/types.h"

#include <algorithm>

#include "compiler/builtin/spirv/additions.h"
#include "compiler/builtin/spirv/context.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

uint32_t saturated(uint64_t count) { return std::min<uint64_t>(count, Type::huge); }
uint32_t aligned_up(uint32_t offset, uint32_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

Type scalar_type(Kind kind, uint32_t bits, bool is_signed) {
  const bool is_usual = bits == 16 || bits == 32 || bits == 64 || (bits == 8 && kind == Kind::Int);
  require(is_usual || kind == Kind::Bool, "a number has an unknown width");
  const uint32_t bytes = kind == Kind::Bool ? 4 : bits / 8;
  return {.kind = kind,
          .scalar = kind,
          .bits = static_cast<uint8_t>(bits),
          .is_signed = is_signed,
          .leaves = 1,
          .bytes = bytes,
          .alignment = bytes};
}

Type repeated_type(Kind kind, const Type& element, uint32_t length, std::optional<uint32_t> stride = {}) {
  Type type{.kind = kind, .length = length, .depth = element.depth + 1, .element = &element};
  type.leaves = saturated(uint64_t{element.leaves} * length);
  type.stride = stride.value_or(element.bytes);
  type.bytes = saturated(uint64_t{type.stride} * length);
  type.alignment = element.alignment;
  if (kind != Kind::Array) {
    require(length >= 2 && length <= 4, "a vector or matrix has an unknown length");
    require(kind == Kind::Vector ? element.is_scalar() : element.kind == Kind::Vector,
            "a vector or matrix has the wrong parts");
    type.scalar = element.scalar;
    type.bits = element.bits;
    type.is_signed = element.is_signed;
  }
  return type;
}

void decorate_member(Context& c, Member& member, Decoration decoration) {
  if (decoration.kind == newer::decoration_offset_id)
    decoration = {decoration.member, spv::DecorationOffset, saturated(c.constant(decoration.literal))};
  member.decorations.add(decoration.kind);
  switch (decoration.kind) {
    case spv::DecorationOffset: member.offset = saturated(decoration.literal); break;
    case spv::DecorationMatrixStride: member.matrix.stride = saturated(decoration.literal); break;
    case spv::DecorationRowMajor: member.matrix.row_major = true; break;
    case spv::DecorationLocation: member.location = decoration.literal; break;
    case spv::DecorationComponent: member.component = decoration.literal; break;
    case spv::DecorationStream: member.stream = decoration.literal; break;
    case spv::DecorationXfbBuffer: member.stream_buffer = decoration.literal; break;
    case spv::DecorationXfbStride: member.stream_stride = decoration.literal; break;
    case spv::DecorationBuiltIn: member.built_in = decoration.literal; break;
    default: break;
  }
}

uint64_t member_bytes(const Member& member) {
  const Type& type = *member.type;
  if (type.kind != Kind::Matrix || member.matrix.stride == 0) return type.bytes;
  return uint64_t{member.matrix.stride} * (member.matrix.row_major ? type.element->length : type.length);
}

Type struct_type(Context& c, Instruction in) {
  Type type{.kind = Kind::Struct};
  for (const Id member : in.from(2)) type.members.push_back({.type = &c.type(member)});
  type.length = type.members.size();
  for (const Decoration& decoration : c.module.all_decorations(in[1])) {
    if (decoration.member < type.length) decorate_member(c, type.members[decoration.member], decoration);
  }
  for (Member& member : type.members) {
    if (!member.decorations.has(spv::DecorationOffset)) {
      member.offset = aligned_up(type.bytes, member.type->alignment);
      member.matrix = {};
    }
    member.first_leaf = type.leaves;
    type.leaves = saturated(uint64_t{type.leaves} + member.type->leaves);
    type.bytes = std::max(type.bytes, saturated(member.offset + member_bytes(member)));
    type.alignment = std::max(type.alignment, member.type->alignment);
    type.depth = std::max(type.depth, member.type->depth + 1);
  }
  type.bytes = aligned_up(type.bytes, type.alignment);
  return type;
}

// A pointer that may be chosen at run time has leaves: see pointer_leaves().
Type pointer_type(uint32_t storage) {
  Type type{.kind = Kind::Pointer, .bits = 32, .storage = storage};
  if (storage == spv::StorageClassPhysicalStorageBuffer) type.bits = 64;
  if (storage == spv::StorageClassPhysicalStorageBuffer || storage == spv::StorageClassWorkgroup) type.leaves = 1;
  if (storage == spv::StorageClassStorageBuffer) type.leaves = 2;
  type.alignment = type.bits / 8;
  type.bytes = type.leaves * type.alignment;
  return type;
}

void define_pointer_type(Context& c, Instruction in) {
  static const Type untyped;
  const Type& pointee = in.opcode() == spv::OpTypePointer ? c.type(in[3]) : untyped;
  Type& type = c.define_type(in[1], pointer_type(in[2]));
  type.element = &pointee;
  type.stride = c.module.literal(in[1], spv::DecorationArrayStride).value_or(pointee.bytes);
}

Type array_type(Context& c, Instruction in) {
  uint64_t length = 0;
  if (in.opcode() == spv::OpTypeArray) {
    length = c.constant(in[3]);
    require(length != 0 && length <= UINT32_MAX, "an array's length is out of range");
  }
  std::optional<uint32_t> stride = c.module.literal(in[1], spv::DecorationArrayStride);
  for (const Decoration& decoration : c.module.all_decorations(in[1])) {
    if (decoration.kind == newer::decoration_array_stride_id) stride = saturated(c.constant(decoration.literal));
  }
  return repeated_type(Kind::Array, c.type(in[2]), length, stride);
}

// In a heap it takes the room of its descriptor.
Type handle_type(Kind kind, uint32_t bytes, ImageShape image = {}) {
  return {.kind = kind, .bytes = bytes, .alignment = bytes, .image = image};
}

std::optional<Type> read_type(Context& c, Instruction in) {
  switch (in.opcode()) {
    case spv::OpTypeVoid:
    case spv::OpTypeFunction: return Type{};
    case spv::OpTypeBool: return scalar_type(Kind::Bool, 1, false);
    case spv::OpTypeInt: return scalar_type(Kind::Int, in[2], in[3] != 0);
    case spv::OpTypeFloat: return scalar_type(Kind::Float, in[2], true);
    case spv::OpTypeVector: return repeated_type(Kind::Vector, c.type(in[2]), in[3]);
    case spv::OpTypeMatrix: return repeated_type(Kind::Matrix, c.type(in[2]), in[3]);
    case spv::OpTypeArray:
    case spv::OpTypeRuntimeArray: return array_type(c, in);
    case spv::OpTypeStruct: return struct_type(c, in);
    case spv::OpTypeForwardPointer: {
      const Instruction pointer = c.module.definition(in[1]);
      require((pointer.opcode() == spv::OpTypePointer || pointer.opcode() == newer::op_type_untyped_pointer) &&
                  pointer[2] == in[2],
              "a forward pointer does not match its definition");
      return pointer_type(in[2]);
    }
    case spv::OpTypeImage:
      return handle_type(Kind::Image, image_descriptor_bytes, {in[3], in[5] != 0, in[6] != 0, in[8], in[7] == 1});
    case spv::OpTypeSampler: return handle_type(Kind::Sampler, sampler_descriptor_bytes);
    case newer::op_type_buffer: return handle_type(Kind::Buffer, buffer_descriptor_bytes);
    case spv::OpTypeSampledImage: return Type{.kind = Kind::SampledImage, .image = c.type(in[2]).image};
    default: return std::nullopt;
  }
}

void append_leaves(Context& c, const Type& type, uint32_t offset, MatrixLayout layout, std::vector<Leaf>& leaves) {
  c.spend(1);
  if (type.leaves == 0) return;
  switch (type.kind) {
    case Kind::Struct:
      for (const Member& member : type.members)
        append_leaves(c, *member.type, offset + member.offset, member.matrix, leaves);
      break;
    case Kind::Array:
    case Kind::Matrix: {
      const uint32_t stride = type.kind == Kind::Array ? type.stride : column_stride(type, layout);
      for (uint32_t i = 0; i < type.length; ++i) append_leaves(c, *type.element, offset + i * stride, layout, leaves);
      break;
    }
    default:
      for (uint32_t i = 0; i < type.leaves; ++i)
        leaves.push_back({offset + i * component_stride(type, layout), type.leaf_type()});
  }
}

}  // namespace

bool translate_type(Context& c, Instruction in) {
  if (in.opcode() == spv::OpTypePointer || in.opcode() == newer::op_type_untyped_pointer) {
    define_pointer_type(c, in);
    return true;
  }
  std::optional<Type> type = read_type(c, in);
  if (!type) return false;
  if (type->depth > max_type_depth) throw CompileError("types are nested more than {} deep", max_type_depth);
  type->decorations = c.module.decorations(in[1]);
  c.define_type(in[1], std::move(*type));
  return true;
}

uint32_t column_stride(const Type& matrix, MatrixLayout layout) {
  if (layout.stride == 0) return matrix.stride;
  return layout.row_major ? matrix.alignment : layout.stride;
}

uint32_t component_stride(const Type& vector, MatrixLayout layout) {
  return layout.row_major && layout.stride != 0 ? layout.stride : vector.alignment;
}

std::vector<Leaf> leaves_of(Context& c, const Type& type, MatrixLayout layout) {
  c.spend(type.leaves);
  std::vector<Leaf> leaves;
  leaves.reserve(type.leaves);
  append_leaves(c, type, 0, layout, leaves);
  return leaves;
}

}  // namespace fossilstat::builtin::spirv
