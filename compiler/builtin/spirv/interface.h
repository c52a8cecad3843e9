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

  bool is_built_in() const { return decorations.has(spv::DecorationBuiltIn); }
};

struct Interface {
  struct Output {
    Id variable = 0;
    Pointer pointer;
    std::vector<InterfaceLeaf> leaves;
  };

  std::vector<bool> is_listed;        // by the entry point, for each index of an id
  std::vector<InterfaceLeaf> inputs;  // what Space::Input counts
  std::vector<Output> outputs;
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
// Code for the shader's end.
void store_outputs(Context& c);

// stream_out.cpp. Code for the shader's end, where it has transform feedback.
void stream_out(Context& c);

// invariance.cpp. The stores of invariant outputs have flag::exact.
void propagate_invariance(ir::Shader& shader);

// built_ins.cpp
Value load_built_in(Context& c, uint32_t built_in, uint32_t element);
uint32_t built_in_output_slot(Context& c, uint32_t built_in, uint32_t element);

}  // namespace fossilstat::builtin::spirv
