#pragma once

#include <vector>

#include "compiler/builtin/spirv/pointer.h"

// A stage's variables, inputs and outputs.
namespace fossilstat::builtin::spirv {

// A scalar of an input or output variable.
struct InterfaceLeaf {
  const Type* type = nullptr;
  DecorationSet decorations;  // of its variable and member
  uint32_t built_in = 0;
  uint32_t slot = 0;  // for a built-in, which of its leaves this is
  uint8_t stream = 0;
  bool per_primitive = false;  // or per patch

  uint32_t dwords() const { return type->bits == 64 ? 2 : 1; }
  bool is_built_in() const { return decorations.has(spv::DecorationBuiltIn); }
};

struct Interface {
  struct Output {
    Id variable = 0;
    Pointer pointer;
    std::vector<InterfaceLeaf> leaves;
  };

  std::vector<bool> is_listed;          // by the entry point, for each index of an id
  std::vector<InterfaceLeaf> inputs;    // what Space::Input counts
  std::vector<InterfaceLeaf> varyings;  // what Space::GroupInput and Space::GroupOutput count
  std::vector<Output> outputs;
  bool writes_payload = false;
  bool zeroes_shared = false;
  bool streams_out = false;
  bool has_invariants = false;
};

// variables.cpp
void declare_variable(Context& c, Instruction in);
// A shared variable gets its address when it is first used, so that one for other code takes no room.
void place_shared(Context& c, Pointer& variable);
// Code for the shader's start, where a shared variable has an initialiser.
void zero_shared_memory(Context& c);

// interface.cpp
std::vector<InterfaceLeaf> describe_interface(Context& c, Id variable, const Type& type);
Value load_input(Context& c, const Pointer& pointer, uint32_t leaf);
// InterpolateAtCentroid, InterpolateAtSample or InterpolateAtOffset.
Components interpolate_at(Context& c, Instruction in);
// Code for the shader's end, or for a vertex that a geometry shader emits.
void store_outputs(Context& c, uint32_t stream = 0);
// Of an output, or of an input from a stage other than the rasteriser. Throws Unsupported for a built-in that has none.
uint32_t slot_of(Context& c, const InterfaceLeaf& leaf);
// Varyings have 32 bits, whatever their type.
Value from_dword(Context& c, Value dword, const Type& type);
Components to_dwords(Context& c, Value value, const Type& type);

// varyings.cpp. The first returns false for a variable that is the invocation's own.
bool place_varying(Context& c, Instruction in, Pointer& pointer);
uint32_t slots_between_elements(Context& c, const Pointer& array);
std::vector<Value> load_varyings(Context& c, const Pointer& pointer);
void store_varyings(Context& c, const Pointer& pointer, Values values);

// primitives.cpp. The first returns false for a mode of another kind, and the second follows the last mode.
bool apply_primitive_mode(Context& c, Instruction in);
void complete_primitive_modes(Context& c);
void place_payload(Context& c, Pointer& variable);
void launch_mesh_workgroups(Context& c, Instruction in);

// captures.cpp
void find_captures(Context& c);

// invariance.cpp. The stores of invariant outputs have flag::exact.
void propagate_invariance(ir::Shader& shader);

// built_ins.cpp
Value load_built_in(Context& c, uint32_t built_in, uint32_t element);
std::optional<uint32_t> built_in_slot(Stage stage, uint32_t built_in, uint32_t element);
[[noreturn]] void refuse_built_in(Context& c, uint32_t built_in);

}  // namespace fossilstat::builtin::spirv
