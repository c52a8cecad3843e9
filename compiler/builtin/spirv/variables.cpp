#include <algorithm>

#include "compiler/builtin/spirv/additions.h"
#include "compiler/builtin/spirv/heaps.h"
#include "compiler/builtin/spirv/names.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

// 0 if it has none. An untyped variable names its data's type first.
Id initializer_of(Instruction variable) {
  const uint32_t word = variable.opcode() == newer::op_untyped_variable ? 5 : 4;
  return word < variable.size() ? variable[word] : 0;
}

void place_local(Context& c, Instruction in, Pointer& pointer) {
  pointer.space = c.module.is_indexed(in[2]) ? Space::Indexed : Space::Registers;
  pointer.offset = c.add_local_leaves(pointer.type->leaves);
  if (initializer_of(in) != 0) store(c, pointer, c.leaves(initializer_of(in)));
}

void place_input(Context& c, Id variable, Pointer& pointer) {
  pointer.space = Space::Input;
  pointer.offset = c.interface.inputs.size();
  for (const InterfaceLeaf& leaf : describe_interface(c, variable, *pointer.type)) {
    c.interface.inputs.push_back(leaf);
    c.info.runs_per_sample |=
        leaf.decorations.has(spv::DecorationSample) ||
        (leaf.is_built_in() && (leaf.built_in == spv::BuiltInSampleId || leaf.built_in == spv::BuiltInSamplePosition));
  }
}

void declare_shared(Context& c, Instruction in, Pointer& pointer) {
  pointer.space = Space::Shared;
  pointer.is_unplaced = true;
  if (c.module.decorations(in[2]).has(spv::DecorationVolatile)) pointer.flags = ir::flag::coherent;
  if (initializer_of(in) == 0 || !declares_workgroup(c.info.stage)) return;
  place_shared(c, pointer);
  c.interface.zeroes_shared = true;
}

void place_descriptor(Context& c, Instruction in, Pointer& pointer) {
  const Id variable = in[2];
  if (const std::optional<Pointer> heap = heap_variable(c, variable, *pointer.type)) {
    pointer = *heap;
    return;
  }
  const DecorationSet decorations = c.module.decorations(variable);
  const bool is_uniform = is_uniform_buffer(in[3], *pointer.type);
  pointer.space = in[3] == spv::StorageClassUniformConstant ? Space::Resource : Space::Buffer;
  pointer.picks_descriptor = true;
  pointer.descriptor.set =
      std::min(c.module.literal(variable, spv::DecorationDescriptorSet).value_or(0), Descriptor::sampler_heap - 1);
  pointer.descriptor.binding = c.module.literal(variable, spv::DecorationBinding).value_or(0);
  pointer.descriptor.resource_type = resource_type_of(*pointer.type, is_uniform, decorations);
  pointer.sampler = pointer.descriptor;
  pointer.flags = is_uniform ? ir::flag::reorder : access_flags(decorations);
  follow_mapping(c, pointer);
}

}  // namespace

void declare_variable(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  require(type.kind == Kind::Pointer && type.element != nullptr, "a variable's type is no pointer");
  const bool names_data_type = in.opcode() == newer::op_untyped_variable && in.size() > 4;
  Pointer pointer{.type = names_data_type ? &c.type(in[4]) : type.element};
  const uint32_t storage = in[3];
  const bool is_interface = storage == spv::StorageClassInput || storage == spv::StorageClassOutput;
  const bool is_payload = storage == spv::StorageClassTaskPayloadWorkgroupEXT;
  if ((is_interface || is_payload) && !c.interface.is_listed[c.module.index_of(in[2])])
    return;  // another entry point's
  if (is_interface && place_varying(c, in, pointer)) return c.define(in, pointer);
  switch (storage) {
    case spv::StorageClassFunction:
    case spv::StorageClassPrivate: place_local(c, in, pointer); break;
    case spv::StorageClassOutput:
      place_local(c, in, pointer);
      c.interface.outputs.push_back({in[2], pointer, describe_interface(c, in[2], *pointer.type)});
      break;
    case spv::StorageClassInput: place_input(c, in[2], pointer); break;
    case spv::StorageClassWorkgroup: declare_shared(c, in, pointer); break;
    case spv::StorageClassTaskPayloadWorkgroupEXT: place_payload(c, pointer); break;
    case spv::StorageClassPushConstant: pointer.space = Space::PushConstants; break;
    case spv::StorageClassUniform:
    case spv::StorageClassStorageBuffer:
    case spv::StorageClassUniformConstant: place_descriptor(c, in, pointer); break;
    default: throw Unsupported("storage class {}", name_of(Named::StorageClass, storage));
  }
  c.define(in, pointer);
}

void place_shared(Context& c, Pointer& variable) {
  require(declares_workgroup(c.info.stage), "only a compute, task or mesh shader has shared memory");
  const Type& type = *variable.type;
  variable.is_unplaced = false;
  // Blocks with explicit layouts all overlap. Others are aligned for the widest access that they could take.
  if (!type.decorations.has(spv::DecorationBlock)) {
    const uint32_t alignment = type.bytes >= 16 ? 16 : std::max(type.alignment, 4U);
    variable.offset = (c.info.shared_bytes + alignment - 1) / alignment * alignment;
  }
  if (variable.offset + type.bytes > max_shared_bytes)
    throw Unsupported("more than {} bytes of shared memory", max_shared_bytes);
  c.info.shared_bytes = std::max(c.info.shared_bytes, variable.offset + type.bytes);
}

void zero_shared_memory(Context& c) {
  if (!c.interface.zeroes_shared) return;
  constexpr uint32_t step = 16;
  c.info.shared_bytes = (c.info.shared_bytes + step - 1) / step * step;
  const Value zero = c.b.u32(0);
  const uint32_t address = c.b.add_variable(ir::b32);
  c.b.set(address, c.op(Op::IMul, load_built_in(c, spv::BuiltInLocalInvocationIndex, 0), c.b.u32(step)));
  c.b.begin_loop();
  const Value now = c.b.get(address);
  c.b.begin_if(c.op(Op::UGe, now, c.b.u32(c.info.shared_bytes)));
  c.b.break_loop();
  c.b.end_if();
  c.b.emit(Op::StoreShared, ir::no_type, {now, c.b.vec(Components{zero, zero, zero, zero})}, {.aux = step});
  c.b.set(address, c.op(Op::IAdd, now, c.b.u32(step * c.info.workgroup_invocations())));
  c.b.end_loop();
  c.b.emit(Op::Barrier, ir::no_type, {}, {ir::BarrierExecution | ir::BarrierShared});
}

}  // namespace fossilstat::builtin::spirv
