#include "compiler/builtin/opt/live_rewriter.h"
#include "compiler/builtin/opt/opt.h"
#include "compiler/builtin/opt/pressure.h"

// Rematerialises uniforms. Value numbering keeps one in its SGPRs from its first use to its last. Where SGPRs run
// short, loading it again is cheaper than the spill.
//
//   u = load; f(u); ...a long, crowded stretch...; g(u)     ->     u = load; f(u); ...; v = load; g(v)
namespace fossilstat::builtin::opt {
namespace {

constexpr int crowded_sgprs = 80;
constexpr Value min_idle_distance = 128;  // A shorter wait frees too little to pay for a load.

bool is_fixed_load(const ir::Shader& shader, Value value) {
  const ir::Instr& instr = shader[value];
  return (instr.op == Op::LoadConstant || instr.op == Op::LoadBuffer) &&
         shader[shader.operand(value, 1)].op == Op::Const;
}

class Reloader : public LiveRewriter {
 public:
  Reloader(const ir::Shader& shader, const std::vector<Spread>& spread, const Pressure& pressure)
      : LiveRewriter(shader, {.simplify = false, .number_values = false}),
        scope_ends_(find_scope_ends(shader)),
        last_crowded_(shader.size()),
        loads_(shader.size()) {
    Value last_crowded = 0;
    for (Value value = 0; value < in.size(); ++value) {
      if (pressure.at[value].sgprs > crowded_sgprs) last_crowded = value;
      last_crowded_[value] = last_crowded;
      const bool is_part = in[value].op == Op::Extract && loads_[in.operand(value, 0)].may_repeat;
      loads_[value] = {spread[value] == Spread::Scalar && (is_part || is_fixed_load(in, value)), value,
                       scope_ends_[value]};
    }
    // A marker's operands are mapped without a visit here.
    for (Value value = 0; value < in.size(); ++value) {
      if (!has_trait(in[value].op, ir::trait::control)) continue;
      for (const Value operand : in.operands(value)) loads_[operand].may_repeat = false;
    }
  }

 private:
  struct Load {
    bool may_repeat;
    Value last_use;
    Value visible_until;
  };

  void refresh_operands(Value user, Value at) {
    for (const Value operand : in.operands(user)) {
      Load& load = loads_[operand];
      if (!load.may_repeat) continue;
      if (at > load.visible_until || (at - load.last_use > min_idle_distance && last_crowded_[at] > load.last_use)) {
        refresh_operands(operand, at);
        map(operand, copy(operand));
        load.visible_until = scope_ends_[at];
      }
      load.last_use = at;
    }
  }

  Value rewrite_live(Value old) override {
    refresh_operands(old, old);
    return copy(old);
  }

  std::vector<Value> scope_ends_;
  std::vector<Value> last_crowded_;
  std::vector<Load> loads_;
};

}  // namespace

void reload_uniforms(ir::Shader& shader) {
  if (shader.size() <= min_idle_distance) return;
  const std::vector<Spread> spread = find_spread(shader);
  const Pressure pressure(shader, find_live(shader, Structure(shader)), spread);
  if (pressure.overall.sgprs > crowded_sgprs) shader = Reloader(shader, spread, pressure).run();
}

}  // namespace fossilstat::builtin::opt
