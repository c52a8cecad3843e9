#pragma once

#include <vector>

#include "compiler/builtin/ir/builder.h"

namespace fossilstat::builtin::ir {

// The frame of every pass: copies a shader through a Builder, and lets a subclass replace what it wants to.
//
//   struct Halve : Rewriter {
//     using Rewriter::Rewriter;
//     Value rewrite(Value old) override { return in[old].op == Op::FDiv ? b.alu(...operand(old, 0)...) : copy(old); }
//   };
//   shader = Halve(shader).run();
class Rewriter {
 public:
  explicit Rewriter(const Shader& shader, BuilderOptions options = {});
  virtual ~Rewriter() = default;

  Shader run();

 protected:
  // Gives the new value for an instruction that is neither structure nor a constant; no_value drops it.
  // b.exact is that instruction's.
  virtual Value rewrite(Value old) { return copy(old); }
  // These must leave the phis after the EndIf or EndLoop mapped, if control reaches them.
  virtual void rewrite_if(Value marker);
  virtual void rewrite_loop(Value marker);
  virtual void rewrite_jump(Value jump);
  // Rewrites the arm that `opener`, the If at `marker` or its Else, begins, and gives what the arm passes.
  virtual std::vector<Value> rewrite_arm(Value marker, Value opener);
  // A phi for which this is false is left out, and the subclass maps it or drops all its uses.
  virtual bool keeps_phi(Value /*phi*/) const { return true; }

  // Rewrites the whole constructs in [begin, end). It may be called again for the same range, to unroll.
  void rewrite_range(Value begin, Value end);
  Value copy(Value old);

  Value mapped(Value old) { return map_[old] != no_value ? map_[old] : map_leaf(old); }
  bool is_mapped(Value old) const { return map_[old] != no_value; }
  void map(Value old, Value now) { map_[old] = now; }
  Value operand(Value old, unsigned index) { return mapped(in.operand(old, index)); }
  // The new values that a marker or jump passes to the kept phis after `merge`.
  std::vector<Value> passed(Value edge, Value merge);
  void map_phis(Value merge, Values values);

  const Shader& in;
  Shader out;
  Builder b;

 private:
  Value map_leaf(Value old);

  std::vector<Value> map_;
  std::vector<Value> scratch_;
};

}  // namespace fossilstat::builtin::ir
