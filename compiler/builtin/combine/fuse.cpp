#include <algorithm>

#include "compiler/builtin/combine/combine.h"
#include "compiler/builtin/combine/patterns.h"

// Peephole combining of the pairs of instructions that the hardware has one instruction for. Each pair is a row of a
// table.
//
//   t = a * b; x = t + c      ->     x = v_fma a, b, c
//   t = a << 2; x = t + c     ->     x = v_lshl_add a, 2, c
namespace fossilstat::builtin::combine {
namespace {

// Fusing into every user removes a shared instruction too, but keeps its operands alive until the last of them.
constexpr uint32_t max_shared_uses = 3;

// outer(inner(a, b), c), with `read` the modifiers through which the outer instruction reads the inner.
struct Pair {
  const Instruction& outer;
  const Instruction& inner;
  unsigned index;
  Source read, a, b, c;
};

using Rewrite = bool (*)(Draft& draft, const Pair& pair, Op fused);

struct Fusion {
  Op outer;
  Op inner;
  Op fused;
  Rewrite rewrite;
};

bool is_unmodified(const Source& source) { return !source.neg && !source.abs; }

bool in_order(Draft& draft, const Pair& pair, Op fused) {
  draft.become(fused, {pair.a, pair.b, pair.c});
  return is_unmodified(pair.read);
}

// The vector shifts take their count first.
bool of_shift(Draft& draft, const Pair& pair, Op fused) {
  draft.become(fused, {pair.b, pair.a, pair.c});
  return true;
}

bool then_shifted(Draft& draft, const Pair& pair, Op fused) { return pair.index == 1 && in_order(draft, pair, fused); }

bool of_both(Draft& draft, const Pair& pair, Op fused) {
  draft.become(fused, {pair.a, pair.b});
  return true;
}

bool of_one(Draft& draft, const Pair& pair, Op fused) {
  draft.become(fused, {pair.a});
  return is_unmodified(pair.read);
}

bool contracted(Draft& draft, const Pair& pair, Op fused) {
  draft.become(fused, {seen_through(pair.read, pair.a), seen_through({{}, false, pair.read.abs}, pair.b), pair.c});
  draft.precise |= pair.inner.precise;
  return (!pair.outer.precise || pair.outer.contracts) && (!pair.inner.precise || pair.inner.contracts);
}

bool with_inverted(Draft& draft, const Pair& pair, Op fused) {
  draft.become(fused, {pair.c, pair.a});
  return true;
}

//   ~a & c -> bfi(a, 0, c)      ~a | c -> bfi(a, c, -1)
bool as_bit_select(Draft& draft, const Pair& pair, Op fused) {
  if (pair.outer.op == Op::v_and_b32) {
    draft.become(fused, {pair.a, {mir::constant(0)}, pair.c});
  } else {
    draft.become(fused, {pair.a, pair.c, {mir::constant(UINT32_MAX)}});
  }
  return true;
}

// These have an addend of their own.
bool into_addend(Draft& draft, const Pair& pair, Op fused) {
  draft.become(fused, {pair.a, pair.c});
  return pair.b.operand.is_constant(0);
}

bool of_small_shift(Draft& draft, const Pair& pair, Op /*fused*/) {
  constexpr std::array forms = {Op::s_lshl1_add_u32, Op::s_lshl2_add_u32, Op::s_lshl3_add_u32, Op::s_lshl4_add_u32};
  const Operand& count = pair.b.operand;
  if (!count.is_constant() || count.bits - 1 >= forms.size()) return false;
  draft.become(forms[count.bits - 1], {pair.a, pair.c});
  return true;
}

// Numbers of the type in an order that unsigned comparison follows.
uint32_t ordered_bits(uint32_t bits, isa::Type type) {
  if (type == isa::Type::B32) return bits;
  if (type == isa::Type::F16) bits <<= 16;
  return isa::is_float(type) && bits >> 31 != 0 ? ~bits : bits ^ 1U << 31;
}

//   min(max(x, low), high) -> med3(x, low, high)
template <bool OuterIsMin>
bool as_median(Draft& draft, const Pair& pair, Op fused) {
  const Source& bound = pair.b.operand.is_constant() ? pair.b : pair.a;
  const Source& low = OuterIsMin ? bound : pair.c;
  const Source& high = OuterIsMin ? pair.c : bound;
  const isa::Type type = isa::info(fused).result;
  if (!low.operand.is_constant() || !high.operand.is_constant() || !is_unmodified(low) || !is_unmodified(high))
    return false;
  // The median of NaN and two numbers is the lesser, where max(min(NaN, high), low) is the greater.
  if (!OuterIsMin && (pair.outer.precise || pair.inner.precise)) return false;
  return ordered_bits(low.operand.bits, type) <= ordered_bits(high.operand.bits, type) && in_order(draft, pair, fused);
}

constexpr Fusion contractions[] = {
    {Op::v_add_f32, Op::v_mul_f32, Op::v_fma_f32, contracted},
    {Op::v_add_f32, Op::v_mul_legacy_f32, Op::v_fma_legacy_f32, contracted},
    {Op::v_add_f16, Op::v_mul_f16, Op::v_fma_f16, contracted},
    {Op::v_add_f64, Op::v_mul_f64, Op::v_fma_f64, contracted},
};

constexpr Fusion fusions[] = {
    {Op::v_cvt_i32_f32, Op::v_floor_f32, Op::v_cvt_flr_i32_f32, of_one},
#define EXTREMES(type)                                                            \
  {Op::v_min_##type, Op::v_min_##type, Op::v_min3_##type, in_order},              \
      {Op::v_max_##type, Op::v_max_##type, Op::v_max3_##type, in_order},          \
      {Op::v_min_##type, Op::v_max_##type, Op::v_med3_##type, as_median<true>}, { \
    Op::v_max_##type, Op::v_min_##type, Op::v_med3_##type, as_median<false>       \
  }
    EXTREMES(f32),
    EXTREMES(f16),
    EXTREMES(i32),
    EXTREMES(u32),
#undef EXTREMES
    {Op::v_add_nc_u32, Op::v_add_nc_u32, Op::v_add3_u32, in_order},
    {Op::v_add_nc_u32, Op::v_lshlrev_b32, Op::v_lshl_add_u32, of_shift},
    {Op::v_add_nc_u32, Op::v_mul_u32_u24, Op::v_mad_u32_u24, in_order},
    {Op::v_add_nc_u32, Op::v_mul_i32_i24, Op::v_mad_i32_i24, in_order},
    {Op::v_add_nc_u32, Op::v_xor_b32, Op::v_xad_u32, in_order},
    {Op::v_add_nc_u32, Op::v_bcnt_u32_b32, Op::v_bcnt_u32_b32, into_addend},
    {Op::v_add_nc_u32, Op::s_add_i32, Op::v_add3_u32, in_order},
    {Op::v_add_nc_u32, Op::s_lshl_b32, Op::v_lshl_add_u32, in_order},
    {Op::v_or_b32, Op::s_lshl_b32, Op::v_lshl_or_b32, in_order},
    {Op::v_lshlrev_b32, Op::v_add_nc_u32, Op::v_add_lshl_u32, then_shifted},
    {Op::v_or_b32, Op::v_or_b32, Op::v_or3_b32, in_order},
    {Op::v_or_b32, Op::v_and_b32, Op::v_and_or_b32, in_order},
    {Op::v_or_b32, Op::v_lshlrev_b32, Op::v_lshl_or_b32, of_shift},
    {Op::v_or_b32, Op::v_not_b32, Op::v_bfi_b32, as_bit_select},
    {Op::v_and_b32, Op::v_not_b32, Op::v_bfi_b32, as_bit_select},
    {Op::v_xor_b32, Op::v_xor_b32, Op::v_xor3_b32, in_order},
    {Op::v_xor_b32, Op::v_not_b32, Op::v_xnor_b32, with_inverted},
    {Op::v_not_b32, Op::v_xor_b32, Op::v_xnor_b32, of_both},
    {Op::s_add_i32, Op::s_lshl_b32, Op::none, of_small_shift},
    {Op::s_and_b32, Op::s_not_b32, Op::s_andn2_b32, with_inverted},
    {Op::s_or_b32, Op::s_not_b32, Op::s_orn2_b32, with_inverted},
};

using Fusions = std::span<const Fusion>;

bool may_fuse(Fusions table, const Instruction& outer) {
  return std::ranges::find(table, outer.op, &Fusion::outer) != table.end() && is_plain(outer);
}

// Makes a draft of `outer` do the work of what produces one of its sources.
bool fuse_source(const Dataflow& flow, Fusions table, const Instruction& outer, unsigned index, Draft& draft) {
  const Instruction* inner = flow.producer(outer.operands[index]);
  if (inner == nullptr) return false;
  const auto fusion =
      std::ranges::find_if(table, [&](const Fusion& row) { return row.outer == outer.op && row.inner == inner->op; });
  if (fusion == table.end() || !is_plain(*inner) || !flow.in_same_loop(*inner, outer)) return false;
  const auto source_or_none = [](const Instruction& of, unsigned at) {
    return at < of.operands.size() ? source_of(of, at) : Source{};
  };
  const Pair pair{outer,
                  *inner,
                  index,
                  source_of(outer, index),
                  source_of(*inner, 0),
                  source_or_none(*inner, 1),
                  source_or_none(outer, 1 - index)};
  return fusion->rewrite(draft, pair, fusion->fused);
}

// For each temp with a few uses, how many of them could take over its producer's work.
std::vector<uint32_t> count_willing(const Dataflow& flow, Fusions table) {
  std::vector<uint32_t> willing(flow.program().temp_count());
  for (const Instruction* outer : flow.program().body()) {
    if (!may_fuse(table, *outer)) continue;
    for (unsigned index = 0; index < outer->operands.size(); ++index) {
      const Operand& temp = outer->operands[index];
      if (!temp.is_temp() || flow.uses(temp) == 1 || flow.uses(temp) > max_shared_uses) continue;
      Draft draft(*outer);
      if (fuse_source(flow, table, *outer, index, draft) && draft.is_legal()) ++willing[temp.id()];
    }
  }
  return willing;
}

void fuse_best_source(Dataflow& flow, Fusions table, Instruction& outer, std::vector<uint32_t>& willing) {
  for (const bool shared : {false, true}) {
    // The later source first: the earlier has had longer to finish.
    for (unsigned index = outer.operands.size(); index-- > 0;) {
      const Operand temp = outer.operands[index];
      if (!temp.is_temp() || flow.uses(temp) != (shared ? willing[temp.id()] : 1)) continue;
      Draft draft(outer);
      if (!fuse_source(flow, table, outer, index, draft)) continue;
      if (!flow.replace(outer, draft) && (shared || !flow.replace_with_copy(outer, draft, *flow.producer(temp))))
        continue;
      if (shared) --willing[temp.id()];
      return;
    }
  }
}

//   t = f32(h); fma t, b, c   ->   fma_mix h, b, c
bool read_half(const Instruction& widening, unsigned index, Draft& draft) {
  constexpr uint32_t one = 0x3f800000;
  const isa::Select half = widening.mods.select[0];
  if (half < isa::Select::Word0 || !widening.operands[0].is_temp()) return false;
  if (draft.op != Op::v_fma_mix_f32 && !is_plain(draft)) return false;
  draft.set_source(index, seen_through(source_of(draft, index), source_of(widening, 0)));
  const Source x = source_of(draft, 0);
  const Source y = source_of(draft, 1);
  // Adding -0 changes no product, not even a zero.
  if (draft.op == Op::v_mul_f32) draft.become(Op::v_fma_mix_f32, {x, y, {mir::constant(0), true}});
  if (draft.op == Op::v_add_f32) {
    draft.become(Op::v_fma_mix_f32, {x, {mir::constant(one)}, y});
    index *= 2;
  }
  draft.op = Op::v_fma_mix_f32;
  draft.mods.op_sel_hi |= 1U << index;
  draft.mods.op_sel |= unsigned{half == isa::Select::Word1} << index;
  return true;
}

// A conversion goes into all its users or none.
void read_halves(Dataflow& flow) {
  std::vector<uint32_t> willing(flow.program().temp_count());
  for (const bool counts : {true, false}) {
    for (Instruction* user : flow.program().body()) {
      if (user->op != Op::v_fma_f32 && user->op != Op::v_mul_f32 && user->op != Op::v_add_f32) continue;
      for (unsigned index = 0; index < user->operands.size(); ++index) {
        const Operand temp = user->operands[index];
        const Instruction* widening = flow.producer(temp);
        if (widening == nullptr || widening->op != Op::v_cvt_f32_f16) continue;
        Draft draft(*user);
        if (!read_half(*widening, index, draft) || !draft.is_legal()) continue;
        if (counts) {
          ++willing[temp.id()];
        } else if (willing[temp.id()] == flow.uses(temp) && flow.replace(*user, draft)) {
          --willing[temp.id()];
        }
      }
    }
  }
}

void fuse_all(Dataflow& flow, Fusions table) {
  std::vector<uint32_t> willing = count_willing(flow, table);
  for (Instruction* outer : flow.program().body()) {
    if (may_fuse(table, *outer)) fuse_best_source(flow, table, *outer, willing);
  }
}

}  // namespace

void contract(mir::Program& program) {
  Dataflow flow(program);
  fuse_all(flow, contractions);
  flow.sweep();
}

void fuse(mir::Program& program) {
  Dataflow flow(program);
  fuse_all(flow, fusions);
  if (std::ranges::count(program.body(), Op::v_cvt_f32_f16, &Instruction::op) != 0) read_halves(flow);
  flow.sweep();
}

}  // namespace fossilstat::builtin::combine
