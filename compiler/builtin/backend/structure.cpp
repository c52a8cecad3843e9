#include "compiler/builtin/backend/structure.h"

#include <algorithm>
#include <utility>

namespace fossilstat::builtin::backend {
namespace {

class StructureReader {
 public:
  explicit StructureReader(Program& program) : program_(program), body_(program.body()) {}

  // Reads up to the marker that closes the arm, and past it.
  Arm arm() {
    Arm result;
    while (next_ < body_.size()) {
      Node node{body_[next_++]};
      if (node.is(Pseudo::Else) || node.is(Pseudo::EndIf) || node.is(Pseudo::EndLoop)) break;
      if (node.instruction->fused) {
        node.comparison = result.nodes.back().instruction;
        result.nodes.pop_back();
      }
      if (node.is(Pseudo::If)) {
        branch(std::move(node), result);
        continue;
      }
      if (node.is(Pseudo::Loop)) node.construct = loop();
      if (node.is(Pseudo::Break) || node.is(Pseudo::Continue)) {
        node.edge = node.is(Pseudo::Break) ? edges_.breaks++ : edges_.continues++;
        result.falls_through = false;
      }
      result.nodes.push_back(std::move(node));
    }
    return result;
  }

 private:
  struct EdgeCounts {
    uint32_t breaks = 0, continues = 1;  // the entry is the header's first edge
  };

  Phis phis() {
    const size_t first = next_;
    while (next_ < body_.size() && body_[next_]->is_phi()) ++next_;
    return Phis(body_).subspan(first, next_ - first);
  }

  std::unique_ptr<Construct> loop() {
    auto construct = std::make_unique<Construct>();
    const EdgeCounts outer = std::exchange(edges_, {});
    construct->header_phis = phis();
    Arm& body = construct->arms[0] = arm();
    if (std::exchange(body.falls_through, false))
      body.nodes.emplace_back(program_.create(Pseudo::Continue, {}, {})).edge = edges_.continues;
    construct->phis = phis();
    edges_ = outer;
    return construct;
  }

  // The higher, the more an arm gains by being the one that is branched around.
  static int rank(const Arm& arm) {
    if (arm.falls_through) return arm.nodes.empty() ? 0 : 1;
    return 2 + 2 * arm.nodes.back().is(Pseudo::Break) + arm.is_lone_jump();
  }

  void branch(Node node, Arm& into) {
    Construct& construct = *(node.construct = std::make_unique<Construct>());
    auto& [first, second] = construct.arms;
    first = arm();
    second = arm();
    second.edge = first.falls_through ? 1 : 0;
    construct.phis = phis();
    construct.divergent = node.instruction->has_mask_condition();
    construct.negated = rank(second) > rank(first);
    if (construct.negated) std::swap(first, second);
    into.nodes.push_back(std::move(node));
    if (first.falls_through) return;

    Arm rest = std::exchange(second, {});
    std::ranges::move(rest.nodes, std::back_inserter(into.nodes));
    into.falls_through = rest.falls_through;
    for (const Instruction* phi : std::exchange(construct.phis, {}))
      if (rest.falls_through) into.nodes.emplace_back(program_.create(Pseudo::Copy, phi->defs, phi->operands));
  }

  Program& program_;
  const std::vector<Instruction*>& body_;
  size_t next_ = 0;
  EdgeCounts edges_;
};

// Adds what `nodes` do to `owner`. `split` says whether a divergent if lies between them and their loop.
void annotate(Nodes& nodes, Construct& owner, Construct* loop, bool split) {
  for (Node& node : nodes) {
    if (Construct* inner = node.construct.get()) {
      const bool is_loop = node.is(Pseudo::Loop);
      for (Arm& arm : inner->arms)
        annotate(arm.nodes, *inner, is_loop ? inner : loop, !is_loop && (split || inner->divergent));
      owner.has_jumps |= !is_loop && inner->has_jumps;
      owner.discards |= inner->discards;
      owner.demotes |= inner->demotes;
      owner.needs_whole_quads |= inner->needs_whole_quads;
    } else if (loop != nullptr && (node.is(Pseudo::Break) || node.is(Pseudo::Continue))) {
      // Lanes that have continued are waiting for the next iteration, so the wave cannot just leave.
      node.divergent = split || (node.is(Pseudo::Break) && loop->divergent_continue);
      (node.is(Pseudo::Break) ? loop->divergent_break : loop->divergent_continue) |= node.divergent;
      owner.has_jumps = true;
    } else {
      owner.discards |= node.is(Pseudo::Discard);
      owner.demotes |= node.is(Pseudo::Demote);
      owner.needs_whole_quads |= needs_whole_quads(*node.instruction);
    }
  }
}

}  // namespace

Arm read_structure(Program& program) {
  Arm top = StructureReader(program).arm();
  Construct whole;
  annotate(top.nodes, whole, nullptr, false);
  return top;
}

bool needs_whole_quads(const Instruction& instruction) {
  return instruction.whole_quads || instruction.has(isa::flag::derivatives);
}

bool excludes_helpers(const Instruction& instruction) {
  const bool writes = instruction.has(isa::flag::stores | isa::flag::atomic);
  return instruction.no_helpers || (writes && instruction.storage != mir::storage::scratch);
}

}  // namespace fossilstat::builtin::backend
