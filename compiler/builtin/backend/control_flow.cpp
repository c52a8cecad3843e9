#include <algorithm>
#include <utility>

#include "compiler/builtin/backend/graph_builder.h"
#include "compiler/builtin/backend/phi_variables.h"

// Turns ifs and loops into blocks, jumps and exec masks. A wave has one program counter for all its lanes, so where
// they disagree it runs both arms, each with only its own lanes switched on in exec. This is predicated SIMT execution,
// with the masks kept by the code and not by a stack in the hardware.
//
//   if c                 saved = s_and_saveexec c
//     A                  s_cbranch_execz L1; A
//   else          ->     L1: exec = saved & ~exec
//     B                  s_cbranch_execz L2; B
//   end                  L2: exec = saved
//
// An if whose condition is uniform becomes a plain jump on SCC. Phis become copies: see phi_variables.h.
//
// A lane that breaks, continues or is discarded simply drops out of exec. An if that can lose lanes therefore ends by
// joining what is left of its arms, and any other by restoring the mask it saved. Scalar instructions run even with no
// lanes, so where exec may have become empty, the wave jumps to the end of the innermost divergent arm or loop body.
//
// A fragment shader that needs derivatives runs with whole quads from its start until after the last of them.
namespace fossilstat::builtin::backend {
namespace {

class ControlFlowLowering {
 public:
  explicit ControlFlowLowering(Program& program) : code_(program, open_block_), masks_(program.masks()) {}

  void run(Arm& top) {
    const auto needs_quads = [](const Node& node) {
      return node.construct ? node.construct->needs_whole_quads : needs_whole_quads(*node.instruction);
    };
    auto quads_end = top.nodes.begin();
    if (code_.program().info.stage == Stage::Fragment)
      quads_end = std::find_if(top.nodes.rbegin(), top.nodes.rend(), needs_quads).base();
    // The hardware writes only covered pixels, so an export minds helpers only if they may be lanes that were killed.
    exports_take_helpers_ = std::ranges::none_of(top.nodes, [](const Node& node) {
      return kills(node) || (node.construct && (node.construct->discards || node.construct->demotes));
    });
    start(top.nodes, quads_end != top.nodes.begin());

    for (auto node = top.nodes.begin(); node != top.nodes.end(); ++node) {
      // Helpers are dropped as late as can be, since nothing is scheduled across that.
      if (real_lanes_ && node >= quads_end) {
        if (kills(*node))
          before_kill_ = std::exchange(real_lanes_, {});
        else if (node->construct || hides_helpers(*node->instruction))
          set_exec(saved_exec_ = std::exchange(real_lanes_, {}));
      }
      lower(*node);
    }
    code_.emit(Op::s_endpgm);
    if (!early_exit_.jumps.empty()) early_exit();
    code_.finish();
  }

 private:
  struct Loop {
    PhiVariables header_phis, exit_phis;
    Label latch, exit;
    Temp continued;  // the lanes that wait for the next iteration
    Temp broken;     // the lanes that have left, kept only if others may be discarded
  };

  // Where the wave goes when it has no lanes left.
  struct Scope {
    Label* end = nullptr;
    bool reads_exec = true;  // the code there takes exec for the lanes that got to the end
    bool ends_here = false;  // the arm being written is the scope's own, so a jump at its end has nothing to do
  };

  static bool kills(const Node& node) { return node.is(Pseudo::Discard) || node.is(Pseudo::Demote); }
  bool removes_lanes(const Construct& construct) const {
    return construct.discards || (construct.demotes && !real_lanes_);
  }
  bool hides_helpers(const Instruction& instruction) const {
    return real_lanes_ && (instruction.is(Format::Exp) ? !exports_take_helpers_ : excludes_helpers(instruction));
  }
  void set_exec(Operand mask) { code_.emit(Pseudo::Copy, {masks_.exec}, {mask}); }
  Operand save_exec(const Node& node) {
    if (node.instruction->full_exec) return masks_.all;
    return saved_exec_ ? saved_exec_ : code_.copy(masks_.rc, masks_.exec);
  }

  // With whole quads, Start turns the helpers on and has the mask without them as its last definition.
  void start(const Nodes& nodes, bool whole_quads) {
    std::vector<Operand> defs;
    if (!nodes.empty() && nodes[0].is(Pseudo::Start))
      defs.assign(nodes[0].instruction->defs.begin(), nodes[0].instruction->defs.end());
    if (whole_quads) defs.emplace_back(real_lanes_ = code_.temp(masks_.rc));
    code_.emit(Pseudo::Start, defs, {}).whole_quads = whole_quads;
  }

  // The hardware waits for an export from every wave of fragments, and takes exec for the pixels that survive.
  void early_exit() {
    code_.bind(early_exit_);
    if (exits_with_helpers_) set_exec(masks_.none);
    if (code_.program().info.stage == Stage::Fragment) {
      Instruction& null = code_.emit(Op::exp, {}, {mir::absent, mir::absent, mir::absent, mir::absent});
      null.mods = {.target = isa::export_target::null, .done = true, .valid_mask = true};
    }
    code_.emit(Op::s_endpgm);
  }

  void lower(Node& node) {
    Instruction& instruction = *node.instruction;
    switch (instruction.pseudo) {
      case Pseudo::Start: return;
      case Pseudo::If: return branch(node);
      case Pseudo::Loop: return loop(node);
      case Pseudo::Break:
      case Pseudo::Continue: return jump(node);
      case Pseudo::Discard:
      case Pseudo::Demote: saved_exec_ = {}; return real_lanes_ ? kill_among_helpers(node) : kill(node);
      case Pseudo::Shuffle: return lower_shuffle(code_, instruction);
      case Pseudo::IsHelper:
        if (real_lanes_)
          code_.emit(masks_.s_not, {instruction.defs[0]}, {real_lanes_});
        else
          code_.emit(Pseudo::Copy, {instruction.defs[0]}, {masks_.none});
        return;
      default: break;
    }
    const Temp saved = hides_helpers(instruction) ? code_.value(masks_.s_and_saveexec, {real_lanes_}) : Temp();
    code_.append(&instruction);
    if (saved) set_exec(saved_exec_ = saved);
  }

  void lower(Arm& arm, Scope scope) {
    const Scope outer = std::exchange(scope_, scope);
    saved_exec_ = {};
    for (Node& node : arm.nodes) lower(node);
    saved_exec_ = {};
    scope_ = outer;
  }

  // The node's condition in a register.
  Operand condition(const Node& node) {
    if (node.comparison != nullptr) code_.append(node.comparison);
    return node.instruction->operands[0];
  }

  Operand condition_as_mask(const Node& node) {
    const Operand value = condition(node);
    if (value.is_constant()) return value.bits != 0 ? masks_.all : masks_.none;
    return node.instruction->has_mask_condition() ? value
                                                  : code_.value(masks_.s_cselect, {masks_.all, masks_.none, value});
  }

  // The v_cmpx that keeps the lanes where the node's condition is `wanted`, or none.
  static Op fused_opcode(const Node& node, bool wanted) {
    if (node.comparison == nullptr || !node.comparison->is(Format::Vopc)) return Op::none;
    const Op op = wanted ? node.comparison->op : isa::info(node.comparison->op).inverse;
    return op == Op::none ? op : isa::info(op).cmpx;
  }

  // Keeps the lanes where the node's condition is `wanted`.
  void narrow_exec(const Node& node, bool wanted) {
    const Temp saved = std::exchange(saved_exec_, {});
    if (const Op cmpx = fused_opcode(node, wanted); cmpx != Op::none) {
      node.comparison->op = cmpx;
      node.comparison->defs[0] = masks_.exec;
      code_.append(node.comparison);
    } else if (wanted && node.instruction->full_exec) {
      set_exec(condition(node));
    } else {
      code_.emit(wanted ? masks_.s_and : masks_.s_andn2, {masks_.exec},
                 {saved ? saved : masks_.exec, condition_as_mask(node)});
    }
  }

  // The same, and returns exec as it was.
  Operand narrow_and_save(const Node& node, bool wanted) {
    if (!node.instruction->full_exec && !saved_exec_ && fused_opcode(node, wanted) == Op::none)
      return code_.value(wanted ? masks_.s_and_saveexec : masks_.s_andn1_saveexec, {condition(node)});
    const Operand saved = save_exec(node);
    narrow_exec(node, wanted);
    return saved;
  }

  // The same, and returns the lanes that were turned off.
  Temp narrow_and_split(const Node& node, bool wanted) {
    return code_.value(masks_.s_andn2, {narrow_and_save(node, wanted), masks_.exec});
  }

  void skip_if_empty() {
    // With helpers about, each kill has made sure that some real lane is left in the shader.
    if (scope_.end == &early_exit_ && real_lanes_) return;
    code_.jump(Op::s_cbranch_execz, *scope_.end);
    code_.start_block();
  }

  void kill(const Node& node) {
    if (before_kill_)
      code_.emit(masks_.s_andn2, {masks_.exec}, {std::exchange(before_kill_, {}), condition_as_mask(node)});
    else
      narrow_exec(node, false);
    skip_if_empty();
  }

  void kill_among_helpers(const Node& node) {
    Operand lanes = condition_as_mask(node);
    if (scope_.end != &early_exit_)
      lanes = lanes == masks_.all ? masks_.exec : code_.value(masks_.s_and, {lanes, masks_.exec});
    code_.emit(masks_.s_andn2, {real_lanes_, scc_flag}, {real_lanes_, lanes});
    code_.jump(Op::s_cbranch_scc0, early_exit_, {scc_flag});
    exits_with_helpers_ = true;
    code_.start_block();
    if (node.is(Pseudo::Demote)) return;
    code_.emit(masks_.s_andn2, {masks_.exec}, {masks_.exec, lanes});
    skip_if_empty();
  }

  void branch(Node& node) {
    Construct& construct = *node.construct;
    const Arm& first = construct.arms[0];
    if (first.is_lone_jump() && first.nodes[0].divergent == construct.divergent)
      return conditional_jump(node, first.nodes[0]);

    PhiVariables phis(code_, construct.phis, construct.divergent);
    if (construct.arms[1].nodes.empty())
      phis.start_with(construct.arms[1].edge);
    else
      phis.start_empty();
    if (construct.divergent)
      divergent_branch(node, phis);
    else
      uniform_branch(node, phis);
    phis.read();
    if (construct.divergent && (construct.has_jumps || removes_lanes(construct))) skip_if_empty();
  }

  void uniform_branch(Node& node, PhiVariables& phis) {
    auto& [first, second] = node.construct->arms;
    const Scope scope{scope_.end, scope_.reads_exec};
    Label otherwise, end;
    Label& past_first = second.nodes.empty() ? end : otherwise;
    code_.jump(node.construct->negated ? Op::s_cbranch_scc1 : Op::s_cbranch_scc0, past_first, {condition(node)});
    code_.send_lanes(past_first, false);
    ++code_.depths.uniform;
    code_.start_block();
    lower(first, scope);
    if (first.falls_through) phis.write(first.edge);
    if (!second.nodes.empty()) {
      code_.jump(Op::s_branch, end);
      code_.send_lanes(end, true);
      code_.bind(otherwise);
      lower(second, scope);
      phis.write(second.edge);
    }
    --code_.depths.uniform;
    code_.bind(end);
  }

  // Writes an arm of a divergent if up to its end, where the wave also lands if the arm has no lanes.
  void divergent_arm(Arm& arm, PhiVariables& phis, bool is_first, Label& entry, Label& arm_end, Label& merge) {
    code_.jump(Op::s_cbranch_execz, arm_end);
    ++code_.depths.divergent;
    code_.bind(entry);
    lower(arm, {&arm_end, arm.falls_through, true});
    if (arm.falls_through) phis.write(arm.edge, is_first ? PhiVariables::Turn::First : PhiVariables::Turn::Second);
    code_.send_lanes(merge, true);
    --code_.depths.divergent;
    code_.bind(arm_end);
  }

  void divergent_branch(Node& node, PhiVariables& phis) {
    Construct& construct = *node.construct;
    auto& [first, second] = construct.arms;
    const bool loses_lanes = construct.has_jumps || removes_lanes(construct);
    // The lanes that are added to exec at the end, or if none can be lost, all that come in.
    Operand others =
        loses_lanes ? narrow_and_split(node, !construct.negated) : narrow_and_save(node, !construct.negated);
    Label first_entry, first_end, second_entry, end;
    code_.send_lanes(second.nodes.empty() ? end : second_entry, false);
    divergent_arm(first, phis, true, first_entry, second.nodes.empty() ? end : first_end, end);
    if (!second.nodes.empty()) {
      if (loses_lanes)
        set_exec(std::exchange(others, code_.copy(masks_.rc, masks_.exec)));
      else
        code_.emit(masks_.s_andn2, {masks_.exec}, {others, masks_.exec});
      divergent_arm(second, phis, false, second_entry, end, end);
    }
    if (loses_lanes && first.falls_through)
      code_.emit(masks_.s_or, {masks_.exec}, {masks_.exec, others});
    else
      set_exec(others);
    if (others.is_temp()) saved_exec_ = loses_lanes && first.falls_through ? Temp() : others.temp();
  }

  // What every way of leaving an iteration shares. Returns where the lanes go.
  Label& leave_iteration(const Node& jump) {
    (jump.is(Pseudo::Break) ? loop_->exit_phis : loop_->header_phis).write(jump.edge);
    code_.mark_leaves_iteration();
    return jump.is(Pseudo::Break) ? loop_->exit : loop_->latch;
  }

  // The mask that must remember the lanes that take the jump, if any must.
  Temp tally_of(const Node& jump) const {
    return jump.is(Pseudo::Break) ? loop_->broken : jump.divergent ? loop_->continued : Temp();
  }

  void jump(const Node& node) {
    Label& target = leave_iteration(node);
    if (const Temp tally = tally_of(node)) code_.emit(masks_.s_or, {tally}, {tally, masks_.exec});
    code_.send_lanes(target, true);
    if (!node.divergent) return code_.jump(Op::s_branch, target);
    if (scope_.ends_here) return;
    if (scope_.reads_exec) set_exec(masks_.none);
    code_.jump(Op::s_branch, *scope_.end);
  }

  void conditional_jump(const Node& node, const Node& jump) {
    const bool taken_when = !node.construct->negated;
    Label& target = leave_iteration(jump);
    const Temp tally = tally_of(jump);
    if (jump.divergent) {
      if (tally)
        code_.emit(masks_.s_or, {tally}, {tally, narrow_and_split(node, !taken_when)});
      else
        narrow_exec(node, !taken_when);
      code_.jump(Op::s_cbranch_execz, *scope_.end);
    } else {
      const Operand flag = condition(node);
      if (tally) code_.emit(masks_.s_or, {tally}, {tally, lanes_if(flag, taken_when)});
      code_.jump(taken_when ? Op::s_cbranch_scc1 : Op::s_cbranch_scc0, target, {flag});
    }
    code_.send_lanes(target, false);
    code_.start_block();
  }

  Temp lanes_if(Operand flag, bool wanted) {
    return code_.value(masks_.s_cselect,
                       {wanted ? masks_.exec : masks_.none, wanted ? masks_.none : masks_.exec, flag});
  }

  void loop(Node& node) {
    Construct& construct = *node.construct;
    Loop state{PhiVariables(code_, construct.header_phis, construct.divergent_continue),
               PhiVariables(code_, construct.phis, construct.divergent_break)};
    state.header_phis.start_with(0);
    state.exit_phis.start_empty();
    Operand after;  // exec after the loop, unless the wave leaves as one
    if (construct.divergent_break && removes_lanes(construct))
      after = state.broken = code_.copy(masks_.rc, masks_.none);
    else if (construct.divergent_break)
      after = save_exec(node);

    ++code_.depths.loops;
    const BlockId header = code_.start_block();
    state.header_phis.read();
    if (construct.divergent_continue) state.continued = code_.copy(masks_.rc, masks_.none);
    Loop* outer = std::exchange(loop_, &state);
    lower(construct.arms[0], state.continued ? Scope{&state.latch} : Scope{&state.exit, after.is_absent()});
    loop_ = outer;

    code_.bind(state.latch);
    if (state.continued) code_.emit(masks_.s_or, {masks_.exec}, {masks_.exec, state.continued});
    code_.jump_back(state.continued ? Op::s_cbranch_execnz : Op::s_branch, header);
    --code_.depths.loops;
    code_.bind(state.exit);
    if (!after.is_absent()) set_exec(after);
    if (after.is_temp()) saved_exec_ = after.temp();
    state.exit_phis.read();
    if (removes_lanes(construct)) skip_if_empty();
  }

  Block open_block_;
  GraphBuilder code_;
  const mir::LaneMasks& masks_;
  Label early_exit_;
  Scope scope_{&early_exit_};
  Loop* loop_ = nullptr;
  Temp real_lanes_;   // the lanes that are not helpers, while helpers run
  Temp saved_exec_;   // equal to exec, which was restored from it, and so saves it for the next construct too
  Temp before_kill_;  // the same, for the kill that also drops the helpers
  bool exits_with_helpers_ = false, exports_take_helpers_ = false;
};

}  // namespace

void lower_control_flow(Program& program) {
  Arm top = read_structure(program);
  ControlFlowLowering(program).run(top);
}

}  // namespace fossilstat::builtin::backend
