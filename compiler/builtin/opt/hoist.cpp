#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <utility>

#include "compiler/builtin/opt/live_rewriter.h"
#include "compiler/builtin/opt/opt.h"
#include "compiler/builtin/opt/pressure.h"

// Loop-invariant code motion, and code hoisting out of ifs.
//
//   loop { x = f(a); ... }                   ->     x = f(a); loop { ... }
//   if (c) { x = f(a) } else { y = f(a) }    ->     x = y = f(a); if (c) {} else {}
//   if (c) { u = scalar load; ... }          ->     u = scalar load; if (c) { ... }
//
// The last lets the load be under way before the arm needs it. A moved value holds its registers through the whole
// construct, so it moves only while a guess at the pressure stays within a budget.
namespace fossilstat::builtin::opt {
namespace {

// Exec masks, tuples and the scheduler need the rest.
constexpr int sgpr_budget = 72;
constexpr int vgpr_slack = 12;
// Further into an arm than this, the scheduler has other work to hide a load behind.
constexpr Value prefetch_reach = 64;
constexpr size_t max_depth = 16;  // Keeps the time linear.

int vgpr_budget(const Target& target, int needed) {
  return static_cast<int>(target.vgprs_with_waves(target.waves_with_vgprs(needed + vgpr_slack / 3))) - vgpr_slack;
}

class Hoister : public LiveRewriter {
 public:
  explicit Hoister(const ir::Shader& shader)
      : LiveRewriter(shader, {.simplify = false}),
        spread_(find_spread(shader)),
        pressure_(shader, live, spread_),
        budget_{sgpr_budget, vgpr_budget(shader.info.target, pressure_.overall.vgprs)},
        added_(shader.size()),
        is_awaited_(shader.size()),
        uses_left_(count_uses(shader)),
        twins_(shader.size()),
        places_(shader.size()),
        arrivals_(shader.size(), no_value),
        next_arrival_(shader.size(), no_value) {
    find_awaited_loads();
    for (Value value = 0; value < in.size(); ++value) plan(value);
    for (Value value = in.size(); value-- > 0;) {
      if (places_[value] != value) next_arrival_[value] = std::exchange(arrivals_[places_[value]], value);
    }
  }

  ir::Shader run_and_mark() {
    rewrite_range(0, in.size());
    mark_speculated_loads();
    return std::move(out);
  }

 private:
  // A load from a buffer, at a computed offset plus `constant`.
  struct Neighbour {
    Value old;
    uint32_t block;
    int64_t constant;
  };

  //   x = a[i]; if (i > 0) y = a[i - 1]
  //
  // Moved up and merged, these would be one load that starts below the buffer, and is out of bounds as a whole.
  void mark_speculated_loads() {
    std::map<std::pair<Value, Value>, std::vector<Neighbour>> groups;  // By descriptor and computed offset.
    uint32_t block = 0;
    for (Value old = 0; old < in.size(); ++old) {
      if (has_trait(in[old].op, ir::trait::control) || in[old].op == Op::Terminate) ++block;
      if (in[old].op != Op::LoadBuffer || !is_mapped(old) || out[mapped(old)].op != Op::LoadBuffer) continue;
      const ir::Values operands = out.operands(mapped(old));
      const Sum sum = split_sum(out, operands[1]);
      if (sum.base != no_value) groups[{operands[0], sum.base}].push_back({old, block, sum.constant});
    }
    for (const auto& [key, group] : groups) mark_speculated(group);
  }

  void mark_speculated(const std::vector<Neighbour>& group) {
    // The highest leads no other astray, and nor does one at or above what is loaded whenever any of the group is.
    int64_t safe_from = std::ranges::max(group, {}, &Neighbour::constant).constant;
    const Value scope = structure.scope(group.front().old);
    const bool first_block_leads = scope == no_value || group.back().old < in[scope].imm;
    for (const Neighbour& load : group) {
      if (first_block_leads && load.block == group.front().block) safe_from = std::min(safe_from, load.constant);
    }
    for (const Neighbour& load : group) {
      if (places_[load.old] != load.old && load.constant < safe_from)
        out.instrs[mapped(load.old)].flags |= ir::flag::speculated;
    }
  }

  bool may_move(Value value) const {
    // A tuple of VGPRs is made by copies that are free beside its use.
    if (in[value].op == Op::Vec && spread_[value] != Spread::Scalar) return false;
    return live[value] != 0 && !in[value].is_leaf() && may_speculate(in, value);
  }

  // The first value that computes the same, in scope or not, gives the number. Returns the last such value.
  Value find_twin(Value value) {
    const ir::Instr& instr = in[value];
    uint64_t hash = static_cast<uint64_t>(instr.op) + (instr.constant() << 8);
    for (const Value operand : in.operands(value)) hash = hash * 0x9e3779b97f4a7c15 + twins_[operand];
    Value& last = last_twins_.try_emplace(hash, value).first->second;
    const Value twin = std::exchange(last, value);
    const auto number = [&](Value operand) { return twins_[operand]; };
    const ir::Instr& other = in[twin];
    if (twin == value || other.op != instr.op || other.type != instr.type || other.constant() != instr.constant() ||
        other.flags != instr.flags || !std::ranges::equal(in.operands(twin), in.operands(value), {}, number, number)) {
      return no_value;
    }
    twins_[value] = twins_[twin];
    return twin;
  }

  bool is_ready_before(Value value, Value marker) const {
    return std::ranges::all_of(in.operands(value),
                               [&](Value operand) { return in[operand].is_leaf() || places_[operand] <= marker; });
  }

  // With what has been moved out of that open construct, and of those around it and open within it.
  Registers peak_within(Value marker) const {
    Registers around;
    Registers peak;
    for (const Value open : open_) {
      around = around + added_[open];
      if (open >= marker) peak.raise_to(pressure_.within[open] + around);
    }
    return peak;
  }

  void close_construct() {
    const Value closed = open_.back();
    open_.pop_back();
    if (!open_.empty()) pressure_.within[open_.back()].raise_to(pressure_.within[closed] + added_[closed]);
  }

  // Marks the scalar loads that an arm would have to wait for at once, and what their addresses are made of.
  void find_awaited_loads() {
    for (Value value = in.size(); value-- > 0;) {
      const Value arm = structure.scope(value);
      if (arm == no_value || in[arm].op == Op::Loop || spread_[value] != Spread::Scalar) continue;
      const bool is_load = in[value].op == Op::LoadConstant || in[value].op == Op::LoadBuffer;
      if (is_load && value - arm <= prefetch_reach && may_move(value)) is_awaited_[value] = true;
      if (!is_awaited_[value]) continue;
      for (const Value operand : in.operands(value)) {
        if (operand > arm) is_awaited_[operand] = true;
      }
    }
  }

  // Moves it to just before `marker`, if the registers that it then holds throughout can be spared.
  bool try_move(Value value, Value marker) {
    if (!is_ready_before(value, marker)) return false;
    Registers growth = registers_of(in.info.target, in[value].type, spread_[value]);
    for (const Value operand : in.operands(value)) {
      if (--uses_left_[operand] == 0 && !in[operand].is_leaf())
        growth = growth - registers_of(in.info.target, in[operand].type, spread_[operand]);
    }
    const Registers peak = peak_within(marker) + growth;
    if ((growth.sgprs > 0 && peak.sgprs > budget_.sgprs) || (growth.vgprs > 0 && peak.vgprs > budget_.vgprs)) {
      for (const Value operand : in.operands(value)) ++uses_left_[operand];
      return false;
    }
    added_[marker] = added_[marker] + growth;
    places_[value] = marker;
    return true;
  }

  // Moves it to where its twin from the other arm goes.
  bool join_twin(Value value, Value twin) {
    const auto inside = std::ranges::upper_bound(open_, twin);
    if (inside == open_.begin()) return false;
    const Value marker = inside[-1];
    if (places_[twin] > marker) {
      const Value middle = in[marker].imm;
      if (in[marker].op != Op::If || twin > middle || value < middle) return false;
      // Unless an arm always needs it, the work would often be for nothing.
      if (structure.scope(twin) != marker && structure.scope(value) != middle) return false;
      if (!is_ready_before(value, marker) || !try_move(twin, marker)) return false;
    }
    if (!is_ready_before(value, places_[twin])) return false;
    places_[value] = places_[twin];
    return true;
  }

  void plan(Value value) {
    const Op op = in[value].op;
    places_[value] = twins_[value] = value;
    if (op == Op::If || op == Op::Loop) open_.push_back(value);
    if (op == Op::EndIf || op == Op::EndLoop) close_construct();
    if (op == Op::Loop && structure.count_jumps(value, Op::Continue) != 0) loops_.push_back(value);
    if (op == Op::EndLoop && !loops_.empty() && loops_.back() == in[value].imm) loops_.pop_back();
    if (open_.empty() || open_.size() > max_depth || !may_move(value)) return;
    const Value twin = find_twin(value);
    if (twin != no_value && join_twin(value, twin)) return;
    for (const Value loop : loops_) {
      if (try_move(value, loop)) return;
    }
    if (is_awaited_[value]) try_move(value, open_.back());
  }

  void emit_arrivals(Value marker) {
    for (Value value = arrivals_[marker]; value != no_value; value = next_arrival_[value]) map(value, copy(value));
  }

  Value rewrite_live(Value old) override { return places_[old] == old ? copy(old) : mapped(old); }

  void rewrite_live_if(Value marker) override {
    emit_arrivals(marker);
    LiveRewriter::rewrite_live_if(marker);
  }

  void rewrite_live_loop(Value marker) override {
    emit_arrivals(marker);
    LiveRewriter::rewrite_live_loop(marker);
  }

  const std::vector<Spread> spread_;
  Pressure pressure_;
  const Registers budget_;
  std::vector<Registers> added_;  // By what moves out of each construct.
  std::vector<bool> is_awaited_;
  std::vector<uint32_t> uses_left_;
  std::vector<Value> twins_;
  std::unordered_map<uint64_t, Value> last_twins_;
  std::vector<Value> open_;
  std::vector<Value> loops_;
  std::vector<Value> places_;    // The value itself, or the If or Loop that it goes before.
  std::vector<Value> arrivals_;  // The first of the values that go before each.
  std::vector<Value> next_arrival_;
};

}  // namespace

void hoist(ir::Shader& shader) {
  if (contains(shader, Op::If) || contains(shader, Op::Loop)) shader = Hoister(shader).run_and_mark();
}

}  // namespace fossilstat::builtin::opt
