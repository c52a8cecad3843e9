#include <algorithm>

#include "compiler/builtin/opt/live_rewriter.h"
#include "compiler/builtin/opt/opt.h"

// If-conversion: runs both arms of a short if, and selects between their results.
//
//   if (c) { a = f() } else { b = g() }; x = phi a, b     ->     a = f(); b = g(); x = c ? a : b
//
// A branch costs jumps and, if it is divergent, changes to exec. It also ends the block that the scheduler works in.
namespace fossilstat::builtin::opt {
namespace {

// How many instructions both arms may have. A divergent if costs more, and its arms usually both run anyway.
constexpr uint32_t uniform_arm_budget = 16;
constexpr uint32_t divergent_arm_budget = 24;
constexpr uint32_t unspeculatable = 1 << 16;

uint32_t arm_budget(const ir::Instr& branch, bool diverges) {
  const auto hint = static_cast<ir::BranchHint>(branch.aux);
  if (hint != ir::BranchHint::None) return hint == ir::BranchHint::Flatten ? unspeculatable : 0;
  return 1 + (diverges ? divergent_arm_budget : uniform_arm_budget);
}

// Roughly how many instructions it costs to run `value` for lanes that would have skipped it.
uint32_t speculation_cost(const ir::Shader& shader, Value value) {
  const ir::Instr& instr = shader[value];
  switch (instr.op) {
    case Op::Const:
    case Op::Undef:
    case Op::Arg:
    case Op::Vec:
    case Op::Extract:
    case Op::Pack64:
    case Op::Low:
    case Op::High:
    case Op::FNeg:
    case Op::FAbs:
    case Op::Phi: return 0;
    case Op::Terminate:
    case Op::Demote:
    case Op::InterpolateFlat: return 1;
    case Op::Interpolate: return 2;
    case Op::LoadBuffer:
      return shader[shader.operand(value, 1)].op == Op::Const && may_speculate(shader, value) ? 1 : unspeculatable;
    case Op::UDiv:
    case Op::IDiv:
    case Op::UMod:
    case Op::IRem:
    case Op::IMod: return shader[shader.operand(value, 1)].op == Op::Const ? 4 : 20;
    default: return !may_speculate(shader, value) ? unspeculatable : instr.type == ir::b64 ? 4 : 1;
  }
}

class IfConverter : public LiveRewriter {
 public:
  explicit IfConverter(const ir::Shader& shader) : LiveRewriter(shader), flattens_(shader.size()) {
    const std::vector<Spread> spread = find_spread(shader);
    std::vector<uint32_t> costs = {0};  // Of each open if.
    for (Value value = 0; value < in.size(); ++value) {
      const ir::Instr& instr = in[value];
      uint32_t cost = 0;
      if (instr.op == Op::If) {
        costs.push_back(0);
      } else if (instr.op == Op::EndIf) {
        const bool diverges = spread[instr.imm] == Spread::Divergent;
        const uint32_t selections = count_live_phis(value);
        // Each selection stands for a copy or less, so a few are free.
        cost = costs.back() + selections;
        flattens_[instr.imm] = costs.back() + selections / 2 < arm_budget(in[instr.imm], diverges);
        if (!flattens_[instr.imm]) cost = unspeculatable;
        costs.pop_back();
      } else if (live[value] != 0) {
        cost = speculation_cost(in, value);
      }
      costs.back() = std::min(costs.back() + cost, unspeculatable);
    }
  }

 private:
  uint32_t count_live_phis(Value merge) const {
    const auto first = live.begin() + merge + 1;
    return std::count(first, first + in.phi_count(merge), 1);
  }

  Value rewrite_live(Value old) override {
    const Op op = in[old].op;
    if (guard_ == no_value || (op != Op::Terminate && op != Op::Demote)) return copy(old);
    return b.emit(op, ir::no_type, {b.alu(Op::And, guard_, operand(old, 0))});
  }

  void rewrite_live_if(Value marker) override {
    if (!flattens_[marker]) return LiveRewriter::rewrite_live_if(marker);
    const Value middle = in[marker].imm;
    const Value end = in[middle].imm;
    const Value condition = operand(marker, 0);
    const Value outer = guard_;
    const auto speculate = [&](Value opener, Value guard) {
      guard_ = outer == no_value ? guard : b.alu(Op::And, outer, guard);
      return rewrite_arm(marker, opener);
    };
    std::vector<Value> values = speculate(marker, condition);
    const std::vector<Value> otherwise = speculate(middle, b.alu(Op::Not, condition));
    guard_ = outer;
    for (size_t i = 0; i < values.size(); ++i) values[i] = b.select(condition, values[i], otherwise[i]);
    map_phis(end, values);
  }

  std::vector<bool> flattens_;
  Value guard_ = no_value;  // The lanes that would have run the arm being flattened.
};

}  // namespace

void convert_ifs(ir::Shader& shader) {
  if (contains(shader, Op::If)) shader = IfConverter(shader).run();
}

}  // namespace fossilstat::builtin::opt
