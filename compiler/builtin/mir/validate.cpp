#include "compiler/builtin/mir/validate.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "compiler/builtin/mir/text.h"
#include "core/error.h"

namespace fossilstat::builtin::mir {
namespace {

void require(bool holds, std::string_view rule, const Instruction& instruction) {
  if (!holds) throw CompileError("machine IR breaks the rule that {}: {}", rule, to_text(instruction));
}

unsigned total_dwords(std::span<const Operand> operands) {
  return std::transform_reduce(operands.begin(), operands.end(), 0U, std::plus(), std::mem_fn(&Operand::dwords));
}

void check_classes(const Program& program, const Instruction& instruction) {
  for (const auto list : {instruction.defs, instruction.operands})
    for (const Operand& operand : list)
      if (operand.is_temp())
        require(operand.id() != 0 && operand.id() < program.temp_count() && program.classes[operand.id()] == operand.rc,
                "a temp keeps its class", instruction);
}

void check_hardware(const Program&, const Instruction& instruction) {
  const std::string_view rule = broken_rule(instruction);
  require(rule.empty(), rule, instruction);
}

void check_copies(const Program& program, const Instruction& instruction) {
  if (!instruction.is_copy() && !instruction.is_phi()) return;
  const auto defs = instruction.defs, operands = instruction.operands;
  require(defs.size() == 1 || instruction.pseudo == Pseudo::SplitVector, "it has one definition", instruction);
  require(std::ranges::all_of(defs, &Operand::is_vgpr) || std::ranges::none_of(operands, &Operand::is_vgpr),
          "a VGPR is never copied into an SGPR", instruction);
  if (instruction.is_phi()) {
    for (const Operand& operand : operands)
      require(operand.dwords() == defs[0].dwords(), "a phi's operands have its size", instruction);
    require(instruction.pseudo == Pseudo::Phi || defs[0].rc == program.masks().rc, "a mask phi is a lane mask",
            instruction);
  } else if (instruction.pseudo == Pseudo::ExtractVector) {
    require(operands.size() == 2 && operands[1].is_constant() &&
                operands[1].bits + defs[0].dwords() <= operands[0].dwords(),
            "an extract lies inside its tuple", instruction);
  } else if (std::ranges::none_of(defs, [](const Operand& def) { return def.reg == isa::scc; })) {
    require(total_dwords(defs) == total_dwords(operands), "a copy writes as many dwords as it reads", instruction);
  }
}

void check_conditions(const Program& program, const Instruction& instruction) {
  const Pseudo pseudo = instruction.pseudo;
  if (pseudo != Pseudo::If && pseudo != Pseudo::Discard && pseudo != Pseudo::Demote) return;
  require(instruction.operands.size() == 1 &&
              instruction.operands[0].rc == (instruction.has_mask_condition() ? program.masks().rc : s1),
          "a condition is an s1 or a lane mask", instruction);
}

void check_cross_lane(const Program& program, const Instruction& instruction) {
  if (program.form != Form::Structured || (!instruction.is_reduction() && instruction.pseudo != Pseudo::Shuffle))
    return;
  require(instruction.defs.size() == 1 && instruction.operands.size() == (instruction.is_reduction() ? 1U : 2U) &&
              std::ranges::all_of(instruction.operands, &Operand::is_vgpr),
          "cross-lane operations read VGPRs", instruction);
  require(std::has_single_bit(instruction.cluster_size) && instruction.cluster_size <= wave64.wave_size,
          "a cluster is a power of two within the wave", instruction);
  require(instruction.defs[0].is_vgpr() || instruction.reduces_wave(), "only a reduction of the wave is uniform",
          instruction);
}

void check_storage(const Program&, const Instruction& instruction) {
  require(!instruction.has(isa::flag::stores | isa::flag::atomic) || instruction.storage != 0,
          "a write names its storage", instruction);
}

void check_form(const Program& program, const Instruction& instruction) {
  if (program.form == Form::Structured) {
    require(!instruction.has(isa::flag::writes_exec | isa::flag::jumps) &&
                std::ranges::all_of(instruction.defs, &Operand::is_temp),
            "structured code writes only temps", instruction);
    return;
  }
  require(!instruction.is_marker() && !instruction.is_phi(), "a graph has no markers or phis", instruction);
  require(instruction.target < program.blocks.size(), "a jump lands on a block", instruction);
  require(program.form != Form::Hardware || !instruction.is_pseudo(), "final code has no pseudo instructions",
          instruction);
  if (program.form == Form::Graph) return;
  for (const auto list : {instruction.defs, instruction.operands})
    for (const Operand& operand : list)
      require(!operand.is_temp() || operand.reg.present(), "every temp has a register", instruction);
}

void check_edges(const Program& program) {
  const auto require_edge = [&](BlockId from, BlockId to) {
    if (to >= program.blocks.size() || std::ranges::count(program.blocks[to].linear_predecessors, from) == 0)
      throw CompileError("machine IR breaks the rule that a block lists its linear predecessors: b{} to b{}", from, to);
  };
  for (BlockId index = 0; index < program.blocks.size(); ++index) {
    bool falls_through = true;
    for (const Instruction* instruction : program.blocks[index].instructions) {
      if (instruction->target != 0) require_edge(index, instruction->target);
      if (instruction->op == Op::s_branch || instruction->op == Op::s_endpgm) falls_through = false;
    }
    const bool is_reached = index == 0 || !program.blocks[index].linear_predecessors.empty();
    if (falls_through && is_reached && index + 1 < program.blocks.size()) require_edge(index, index + 1);
  }
}

// Nesting, the place and the operands of phis, single definitions, and visibility.
class StructureChecker {
 public:
  explicit StructureChecker(const Program& program)
      : body_(program.body()), scope_of_(program.temp_count(), undefined_yet) {}

  void run() {
    sequence();
    if (next_ < body_.size()) require(false, "markers nest", *body_[next_]);
  }

 private:
  static constexpr uint32_t undefined_yet = UINT32_MAX;

  // A phi's operand must be visible where its edge starts. That is known only later, so edges remember their scopes.
  struct Edge {
    uint32_t scope;
    size_t position;
  };
  struct LoopEdges {
    std::vector<Edge> continues, breaks;
  };

  Pseudo peek() const { return next_ < body_.size() ? body_[next_]->pseudo : Pseudo::None; }
  Edge here() const { return {scope_, next_}; }

  void check_visible(const Operand& operand, Edge at, const Instruction& user) const {
    if (!operand.is_temp()) return;
    uint32_t scope = at.scope;
    while (scope > scope_of_[operand.id()]) scope = parents_[scope];
    require(scope == scope_of_[operand.id()] && defined_at_[operand.id()] < at.position,
            "a temp is visible where it is used", user);
  }

  void define(const Instruction& instruction) {
    for (const Operand& def : instruction.defs) {
      require(scope_of_[def.id()] == undefined_yet, "a temp has one definition", instruction);
      scope_of_[def.id()] = scope_;
      defined_at_[def.id()] = next_;
    }
  }

  std::span<Instruction* const> take_phis() {
    const size_t first = next_;
    for (; next_ < body_.size() && body_[next_]->is_phi(); ++next_) define(*body_[next_]);
    return std::span(body_).subspan(first, next_ - first);
  }

  void check_phis(std::span<Instruction* const> phis, const std::vector<Edge>& edges) const {
    for (const Instruction* phi : phis) {
      require(phi->operands.size() == edges.size(), "a phi has an operand for each edge", *phi);
      for (size_t i = 0; i < edges.size(); ++i) check_visible(phi->operands[i], edges[i], *phi);
    }
  }

  void open_scope() {
    parents_.push_back(scope_);
    scope_ = parents_.size() - 1;
  }

  // Reads up to `closer` and leaves the scope. Returns whether the code fell through, and then adds that edge.
  bool close_scope(const Instruction& opener, Pseudo closer, std::vector<Edge>* edges) {
    const bool falls_through = sequence();
    require(peek() == closer, "markers nest", opener);
    if (falls_through) (edges != nullptr ? *edges : loops_.back().continues).push_back(here());
    scope_ = parents_[scope_];
    ++next_;
    return falls_through;
  }

  bool branch(const Instruction& opener) {
    std::vector<Edge> edges;
    for (const Pseudo closer : {Pseudo::Else, Pseudo::EndIf}) {
      open_scope();
      close_scope(opener, closer, &edges);
    }
    check_phis(take_phis(), edges);
    return !edges.empty();
  }

  void loop(const Instruction& opener) {
    loops_.push_back({{here()}, {}});
    open_scope();
    const auto phis = take_phis();
    close_scope(opener, Pseudo::EndLoop, nullptr);
    check_phis(phis, loops_.back().continues);
    check_phis(take_phis(), loops_.back().breaks);
    loops_.pop_back();
  }

  // Whether control falls out of the end.
  bool sequence() {
    bool reachable = true;
    while (next_ < body_.size() && peek() != Pseudo::Else && peek() != Pseudo::EndIf && peek() != Pseudo::EndLoop) {
      const Instruction& instruction = *body_[next_];
      require(reachable, "nothing follows a jump", instruction);
      require(!instruction.is_phi(), "phis follow their marker", instruction);
      require(instruction.pseudo != Pseudo::Start || next_ == 0, "the start comes first", instruction);
      for (const Operand& operand : instruction.operands) check_visible(operand, here(), instruction);
      define(instruction);
      ++next_;
      if (instruction.pseudo == Pseudo::If) reachable = branch(instruction);
      if (instruction.pseudo == Pseudo::Loop) loop(instruction);
      if (instruction.pseudo == Pseudo::Break || instruction.pseudo == Pseudo::Continue) {
        require(!loops_.empty(), "a jump is inside a loop", instruction);
        (instruction.pseudo == Pseudo::Break ? loops_.back().breaks : loops_.back().continues).push_back(here());
        reachable = false;
      }
    }
    return reachable;
  }

  const std::vector<Instruction*>& body_;
  std::vector<uint32_t> scope_of_;
  std::vector<size_t> defined_at_ = std::vector<size_t>(scope_of_.size());
  std::vector<uint32_t> parents_ = {0};
  std::vector<LoopEdges> loops_;
  uint32_t scope_ = 0;
  size_t next_ = 0;
};

}  // namespace

void validate(const Program& program) {
  for (const Block& block : program.blocks)
    for (const Instruction* instruction : block.instructions)
      for (const auto check :
           {check_classes, check_form, check_hardware, check_copies, check_conditions, check_cross_lane, check_storage})
        check(program, *instruction);
  if (program.form == Form::Structured)
    StructureChecker(program).run();
  else
    check_edges(program);
}

}  // namespace fossilstat::builtin::mir
