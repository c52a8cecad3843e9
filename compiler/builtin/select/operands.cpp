#include <algorithm>

#include "compiler/builtin/select/selector.h"

// Brings values to where an instruction can read them. A vector instruction reads at most two scalar sources, and no
// instruction has more than one literal.
namespace fossilstat::builtin::select {
namespace {

unsigned dword_count(ir::Type type) { return type.bits == 64 ? 2 : type.count; }

bool is_literal(Operand operand, isa::Type type) {
  return operand.is_constant() && !isa::inline_constant(operand.bits, type);
}

}  // namespace

mir::RegClass Selector::class_of(Value value) const {
  if (in_[value].type == ir::b1) return is_scalar(value) ? mir::s1 : masks_.rc;
  return {static_cast<uint8_t>(dword_count(in_[value].type)), !is_scalar(value)};
}

// An undefined value reads as zero, so that no result depends on what a register held before.
Operand Selector::get(Value value) const {
  const ir::Instr& instr = in_[value];
  if (!instr.is_leaf()) return values_[value];
  return instr.type == ir::b64 ? mir::constant64(instr.constant()) : constant(instr.imm);
}

Operand Selector::part(Value value, unsigned dword) const {
  const ir::Instr& instr = in_[value];
  if (instr.op == IrOp::Vec) return get(source(value, dword));
  if (instr.is_leaf()) return constant(dword == 0 ? instr.imm : instr.aux);
  return dword_count(instr.type) == 1 ? values_[value] : parts_[first_part_[value] + dword];
}

void Selector::split_into(Operand tuple, std::vector<Operand>& parts) {
  const size_t first = parts.size();
  if (tuple.dwords() == 1) return parts.push_back(tuple);
  for (unsigned i = 0; i < tuple.dwords(); ++i) {
    parts.push_back(tuple.is_constant() ? constant(tuple.bits >> 32 * i) : b_.temp({1, tuple.is_vgpr()}));
  }
  if (!tuple.is_constant()) b_.emit(Pseudo::SplitVector, std::span(parts).subspan(first), {&tuple, 1});
}

void Selector::define(Value value, Operand whole) {
  values_[value] = whole;
  if (dword_count(in_[value].type) == 1) return;
  first_part_[value] = parts_.size();
  split_into(whole, parts_);
}

void Selector::define_parts(Value value, std::span<const Operand> parts) {
  if (parts.size() == 1) return define(value, parts[0]);
  first_part_[value] = parts_.size();
  parts_.insert(parts_.end(), parts.begin(), parts.end());
  const bool is_vector = std::ranges::any_of(parts, &Operand::is_vgpr);
  values_[value] = b_.create_vector({static_cast<uint8_t>(parts.size()), is_vector}, parts);
}

Operand& Selector::converted(Value value, Form form) {
  uint32_t& index = conversion_of_[value][static_cast<size_t>(form)];
  if (index == 0) {
    index = conversions_.size();
    conversions_.push_back({value, form, {}});
  }
  return conversions_[index].operand;
}

void Selector::forget_conversions(size_t kept) {
  for (; conversions_.size() > kept; conversions_.pop_back()) {
    conversion_of_[conversions_.back().value][static_cast<size_t>(conversions_.back().form)] = 0;
  }
}

Operand Selector::to_vgpr(Operand operand) {
  return operand.is_vgpr() ? operand : b_.copy(mir::vgprs(operand.dwords()), operand);
}

Operand Selector::in_register(Operand operand) {
  return operand.is_constant() ? b_.copy(operand.rc, operand) : operand;
}

Operand Selector::in_vgprs(Value value) { return in_vgprs(value, 0, dword_count(in_[value].type)); }

Operand Selector::in_vgprs(Value value, unsigned first_dword, unsigned dwords) {
  const bool is_whole = dwords == dword_count(in_[value].type);
  if (is_whole && values_[value].is_vgpr()) return values_[value];
  if (dwords == 1 && is_whole) {
    Operand& known = converted(value, Form::Vgpr);
    return known.is_absent() ? known = to_vgpr(get(value)) : known;
  }
  if (dwords == 1) return to_vgpr(part(value, first_dword));
  std::array<Operand, 16> parts;
  for (unsigned i = 0; i < dwords; ++i) parts[i] = part(value, first_dword + i);
  return b_.create_vector(mir::vgprs(dwords), std::span(parts).first(dwords));
}

Operand Selector::in_sgprs(Value value) {
  const unsigned dwords = dword_count(in_[value].type);
  const Operand whole = get(value);
  if (!whole.is_absent() && !whole.is_vgpr() && whole.dwords() == dwords) return whole;
  Operand& known = converted(value, Form::Sgpr);
  if (!known.is_absent()) return known;
  std::array<Operand, 16> parts;
  for (unsigned i = 0; i < dwords; ++i) {
    parts[i] = part(value, i);
    if (parts[i].is_vgpr()) parts[i] = b_.value(Op::v_readfirstlane_b32, {parts[i]});
  }
  return known = dwords == 1 ? parts[0] : b_.create_vector(mir::sgprs(dwords), std::span(parts).first(dwords));
}

// Moves to VGPRs the scalar sources beyond those that the constant bus carries. A lane mask has no other place.
Temp Selector::valu(Op op, mir::Operands given) {
  const isa::OpInfo& opcode = isa::info(op);
  std::array<Operand, 3> operands;
  std::ranges::copy(given, operands.begin());
  unsigned room = isa::scalar_source_limit(op);
  if (opcode.sources[2] == isa::Type::Mask) {
    operands[2] = in_register(operands[2]);
    --room;
  }
  bool has_literal = false;
  for (size_t i = 0; i < given.size(); ++i) {
    Operand& operand = operands[i];
    const isa::Type type = opcode.sources[i];
    if (type == isa::Type::Mask || operand.is_vgpr() || (operand.is_constant() && !is_literal(operand, type))) continue;
    const bool fits_literal =
        operand.dwords() == 1 || (type == isa::Type::F64 && static_cast<uint32_t>(operand.bits) == 0);
    if (std::find(operands.begin(), operands.begin() + i, operand) != operands.begin() + i) continue;
    if (room == 0) {
      operand = to_vgpr(operand);
      continue;
    }
    --room;
    if (operand.is_constant() && (has_literal || !fits_literal)) operand = in_register(operand);
    has_literal |= operand.is_constant();
  }
  if (given.size() == 1) return b_.value(op, {operands[0]});
  return given.size() == 2 ? b_.value(op, {operands[0], operands[1]})
                           : b_.value(op, {operands[0], operands[1], operands[2]});
}

Temp Selector::salu(Op op, mir::Operands operands) {
  Operand result;
  const Operand scc = salu_with_scc(op, operands, &result);
  return (result.is_absent() ? scc : result).temp();
}

// A scalar instruction has room for one literal, of 32 bits.
Operand Selector::salu_with_scc(Op op, mir::Operands given, Operand* result) {
  const isa::OpInfo& opcode = isa::info(op);
  std::array<Operand, 3> operands;
  std::ranges::copy(given, operands.begin());
  bool has_literal = false;
  for (size_t i = 0; i < opcode.source_count; ++i) {
    if (!is_literal(operands[i], opcode.sources[i])) continue;
    if (has_literal || operands[i].dwords() == 2) operands[i] = in_register(operands[i]);
    has_literal |= operands[i].is_constant();
  }
  std::array<Operand, 2> defs;
  size_t count = 0;
  if (opcode.result != isa::Type::None) defs[count++] = b_.temp(mir::sgprs(isa::dwords(opcode.result)));
  if (result != nullptr) *result = defs[0];
  if (opcode.has(isa::flag::writes_scc)) {
    defs[count++] = b_.scc_def();
    scc_ = {};
  }
  b_.emit(op, std::span(defs).first(count), std::span(operands).first(given.size()));
  return defs[count - 1].temp();
}

}  // namespace fossilstat::builtin::select
