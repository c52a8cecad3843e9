#pragma once

#include <vector>

#include "compiler/builtin/spirv/maths.h"
#include "compiler/builtin/spirv/types.h"

// Pointers exist only while translating: an access chain adds to an offset, and a load or store emits the access.
namespace fossilstat::builtin::spirv {

enum class Space : uint8_t {
  // These five count in leaves.
  Registers,   // a function's, private or output variable that is indexed only by constants
  Indexed,     // any other such variable
  GroupInput,  // these two are in varyings.cpp. Their `dynamic` counts slots
  GroupOutput,
  Input,
  // These count in bytes.
  Shared,
  PushConstants,
  Heap,  // `descriptor.set` says which
  Buffer,
  Global,
  Resource,  // images and samplers; also what loading one gives
  Texel,
};

struct Descriptor {
  static constexpr uint32_t by_address = UINT32_MAX, resource_heap = by_address - 1, sampler_heap = by_address - 2;

  // by_address: `index` is the descriptor's own address. A heap: `element` and `index` count its bytes.
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t element = 0;
  Value index = no_value;      // added to `element`
  uint32_t resource_type = 0;  // by which a heap's mappings choose

  bool is_in_heap() const { return set == resource_heap || set == sampler_heap; }
};

struct Pointer {
  Space space = Space::Registers;
  uint8_t flags = 0;              // ir::flag, for accesses through it
  bool picks_descriptor = false;  // it points to descriptors, and not yet into one
  bool is_unplaced = false;       // a shared variable that has no address yet
  bool picks_vertex = false;      // its next index chooses a vertex or a primitive
  bool is_mapped = false;         // in Space::Global: `dynamic` is an offset from where `descriptor` is mapped
  const Type* type = nullptr;     // that it points to
  uint32_t offset = 0;
  Value dynamic = no_value;  // added to `offset`; in Space::Global, the 64-bit address
  uint32_t stride = 0;       // `dynamic` is a multiple of this
  // The leaves of the outermost array that `dynamic` moves within.
  uint32_t begin = 0;
  uint32_t end = 0;
  Value vertex = no_value;  // that has been chosen
  MatrixLayout matrix;
  Descriptor descriptor;
  Descriptor sampler;
  Id texel = 0;  // the OpImageTexelPointer, or its untyped form

  bool has_address() const { return space == Space::Global && !is_mapped; }
};

// pointer.cpp
// The same place, taken to hold another type.
Pointer retyped(Pointer pointer, const Type& type);
// The pointer with that id. If it is untyped, it points to `accessed`.
Pointer pointer_to(Context& c, Id id, const Type& accessed);
Pointer access_chain(Context& c, Instruction in);
// OpCompositeExtract from an array of images or samplers that was loaded whole.
Pointer element_of_handles(Context& c, Instruction in);
// A pointer as data, for phis, selects and memory: an address, a shared offset, or a descriptor's address and an
// offset.
Components pointer_leaves(Context& c, const Pointer& pointer);
Pointer pointer_from_leaves(Context& c, const Type& type, const Components& leaves);
// The ir::flag bits for accesses to what has these decorations.
uint8_t access_flags(DecorationSet decorations);
bool is_uniform_buffer(uint32_t storage, const Type& block);  // or an array of them

// descriptors.cpp
enum class DescriptorPart : uint8_t { Buffer, Image, Sampler };
Value load_descriptor(Context& c, const Descriptor& descriptor, DescriptorPart part);
Value load_descriptor_word(Context& c, const Pointer& owner, uint32_t word);
Value descriptor_address(Context& c, const Descriptor& descriptor);

// memory.cpp. `alignment` is what a memory operand promises, or 0.
std::vector<Value> load(Context& c, const Pointer& pointer, uint32_t alignment = 0);
void store(Context& c, const Pointer& pointer, Values values, uint32_t alignment = 0);
// The operands that name an address in a buffer, global or shared memory, short of pointer.offset.
Components address_operands(Context& c, const Pointer& pointer);

}  // namespace fossilstat::builtin::spirv
