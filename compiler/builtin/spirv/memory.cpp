// Loads and stores.
#include <algorithm>
#include <bit>

#include "compiler/builtin/lower/front_ops.h"
#include "compiler/builtin/spirv/additions.h"
#include "compiler/builtin/spirv/heaps.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

constexpr uint32_t widest_access = 16;

// Leaves of one width that lie side by side, and go in one access.
struct LeafRun {
  uint32_t count = 1;
  ir::Type type;
  ir::Attributes attributes;
};

bool is_constant_space(Space space) { return space == Space::PushConstants || space == Space::Heap; }

uint32_t alignment_at(const Pointer& pointer, uint32_t offset, uint32_t promised) {
  if (promised != 0) return 1U << std::countr_zero(promised | offset | widest_access);
  // A buffer may be bound at any dword, and shared variables have addresses of our choosing.
  const uint32_t base = pointer.space == Space::Shared ? widest_access : 4;
  return 1U << std::countr_zero(base | pointer.stride | (pointer.offset + offset));
}

LeafRun next_run(const Pointer& pointer, std::span<const Leaf> leaves, uint32_t promised) {
  const Leaf first = leaves[0];
  const uint32_t size = first.bytes();
  const uint32_t alignment = std::max(alignment_at(pointer, first.offset, promised), std::min(size, 4U));
  uint32_t count = 1;
  while (count < leaves.size() && (count + 1) * size <= widest_access && leaves[count].type == first.type &&
         leaves[count].offset == first.offset + count * size) {
    ++count;
  }
  // Push constants go leaf by leaf, so that each can become an argument by itself.
  if (is_constant_space(pointer.space) || alignment < 4 || count * size < 4) count = 1;
  if (count > 1) count = count * size / 4 * 4 / size;

  uint8_t flags = pointer.flags;
  if ((flags & (ir::flag::coherent | ir::flag::aliased)) != 0) flags &= ~(ir::flag::reorder | ir::flag::aliased);
  if (pointer.space == Space::Shared) flags &= ir::flag::coherent;
  return {count,
          count * size < 4 ? first.type : ir::dwords(count * size / 4),
          {pointer.offset + first.offset, alignment, flags}};
}

// Scalar loads move whole dwords.
Value load_constant(Context& c, const Pointer& pointer, uint32_t offset, ir::Type type) {
  const bool is_pushed = pointer.space == Space::PushConstants;
  if (is_pushed && offset >= max_push_constant_bytes)
    throw Unsupported("more than {} bytes of push constants", max_push_constant_bytes);
  const Value base = lower::widen_pointer(
      c.b, is_pushed ? c.b.argument({ArgumentKind::PushConstants}) : heap_pointer(c, pointer.descriptor));
  const Value dynamic = pointer.dynamic == no_value ? c.b.u32(0) : pointer.dynamic;
  if (type.bits == 32) return c.b.emit(Op::LoadConstant, type, {base, dynamic}, {.imm = offset});
  const Value byte = c.op(Op::IAdd, dynamic, c.b.u32(offset));
  const Value word = c.b.emit(Op::LoadConstant, ir::b32, {base, c.op(Op::And, byte, c.b.u32(~3U))});
  return c.resize(c.shift(Op::UShr, word, c.shift_by(Op::Shl, c.op(Op::And, byte, c.b.u32(3)), 3)), type);
}

Value load_run(Context& c, const Pointer& pointer, const LeafRun& run) {
  if (is_constant_space(pointer.space)) return load_constant(c, pointer, run.attributes.imm, run.type);
  const Op op = pointer.space == Space::Buffer   ? Op::LoadBuffer
                : pointer.space == Space::Global ? Op::LoadGlobal
                                                 : Op::LoadShared;
  return c.b.emit(op, run.type, address_operands(c, pointer), run.attributes);
}

void load_bytes(Context& c, const Pointer& pointer, std::span<const Leaf> leaves, uint32_t promised,
                std::vector<Value>& values) {
  while (!leaves.empty()) {
    const LeafRun run = next_run(pointer, leaves, promised);
    const Value loaded = load_run(c, pointer, run);
    Components parts;
    for (uint32_t i = 0; i < run.type.count; ++i) parts.push_back(c.b.extract(loaded, i));
    if (leaves[0].type == ir::b1) {
      parts = parts.map([&](Value word) { return c.op(Op::INe, word, c.b.u32(0)); });
    } else {
      parts = c.reinterpret(parts, leaves[0].type);
    }
    values.insert(values.end(), parts.begin(), parts.end());
    leaves = leaves.subspan(run.count);
  }
}

void store_bytes(Context& c, const Pointer& pointer, std::span<const Leaf> leaves, Values values, uint32_t promised) {
  const Op op = pointer.space == Space::Buffer   ? Op::StoreBuffer
                : pointer.space == Space::Global ? Op::StoreGlobal
                                                 : Op::StoreShared;
  for (size_t done = 0; done < leaves.size();) {
    LeafRun run = next_run(pointer, leaves.subspan(done), promised);
    run.attributes.flags &= ~(ir::flag::reorder | ir::flag::uncached);
    Components parts(values.subspan(done, run.count));
    if (leaves[done].type == ir::b1)
      parts = parts.map([&](Value truth) { return c.select(truth, c.b.u32(1), c.b.u32(0)); });
    Components operands = address_operands(c, pointer);
    operands.push_back(c.b.vec(c.reinterpret(parts, ir::scalar(run.type.bits))));
    c.b.emit(op, ir::no_type, operands, run.attributes);
    done += run.count;
  }
}

uint32_t leaf_variable(Context& c, uint32_t leaf, ir::Type type) {
  if (c.leaf_variables[leaf] == no_value) c.leaf_variables[leaf] = c.b.add_variable(type);
  return c.leaf_variables[leaf];
}

Value access_indexed(Context& c, const Pointer& pointer, uint32_t leaf, ir::Type type, Value stored = no_value) {
  Components operands;
  if (stored != no_value) operands.push_back(stored);
  if (pointer.dynamic != no_value) operands.append({{pointer.dynamic, c.b.u32(pointer.begin), c.b.u32(pointer.end)}});
  return c.b.emit(stored == no_value ? Op::LoadLocal : Op::StoreLocal, type, operands, {leaf, pointer.stride});
}

// The Memory Operands that start at `word`, which it moves past them. Returns the alignment.
uint32_t read_memory_operands(Instruction in, uint32_t& word, Pointer& pointer) {
  if (word >= in.size()) return 0;
  const uint32_t mask = in[word++];
  constexpr uint32_t scoped =
      uint32_t{spv::MemoryAccessMakePointerAvailableMask} | spv::MemoryAccessMakePointerVisibleMask;
  // Shared memory has no cache to bypass, and its barriers order all of it.
  const uint32_t seen_by_others = pointer.space == Space::Shared ? 0 : scoped | spv::MemoryAccessNonPrivatePointerMask;
  if ((mask & (seen_by_others | spv::MemoryAccessVolatileMask)) != 0) pointer.flags |= ir::flag::coherent;
  const uint32_t alignment = (mask & spv::MemoryAccessAlignedMask) != 0 ? in[word++] : 0;
  word += std::popcount(mask & scoped);
  return alignment;
}

void translate_load(Context& c, Instruction in) {
  Pointer pointer = as_resource(pointer_to(c, in[3], c.type(in[1])));
  if (pointer.space == Space::Resource) return c.define(in, pointer);
  if (pointer.type->is_handle()) throw Unsupported("an image or sampler held in a variable");
  uint32_t word = 4;
  const uint32_t alignment = read_memory_operands(in, word, pointer);
  c.define(in, load(c, pointer, alignment));
}

void translate_store(Context& c, Instruction in) {
  Pointer pointer = pointer_to(c, in[1], c.type_of(in[2]));
  uint32_t word = 3;
  const uint32_t alignment = read_memory_operands(in, word, pointer);
  store(c, pointer, c.leaves(in[2]), alignment);
}

void translate_copy_memory(Context& c, Instruction in) {
  Pointer target = pointer_to(c, in[1], *c.pointer(in[2]).type);
  Pointer source = pointer_to(c, in[2], *target.type);
  uint32_t word = 3;
  const uint32_t target_alignment = read_memory_operands(in, word, target);
  if (word >= in.size()) word = 3;  // One set of operands stands for both.
  const uint32_t source_alignment = read_memory_operands(in, word, source);
  store(c, target, load(c, source, source_alignment), target_alignment);
}

Value array_length(Context& c, Instruction in) {
  const bool is_untyped = in.opcode() == newer::op_untyped_array_length;
  const Pointer block = is_untyped ? retyped(c.pointer(in[4]), c.type(in[3])) : c.pointer(in[3]);
  const uint32_t member = in[is_untyped ? 5 : 4];
  require(block.space == Space::Buffer && block.type->kind == Kind::Struct && member < block.type->length,
          "OpArrayLength needs a buffer's member");
  const Member& array = block.type->members[member];
  require(array.type->stride != 0, "a runtime array has no stride");
  const Value start = c.b.u32(block.offset + array.offset);
  const Value bytes = c.op(Op::ISub, c.op(Op::UMax, load_descriptor_word(c, block, 2), start), start);
  return c.op(Op::UDiv, bytes, c.b.u32(array.type->stride));
}

// Any other bitcast works on the leaves of its operand.
bool cast_pointer(Context& c, Instruction in) {
  const Type& result = c.type(in[1]);
  if (result.kind != Kind::Pointer || result.storage == spv::StorageClassPhysicalStorageBuffer) return false;
  require(result.element != nullptr, "a pointer's type is incomplete");
  c.define(in, result.is_untyped_pointer() ? c.pointer(in[3]) : retyped(c.pointer(in[3]), *result.element));
  return true;
}

Value compare_pointers(Context& c, Instruction in) {
  const Components left = pointer_leaves(c, c.pointer(in[3]));
  const Components right = pointer_leaves(c, c.pointer(in[4]));
  const uint32_t last = left.size() - 1;
  if (in.opcode() == spv::OpPtrDiff) {
    const Type& result = c.type(in[1]);
    require(result.kind == Kind::Int, "a result does not match its type");
    const Value bytes = c.op(Op::ISub, left[last], right[last]);
    return c.resize(c.op(Op::IDiv, bytes, c.whole(bytes, c.type_of(in[3]).stride)), result.leaf_type(), true);
  }
  const Value equal = c.op(Op::And, c.op(Op::IEq, left[0], right[0]), c.op(Op::IEq, left[last], right[last]));
  return in.opcode() == spv::OpPtrEqual ? equal : c.op(Op::Not, equal);
}

}  // namespace

Components address_operands(Context& c, const Pointer& pointer) {
  const Value dynamic = pointer.dynamic == no_value ? c.b.u32(0) : pointer.dynamic;
  if (pointer.is_mapped) return {c.op(Op::IAdd, mapped_address(c, pointer.descriptor), c.resize(dynamic, ir::b64))};
  if (pointer.space != Space::Buffer) return {dynamic};
  return {load_descriptor(c, pointer.descriptor, DescriptorPart::Buffer), dynamic};
}

std::vector<Value> load(Context& c, const Pointer& pointer, uint32_t alignment) {
  require(pointer.space < Space::Resource, "a load's pointer is to an image");
  const std::vector<Leaf> leaves = leaves_of(c, *pointer.type, pointer.matrix);
  if (pointer.space == Space::GroupInput || pointer.space == Space::GroupOutput) return load_varyings(c, pointer);
  std::vector<Value> values;
  values.reserve(leaves.size());
  if (pointer.space > Space::Input) {
    load_bytes(c, pointer, leaves, alignment, values);
    return values;
  }
  for (uint32_t i = 0; i < leaves.size(); ++i) {
    switch (pointer.space) {
      case Space::Registers: values.push_back(c.b.get(leaf_variable(c, pointer.offset + i, leaves[i].type))); break;
      case Space::Indexed: values.push_back(access_indexed(c, pointer, pointer.offset + i, leaves[i].type)); break;
      default: values.push_back(load_input(c, pointer, i));
    }
  }
  return values;
}

void store(Context& c, const Pointer& pointer, Values values, uint32_t alignment) {
  require(pointer.space < Space::Resource && pointer.space != Space::Input && pointer.space != Space::GroupInput &&
              !is_constant_space(pointer.space),
          "a store's pointer is to what cannot be written");
  const std::vector<Leaf> leaves = leaves_of(c, *pointer.type, pointer.matrix);
  require(std::ranges::equal(leaves, values, [&](Leaf leaf, Value value) { return leaf.type == c.b.type(value); }),
          "a stored value does not match its pointer");
  if (pointer.space == Space::GroupOutput) return store_varyings(c, pointer, values);
  if (pointer.space > Space::Input) return store_bytes(c, pointer, leaves, values, alignment);
  for (uint32_t i = 0; i < leaves.size(); ++i) {
    if (pointer.space == Space::Registers) {
      c.b.set(leaf_variable(c, pointer.offset + i, leaves[i].type), values[i]);
    } else {
      access_indexed(c, pointer, pointer.offset + i, ir::no_type, values[i]);
    }
  }
}

bool translate_memory(Context& c, Instruction in) {
  switch (in.opcode()) {
    case newer::op_untyped_variable:
    case spv::OpVariable: declare_variable(c, in); break;
    case spv::OpLoad: translate_load(c, in); break;
    case spv::OpStore: translate_store(c, in); break;
    case spv::OpCopyMemory: translate_copy_memory(c, in); break;
    case newer::op_untyped_access_chain:
    case newer::op_untyped_in_bounds_access_chain:
    case newer::op_untyped_ptr_access_chain:
    case newer::op_untyped_in_bounds_ptr_access_chain:
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain: c.define(in, access_chain(c, in)); break;
    case newer::op_buffer_pointer: c.define(in, buffer_in_heap(c, in)); break;
    case spv::OpBitcast: return cast_pointer(c, in);
    case newer::op_untyped_array_length:
    case spv::OpArrayLength: c.define(in, array_length(c, in)); break;
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
    case spv::OpPtrDiff: c.define(in, compare_pointers(c, in)); break;
    default: return false;
  }
  return true;
}

}  // namespace fossilstat::builtin::spirv
