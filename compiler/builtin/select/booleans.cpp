// A scalar boolean is 0 or 1 in an SGPR, and any other is a lane mask. SCC survives almost nothing, so a use that
// wants it repeats the instruction that sets it.
#include <algorithm>

#include "compiler/builtin/select/selector.h"

namespace fossilstat::builtin::select {
namespace {

struct ComparisonForm {
  IrOp op;
  uint8_t relation;
  std::array<isa::Type, 3> types;  // For 16, 32 and 64 bits.
};

constexpr std::array unsigned_types = {isa::Type::B16, isa::Type::B32, isa::Type::B64};
constexpr std::array signed_types = {isa::Type::I16, isa::Type::I32, isa::Type::I64};
constexpr std::array float_types = {isa::Type::F16, isa::Type::F32, isa::Type::F64};
constexpr uint8_t less = isa::relation::less, equal = isa::relation::equal, greater = isa::relation::greater;

constexpr ComparisonForm comparison_forms[] = {
    {IrOp::IEq, equal, unsigned_types}, {IrOp::INe, less | greater, unsigned_types},
    {IrOp::ILt, less, signed_types},    {IrOp::IGe, greater | equal, signed_types},
    {IrOp::ULt, less, unsigned_types},  {IrOp::UGe, greater | equal, unsigned_types},
    {IrOp::FEq, equal, float_types},    {IrOp::FLg, less | greater, float_types},
    {IrOp::FLt, less, float_types},     {IrOp::FGe, greater | equal, float_types},
};

bool compares_numbers(const ir::Shader& shader, Value value) {
  const ir::OpInfo& op = info(shader[value].op);
  return op.result == ir::ResultRule::Bool && op.operands == 2 && shader[shader.operand(value, 0)].type != ir::b1;
}

bool is_logic(IrOp op) { return op == IrOp::And || op == IrOp::Or || op == IrOp::Xor; }

}  // namespace

Operand Selector::compare(Value value, bool in_vector_unit, bool inverted) {
  const ComparisonForm& form = *std::ranges::find(comparison_forms, in_[value].op, &ComparisonForm::op);
  const isa::Type type = form.types[in_[source(value, 0)].type.bits / 32];
  Op op = isa::find_comparison(in_vector_unit ? isa::Format::Vopc : isa::Format::Sopc, type, form.relation);
  if (inverted) op = isa::info(op).inverse;
  const Operand x = get(source(value, 0));
  const Operand y = get(source(value, 1));
  return in_vector_unit ? valu(op, {x, y}) : salu(op, {x, y});
}

void Selector::emit_conditional(Pseudo pseudo, Value condition, bool by_lane) {
  b_.emit(pseudo, {}, {by_lane ? as_mask(condition) : in_scc(condition)}).short_mask = by_lane && masks_.rc == mir::s1;
}

Operand Selector::in_scc(Value value, bool inverted) {
  if (scc_.value != value || scc_.inverted != inverted) scc_ = {value, inverted, set_scc(value, inverted)};
  return scc_.flag;
}

Operand Selector::set_scc(Value value, bool inverted) {
  const IrOp op = in_[value].op;
  if (!is_scalar(value)) {
    return salu_with_scc(inverted ? masks_.s_andn2 : masks_.s_and, {masks_.exec, get(value)});
  }
  if (op == IrOp::Not) return in_scc(source(value, 0), !inverted);
  if (compares_numbers(in_, value)) return compare(value, false, inverted);
  if (inverted) return salu(Op::s_cmp_eq_u32, {get(value), constant(0)});
  Operand scc = get(value);
  if (is_logic(op)) logic(value, false, &scc);
  return in_register(scc);
}

Operand Selector::as_mask(Value value) {
  if (!is_scalar(value)) return get(value);
  if (get(value).is_constant()) return get(value).bits != 0 ? masks_.all : masks_.none;
  if (const Operand known = converted(value, Form::Mask); !known.is_absent()) return known;
  const Operand mask = compares_numbers(in_, value) ? compare(value, true, false)
                                                    : salu(masks_.s_cselect, {masks_.all, masks_.none, in_scc(value)});
  return converted(value, Form::Mask) = mask;
}

Operand Selector::logic(Value value, bool of_masks, Operand* scc) {
  const IrOp op = in_[value].op;
  Value x = source(value, 0);
  Value y = source(value, 1);
  if (!of_masks) {
    Operand result;
    const Op opcode = op == IrOp::And ? Op::s_and_b32 : op == IrOp::Or ? Op::s_or_b32 : Op::s_xor_b32;
    const Operand flag = salu_with_scc(opcode, {get(x), get(y)}, &result);
    if (scc != nullptr) *scc = flag;
    return result;
  }
  const auto is_negation = [&](Value operand) { return in_[operand].op == IrOp::Not && !is_scalar(operand); };
  if (is_negation(x)) std::swap(x, y);
  if (is_negation(y)) {
    const Op opcode = op == IrOp::And ? masks_.s_andn2 : op == IrOp::Or ? masks_.s_orn2 : masks_.s_xnor;
    return salu(opcode, {as_mask(x), as_mask(source(y, 0))});
  }
  return salu(op == IrOp::And ? masks_.s_and : op == IrOp::Or ? masks_.s_or : masks_.s_xor, {as_mask(x), as_mask(y)});
}

Operand Selector::selection(Value value) {
  const Value choice = source(value, 0);
  const Value yes = source(value, 1);
  const Value no = source(value, 2);
  if (is_scalar(value)) return salu(Op::s_cselect_b32, {get(yes), get(no), in_scc(choice)});
  if (in_[value].type != ir::b1) return valu(Op::v_cndmask_b32, {get(no), get(yes), as_mask(choice)});
  if (is_scalar(choice)) return salu(masks_.s_cselect, {as_mask(yes), as_mask(no), in_scc(choice)});
  const Temp chosen = salu(masks_.s_and, {as_mask(yes), get(choice)});
  return salu(masks_.s_or, {chosen, salu(masks_.s_andn2, {as_mask(no), get(choice)})});
}

void Selector::visit_boolean(Value value) {
  const IrOp op = in_[value].op;
  const bool of_masks = !is_scalar(value);
  if (compares_numbers(in_, value)) return define(value, compare(value, of_masks, false));
  if (is_logic(op)) return define(value, logic(value, of_masks));
  if (op == IrOp::Select) return define(value, selection(value));
  const Value x = source(value, 0);
  if (op != IrOp::Not) {
    const Value y = source(value, 1);
    const bool equals = op == IrOp::IEq;
    return define(value, of_masks ? salu(equals ? masks_.s_xnor : masks_.s_xor, {as_mask(x), as_mask(y)})
                                  : salu(equals ? Op::s_cmp_eq_u32 : Op::s_cmp_lg_u32, {get(x), get(y)}));
  }
  if (compares_numbers(in_, x)) return define(value, compare(x, of_masks, true));
  if (!of_masks) return define(value, salu(Op::s_xor_b32, {get(x), constant(1)}));
  if (in_[x].op != IrOp::And && in_[x].op != IrOp::Or) return define(value, salu(masks_.s_not, {get(x)}));
  const Op negated = in_[x].op == IrOp::And ? masks_.s_nand : masks_.s_nor;
  define(value, salu(negated, {as_mask(source(x, 0)), as_mask(source(x, 1))}));
}

}  // namespace fossilstat::builtin::select
