#include "compiler/builtin/spirv/control_flow.h"

#include <algorithm>
#include <utility>

#include "compiler/builtin/spirv/names.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {

namespace {

constexpr uint32_t max_nested_guards = 16;

ir::BranchHint branch_hint(uint32_t control) {
  if ((control & spv::SelectionControlFlattenMask) != 0) return ir::BranchHint::Flatten;
  return (control & spv::SelectionControlDontFlattenMask) != 0 ? ir::BranchHint::DontFlatten : ir::BranchHint::None;
}

}  // namespace

void BodyTranslator::nest() {
  if (++depth_ > max_nesting) throw CompileError("control flow and calls are nested more than {} deep", max_nesting);
}

void BodyTranslator::open_if(Sequence& within, bool is_guard) {
  nest();
  ++within.open_ifs;
  within.guards = is_guard ? within.guards + 1 : 0;
}

// A long row of early exits would nest ever deeper, so one test of the flags takes the place of them all.
void BodyTranslator::merge_guards(Sequence& within) {
  for (; within.guards != 0; --within.guards, --within.open_ifs, --depth_) b_.end_if();
  skip_rest_after(within.jumps, within);
}

// For an arm that has run to the end of the innermost construct, which needed no flag to get there.
Jumps BodyTranslator::flag_end_of_construct() {
  const Construct& construct = constructs_.back();
  if (construct.scope > Scope::Case || !b_.reachable()) return 0;
  b_.set(construct.flag, b_.boolean(true));
  return jump_out_of(construct.scope);
}

void BodyTranslator::push(Scope scope, Id exit) {
  Construct construct{scope, exit};
  if (scope <= Scope::Case) {
    construct.flag = b_.add_variable(ir::b1);
    b_.set(construct.flag, b_.boolean(false));
  }
  constructs_.push_back(construct);
}

Construct BodyTranslator::pop() {
  const Construct last = constructs_.back();
  constructs_.pop_back();
  return last;
}

Construct* BodyTranslator::innermost(Scope scope) {
  for (size_t i = constructs_.size(); i-- > frames_.back().first_construct;) {
    c_.spend(i % 16 == 0);
    if (constructs_[i].scope == scope) return &constructs_[i];
  }
  return nullptr;
}

// A branch may end the innermost selection, switch or loop, and nothing further out.
Construct* BodyTranslator::exited_by(Id target) {
  bool passed_case = false;
  for (size_t i = constructs_.size(); i-- > frames_.back().first_construct;) {
    c_.spend(i % 16 == 0);
    Construct& construct = constructs_[i];
    if (construct.scope == Scope::Selection && i + 1 != constructs_.size()) continue;
    if (construct.scope == Scope::Case && std::exchange(passed_case, true)) continue;
    if (construct.exit == target || construct.next_case == target) return &construct;
    if (construct.scope == Scope::Loop) break;
  }
  return nullptr;
}

void BodyTranslator::leave(Construct& construct, Id target, Sequence& within) {
  if (target == construct.exit) {
    construct.exit_reached = true;
  } else {
    b_.set(construct.falls, b_.boolean(true));
  }
  if (construct.scope == Scope::Loop) return b_.break_loop();
  if (&construct == &constructs_.back()) return;
  require(construct.scope != Scope::Continuing, "a back edge is inside a selection");
  b_.set(construct.flag, b_.boolean(true));
  within.jumps |= jump_out_of(construct.scope);
}

void BodyTranslator::skip_rest_after(Jumps jumps, Sequence& within) {
  within.jumps |= jumps;
  if (jumps == 0) return;
  Value jumped = b_.boolean(false);
  for (const Scope scope : {Scope::Function, Scope::Body, Scope::Case}) {
    if ((jumps & jump_out_of(scope)) != 0) jumped = c_.op(Op::Or, jumped, b_.get(innermost(scope)->flag));
  }
  b_.begin_if(c_.op(Op::Not, jumped));
  open_if(within);
}

uint32_t BodyTranslator::add_variables(const Type& type) {
  const uint32_t first = b_.shader().variables.size();
  for (const Leaf& leaf : leaves_of(c_, type)) b_.add_variable(leaf.type);
  return first;
}

void BodyTranslator::set_variables(uint32_t first, const Type& type, Id value) {
  const Values leaves = c_.leaves(value);
  c_.spend(leaves.size());
  require(leaves.size() == type.leaves, "a phi's or function's value does not match its type");
  for (uint32_t i = 0; i < leaves.size(); ++i) {
    require(b_.type(leaves[i]) == b_.shader().variables[first + i],
            "a phi's or function's value does not match its type");
    b_.set(first + i, leaves[i]);
  }
}

std::vector<Value> BodyTranslator::get_variables(uint32_t first, const Type& type) {
  std::vector<Value> values;
  for (uint32_t i = 0; i < type.leaves; ++i) values.push_back(b_.get(first + i));
  return values;
}

// Within a loop, a variable that is set on only some paths would otherwise be carried round it.
void BodyTranslator::forget_variables(uint32_t first, uint32_t count) {
  if (loop_depth_ == 0) return;
  for (uint32_t variable = first; variable < first + count; ++variable)
    b_.set(variable, b_.undef(b_.shader().variables[variable]));
}

uint32_t BodyTranslator::phi_variables(Instruction phi) {
  uint32_t& first = phi_variables_[c_.module.index_of(phi[2])];
  if (first == no_value) first = add_variables(c_.type(phi[1]));
  return first;
}

// Edges mostly come in the order of the operands, so the search goes on from the last one found.
Id BodyTranslator::phi_value(Instruction phi, Id from) {
  const Words pairs = phi.from(3);
  const uint32_t count = pairs.size() / 2;
  uint32_t& last = phi_positions_[c_.module.index_of(phi[2])];
  for (uint32_t tried = 0; tried < count; ++tried, last = (last + 1) % count) {
    if (pairs[2 * last + 1] != from) continue;
    c_.spend(tried / 16);
    return pairs[2 * last];
  }
  malformed("a phi has no value for an edge");
}

void BodyTranslator::pass_phis(const Block& from, Id target) {
  const Block& to = c_.module.block(target);
  for (Instruction at = to.label.next(); at != to.terminator; at = at.next()) {
    c_.spend(1);
    if (at.opcode() == spv::OpLine || at.opcode() == spv::OpNoLine || at.opcode() == spv::OpExtInst) continue;
    if (at.opcode() != spv::OpPhi) break;
    set_variables(phi_variables(at), c_.type(at[1]), phi_value(at, from.id()));
  }
}

// Two arms may run into each other before the merge that their header declares. Returns where, or 0.
Id BodyTranslator::meeting_point(Id first, Id second) {
  ++walks_;
  first_in_sequence(first, [&](Id at) {
    walked_in_[c_.module.index_of(at)] = walks_;
    return false;
  });
  return first_in_sequence(
      second, [&](Id at) { return walked_in_[c_.module.index_of(at)] == walks_ && exited_by(at) == nullptr; });
}

bool BodyTranslator::only_terminates(Id label) {
  const uint32_t opcode = c_.module.block(label).label.next().opcode();
  return c_.info.stage == Stage::Fragment && (opcode == spv::OpKill || opcode == spv::OpTerminateInvocation);
}

Jumps BodyTranslator::sequence(Id first, bool starts_loop) {
  nest();
  Sequence within;
  Id at = starts_loop ? block(c_.module.block(first), within) : first;
  while (at != 0 && b_.reachable()) {
    if (Construct* construct = exited_by(at)) {
      leave(*construct, at, within);
      break;
    }
    if (within.guards > max_nested_guards) merge_guards(within);
    const Block& here = c_.module.block(at);
    require(std::exchange(visited_in_[c_.module.index_of(at)], frames_.back().serial) != frames_.back().serial,
            "control flow is not structured");
    at = here.continue_target != 0 ? loop(here, within) : block(here, within);
  }
  for (uint32_t i = 0; i < within.open_ifs; ++i) b_.end_if();
  depth_ -= within.open_ifs + 1;
  return within.jumps;
}

Jumps BodyTranslator::follow(const Block& from, Id target) {
  if (!b_.reachable()) return 0;
  pass_phis(from, target);
  return sequence(target);
}

// Returns the block that comes next in the sequence, or 0.
Id BodyTranslator::block(const Block& block, Sequence& within) {
  for (Instruction at = block.label.next(); at != block.terminator && b_.reachable(); at = at.next()) {
    c_.spend(at.size() / 8 + 1);
    if (at.opcode() == spv::OpPhi) {
      c_.define(at, get_variables(phi_variables(at), c_.type(at[1])));
    } else if (at.opcode() == spv::OpFunctionCall) {
      c_.define(at, call(at[3], at.from(4)));
    } else {
      translate_instruction(c_, at);
    }
  }
  if (!b_.reachable()) return 0;
  b_.exact = false;
  const Instruction last = block.terminator;
  switch (last.opcode()) {
    case spv::OpBranch: pass_phis(block, last[1]); return last[1];
    case spv::OpBranchConditional: return conditional(block, within);
    case spv::OpSwitch: return switch_on(block, within);
    case spv::OpReturn:
    case spv::OpReturnValue: return_from(last, within); return 0;
    case spv::OpEmitMeshTasksEXT:
      launch_mesh_workgroups(c_, last);
      // A return would leave only the function that it is in.
      if (frames_.size() > 1) b_.emit(Op::Terminate, ir::no_type, {b_.boolean(true)});
      return_from(last, within);
      return 0;
    case spv::OpKill:
    case spv::OpTerminateInvocation:
      require(c_.info.stage == Stage::Fragment, "only a fragment can be discarded");
      b_.emit(Op::Terminate, ir::no_type, {b_.boolean(true)});
      [[fallthrough]];
    case spv::OpUnreachable:
      // No lane gets further, but a loop must be seen to have a way out.
      if (Construct* around = innermost(Scope::Loop); around != nullptr && around + 1 == &constructs_.back())
        b_.break_loop();
      return 0;
    default: throw Unsupported("opcode {}", name_of(Named::Opcode, last.opcode()));
  }
}

Id BodyTranslator::conditional(const Block& block, Sequence& within) {
  Value condition = c_.booleans(block.terminator[1])[0];
  Id first = block.terminator[2];
  Id second = block.terminator[3];
  if (first == second) condition = b_.boolean(true);
  Id merge = block.continue_target == 0 ? block.merge : 0;
  if (merge != 0) push(Scope::Selection, merge);
  if (const Id meeting =
          exited_by(first) == nullptr && exited_by(second) == nullptr ? meeting_point(first, second) : 0) {
    if (merge != 0) pop();
    push(Scope::Selection, merge = meeting);
  }

  // The arm that leaves goes first, so that what follows can be written into the other.
  const auto leaves_by = [&](Id arm) {
    if (only_terminates(arm)) return 3;
    if (merge != 0) return first_in_sequence(arm, [&](Id at) { return at == merge; }) == 0 ? 1 : 0;
    const Construct* construct = exited_by(arm);
    return construct == nullptr ? 0 : construct->scope == Scope::Loop ? 2 : 1;
  };
  if (leaves_by(second) > leaves_by(first)) {
    std::swap(first, second);
    condition = c_.op(Op::Not, condition);
  }

  Jumps first_jumps = 0;
  bool is_open = false;
  if (only_terminates(first)) {
    b_.emit(Op::Terminate, ir::no_type, {condition});
  } else if (const std::optional<uint64_t> known = b_.as_constant(condition)) {
    if (*known != 0) second = first;
  } else {
    b_.begin_if(condition);
    b_.hint_branch(branch_hint(block.continue_target == 0 ? block.control : 0));
    first_jumps = follow(block, first);
    if (merge == 0) first_jumps |= flag_end_of_construct();
    is_open = b_.reachable() || first_jumps != 0;
    b_.begin_else();
    if (!is_open) b_.end_if();
  }
  within.jumps |= first_jumps;
  if (merge == 0) {
    if (is_open) open_if(within, constructs_.back().scope <= Scope::Case);
    pass_phis(block, second);
    return second;
  }

  const bool rest_joins_second = first_jumps != 0 && !constructs_.back().exit_reached;
  const Jumps second_jumps = follow(block, second);
  within.jumps |= second_jumps;
  if (rest_joins_second) {
    open_if(within);
  } else if (is_open) {
    b_.end_if();
  }
  if (!pop().exit_reached) return 0;
  skip_rest_after(rest_joins_second ? second_jumps : first_jumps | second_jumps, within);
  return merge;
}

Id BodyTranslator::loop(const Block& header, Sequence& within) {
  b_.begin_loop();
  if ((header.control & spv::LoopControlUnrollMask) != 0) b_.hint_loop(ir::LoopHint::Unroll);
  if ((header.control & spv::LoopControlDontUnrollMask) != 0) b_.hint_loop(ir::LoopHint::DontUnroll);
  ++loop_depth_;
  push(Scope::Loop, header.merge);
  push(Scope::Body, header.continue_target);
  sequence(header.id(), true);
  if (pop().exit_reached && header.continue_target != header.id()) {
    push(Scope::Continuing, header.id());
    sequence(header.continue_target);
    pop();
  }
  const Construct ended = pop();
  --loop_depth_;
  b_.end_loop();

  if (Construct* outer = innermost(Scope::Loop); ended.left_by_return && outer != nullptr) {
    outer->left_by_return = true;
    b_.begin_if(ended.exit_reached ? b_.get(innermost(Scope::Function)->flag) : b_.boolean(true));
    b_.break_loop();
    b_.end_if();
  } else if (ended.left_by_return) {
    skip_rest_after(jump_out_of(Scope::Function), within);
  }
  return ended.exit_reached ? header.merge : 0;
}

void BodyTranslator::return_from(Instruction terminator, Sequence& within) {
  const Frame& frame = frames_.back();
  if (terminator.opcode() == spv::OpReturnValue) set_variables(frame.first_result, *frame.result, terminator[1]);
  if (constructs_.back().scope == Scope::Function) return;
  b_.set(innermost(Scope::Function)->flag, b_.boolean(true));
  if (Construct* around = innermost(Scope::Loop)) {
    around->left_by_return = true;
    b_.break_loop();
  } else {
    within.jumps |= jump_out_of(Scope::Function);
  }
}

// Returns the function's first block.
Id BodyTranslator::bind_parameters(Instruction function, Words arguments) {
  for (Instruction at = function.next();; at = at.next()) {
    c_.spend(1);
    require(at.opcode() != spv::OpFunctionEnd, "a called function has no body");
    if (at.opcode() == spv::OpLabel) return at[1];
    if (at.opcode() != spv::OpFunctionParameter) continue;
    require(!arguments.empty(), "a call has too few arguments");
    c_.define_copy(at, arguments[0]);
    arguments = arguments.subspan(1);
  }
}

std::vector<Value> BodyTranslator::call(Id function, Words arguments) {
  const Instruction definition = c_.module.definition(function);
  require(definition.opcode() == spv::OpFunction, "what is called is no function");
  c_.spend(frames_.size() / 16 + 4);
  require(std::ranges::count(frames_, function, &Frame::function) == 0, "a function calls itself");
  const Type& result = c_.type(definition[1]);
  const uint32_t first_result = add_variables(result);
  forget_variables(first_result, result.leaves);
  const Id entry = bind_parameters(definition, arguments);
  frames_.push_back({function, ++calls_, constructs_.size(), &result, first_result});
  push(Scope::Function, 0);
  sequence(entry);
  pop();
  frames_.pop_back();
  return get_variables(first_result, result);
}

void translate_body(Context& c, Id function) { BodyTranslator(c).call(function, {}); }

}  // namespace fossilstat::builtin::spirv
