#pragma once

#include <array>
#include <memory>

#include "compiler/builtin/backend/passes.h"

// A structured program as a tree, arranged and annotated for the making of exec masks.
namespace fossilstat::builtin::backend {

struct Construct;

struct Node {
  explicit Node(Instruction* of) : instruction(of) {}

  Instruction* instruction;
  Instruction* comparison = nullptr;     // the one that is fused into it, which has no node of its own
  std::unique_ptr<Construct> construct;  // of an If or a Loop
  uint32_t edge = 0;                     // Break, Continue: which operand of the loop's phis it carries
  bool divergent = false;                // Break, Continue: other lanes of the loop may stay behind

  bool is(Pseudo kind) const { return instruction->pseudo == kind; }
};
using Nodes = std::vector<Node>;
using Phis = std::span<Instruction* const>;

struct Arm {
  Nodes nodes;
  bool falls_through = true;
  uint32_t edge = 0;  // which operand of the if's phis it carries

  bool is_lone_jump() const {
    return nodes.size() == 1 && (nodes[0].is(Pseudo::Break) || nodes[0].is(Pseudo::Continue));
  }
};

// A loop's body is arms[0], and never falls through. An if's second arm is empty if its first is, and is empty if
// either jumps: the other arm has then become the code after the if.
struct Construct {
  std::array<Arm, 2> arms;
  Phis header_phis;
  Phis phis;

  bool negated = false;    // If: the first arm runs where the condition is false
  bool divergent = false;  // If
  bool has_jumps = false;  // If: it holds a break or continue of a loop around it
  bool divergent_break = false, divergent_continue = false;
  bool discards = false, demotes = false;
  bool needs_whole_quads = false;
};

// Makes new instructions, but leaves the program's body as it is.
Arm read_structure(Program& program);

bool needs_whole_quads(const Instruction& instruction);

// Whether a helper lane must not run it.
bool excludes_helpers(const Instruction& instruction);

}  // namespace fossilstat::builtin::backend
