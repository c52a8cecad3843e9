#include "compiler/builtin/lower/records.h"

#include <functional>

#include "compiler/builtin/opt/live_rewriter.h"

namespace fossilstat::builtin::lower {
namespace {

class StoreFilter : public ir::Rewriter {
 public:
  StoreFilter(const ir::Shader& shader, std::function<bool(Value)> drops)
      : Rewriter(shader), drops_(std::move(drops)) {}

 private:
  Value rewrite(Value old) override { return drops_(old) ? no_value : copy(old); }

  std::function<bool(Value)> drops_;
};

Value record_address(ir::Builder& b, const Records& records, Value index, Value offset) {
  Value address = b.alu(Op::IMul, index, b.u32(records.stride));
  if (records.base != no_value) address = b.alu(Op::IAdd, records.base, address);
  return offset == no_value ? address : b.alu(Op::IAdd, address, b.alu(Op::Shl, offset, b.u32(2)));
}

uint32_t place_in_record(const Records& records, uint32_t slot) {
  return records.start + 4 * (records.slots << (slot_count - slot)).count();
}

}  // namespace

Slots slot_range(uint32_t first, uint32_t end) { return ~Slots() >> (slot_count - (end - first)) << first; }

uint32_t count_locations(const Slots& slots) {
  uint32_t count = 0;
  for (Slots rest = slots; rest.any(); rest >>= 4) count += (rest & Slots(0xf)).any();
  return count;
}

VaryingAccess::VaryingAccess(const ir::Shader& shader, Value value)
    : rate(VaryingReach::unpack(shader[value].aux).rate),
      index(shader.operand(value, 0)),
      slot(shader[value].imm),
      end(VaryingReach::unpack(shader[value].aux).end) {
  const ir::Instr& moved = shader[shader.operand(value, 1)];
  if (!moved.is_leaf()) {
    offset = shader.operand(value, 1);
    return;
  }
  if (moved.imm < end - slot) slot += moved.imm;
  end = slot + 1;
}

Slots SlotUse::widened(Slots wanted) const {
  for (uint32_t first = 0, end = 0; first < slot_count; first = end + 1) {
    for (end = first; end < slot_count && indexed[end];) ++end;
    if (end != first && (wanted & slot_range(first, end)).any()) wanted |= slot_range(first, end);
  }
  return wanted;
}

SlotUses find_slot_uses(const ir::Shader& shader, Op op) {
  SlotUses uses;
  if (!opt::contains(shader, op)) return uses;
  const std::vector<uint8_t> live = opt::find_live(shader, opt::Structure(shader));
  for (Value value = 0; value < shader.size(); ++value) {
    if (shader[value].op != op || live[value] == 0) continue;
    const VaryingAccess access(shader, value);
    const Slots touched = slot_range(access.slot, access.end);
    SlotUse& use = uses[access.rate];
    use.all |= touched;
    if (access.offset != no_value) use.indexed |= touched;
    if (access.offset != no_value || shader[access.index].op != Op::Invocation) use.foreign |= touched;
  }
  return uses;
}

void drop_outputs(ir::Shader& shader, std::span<const Slots> wanted) {
  shader = StoreFilter(shader, [&](Value value) {
             const ir::Instr& instr = shader[value];
             return instr.op == Op::StoreOutput &&
                    (!wanted[instr.aux][instr.imm] || shader[shader.operand(value, 0)].op == Op::Undef);
           }).run();
}

void drop_varying_stores(ir::Shader& shader, const ByRate<Slots>& wanted) {
  shader = StoreFilter(shader, [&](Value value) {
             if (shader[value].op != Op::StoreVarying) return false;
             const VaryingAccess access(shader, value);
             return (wanted[access.rate] & slot_range(access.slot, access.end)).none() ||
                    shader[shader.operand(value, 2)].op == Op::Undef;
           }).run();
}

Records Records::in_lds(const Slots& slots, uint32_t start) {
  return {slots, start, slots.none() ? 0 : 4 * (static_cast<uint32_t>(slots.count()) | 1)};
}

Records Records::packed(const Slots& slots, uint32_t start) {
  return {slots, start, 4 * static_cast<uint32_t>(slots.count())};
}

Value Records::load(ir::Builder& b, Value index, uint32_t slot, Value offset) const {
  const Value address = record_address(b, *this, index, offset);
  const ir::Attributes attributes{place_in_record(*this, slot), 4, load_flags};
  if (descriptor == no_value) return b.emit(Op::LoadShared, ir::b32, {address}, attributes);
  return b.emit(Op::LoadBuffer, ir::b32, {descriptor, address}, attributes);
}

void Records::store(ir::Builder& b, Value data, Value index, uint32_t slot, Value offset) const {
  const Value address = record_address(b, *this, index, offset);
  const ir::Attributes attributes{place_in_record(*this, slot), 4};
  if (descriptor == no_value) {
    b.emit(Op::StoreShared, ir::no_type, {address, data}, attributes);
  } else {
    b.emit(Op::StoreBuffer, ir::no_type, {descriptor, address, data}, attributes);
  }
}

uint32_t SlotVariables::variable(ir::Builder& b, uint32_t slot) {
  if (variables_[slot] == no_value) variables_[slot] = b.add_variable(ir::b32);
  return variables_[slot];
}

}  // namespace fossilstat::builtin::lower
