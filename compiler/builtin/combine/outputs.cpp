#include "compiler/builtin/combine/combine.h"
#include "compiler/builtin/combine/patterns.h"

// Output modifiers: what is done to a result moves into the instruction that makes it. A vector instruction can scale
// its float result by 2, 4 or 0.5, and clamp it, at no cost in time.
//
//   t = a + b; x = clamp(2 * t)     ->     x = a + b mul:2 clamp
namespace fossilstat::builtin::combine {
namespace {

constexpr uint32_t float_one = 0x3f800000;

Instruction* sole_producer(const Dataflow& flow, const Operand& operand) {
  Instruction* producer = flow.producer(operand);
  if (producer == nullptr || flow.uses(operand) != 1 || !operand.is_vgpr() || !is_lanewise(*producer)) return nullptr;
  return producer->mods.dst_select == isa::Select::Dword ? producer : nullptr;
}

// The hardware ignores omod while denormals are kept, and otherwise loses the sign of a zero to it.
bool mode_allows_omod(const FloatMode& mode, isa::Type type) {
  if (type == isa::Type::F32) return !mode.keep_denormals_32 && !mode.preserve_special_32;
  return !mode.keep_denormals_16_64 && !(type == isa::Type::F16 ? mode.preserve_special_16 : mode.preserve_special_64);
}

//   |a * b| -> |a| * |b|      -(a * b) -> -a * b      -(a + b) -> -a + -b, which is +0 where it was -0
bool take_signs(Draft& draft, Source wanted, bool is_precise) {
  if (!wanted.neg && !wanted.abs) return true;
  const bool is_product = is_float_product(draft.op);
  const bool is_loose_sum = (is_float_sum(draft.op) || is_fma(draft.op)) && !is_precise && !draft.precise;
  if (draft.mods.clamp || !(is_product || (is_loose_sum && !wanted.abs))) return false;
  if (wanted.abs) {
    draft.mods.neg = 0;
    for (const unsigned index : {0, 1}) draft.mods.abs |= 1U << index;
  }
  if (wanted.neg) draft.mods.neg ^= is_product ? 0b001 : is_fma(draft.op) ? 0b101 : 0b011;
  return true;
}

void fold_scaling(Dataflow& flow, Instruction& user, const Scaling& scaling) {
  Instruction* producer = sole_producer(flow, scaling.source.operand);
  const isa::Type type = isa::info(user.op).result;
  // v_cndmask and the like pass bits on, and have no float result to modify.
  if (producer == nullptr || isa::info(producer->op).result != type) return;
  Draft draft(*producer);
  if (!take_signs(draft, scaling.source, user.precise)) return;
  if (scaling.omod != isa::Omod::None) {
    // There is one omod, and it comes before the clamp.
    if (draft.mods.omod != isa::Omod::None || draft.mods.clamp) return;
    if (user.precise || !mode_allows_omod(flow.program().info.float_mode, type)) return;
    draft.mods.omod = scaling.omod;
  }
  draft.mods.clamp |= user.mods.clamp;
  flow.absorb(*producer, draft, user);
}

//   t = fma a, b, c; f16(t)   ->   fma_mixlo a, b, c, which rounds once rather than twice
void fold_conversion(Dataflow& flow, Instruction& user) {
  const Source source = source_of(user, 0);
  Instruction* producer = sole_producer(flow, source.operand);
  if (producer == nullptr || !is_plain(user) || user.precise || producer->precise) return;
  Draft draft(*producer);
  if (!take_signs(draft, source, false)) return;
  switch (producer->op) {
    case Op::v_fma_f32:
    case Op::v_fma_mix_f32: draft.op = Op::v_fma_mixlo_f16; break;
    case Op::v_mul_f32:
      draft.become(Op::v_fma_mixlo_f16, {source_of(draft, 0), source_of(draft, 1), {mir::constant(0), true}});
      break;
    case Op::v_add_f32:
      draft.become(Op::v_fma_mixlo_f16, {{mir::constant(float_one)}, source_of(draft, 0), source_of(draft, 1)});
      break;
    default: return;
  }
  flow.absorb(*producer, draft, user);
}

//   t = op ...; t << 16   ->   op ... dst_sel:WORD_1
void fold_insert(Dataflow& flow, Instruction& user, const Field& field) {
  Instruction* producer = sole_producer(flow, field.whole);
  if (producer == nullptr || !producer->has(isa::flag::sdwa)) return;
  Draft draft(*producer);
  draft.encoding = isa::Encoding::Sdwa;
  draft.mods.dst_select = field.select;
  flow.absorb(*producer, draft, user);
}

}  // namespace

void fold_outputs(mir::Program& program) {
  Dataflow flow(program);
  for (Instruction* user : program.body()) {
    if (const auto scaling = as_scaling(*user)) {
      fold_scaling(flow, *user, *scaling);
    } else if (user->op == Op::v_cvt_f16_f32) {
      fold_conversion(flow, *user);
    } else if (const auto field = as_insert(*user)) {
      fold_insert(flow, *user, *field);
    }
  }
  flow.sweep();
}

}  // namespace fossilstat::builtin::combine
