// Packed f16 arithmetic. The IR is scalar, so this finds again the operations that do the same to both halves of the
// same registers. Each pair's result is such a register too, so whole expressions follow.
#include <algorithm>

#include "compiler/builtin/combine/combine.h"
#include "compiler/builtin/combine/patterns.h"

// Packed f16 arithmetic, which does two operations in the time of one.
//
//   x = a.lo + b.lo; y = a.hi + b.hi     ->     x = v_pk_add a, b; y = x >> 16
//
// The IR is scalar, so this finds again the operations that do the same to both halves of the same registers. It is a
// small case of superword-level parallelism (Larsen and Amarasinghe). Each pair's result is such a register too, so
// whole expressions follow.
namespace fossilstat::builtin::combine {
namespace {

constexpr size_t max_unpaired = 16;

constexpr std::pair<Op, Op> packed_forms[] = {
    {Op::v_add_f16, Op::v_pk_add_f16}, {Op::v_mul_f16, Op::v_pk_mul_f16}, {Op::v_fma_f16, Op::v_pk_fma_f16},
    {Op::v_min_f16, Op::v_pk_min_f16}, {Op::v_max_f16, Op::v_pk_max_f16},
};

Op packed_form(const Instruction& instruction) {
  const auto* form = std::ranges::find(packed_forms, instruction.op, &std::pair<Op, Op>::first);
  const bool is_simple = instruction.encoding == isa::Encoding::Native && instruction.mods.abs == 0;
  return form != std::end(packed_forms) && is_simple ? form->second : Op::none;
}

struct Half {
  Operand whole;
  bool is_high = false;
};

Half half_of(const Dataflow& flow, const Operand& operand) {
  const Instruction* shift = flow.producer(operand);
  if (shift == nullptr || (shift->op != Op::v_lshrrev_b32 && shift->op != Op::s_lshr_b32)) return {operand};
  const unsigned count = shift->op == Op::s_lshr_b32 ? 1 : 0;
  return shift->operands[count].is_constant(16) ? Half{shift->operands[1 - count], true} : Half{operand};
}

// Makes one of two constants. A high half of zero might be taken for an inline constant, which has none.
void join_constants(Half& low, Half& high) {
  if (low.whole == high.whole) return;
  (high.whole.bits == 0 ? low : high).is_high = true;
  low.whole = high.whole = mir::constant(low.whole.bits << 16 * low.is_high | high.whole.bits << 16 * high.is_high);
}

// Makes a draft of one instruction compute `second` in its high half.
bool pack_with(const Dataflow& flow, Draft& draft, const Instruction& second, bool swapped) {
  if (draft.op != second.op || draft.mods.clamp != second.mods.clamp) return false;
  draft.op = packed_form(second);
  bool reads_both_halves = false;
  for (unsigned index = 0; index < draft.operands.size(); ++index) {
    const Source other = source_of(second, swapped && index < 2 ? 1 - index : index);
    Half low = half_of(flow, draft.operands[index]);
    Half high = half_of(flow, other.operand);
    reads_both_halves |= low.is_high != high.is_high;
    if (low.whole.is_constant() && high.whole.is_constant()) join_constants(low, high);
    if (low.whole != high.whole) return false;
    draft.operands[index] = low.whole;
    draft.mods.op_sel |= unsigned{low.is_high} << index;
    draft.mods.op_sel_hi |= unsigned{high.is_high} << index;
    draft.mods.abs |= unsigned{other.neg} << index;  // Which here negates the high half.
  }
  return reads_both_halves;
}

bool pair_up(Dataflow& flow, Instruction& first, Instruction& second) {
  for (const bool swapped : {false, true}) {
    Draft packed(first);
    if (!pack_with(flow, packed, second, swapped) || !flow.replace(first, packed)) continue;
    Draft extract(second);
    extract.become(Op::v_lshrrev_b32, {{mir::constant(16)}, {first.result()}});
    extract.mods = {};
    extract.precise = false;
    return flow.replace(second, extract);
  }
  return false;
}

//   pack(x.lo, x.hi) -> x
void drop_repacking(Dataflow& flow, Instruction& pack) {
  const Half high = half_of(flow, pack.operands[1]);
  if (!high.is_high || high.whole != pack.operands[0] || pack.mods != isa::Modifiers()) return;
  Draft copy(pack);
  copy.become(Op::none, {{high.whole}});
  copy.pseudo = mir::Pseudo::Copy;
  flow.replace(pack, copy);
}

}  // namespace

void pack_halves(mir::Program& program) {
  if (std::ranges::all_of(program.body(), [](const Instruction* at) { return packed_form(*at) == Op::none; })) return;
  Dataflow flow(program);
  std::vector<Instruction*> unpaired;
  for (Instruction* instruction : program.body()) {
    if (instruction->is_marker()) unpaired.clear();
    if (instruction->op == Op::v_pack_b32_f16) drop_repacking(flow, *instruction);
    if (packed_form(*instruction) == Op::none) continue;
    auto partner = unpaired.begin();
    while (partner != unpaired.end() && !pair_up(flow, **partner, *instruction)) ++partner;
    if (partner != unpaired.end()) {
      unpaired.erase(partner);
      continue;
    }
    if (unpaired.size() == max_unpaired) unpaired.erase(unpaired.begin());
    unpaired.push_back(instruction);
  }
  flow.sweep();
}

}  // namespace fossilstat::builtin::combine
