#pragma once

#include "compiler/builtin/spirv/context.h"

// Descriptor heaps: the mappings that lead a set and a binding into them, and a shader's own pointers into them.
namespace fossilstat::builtin::spirv {

// Where a descriptor lies: `offset` and `dynamic` bytes from one of the ABI's 32-bit pointers.
struct DescriptorSite {
  Value base = no_value;
  Value dynamic = no_value;
  uint32_t offset = 0;
};

// The VK_SPIRV_RESOURCE_TYPE bit of a variable that holds `type`, or an array of it.
uint32_t resource_type_of(const Type& type, bool is_uniform_buffer, DecorationSet decorations);

// A mapping may give a buffer no descriptor, but put it in the push data, in the heap itself or at an address. This
// moves the variable's pointer to that space.
void follow_mapping(Context& c, Pointer& variable);
// Where such a buffer at an address begins.
Value mapped_address(Context& c, const Descriptor& buffer);

// For a descriptor of a stage that uses heaps.
DescriptorSite locate_in_heap(Context& c, const Descriptor& descriptor, DescriptorPart part);

// The variable with the built-in ResourceHeapEXT or SamplerHeapEXT, if `variable` is one.
std::optional<Pointer> heap_variable(Context& c, Id variable, const Type& type);
Value heap_pointer(Context& c, const Descriptor& descriptor);
// The image or sampler whose descriptor a pointer in Space::Heap points at. Any other pointer is returned as it is.
Pointer as_resource(Pointer pointer);
// OpBufferPointerEXT.
Pointer buffer_in_heap(Context& c, Instruction in);

}  // namespace fossilstat::builtin::spirv
