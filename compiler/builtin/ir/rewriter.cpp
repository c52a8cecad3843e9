#include "compiler/builtin/ir/rewriter.h"

#include "core/error.h"

namespace fossilstat::builtin::ir {

Rewriter::Rewriter(const Shader& shader, BuilderOptions options)
    : in(shader), out{shader.info, {}, {}, shader.variables}, b(out, options), map_(shader.size(), no_value) {
  out.instrs.reserve(in.instrs.size() + in.instrs.size() / 8);
  out.operand_pool.reserve(in.operand_pool.size() + in.operand_pool.size() / 8);
  b.reserve(in.size());
}

Shader Rewriter::run() {
  rewrite_range(0, in.size());
  return std::move(out);
}

void Rewriter::rewrite_range(Value begin, Value end) {
  for (Value old = begin; old < end && b.reachable(); ++old) {
    const Instr& instr = in[old];
    switch (instr.op) {
      case Op::Const:
      case Op::Undef:
      case Op::Phi: break;
      case Op::If:
        rewrite_if(old);
        old = in[instr.imm].imm;
        break;
      case Op::Loop:
        rewrite_loop(old);
        old = instr.imm;
        break;
      case Op::Break:
      case Op::Continue: rewrite_jump(old); break;
      default: b.exact = (instr.flags & flag::exact) != 0; map_[old] = rewrite(old);
    }
  }
}

void Rewriter::rewrite_if(Value marker) {
  const Value middle = in[marker].imm;
  const Value end = in[middle].imm;
  // The arm that jumps goes first, so that the other need not be nested.
  const bool flip = in.arm_jumps(end) && !in.arm_jumps(middle);
  b.begin_if(flip ? b.alu(Op::Not, operand(marker, 0)) : operand(marker, 0));
  b.hint_branch(static_cast<BranchHint>(in[marker].aux));
  b.begin_else(rewrite_arm(marker, flip ? middle : marker));
  map_phis(end, b.end_if(rewrite_arm(marker, flip ? marker : middle)));
}

std::vector<Value> Rewriter::rewrite_arm(Value marker, Value opener) {
  rewrite_range(opener + 1, in[opener].imm);
  return passed(in[opener].imm, in[in[marker].imm].imm);
}

void Rewriter::rewrite_loop(Value marker) {
  const Value end = in[marker].imm;
  map_phis(marker, b.begin_loop(passed(marker, marker)));
  b.hint_loop(static_cast<LoopHint>(in[marker].aux));
  rewrite_range(marker + 1, end);
  map_phis(end, b.end_loop());
}

void Rewriter::rewrite_jump(Value jump) {
  const Value loop = in[jump].imm;
  if (in[jump].op == Op::Break) {
    b.break_loop(passed(jump, in[loop].imm));
  } else {
    b.continue_loop(passed(jump, loop));
  }
}

Value Rewriter::copy(Value old) {
  scratch_.clear();
  for (const Value operand : in.operands(old)) scratch_.push_back(mapped(operand));
  return b.emit(in[old].op, in[old].type, scratch_, in[old].attributes());
}

Value Rewriter::map_leaf(Value old) {
  if (in[old].op == Op::Const) return map_[old] = b.constant(in[old].type, in[old].constant());
  // Anything else was defined where control no longer reaches.
  return b.undef(in[old].type);
}

std::vector<Value> Rewriter::passed(Value edge, Value merge) {
  std::vector<Value> values;
  if (!b.reachable()) return values;
  const Values operands = in.operands(edge);
  values.reserve(operands.size());
  for (uint32_t i = 0; i < operands.size(); ++i) {
    if (keeps_phi(merge + 1 + i)) values.push_back(mapped(operands[i]));
  }
  return values;
}

void Rewriter::map_phis(Value merge, Values values) {
  if (!b.reachable()) return;
  size_t next = 0;
  for (Value phi = merge + 1; phi < in.size() && in[phi].op == Op::Phi; ++phi) {
    if (!keeps_phi(phi)) continue;
    if (next == values.size()) throw CompileError("a phi has no value");
    map_[phi] = values[next++];
  }
}

}  // namespace fossilstat::builtin::ir
