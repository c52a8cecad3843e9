#pragma once

#include "compiler/builtin/backend/structure.h"

namespace fossilstat::builtin::backend {

// Takes one marker's phis out of SSA. Each gets a variable of its own, which every edge writes and the phi's result
// copies. As nothing else reads the variables, the copies need not be parallel, and an edge may write them before it
// is known to be taken. The allocator merges most of them away. This is method I of Sreedhar and others, "Translating
// Out of Static Single Assignment Form".
//
//   if { ... } else { ... }; x = phi a, b     ->     if { ...; v = a } else { ...; v = b }; x = v
class PhiVariables {
 public:
  // `lanes_differ`: lanes come by different edges or at different times, so masks are merged under exec.
  PhiVariables(Builder& builder, Phis phis, bool lanes_differ);

  // Before the construct, one of these two. The first gives every lane the operands of `edge`.
  void start_with(uint32_t edge);
  void start_empty();
  // Gives the active lanes the operands of `edge`.
  enum class Turn : uint8_t {
    First,   // no edge has run since the start
    Second,  // none has run for these lanes
    Any
  };
  void write(uint32_t edge, Turn turn = Turn::Any);
  // Where the phis stood.
  void read();

 private:
  struct Variable {
    const Instruction* phi;
    Temp temp;
    Operand start;
    bool merged;
  };

  void merge_mask(const Variable& variable, Operand value, Turn turn);

  Builder& builder_;
  const mir::LaneMasks& masks_;
  std::vector<Variable> variables_;
};

}  // namespace fossilstat::builtin::backend
