#include <algorithm>
#include <utility>

#include "compiler/builtin/opt/analysis.h"
#include "compiler/builtin/opt/opt.h"

// Code sinking: moves a value down to its first use, or into the arm that holds all its uses. It then holds its
// register for less time, and a wave that skips the arm does not compute it. Nothing sinks into a loop.
//
//   x = f(a); if (c) { g(x) }     ->     if (c) { x = f(a); g(x) }
namespace fossilstat::builtin::opt {
namespace {

// Whether moving it down frees a register for the stretch that it skips, at no cost in others.
bool is_better_late(const ir::Shader& shader, Value value) {
  const ir::Instr& instr = shader[value];
  switch (instr.op) {
    case Op::Vec:
    case Op::Extract:
    case Op::Pack64:
    case Op::FNeg:
    case Op::FAbs:
    case Op::Not:
    case Op::Interpolate:
    case Op::InterpolateFlat:
    case Op::LoadConstant: return true;
    case Op::LoadBuffer: return shader[shader.operand(value, 1)].op == Op::Const;
    // A comparison beside its use can stay in VCC or SCC.
    default: return instr.type == ir::b1;
  }
}

// Only the order changes, so this pass permutes the instructions rather than build them again.
class Sinker {
 public:
  explicit Sinker(const ir::Shader& shader)
      : in_(shader),
        structure_(shader),
        spread_(find_spread(shader)),
        first_use_(shader.size(), no_value),
        last_use_(shader.size(), 0),
        arrivals_(shader.size(), no_value),
        next_arrival_(shader.size(), no_value),
        places_(shader.size()),
        feeds_quad_(shader.size()) {}

  ir::Shader run() {
    for (Value value = in_.size(); value-- > 0;) place(value);
    ir::Shader out{in_.info, {}, in_.operand_pool, {}};
    out.instrs.reserve(in_.size());
    std::vector<Value> moved_to(in_.size(), no_value);
    const auto append = [&](Value value) {
      moved_to[value] = out.size();
      out.instrs.push_back(in_[value]);
    };
    for (Value value = 0; value < in_.size(); ++value) {
      // A long chain of conditions may arrive at one place. An input waits for the link that reads it.
      for (Value arrival = arrivals_[value]; arrival != no_value; arrival = next_arrival_[arrival]) {
        if (can_wait(arrival)) continue;
        for (const Value operand : in_.operands(arrival)) {
          if (moved_to[operand] == no_value) append(operand);
        }
        append(arrival);
      }
      for (Value arrival = arrivals_[value]; arrival != no_value; arrival = next_arrival_[arrival]) {
        if (moved_to[arrival] == no_value) append(arrival);
      }
      if (places_[value] == value) append(value);
    }
    for (Value& operand : out.operand_pool) operand = moved_to[operand];
    for (ir::Instr& instr : out.instrs) {
      if (has_trait(instr.op, ir::trait::control)) instr.imm = moved_to[instr.imm];
    }
    return out;
  }

 private:
  bool can_wait(Value value) const {
    const auto interpolates = [&](Value each) { return in_[each].op == Op::Interpolate; };
    return interpolates(value) && std::ranges::none_of(in_.operands(value), interpolates);
  }

  // The scope that holds whatever is put just before `position`.
  Value scope_before(Value position) const {
    const ir::Instr& instr = in_[position];
    if (instr.op == Op::Else) return structure_.construct(position);
    return instr.op == Op::EndIf ? in_[instr.imm].imm : structure_.scope(position);
  }

  // A scalar load before a branch is under way while the code above it runs.
  bool is_prefetch(Value value) const {
    return (in_[value].op == Op::LoadConstant || in_[value].op == Op::LoadBuffer) && spread_[value] == Spread::Scalar;
  }

  // The latest place that comes before all uses of `value`, sees them all, and is in no further loop.
  Value latest_place(Value value) const {
    Value place = first_use_[value];
    for (Value scope = scope_before(place); scope != structure_.scope(value); scope = structure_.scope(scope)) {
      const bool may_enter =
          in_[scope].op != Op::Loop && last_use_[value] <= in_[scope].imm && !feeds_quad_[value] && !is_prefetch(value);
      if (!may_enter) place = structure_.construct(scope);
    }
    return place;
  }

  void place(Value value) {
    const ir::Instr& instr = in_[value];
    Value place = value;
    if (instr.is_pure() && !instr.is_leaf() && first_use_[value] == no_value) {
      places_[value] = no_value;
      return;
    }
    if (instr.is_pure() && !instr.is_leaf() && !instr.needs_quad()) {
      const Value latest = latest_place(value);
      if (is_better_late(in_, value) || scope_before(latest) != structure_.scope(value)) place = latest;
    }
    places_[value] = place;
    if (place != value) next_arrival_[value] = std::exchange(arrivals_[place], value);
    for (const Value operand : in_.operands(value)) {
      first_use_[operand] = std::min(first_use_[operand], place);
      if (feeds_quad_[value] || instr.needs_quad()) feeds_quad_[operand] = true;
      last_use_[operand] = std::max(last_use_[operand], place);
    }
  }

  const ir::Shader& in_;
  Structure structure_;
  std::vector<Spread> spread_;
  std::vector<Value> first_use_;
  std::vector<Value> last_use_;
  std::vector<Value> arrivals_;  // The first of the values that move to just before each instruction.
  std::vector<Value> next_arrival_;
  std::vector<Value> places_;
  std::vector<bool> feeds_quad_;  // A derivative may read it from a lane that does not take the arm.
};

}  // namespace

void sink(ir::Shader& shader) { shader = Sinker(shader).run(); }

}  // namespace fossilstat::builtin::opt
