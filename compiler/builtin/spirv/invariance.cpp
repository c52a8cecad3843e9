// An invariant output must come out the same in every shader that computes it the same way, so all that it depends on
// is made exact. The rest of the shader stays free.
#include "compiler/builtin/spirv/context.h"

namespace fossilstat::builtin::spirv {

void propagate_invariance(ir::Shader& shader) {
  // A read may see any write of its variable. Indexed variables all count as one, the last.
  std::vector<std::vector<Value>> writes(shader.variables.size() + 1);
  std::vector<Value> pending;
  for (Value value = 0; value < shader.size(); ++value) {
    const ir::Instr& instr = shader[value];
    if (instr.op == Op::Set) writes[instr.imm].push_back(value);
    if (instr.op == Op::StoreLocal) writes.back().push_back(value);
    const bool is_output = instr.op == Op::StoreOutput || instr.op == Op::StoreVarying;
    if (instr.op == Op::If || (is_output && (instr.flags & ir::flag::exact) != 0)) pending.push_back(value);
  }
  std::vector<bool> is_seen(shader.size());
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (is_seen[value]) continue;
    is_seen[value] = true;
    ir::Instr& instr = shader.instrs[value];
    if (has_trait(instr.op, ir::trait::floating)) instr.flags = ir::flag::exact;
    for (const Value operand : shader.operands(value)) pending.push_back(operand);
    if (instr.op != Op::Get && instr.op != Op::LoadLocal) continue;
    std::vector<Value>& seen_by_it = instr.op == Op::Get ? writes[instr.imm] : writes.back();
    pending.insert(pending.end(), seen_by_it.begin(), seen_by_it.end());
    seen_by_it.clear();
  }
}

}  // namespace fossilstat::builtin::spirv
