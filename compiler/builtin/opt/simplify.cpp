#include <algorithm>

#include "compiler/builtin/opt/live_rewriter.h"
#include "compiler/builtin/opt/opt.h"

// Dead code elimination and the simplification of control flow. It marks what the shader's effects need and keeps only
// that, so dead ifs, loops and cycles of phis go too.
//
//   if (c) { x = c ? a : b }                  ->     if (c) { x = a }
//   if (c) { A }  if (c) { B }                ->     if (c) { A; B }
//   loop { if (c) { A; break } B; break }     ->     if (c) { A } else { B }
namespace fossilstat::builtin::opt {
namespace {

// Each jump that becomes an else nests what follows it one deeper, and may cost a saved exec mask.
constexpr unsigned max_tail_depth = 24;
constexpr unsigned max_assumption_depth = 4;

class Simplifier : public LiveRewriter {
 public:
  explicit Simplifier(const ir::Shader& shader)
      : LiveRewriter(shader), is_invariant_(shader.size()), is_joined_(shader.size()) {}

 private:
  bool keeps_phi(Value phi) const override { return live[phi] != 0 && !is_invariant_[phi]; }

  // Inside an arm its condition is known, and so may be the booleans that it is made of.
  std::vector<Value> rewrite_arm(Value marker, Value opener) override {
    const size_t outer = assumed_.size();
    assume(in.operand(marker, 0), opener == marker, 0);
    std::vector<Value> values = LiveRewriter::rewrite_arm(marker, opener);
    for (; assumed_.size() > outer; assumed_.pop_back()) map(assumed_.back().first, assumed_.back().second);
    return values;
  }

  Value end_of_if(Value marker) const { return in[in[marker].imm].imm; }

  bool falls_through(Value marker) const { return !in.arm_jumps(in[marker].imm) && !in.arm_jumps(end_of_if(marker)); }

  // The if that comes straight after this one and has its condition, or no_value.
  Value next_on_same_condition(Value marker) const {
    Value next = end_of_if(marker) + 1;
    const auto is_idle = [&](Value value) {
      return in[value].op == Op::Phi || in[value].is_leaf() || (live[value] == 0 && in[value].is_pure());
    };
    while (next < in.size() && is_idle(next)) ++next;
    const bool joins = next < in.size() && in[next].op == Op::If && live[next] != 0 &&
                       in.operand(next, 0) == in.operand(marker, 0) && falls_through(marker) && falls_through(next);
    return joins ? next : no_value;
  }

  void rewrite_live_if(Value marker) override {
    if (is_joined_[marker]) return;
    if (next_on_same_condition(marker) == no_value) return LiveRewriter::rewrite_live_if(marker);
    std::vector<Value> ifs;
    for (Value each = marker; each != no_value; each = next_on_same_condition(each)) ifs.push_back(each);
    const auto arms = [&](bool first) {
      std::vector<Value> all;
      for (const Value each : ifs) {
        const std::vector<Value> values = rewrite_arm(each, first ? each : in[each].imm);
        map_phis(end_of_if(each), values);
        all.insert(all.end(), values.begin(), values.end());
      }
      return b.reachable() ? all : std::vector<Value>();
    };
    b.begin_if(operand(marker, 0));
    b.begin_else(arms(true));
    const std::vector<Value> merged = b.end_if(arms(false));
    ir::Values rest = merged;
    for (const Value each : ifs) {
      is_joined_[each] = true;
      if (!b.reachable()) continue;
      const auto phis = live.begin() + end_of_if(each) + 1;
      map_phis(end_of_if(each), rest);
      rest = rest.subspan(std::count(phis, phis + in.phi_count(end_of_if(each)), 1));
    }
  }

  void assume(Value condition, bool truth, unsigned depth) {
    if (depth == max_assumption_depth || b.as_constant(mapped(condition))) return;
    assumed_.emplace_back(condition, mapped(condition));
    map(condition, b.boolean(truth));
    const Op op = in[condition].op;
    if (op != Op::Not && op != (truth ? Op::And : Op::Or)) return;
    for (const Value part : in.operands(condition)) assume(part, truth != (op == Op::Not), depth + 1);
  }

  void rewrite_live_loop(Value marker) override {
    const Value end = in[marker].imm;
    const uint32_t phis = in.phi_count(marker);
    const unsigned breaks = structure.count_jumps(marker, Op::Break);
    for (uint32_t slot = 0; slot < phis; ++slot) {
      const Value phi = marker + 1 + slot;
      const Value initial = in.operand(marker, slot);
      if (live[phi] == 0) continue;
      bool changes = false;
      structure.for_each_input(phi, [&](Value input) { changes |= input != phi && input != initial; });
      is_invariant_[phi] = !changes;
      if (!changes) map(phi, mapped(initial));
    }
    if (structure.count_jumps(marker, Op::Continue) == 0 && count_tail_breaks(marker + 1, end, 0) == breaks) {
      return map_phis(end, rewrite_tail(marker + 1, end, Op::Break, 0));
    }
    map_phis(marker, b.begin_loop(passed(marker, marker)));
    b.hint_loop(static_cast<ir::LoopHint>(in[marker].aux));
    b.continue_loop(rewrite_tail(marker + 1, end, Op::Continue, 0));
    map_phis(end, b.end_loop());
  }

  unsigned count_tail_breaks(Value begin, Value end, unsigned depth) const {
    const Value exit = depth < max_tail_depth ? find_exit(in, begin, end, Op::Break) : end;
    if (exit == end) return in[last_before(in, end)].op == Op::Break;
    const Value middle = in[exit].imm;
    return count_tail_breaks(exit + 1, middle, depth + 1) + count_tail_breaks(middle + 2, end, depth + 1);
  }

  // Rewrites the end of a loop's body so that it falls out where it would `jump`, and gives what the jump would pass:
  //
  //   if (c) { A; jump x }  B; jump y     ->     if (c) { A } else { B }, giving phi(x, y)
  std::vector<Value> rewrite_tail(Value begin, Value end, Op jump, unsigned depth) {
    const Value exit = depth < max_tail_depth ? find_exit(in, begin, end, jump) : end;
    const Value last = last_before(in, end);
    if (exit == end) {
      const bool falls_out = in[last].op == jump;
      rewrite_range(begin, falls_out ? last : end);
      return falls_out ? passed(last, merge_of(in, last)) : std::vector<Value>{};
    }
    rewrite_range(begin, exit);
    const Value middle = in[exit].imm;
    const auto arm = [&] { return rewrite_tail(exit + 1, middle, jump, depth + 1); };
    const auto rest = [&] { return rewrite_tail(middle + 2, end, jump, depth + 1); };
    // When the rest leaves the loop it goes first, so that the arm need not be nested.
    const bool flip = in[last].op != jump;
    b.begin_if(flip ? b.alu(Op::Not, operand(exit, 0)) : operand(exit, 0));
    b.begin_else(flip ? rest() : arm());
    return b.end_if(flip ? arm() : rest());
  }

  std::vector<bool> is_invariant_;
  std::vector<bool> is_joined_;                   // Of an if that has been written as part of one before it.
  std::vector<std::pair<Value, Value>> assumed_;  // A condition, and what it is mapped to outside the arm.
};

}  // namespace

void simplify(ir::Shader& shader) { shader = Simplifier(shader).run(); }

}  // namespace fossilstat::builtin::opt
