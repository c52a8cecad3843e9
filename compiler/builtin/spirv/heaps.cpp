#include "compiler/builtin/spirv/heaps.h"

#include <algorithm>
#include <utility>

#include "compiler/builtin/lower/front_ops.h"
#include "compiler/builtin/spirv/additions.h"
#include "core/error.h"
#include "core/pipeline.h"

namespace fossilstat::builtin::spirv {
namespace {

// An index that serves both an image and its sampler has the image's in this many low bits.
constexpr uint32_t image_index_bits = 20;

const HeapMapping* find_mapping(Context& c, const Descriptor& descriptor) {
  c.spend(c.stage.mappings.size() / 8);
  const auto found = std::ranges::find_if(c.stage.mappings, [&](const HeapMapping& mapping) {
    return mapping.descriptorSet == descriptor.set && (mapping.resourceMask & descriptor.resource_type) != 0 &&
           descriptor.binding >= mapping.firstBinding &&
           descriptor.binding - mapping.firstBinding < mapping.bindingCount;
  });
  return found == c.stage.mappings.end() ? nullptr : &*found;
}

const HeapMapping& mapping_of(Context& c, const Descriptor& descriptor) {
  const HeapMapping* mapping = find_mapping(c, descriptor);
  if (mapping == nullptr) {
    throw CompileError("the shader uses set {}, binding {}, which no mapping covers", descriptor.set,
                       descriptor.binding);
  }
  return *mapping;
}

Value read_push_data(Context& c, MappingRoute::Read read) {
  if (read.offset > max_push_constant_bytes - read.size)
    throw Unsupported("more than {} bytes of push data", max_push_constant_bytes);
  const Value base = lower::widen_pointer(c.b, c.b.argument({ArgumentKind::PushConstants}));
  Components dwords;
  for (uint32_t at = 0; at < read.size; at += 4)
    dwords.push_back(c.b.emit(Op::LoadConstant, ir::b32, {base, c.b.u32(0)}, {.imm = read.offset + at}));
  return c.reinterpret(dwords, ir::scalar(8 * read.size))[0];
}

// The index or the address that a route's reads end with. `element` chooses from a table of indices.
Value read_route(Context& c, const MappingRoute& route, Value element = no_value) {
  if (route.record) throw CompileError("a mapping reads a shader record outside ray tracing");
  if (!route.push) return c.b.u32(0);
  Value pushed = read_push_data(c, *route.push);
  if (!route.indirect) return pushed;
  if (element != no_value) pushed = c.op(Op::IAdd, pushed, c.resize(c.shift_by(Op::Shl, element, 2), ir::b64));
  const Value address = c.op(Op::IAdd, pushed, c.b.constant(ir::b64, route.indirect->offset));
  const Value loaded =
      c.b.emit(Op::LoadGlobal, ir::dwords(route.indirect->size / 4), {address}, {.flags = ir::flag::reorder});
  return route.indirect->size == 4 ? loaded : c.op(Op::Pack64, c.b.extract(loaded, 0), c.b.extract(loaded, 1));
}

DescriptorSite locate_embedded_sampler(Context& c, const HeapMapping& mapping, const VkSamplerCreateInfo& sampler) {
  if (find_in_chain<void>(sampler.pNext, VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO) != nullptr)
    throw Unsupported("samplers with Y'CbCr conversion");
  const auto number = static_cast<uint32_t>(&mapping - c.stage.mappings.data());
  return {c.b.argument({ArgumentKind::EmbeddedSamplers, static_cast<uint8_t>(c.stage.stage)}), c.b.u32(0),
          number * sampler_descriptor_bytes};
}

// A descriptor that a shader reaches by itself may differ between lanes, with no decoration to say so.
Pointer descriptor_in_heap(Pointer pointer, Space space) {
  require(pointer.space == Space::Heap, "an operand must point into a heap");
  pointer.space = space;
  pointer.descriptor.element = std::exchange(pointer.offset, 0);
  pointer.descriptor.index = std::exchange(pointer.dynamic, no_value);
  pointer.sampler = pointer.descriptor;
  pointer.stride = 0;
  if (pointer.descriptor.index != no_value) pointer.flags |= ir::flag::non_uniform;
  return pointer;
}

}  // namespace

uint32_t resource_type_of(const Type& type, bool is_uniform_buffer, DecorationSet decorations) {
  const bool is_read_only = decorations.has(spv::DecorationNonWritable);
  switch (type.kind) {
    case Kind::Array: return resource_type_of(*type.element, is_uniform_buffer, decorations);
    case Kind::Sampler: return VK_SPIRV_RESOURCE_TYPE_SAMPLER_BIT_EXT;
    case Kind::SampledImage: return VK_SPIRV_RESOURCE_TYPE_COMBINED_SAMPLED_IMAGE_BIT_EXT;
    case Kind::Image:
      if (type.image.is_sampled) return VK_SPIRV_RESOURCE_TYPE_SAMPLED_IMAGE_BIT_EXT;
      return is_read_only ? VK_SPIRV_RESOURCE_TYPE_READ_ONLY_IMAGE_BIT_EXT
                          : VK_SPIRV_RESOURCE_TYPE_READ_WRITE_IMAGE_BIT_EXT;
    default:
      if (is_uniform_buffer) return VK_SPIRV_RESOURCE_TYPE_UNIFORM_BUFFER_BIT_EXT;
      return is_read_only ? VK_SPIRV_RESOURCE_TYPE_READ_ONLY_STORAGE_BUFFER_BIT_EXT
                          : VK_SPIRV_RESOURCE_TYPE_READ_WRITE_STORAGE_BUFFER_BIT_EXT;
  }
}

// A variable that is not used needs no mapping, so a missing or unsuitable one is left for locate_in_heap to refuse.
void follow_mapping(Context& c, Pointer& variable) {
  const HeapMapping* mapping = variable.space == Space::Buffer ? find_mapping(c, variable.descriptor) : nullptr;
  if (mapping == nullptr) return;
  const MappingSource source = source_of(*mapping);
  const MappingRoute& route = source.resource;
  if (source.target == MappingSource::Target::Address) {
    variable.space = Space::Global;
    variable.is_mapped = true;
  } else if (source.target == MappingSource::Target::Data && route.heap_offset) {
    variable.space = Space::Heap;
    variable.descriptor.set = Descriptor::resource_heap;
    variable.offset = *route.heap_offset;
    variable.dynamic = read_route(c, route);
    variable.stride = 4;
  } else if (source.target == MappingSource::Target::Data && route.push) {
    variable.space = Space::PushConstants;
    variable.offset = std::min(route.push->offset, max_push_constant_bytes);
  }
}

Value mapped_address(Context& c, const Descriptor& buffer) {
  return read_route(c, source_of(mapping_of(c, buffer)).resource);
}

DescriptorSite locate_in_heap(Context& c, const Descriptor& descriptor, DescriptorPart part) {
  const Value chosen = descriptor.index == no_value ? c.b.u32(0) : descriptor.index;
  if (descriptor.is_in_heap()) return {heap_pointer(c, descriptor), chosen, descriptor.element};

  const HeapMapping& mapping = mapping_of(c, descriptor);
  const MappingSource source = source_of(mapping);
  if (source.target != MappingSource::Target::Descriptor) {
    throw CompileError("the mapping of set {}, binding {} cannot supply that resource", descriptor.set,
                       descriptor.binding);
  }
  const bool is_sampler = part == DescriptorPart::Sampler;
  if (is_sampler && source.embedded_sampler != nullptr)
    return locate_embedded_sampler(c, mapping, *source.embedded_sampler);

  const bool is_combined = descriptor.resource_type == VK_SPIRV_RESOURCE_TYPE_COMBINED_SAMPLED_IMAGE_BIT_EXT;
  const bool shares_index = is_combined && source.shares_index;
  const MappingRoute& route = is_combined && is_sampler ? source.sampler : source.resource;
  // The bindings of one mapping follow each other as an array's elements do.
  const uint32_t element = descriptor.binding - mapping.firstBinding + descriptor.element;
  Value index = read_route(c, shares_index ? source.resource : route,
                           source.has_index_table ? c.op(Op::IAdd, chosen, c.b.u32(element)) : no_value);
  if (shares_index) {
    index = is_sampler ? c.shift_by(Op::UShr, index, image_index_bits)
                       : c.op(Op::And, index, c.b.u32((1U << image_index_bits) - 1));
  }
  const Value by_index = c.op(Op::IMul, index, c.b.u32(route.index_stride));
  const Value by_element = c.op(Op::IMul, chosen, c.b.u32(route.array_stride));
  return {c.b.argument({is_sampler ? ArgumentKind::SamplerHeap : ArgumentKind::ResourceHeap}),
          c.op(Op::IAdd, by_index, by_element), route.heap_offset.value_or(0) + element * route.array_stride};
}

std::optional<Pointer> heap_variable(Context& c, Id variable, const Type& type) {
  const std::optional<uint32_t> built_in = c.module.literal(variable, spv::DecorationBuiltIn);
  if (built_in != newer::built_in_resource_heap && built_in != newer::built_in_sampler_heap) return std::nullopt;
  const uint32_t heap = built_in == newer::built_in_sampler_heap ? Descriptor::sampler_heap : Descriptor::resource_heap;
  return Pointer{.space = Space::Heap, .type = &type, .descriptor = {.set = heap}};
}

Value heap_pointer(Context& c, const Descriptor& descriptor) {
  if (!c.stage.uses_heaps) throw CompileError("the shader reads a descriptor heap, which its pipeline does not use");
  return c.b.argument(
      {descriptor.set == Descriptor::sampler_heap ? ArgumentKind::SamplerHeap : ArgumentKind::ResourceHeap});
}

Pointer as_resource(Pointer pointer) {
  return pointer.space == Space::Heap && pointer.type->is_handle() ? descriptor_in_heap(pointer, Space::Resource)
                                                                   : pointer;
}

Pointer buffer_in_heap(Context& c, Instruction in) {
  const Type& result = c.type(in[1]);
  require(result.kind == Kind::Pointer && result.element != nullptr, "a result does not match its type");
  Pointer buffer = descriptor_in_heap(c.pointer(in[3]), Space::Buffer);
  buffer.type = result.element;
  buffer.flags |= access_flags(c.module.decorations(in[2]));
  if (is_uniform_buffer(result.storage, *buffer.type)) buffer.flags |= ir::flag::reorder;
  return buffer;
}

}  // namespace fossilstat::builtin::spirv
