// The Builder's ifs, loops and jumps.
#include <algorithm>
#include <unordered_map>

#include "compiler/builtin/ir/builder.h"
#include "core/error.h"

namespace fossilstat::builtin::ir {

void Builder::open_scope() {
  scopes_.push_back(scope_is_open_.size());
  scope_is_open_.push_back(1);
}

void Builder::close_scope() {
  scope_is_open_[scopes_.back()] = 0;
  scopes_.pop_back();
}

bool Builder::is_visible_at(Value value, Value marker) const { return value < marker || shader_[value].is_leaf(); }

// Whether the two arms of the if at `marker` each compute the same integer from what was there before it.
bool Builder::are_twins(Value first, Value second, Value marker) const {
  const Instr &one = shader_[first], &other = shader_[second];
  const auto is_outside = [&](Value operand) { return is_visible_at(operand, marker); };
  return options_.simplify && first != second && one.op == other.op && one.type == other.type &&
         one.flags == other.flags && has_trait(one.op, trait::arithmetic) && !has_trait(one.op, trait::floating) &&
         std::ranges::equal(shader_.operands(first), shader_.operands(second)) &&
         std::ranges::all_of(shader_.operands(first), is_outside);
}

void Builder::begin_if(Value condition) {
  Frame& frame = frames_.emplace_back();
  if (!reachable_) return;
  if (shader_[condition].is_leaf()) {
    reachable_ = shader_[condition].constant() != 0;
    frame.kind = reachable_ ? Frame::OnlyThen : Frame::OnlyElse;
    return;
  }
  frame.kind = Frame::Branch;
  frame.marker = append(Op::If, no_type, {&condition, 1}, {});
  open_scope();
}

void Builder::hint_branch(BranchHint hint) {
  if (frames_.back().kind == Frame::Branch) shader_.instrs[frames_.back().marker].aux = static_cast<uint32_t>(hint);
}

void Builder::begin_else(Values then_values) {
  Frame& frame = frames_.back();
  frame.in_else = true;
  frame.then_falls = reachable_;
  frame.values.assign(then_values.begin(), then_values.end());
  reachable_ = frame.kind == Frame::Branch || frame.kind == Frame::OnlyElse;
  if (frame.kind != Frame::Branch) return;
  close_scope();
  // The values are filled in by close_branch(), which knows which of them need a phi.
  const Value marker = append(Op::Else, no_type, {}, {0, !frame.then_falls});
  shader_.instrs[frame.marker].imm = marker;
  if (frame.then_falls) {
    open_scope();
    return;
  }
  shader_.instrs[marker].imm = marker + 1;
  append(Op::EndIf, no_type, {}, {frame.marker});
  frame.kind = Frame::Exited;
}

std::vector<Value> Builder::end_if(Values else_values) {
  if (!frames_.back().in_else) begin_else();
  Frame frame = std::move(frames_.back());
  frames_.pop_back();
  if (frame.kind == Frame::Branch) return close_branch(frame, else_values);
  if (frame.kind != Frame::OnlyThen) return {else_values.begin(), else_values.end()};
  reachable_ = frame.then_falls;
  return std::move(frame.values);
}

std::vector<Value> Builder::close_branch(const Frame& frame, Values else_values) {
  close_scope();
  const bool else_falls = reachable_;
  reachable_ = true;
  if (else_falls && else_values.size() != frame.values.size()) throw CompileError("an if's arms pass different values");

  std::vector<Value> merged(frame.values.size());
  std::vector<Value> from_then;
  std::vector<Value> from_else;
  std::unordered_map<uint64_t, Value> phi_of_pair;
  const Value end = shader_.size();
  for (size_t i = 0; i < merged.size(); ++i) {
    const Value first = frame.values[i];
    const Value second = else_falls ? else_values[i] : first;
    if (is_visible_at(first, frame.marker) && (first == second || shader_[second].op == Op::Undef)) {
      merged[i] = first;
    } else if (shader_[first].op == Op::Undef && is_visible_at(second, frame.marker)) {
      merged[i] = second;
    } else if (are_twins(first, second, frame.marker)) {
      merged[i] = no_value;
    } else {
      const auto [known, is_new] = phi_of_pair.try_emplace(uint64_t{first} << 32 | second, end + 1 + from_then.size());
      merged[i] = known->second;
      if (!is_new) continue;
      from_then.push_back(first);
      if (else_falls) from_else.push_back(second);
    }
  }

  Instr& else_marker = shader_.instrs[shader_[frame.marker].imm];
  else_marker.imm = end;
  else_marker.first_operand = shader_.operand_pool.size();
  else_marker.operand_count = from_then.size();
  shader_.operand_pool.insert(shader_.operand_pool.end(), from_then.begin(), from_then.end());
  append(Op::EndIf, no_type, from_else, {frame.marker, !else_falls});
  append_phis(from_then);
  // A phi would hide from the divergence analysis that the lanes agree, as on a counter that each arm steps.
  for (size_t i = 0; i < merged.size(); ++i) {
    const Instr twin = shader_[frame.values[i]];
    if (merged[i] == no_value)
      merged[i] = emit(twin.op, twin.type, shader_.operands(frame.values[i]), twin.attributes());
  }
  return merged;
}

std::vector<Value> Builder::append_phis(Values like) {
  std::vector<Value> phis(like.size());
  for (uint32_t i = 0; i < like.size(); ++i) phis[i] = append(Op::Phi, type(like[i]), {}, {i});
  return phis;
}

std::vector<Value> Builder::begin_loop(Values initial) {
  Frame& frame = frames_.emplace_back();
  if (!reachable_) return {initial.begin(), initial.end()};
  frame.kind = Frame::Loop;
  frame.outer_loop = loop_frame_;
  loop_frame_ = frames_.size() - 1;
  frame.marker = append(Op::Loop, no_type, initial, {});
  open_scope();
  return append_phis(initial);
}

void Builder::hint_loop(LoopHint hint) {
  if (frames_.back().kind == Frame::Loop) shader_.instrs[frames_.back().marker].aux = static_cast<uint32_t>(hint);
}

void Builder::jump(Op op, Values values) {
  if (!reachable_) return;
  if (loop_frame_ == UINT32_MAX) throw CompileError("{} outside any loop", info(op).name);
  Frame& loop = frames_[loop_frame_];
  if (op == Op::Break && !loop.has_break) {
    loop.has_break = true;
    loop.values.assign(values.begin(), values.end());
    loop.breaks_agree.assign(values.size(), true);
  }
  if (values.size() != (op == Op::Break ? loop.values.size() : shader_[loop.marker].operand_count)) {
    throw CompileError("a {} passes the wrong number of values", info(op).name);
  }
  for (size_t i = 0; op == Op::Break && i < values.size(); ++i) {
    if (values[i] == loop.values[i] || shader_[values[i]].op == Op::Undef) continue;
    if (shader_[loop.values[i]].op == Op::Undef) {
      loop.values[i] = values[i];
    } else {
      loop.breaks_agree[i] = false;
    }
  }
  append(op, no_type, values, {loop.marker});
  reachable_ = false;
}

void Builder::break_loop(Values results) { jump(Op::Break, results); }

void Builder::continue_loop(Values next) { jump(Op::Continue, next); }

std::vector<Value> Builder::end_loop() {
  continue_loop();
  const Frame frame = std::move(frames_.back());
  frames_.pop_back();
  if (frame.kind == Frame::Dead) return {};
  close_scope();
  loop_frame_ = frame.outer_loop;
  reachable_ = frame.has_break;
  const Value end = append(Op::EndLoop, no_type, {}, {frame.marker, !frame.has_break});
  shader_.instrs[frame.marker].imm = end;
  std::vector<Value> results = append_phis(frame.values);
  for (size_t i = 0; i < results.size(); ++i) {
    if (frame.breaks_agree[i] && is_visible_at(frame.values[i], frame.marker)) results[i] = frame.values[i];
  }
  return results;
}

}  // namespace fossilstat::builtin::ir
