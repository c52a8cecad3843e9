#include "compiler/builtin/spirv/pointer.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "compiler/builtin/spirv/additions.h"
#include "compiler/builtin/spirv/context.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

Value sum_of_offsets(Context& c, Value sum, Value term, bool may_be_negative) {
  if (sum == no_value) return term;
  return c.b.emit(Op::IAdd, ir::b32, {sum, term}, {.flags = may_be_negative ? uint8_t{0} : ir::flag::no_wrap});
}

// An index within an array is not negative; one that steps from element to element, `is_step`, may be.
void advance(Context& c, Pointer& pointer, Value index, uint32_t stride, bool is_step = false) {
  const bool is_wide = pointer.has_address();
  index = c.resize(index, is_wide ? ir::b64 : ir::b32, is_step);
  const std::optional<uint64_t> known = c.b.as_constant(index);
  if (known && !is_step && *known < Type::huge && *known * stride + pointer.offset < Type::huge) {
    pointer.offset += *known * stride;
    return;
  }
  const Value term = c.op(Op::IMul, index, c.whole(index, stride));
  pointer.dynamic = is_wide ? c.op(Op::IAdd, pointer.dynamic, term) : sum_of_offsets(c, pointer.dynamic, term, is_step);
  pointer.stride = std::gcd(pointer.stride, stride);
}

void index_descriptors(Context& c, Pointer& pointer, Value index) {
  uint32_t descriptors_each = 1;
  for (const Type* inner = pointer.type->element; inner->kind == Kind::Array; inner = inner->element) {
    descriptors_each *= inner->length;
  }
  const Value term = c.op(Op::IMul, c.resize(index, ir::b32), c.b.u32(descriptors_each));
  if (const std::optional<uint64_t> known = c.b.as_constant(term)) {
    pointer.descriptor.element += *known;
  } else {
    pointer.descriptor.index = sum_of_offsets(c, pointer.descriptor.index, term, false);
  }
  pointer.sampler = pointer.descriptor;
}

void index_leaves(Context& c, Pointer& pointer, Value index) {
  const Type& type = *pointer.type;
  require(type.length != 0, "a variable holds a runtime array");
  if (const std::optional<uint64_t> known = c.b.as_constant(index)) {
    // An index beyond the array is valid until it is used, and then any element will do.
    pointer.offset += std::min<uint64_t>(*known, type.length - 1) * type.element->leaves;
    return;
  }
  require(pointer.space != Space::Registers, "a pointer is used before the block that makes it");
  if (pointer.dynamic == no_value) {
    pointer.begin = pointer.offset;
    pointer.end = pointer.offset + type.leaves;
  }
  const bool is_varying = pointer.space == Space::GroupInput || pointer.space == Space::GroupOutput;
  advance(c, pointer, index, is_varying ? slots_between_elements(c, pointer) : type.element->leaves);
}

void enter_member(Pointer& pointer, uint64_t index) {
  require(index < pointer.type->length, "a structure has no such member");
  const Member& member = pointer.type->members[index];
  pointer.offset += pointer.space <= Space::Input ? member.first_leaf : member.offset;
  pointer.matrix = member.matrix;
  pointer.flags |= access_flags(member.decorations);
  pointer.type = member.type;
  pointer.picks_descriptor = false;
}

void enter_element(Context& c, Pointer& pointer, Value index) {
  const Type& type = *pointer.type;
  require(type.kind == Kind::Array || type.kind == Kind::Matrix || type.kind == Kind::Vector,
          "an access chain goes into a scalar");
  if (pointer.picks_descriptor) {
    index_descriptors(c, pointer, index);
  } else if (std::exchange(pointer.picks_vertex, false)) {
    pointer.vertex = c.resize(index, ir::b32);
  } else if (pointer.space <= Space::Input) {
    index_leaves(c, pointer, index);
  } else if (type.kind == Kind::Array) {
    advance(c, pointer, index, type.stride);
  } else {
    advance(c, pointer, index,
            type.kind == Kind::Matrix ? column_stride(type, pointer.matrix) : component_stride(type, pointer.matrix));
  }
  pointer.type = type.element;
}

// The Element operand of OpPtrAccessChain.
void step_over(Context& c, Pointer& pointer, Value element, uint32_t stride) {
  if (c.b.as_constant(element) == 0) return;
  if (pointer.picks_descriptor || pointer.space < Space::Shared || pointer.space > Space::Global) {
    throw Unsupported("OpPtrAccessChain outside a buffer or shared memory");
  }
  // The step may go back into what the constant offset has covered.
  if (!pointer.has_address()) {
    pointer.dynamic = sum_of_offsets(c, pointer.dynamic, c.b.u32(pointer.offset), false);
    pointer.stride = std::gcd(pointer.stride, std::exchange(pointer.offset, 0));
  }
  advance(c, pointer, element, stride, true);
}

}  // namespace

uint8_t access_flags(DecorationSet decorations) {
  if (decorations.has(spv::DecorationCoherent) || decorations.has(spv::DecorationVolatile)) return ir::flag::coherent;
  if (decorations.has(spv::DecorationAliased)) return ir::flag::aliased;
  return decorations.has(spv::DecorationNonWritable) ? ir::flag::reorder : 0;
}

bool is_uniform_buffer(uint32_t storage, const Type& block) {
  if (block.kind == Kind::Array) return is_uniform_buffer(storage, *block.element);
  return storage == spv::StorageClassUniform && !block.decorations.has(spv::DecorationBufferBlock);
}

Pointer retyped(Pointer pointer, const Type& type) {
  if (pointer.type == &type) return pointer;
  if (pointer.space < Space::Shared) throw Unsupported("an untyped pointer to a variable that has no explicit layout");
  // An array in a single block is its contents.
  if (pointer.type->kind != Kind::Array) pointer.picks_descriptor = false;
  pointer.type = &type;
  pointer.matrix = {};
  return pointer;
}

Pointer pointer_to(Context& c, Id id, const Type& accessed) {
  return c.type_of(id).is_untyped_pointer() ? retyped(c.pointer(id), accessed) : c.pointer(id);
}

Pointer access_chain(Context& c, Instruction in) {
  const uint32_t opcode = in.opcode();
  const bool is_untyped = opcode >= newer::op_untyped_access_chain;
  uint32_t word = is_untyped ? 4 : 3;
  const Id base = in[word++];
  Pointer pointer = is_untyped ? retyped(c.pointer(base), c.type(in[3])) : c.pointer(base);
  if (opcode == spv::OpPtrAccessChain || opcode == spv::OpInBoundsPtrAccessChain ||
      opcode >= newer::op_untyped_ptr_access_chain) {
    const uint32_t stride = c.type_of(base).stride;
    step_over(c, pointer, c.integers(in[word++])[0], stride != 0 ? stride : pointer.type->bytes);
  }
  for (const Id index : in.from(word)) {
    if (pointer.type->kind == Kind::Struct) {
      enter_member(pointer, c.constant(index));
      continue;
    }
    if (pointer.picks_descriptor && (c.indexes_by_lane || c.module.decorations(index).has(spv::DecorationNonUniform))) {
      pointer.flags |= ir::flag::non_uniform;
    }
    enter_element(c, pointer, c.integers(index)[0]);
  }
  return pointer;
}

Pointer element_of_handles(Context& c, Instruction in) {
  Pointer pointer = c.pointer(in[3]);
  require(pointer.space == Space::Resource, "a composite has no such part");
  for (const uint32_t index : in.from(4)) enter_element(c, pointer, c.b.u32(index));
  return pointer;
}

Components pointer_leaves(Context& c, const Pointer& pointer) {
  if (pointer.is_mapped) throw Unsupported("choosing between buffers that are mapped to addresses");
  const Value dynamic = pointer.dynamic == no_value ? c.b.u32(0) : pointer.dynamic;
  const Value offset = c.op(Op::IAdd, dynamic, c.whole(dynamic, pointer.offset));
  switch (pointer.space) {
    case Space::Global:
    case Space::Shared: return {offset};
    case Space::Buffer: return {descriptor_address(c, pointer.descriptor), offset};
    default: throw Unsupported("choosing between images, or pointers outside buffers and shared memory");
  }
}

Pointer pointer_from_leaves(Context& c, const Type& type, const Components& leaves) {
  require(type.element != nullptr, "a pointer's type is incomplete");
  Pointer pointer{.type = type.element, .dynamic = leaves[leaves.size() - 1], .stride = 1};
  if (type.storage != spv::StorageClassStorageBuffer) {
    pointer.space = type.storage == spv::StorageClassWorkgroup ? Space::Shared : Space::Global;
    return pointer;
  }
  pointer.space = Space::Buffer;
  pointer.descriptor = {.set = Descriptor::by_address, .index = leaves[0]};
  if (c.pointers_cross_buffers) pointer.flags = ir::flag::non_uniform;
  return pointer;
}

}  // namespace fossilstat::builtin::spirv
