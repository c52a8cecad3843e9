#include <algorithm>
#include <unordered_map>
#include <utility>

#include "compiler/builtin/spirv/control_flow.h"

namespace fossilstat::builtin::spirv {
namespace {

// A longer chain of else-ifs would hold too many exec masks at once.
constexpr size_t max_chained_cases = 16;

}  // namespace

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

}  // namespace fossilstat::builtin::spirv
