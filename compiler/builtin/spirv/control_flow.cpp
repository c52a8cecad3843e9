// Structured control flow and calls.
//
// The IR has only ifs, and loops with break. SPIR-V's other jumps all go forwards: to a loop's continue target, past a
// switch, or out of a function. Where only one arm of an if jumps, what follows the if is moved into the other arm.
// Elsewhere the jump sets a flag, and what it passes over is put under a test of that flag.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "compiler/builtin/spirv/context.h"
#include "compiler/builtin/spirv/names.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

// A longer chain of else-ifs would hold too many exec masks at once.
constexpr size_t max_chained_cases = 16;

enum class Scope : uint8_t {
  Function,
  Body,  // of a loop, up to its continue target
  Case,
  Loop,
  Continuing,
  Selection,
};

// A set of the first three scopes: those whose flags may have been raised.
using Jumps = uint8_t;
constexpr Jumps jump_out_of(Scope scope) { return 1 << static_cast<int>(scope); }

struct Construct {
  Scope scope = Scope::Selection;
  Id exit = 0;       // the block that ends it
  Id next_case = 0;  // that it may fall into
  uint32_t flag = 0;
  uint32_t falls = 0;  // the variable that says it did
  bool exit_reached = false;
  bool left_by_return = false;
};

// Blocks that follow one another at one level of nesting.
struct Sequence {
  uint32_t open_ifs = 0;  // that hold the rest of it
  Jumps jumps = 0;
};

struct SwitchCase {
  Id label = 0;
  Value condition = no_value;
  Id falls_into = 0;
  bool is_fallen_into = false;
};

class BodyTranslator {
 public:
  explicit BodyTranslator(Context& c)
      : c_(c), b_(c.b), visited_in_(c.module.id_count()), phi_variables_(c.module.id_count(), no_value) {}

  // Returns the leaves of its result.
  std::vector<Value> call(Id function, Words arguments);

 private:
  struct Frame {
    Id function = 0;
    uint32_t serial = 0;
    size_t first_construct = 0;
    const Type* result = nullptr;
    uint32_t first_result = 0;
  };

  Id bind_parameters(Instruction function, Words arguments);
  Jumps sequence(Id first, bool starts_loop = false);
  Jumps follow(const Block& from, Id target);
  Id block(const Block& block, Sequence& within);
  Id conditional(const Block& block, Sequence& within);
  Id loop(const Block& header, Sequence& within);
  Id switch_on(const Block& header, Sequence& within);
  std::vector<SwitchCase> read_cases(const Block& header);
  void order_cases(std::vector<SwitchCase>& cases);
  Jumps one_case(const SwitchCase& which, uint32_t falls);
  void return_from(Instruction terminator, Sequence& within);

  Construct* exited_by(Id target);
  Construct* innermost(Scope scope);
  void leave(Construct& construct, Id target, Sequence& within);
  void skip_rest_after(Jumps jumps, Sequence& within);
  template <class Predicate>
  Id first_in_sequence(Id start, Predicate is_wanted);
  bool only_terminates(Id label);

  void push(Scope scope, Id exit);
  Construct pop();
  void open_if(Sequence& within);
  void nest();

  void pass_phis(const Block& from, Id target);
  uint32_t phi_variables(Instruction phi);
  uint32_t add_variables(const Type& type);
  void set_variables(uint32_t first, const Type& type, Id value);
  std::vector<Value> get_variables(uint32_t first, const Type& type);
  void forget_variables(uint32_t first, uint32_t count);

  Context& c_;
  ir::Builder& b_;
  std::vector<Construct> constructs_;
  std::vector<Frame> frames_;
  uint32_t calls_ = 0;
  uint32_t depth_ = 0;
  uint32_t loop_depth_ = 0;
  std::vector<uint32_t> visited_in_;  // for each label, the serial of the last call that reached it
  std::vector<uint32_t> phi_variables_;
};

void BodyTranslator::nest() {
  if (++depth_ > max_nesting) throw CompileError("control flow and calls are nested more than {} deep", max_nesting);
}

void BodyTranslator::open_if(Sequence& within) {
  nest();
  ++within.open_ifs;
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

void BodyTranslator::pass_phis(const Block& from, Id target) {
  const Block& to = c_.module.block(target);
  for (Instruction at = to.label.next(); at != to.terminator; at = at.next()) {
    c_.spend(1 + at.size() / 16);
    if (at.opcode() == spv::OpLine || at.opcode() == spv::OpNoLine || at.opcode() == spv::OpExtInst) continue;
    if (at.opcode() != spv::OpPhi) break;
    uint32_t word = 3;
    while (at[word + 1] != from.id()) word += 2;
    set_variables(phi_variables(at), c_.type(at[1]), at[word]);
  }
}

// The first wanted block that the sequence from `start` leads to, or 0.
template <class Predicate>
Id BodyTranslator::first_in_sequence(Id start, Predicate is_wanted) {
  for (Id at = start; exited_by(at) == nullptr || is_wanted(at);) {
    if (is_wanted(at)) return at;
    c_.spend(16);  // Only this ends a cycle, which a valid module does not have.
    const Block& here = c_.module.block(at);
    const Instruction last = here.terminator;
    if (here.merge != 0) {
      at = here.merge;
    } else if (last.opcode() == spv::OpBranch) {
      at = last[1];
    } else if (last.opcode() == spv::OpBranchConditional) {
      at = is_wanted(last[2]) || (!is_wanted(last[3]) && exited_by(last[2]) == nullptr) ? last[2] : last[3];
    } else {
      break;
    }
  }
  return 0;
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
  const Id merge = block.continue_target == 0 ? block.merge : 0;
  if (merge != 0) push(Scope::Selection, merge);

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
    first_jumps = follow(block, first);
    is_open = b_.reachable() || first_jumps != 0;
    b_.begin_else();
    if (!is_open) b_.end_if();
  }
  within.jumps |= first_jumps;
  if (merge == 0) {
    if (is_open) open_if(within);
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
  if ((header.loop_control & spv::LoopControlUnrollMask) != 0) b_.hint_loop(ir::LoopHint::Unroll);
  if ((header.loop_control & spv::LoopControlDontUnrollMask) != 0) b_.hint_loop(ir::LoopHint::DontUnroll);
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

// One for each target but the merge, the default last.
std::vector<SwitchCase> BodyTranslator::read_cases(const Block& header) {
  const Instruction in = header.terminator;
  const Value selector = c_.integers(in[1])[0];
  const bool is_wide = b_.type(selector) == ir::b64;
  std::vector<SwitchCase> cases;
  std::unordered_map<Id, size_t> positions;
  const auto add = [&](Id label, Value condition) {
    const auto [position, is_new] = positions.try_emplace(label, cases.size());
    if (is_new) cases.push_back({label, b_.boolean(false)});
    Value& sum = cases[position->second].condition;
    sum = c_.op(Op::Or, sum, condition);
  };
  Value is_named = b_.boolean(false);
  for (uint32_t word = 3; word < in.size(); word += is_wide ? 3 : 2) {
    c_.spend(1);
    const Id label = in[word + (is_wide ? 2 : 1)];
    if (label == in[2]) continue;
    const uint64_t literal = in[word] | (is_wide ? uint64_t{in[word + 1]} << 32 : 0);
    const Value matches = c_.op(Op::IEq, selector, c_.whole(selector, literal));
    is_named = c_.op(Op::Or, is_named, matches);
    add(label, matches);
  }
  add(in[2], c_.op(Op::Not, is_named));
  for (const SwitchCase& each : cases) pass_phis(header, each.label);
  return cases;
}

// Puts each case that another falls into just after that one.
void BodyTranslator::order_cases(std::vector<SwitchCase>& cases) {
  std::unordered_map<Id, SwitchCase*> by_label;
  for (SwitchCase& each : cases) {
    if (exited_by(each.label) == nullptr) by_label[each.label] = &each;
  }
  for (SwitchCase& each : cases) {
    each.falls_into = first_in_sequence(each.label, [&](Id at) { return at != each.label && by_label.contains(at); });
    if (each.falls_into != 0) {
      require(!std::exchange(by_label[each.falls_into]->is_fallen_into, true), "two cases fall into one");
    }
  }
  std::vector<SwitchCase> ordered;
  for (const SwitchCase& head : cases) {
    if (head.is_fallen_into) continue;
    ordered.push_back(head);
    while (ordered.back().falls_into != 0) ordered.push_back(*by_label[ordered.back().falls_into]);
  }
  require(ordered.size() == cases.size(), "cases fall into each other");
  cases = std::move(ordered);
}

Jumps BodyTranslator::one_case(const SwitchCase& which, uint32_t falls) {
  constructs_.back().next_case = which.falls_into;
  constructs_.back().falls = falls;
  const Jumps jumps = sequence(which.label);
  // The next case may be entered from this one, and must not see its flag.
  if ((jumps & jump_out_of(Scope::Case)) != 0) b_.set(constructs_.back().flag, b_.boolean(false));
  return jumps & ~jump_out_of(Scope::Case);
}

Id BodyTranslator::switch_on(const Block& header, Sequence& within) {
  require(header.merge != 0 && header.continue_target == 0, "a switch has no merge");
  push(Scope::Case, header.merge);
  std::vector<SwitchCase> cases = read_cases(header);
  order_cases(cases);
  const bool is_chain = cases.size() <= max_chained_cases && std::ranges::none_of(cases, &SwitchCase::is_fallen_into);
  Jumps jumps = 0;
  uint32_t falls = 0;
  for (const SwitchCase& each : cases) {
    Value condition = is_chain && &each == &cases.back() ? b_.boolean(true) : each.condition;
    if (each.is_fallen_into) condition = c_.op(Op::Or, condition, b_.get(falls));
    if (each.falls_into != 0) {
      falls = b_.add_variable(ir::b1);
      b_.set(falls, b_.boolean(false));
    }
    b_.begin_if(condition);
    jumps |= one_case(each, falls);
    if (is_chain) {
      nest();
      b_.begin_else();
    } else {
      b_.end_if();
    }
  }
  for (size_t i = 0; is_chain && i < cases.size(); ++i, --depth_) b_.end_if();
  within.jumps |= jumps;
  if (!pop().exit_reached) return 0;
  skip_rest_after(jumps, within);
  return header.merge;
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

}  // namespace

void translate_body(Context& c, Id function) { BodyTranslator(c).call(function, {}); }

}  // namespace fossilstat::builtin::spirv
