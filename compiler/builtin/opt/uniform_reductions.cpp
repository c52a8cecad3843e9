#include <algorithm>

#include "compiler/builtin/opt/live_rewriter.h"
#include "compiler/builtin/opt/opt.h"

// Strength reduction of subgroup operations on a value that all lanes agree on. Reducing a whole wave takes a
// dozen instructions.
//
//   broadcast(u, i)     ->     u
//   subgroup_min(u)     ->     u
//   subgroup_add(u)     ->     u * bit_count(ballot(true))
namespace fossilstat::builtin::opt {
namespace {

bool reads_other_lanes(const ir::Instr& instr) {
  return instr.op == Op::VoteAny || instr.op == Op::VoteAll ||
         (instr.op >= Op::ReadFirst && instr.op <= Op::ExclusiveScan);
}

bool is_idempotent(Op op) { return (op >= Op::IMin && op <= Op::Or) || op == Op::FMin || op == Op::FMax; }

class ReductionFolder : public LiveRewriter {
 public:
  explicit ReductionFolder(const ir::Shader& shader) : LiveRewriter(shader), spread_(find_spread(shader)) {}

 private:
  Value rewrite_live(Value old) override {
    const ir::Instr& instr = in[old];
    if (!reads_other_lanes(instr) || spread_[in.operand(old, 0)] == Spread::Divergent) return copy(old);
    // Reading a lane of a VGPR also brings the value to the scalar unit, which a descriptor's index needs.
    if (instr.op < Op::Reduce) return spread_[in.operand(old, 0)] == Spread::Scalar ? operand(old, 0) : copy(old);
    const auto applied = static_cast<Op>(instr.imm);
    if (is_idempotent(applied) && instr.op != Op::ExclusiveScan) return operand(old, 0);
    const unsigned wave_size = in.info.target.wave_size;
    if (applied != Op::IAdd || (instr.op == Op::Reduce && instr.aux != wave_size)) return copy(old);
    const Value active = b.alu(Op::Ballot, b.boolean(true));
    Value lanes = instr.op == Op::Reduce ? b.alu(Op::BitCount, wave_size == 32 ? b.alu(Op::Low, active) : active)
                                         : b.alu(Op::CountBelow, active);
    if (instr.op == Op::InclusiveScan) lanes = b.alu(Op::IAdd, lanes, b.u32(1));
    return b.alu(Op::IMul, operand(old, 0), b.convert(Op::U2U, instr.type, lanes));
  }

  std::vector<Spread> spread_;
};

}  // namespace

void fold_uniform_reductions(ir::Shader& shader) {
  if (std::ranges::any_of(shader.instrs, reads_other_lanes)) shader = ReductionFolder(shader).run();
}

}  // namespace fossilstat::builtin::opt
