#include "compiler/builtin/opt/live_rewriter.h"
#include "compiler/builtin/opt/opt.h"

// Reassociates an address so that its constants come last, where the instruction's offset field can hold them. Accesses
// that differ only by a constant then share the rest, and merge-accesses sees that they are neighbours.
//
//   load (i + 1) * 16 + j     ->     load (i * 16 + j) + 16
namespace fossilstat::builtin::opt {
namespace {

// Which operand is a 32-bit offset that the hardware adds a constant to.
int offset_operand(Op op) {
  if (op >= Op::LoadBuffer && op <= Op::AtomicBuffer) return 1;
  return op >= Op::LoadShared && op <= Op::AtomicShared ? 0 : -1;
}

// For each 32-bit value, the constant among the terms of the sum that it is.
std::vector<uint32_t> find_constant_terms(const ir::Shader& shader) {
  std::vector<uint32_t> terms(shader.size());
  for (Value value = 0; value < shader.size(); ++value) {
    const ir::Instr& instr = shader[value];
    if (instr.type != ir::b32) continue;
    if (instr.op == Op::Const) terms[value] = instr.imm;
    if (instr.op != Op::IAdd && instr.op != Op::ISub && instr.op != Op::IMul && instr.op != Op::Shl) continue;
    const Value x = shader.operand(value, 0);
    const Value y = shader.operand(value, 1);
    if (instr.op == Op::IAdd || instr.op == Op::ISub) {
      terms[value] = instr.op == Op::IAdd ? terms[x] + terms[y] : terms[x] - terms[y];
    } else if (shader[y].op == Op::Const) {
      terms[value] = instr.op == Op::IMul ? terms[x] * terms[y] : terms[x] << terms[y] % 32;
    }
  }
  return terms;
}

// The sums around a constant that no instruction could hold are better left as they are.
bool has_buried_constant(const ir::Shader& shader, const std::vector<uint32_t>& terms, Value access) {
  constexpr uint32_t max_offset = 0xffff;
  const int index = offset_operand(shader[access].op);
  if (index < 0) return false;
  const Value offset = shader.operand(access, index);
  return terms[offset] <= max_offset && terms[offset] != static_cast<uint32_t>(split_sum(shader, offset).constant);
}

class OffsetGatherer : public LiveRewriter {
 public:
  OffsetGatherer(const ir::Shader& shader, std::vector<uint32_t> terms)
      : LiveRewriter(shader), terms_(std::move(terms)) {}

 private:
  static constexpr unsigned max_depth = 5;

  Value without_constant(Value old, unsigned depth) {
    if (terms_[old] == 0) return mapped(old);
    if (in[old].op == Op::Const || depth == max_depth) return b.alu(Op::ISub, mapped(old), b.u32(terms_[old]));
    const Value x = without_constant(in.operand(old, 0), depth + 1);
    const bool scales = in[old].op == Op::IMul || in[old].op == Op::Shl;
    return b.alu(in[old].op, x, scales ? operand(old, 1) : without_constant(in.operand(old, 1), depth + 1));
  }

  Value rewrite_live(Value old) override {
    if (!has_buried_constant(in, terms_, old)) return copy(old);
    std::vector<Value> operands;
    for (const Value each : in.operands(old)) operands.push_back(mapped(each));
    const int index = offset_operand(in[old].op);
    const Value offset = in.operand(old, index);
    const Value base = without_constant(offset, 0);
    operands[index] = b.alu(Op::IAdd, base, b.u32(terms_[offset]));
    return b.emit(in[old].op, in[old].type, operands, in[old].attributes());
  }

  std::vector<uint32_t> terms_;
};

}  // namespace

void gather_offsets(ir::Shader& shader) {
  std::vector<uint32_t> terms = find_constant_terms(shader);
  for (Value value = 0; value < shader.size(); ++value) {
    if (!has_buried_constant(shader, terms, value)) continue;
    shader = OffsetGatherer(shader, std::move(terms)).run();
    return;
  }
}

}  // namespace fossilstat::builtin::opt
