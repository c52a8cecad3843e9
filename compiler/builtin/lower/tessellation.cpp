// A vertex and a control shader become one hull shader, and the evaluation shader reads what that leaves in a ring.
//
//   if (lane < vertices) { vertex shader: outputs to LDS }
//   barrier
//   if (lane < control points) {
//     control shader: inputs from LDS, outputs to the patch ring, and to LDS too if it reads them back
//     if (invocation == 0) { levels to the factor ring }
//   }
//
// What only the same lane reads stays in registers. In the patch ring a patch has its vertices' records, then its own.
#include <algorithm>

#include "compiler/builtin/lower/lower.h"
#include "compiler/builtin/lower/merged.h"

namespace fossilstat::builtin::lower {
namespace {

constexpr uint32_t max_group_patches = 64;
constexpr uint32_t hull_lds_budget = 16384;  // so that several workgroups fit at once

Slots level_slots(const Tessellation& modes) {
  return slot_range(slot_outer_level, slot_outer_level + modes.outer_levels()) |
         slot_range(slot_inner_level, slot_inner_level + modes.inner_levels());
}

struct PatchRing {
  PatchRing(const ByRate<Slots>& slots, uint32_t vertices) : records{Records::packed(slots.vertex), {}} {
    records.primitive = Records::packed(slots.primitive, vertices * records.vertex.stride);
    patch_bytes = records.primitive.start + records.primitive.stride;
  }

  void open(ir::Builder& b, Value patch, uint8_t load_flags) {
    const Value descriptor = load_ring(b, Ring::Patches);
    const Value within_block = b.alu(Op::IMul, patch, b.u32(patch_bytes));
    const Value base = b.alu(Op::IAdd, within_block, b.argument({ArgumentKind::PatchRingOffset}));
    for (const Rate rate : both_rates) {
      records[rate].descriptor = descriptor;
      records[rate].base = base;
      records[rate].load_flags = load_flags;
    }
  }

  ByRate<Records> records;
  uint32_t patch_bytes = 0;
};

class PatchReader : public opt::LiveRewriter {
 public:
  PatchReader(const ir::Shader& shader, const ByRate<Slots>& slots)
      : LiveRewriter(shader), ring_(slots, shader.info.tessellation.patch_vertices) {
    ring_.open(b, b.argument({ArgumentKind::PatchInGroup}), ir::flag::reorder | ir::flag::uncached);
    out.info.input_count = count_locations(slots.vertex) + count_locations(slots.primitive);
  }

 private:
  Value rewrite_live(Value old) override {
    if (in[old].op != Op::LoadVarying) return copy(old);
    const VaryingAccess access(in, old);
    const Value offset = access.offset == no_value ? no_value : mapped(access.offset);
    return ring_.records[access.rate].load(b, mapped(access.index), access.slot, offset);
  }

  PatchRing ring_;
};

class HullWriter : public MergingRewriter {
 public:
  HullWriter(const JoinedStages& joined, const ir::Shader& control, const ByRate<Slots>& passed_on,
             uint32_t input_vertices)
      : MergingRewriter(joined),
        modes_(in.info.tessellation),
        input_vertices_(input_vertices),
        keeps_lanes_(input_vertices == modes_.patch_vertices),
        spans_waves_(in.info.target.wave_size % modes_.patch_vertices != 0),
        ring_(passed_on, modes_.patch_vertices) {
    const SlotUse reads = find_slot_uses(control, Op::LoadVarying).vertex;
    inputs_ = Records::in_lds(keeps_lanes_ ? reads.foreign : reads.all);
    const SlotUses stores = find_slot_uses(control, Op::StoreVarying);
    const SlotUses read_back = find_slot_uses(control, Op::LoadOutput);
    stored_levels_ = stores.primitive.all & level_slots(modes_);
    const Slots shared_levels = first_invocation_knows_levels() ? Slots() : stored_levels_;
    outputs_.vertex = Records::in_lds(stores.vertex.widened(read_back.vertex.all));
    outputs_.primitive = Records::in_lds(stores.primitive.widened(read_back.primitive.all | shared_levels));
    plan_group();
    const uint32_t between = count_locations(reads.all);
    out.info.input_count += between;
    out.info.output_count = between + count_locations(passed_on.vertex) + count_locations(passed_on.primitive);
  }

  ir::Shader write() {
    b.begin_if(has_work(false));
    rewrite_first();
    if (!keeps_lanes_) b.end_if();
    if (inputs_.stride != 0) barrier(keeps_lanes_ ? within_patch() : ir::BarrierExecution | ir::BarrierShared);
    if (!keeps_lanes_) b.begin_if(has_work(true));
    find_own_patch();
    rewrite_second();
    store_factors();
    b.end_if();
    return finish();
  }

 private:
  // Whether the first invocation makes every store of a level that counts, so that it need not ask the others.
  bool first_invocation_knows_levels() const {
    const auto picks_first = [&](Value scope) {
      if (in[scope].op != Op::If || in[in.operand(scope, 0)].op != Op::IEq) return false;
      const ir::Values compared = in.operands(in.operand(scope, 0));
      return in[compared[0]].op == Op::Invocation && in[compared[1]].op == Op::Const && in[compared[1]].imm == 0;
    };
    for (Value value = boundary(); value < in.size(); ++value) {
      if (in[value].op != Op::StoreVarying) continue;
      const VaryingAccess access(in, value);
      if ((slot_range(access.slot, access.end) & stored_levels_).none()) continue;
      Value scope = structure.scope(value);
      const bool is_everyones = scope == no_value;
      while (scope != no_value && !picks_first(scope)) scope = structure.scope(scope);
      if (access.offset != no_value || (!is_everyones && scope == no_value)) return false;
    }
    return true;
  }

  // Where the size of a patch is dynamic, the driver puts as many in a workgroup as there is room for.
  void plan_group() {
    const uint32_t given = input_vertices_ != 0 ? input_vertices_ : modes_.patch_vertices;
    const uint32_t largest = std::max<uint32_t>(given, modes_.patch_vertices);
    const uint32_t lds_each =
        given * inputs_.stride + modes_.patch_vertices * outputs_.vertex.stride + outputs_.primitive.stride;
    uint32_t patches = std::min({max_group_patches, max_group_lanes / largest, hull_lds_budget / std::max(lds_each, 1U),
                                 patch_ring_block_bytes / std::max(ring_.patch_bytes, 1U)});
    // A last wave that is mostly idle is better left out.
    const uint32_t wave_size = in.info.target.wave_size, over = patches * largest % wave_size;
    if (patches * largest > wave_size && 4 * over < 3 * wave_size) patches = (patches * largest - over) / largest;
    patches = std::max(patches, 1U);

    const uint32_t vertices = std::max(patches * given, input_vertices_ != 0 ? 0 : max_patch_vertices);
    out.info.group_limits = {vertices, patches};
    set_lanes(std::max(vertices, patches * modes_.patch_vertices));
    inputs_.start = reserve_lds(vertices * inputs_.stride);
    outputs_.vertex.start = reserve_lds(patches * modes_.patch_vertices * outputs_.vertex.stride);
    outputs_.primitive.start = reserve_lds(patches * outputs_.primitive.stride);
  }

  void find_own_patch() {
    patch_ = argument_bits(b, {ArgumentKind::ControlIds}, 0, 8);
    invocation_ = argument_bits(b, {ArgumentKind::ControlIds}, 8, 5);
    const Value given =
        input_vertices_ != 0 ? b.u32(input_vertices_) : argument_bits(b, {ArgumentKind::PatchVertices}, 0, 6);
    inputs_.base = b.alu(Op::IMul, patch_, times(given, inputs_.stride));
    outputs_.vertex.base = times(patch_, modes_.patch_vertices * outputs_.vertex.stride);
    outputs_.primitive.base = times(patch_, outputs_.primitive.stride);
    ring_.open(b, patch_, 0);
  }

  uint32_t within_patch() const { return spans_waves_ ? ir::BarrierExecution | ir::BarrierShared : ir::BarrierShared; }

  void store_first_output(uint32_t slot, Value data) override {
    if (inputs_.slots[slot]) inputs_.store(b, data, b.argument({ArgumentKind::VertexInGroup}), slot);
    if (keeps_lanes_) own_inputs_.set(b, slot, data);
  }

  Value rewrite_in_second(Value old) override {
    switch (in[old].op) {
      case Op::Invocation: return invocation_;
      case Op::LoadVarying: {
        const VaryingAccess access(in, old);
        if (keeps_lanes_ && access.offset == no_value && in[access.index].op == Op::Invocation)
          return own_inputs_.get(b, access.slot);
        return inputs_.load(b, mapped(access.index), access.slot, offset_of(access));
      }
      case Op::LoadOutput: {
        const VaryingAccess access(in, old);
        return outputs_[access.rate].load(b, mapped(access.index), access.slot, offset_of(access));
      }
      case Op::StoreVarying: store_output(VaryingAccess(in, old), operand(old, 2)); return no_value;
      case Op::Barrier: patch_barrier(in[old].imm); return no_value;
      default: return copy(old);
    }
  }

  void store_output(const VaryingAccess& access, Value data) {
    for (const Records* records : {&outputs_[access.rate], &ring_.records[access.rate]}) {
      if (records->slots[access.slot]) records->store(b, data, mapped(access.index), access.slot, offset_of(access));
    }
    if (stored_levels_[access.slot] && access.offset == no_value) own_levels_.set(b, access.slot, data);
  }

  // Another wave may be about to overwrite a patch's output in the ring.
  void patch_barrier(uint32_t bits) {
    if (!spans_waves_) bits &= ~ir::BarrierExecution;
    if ((bits & ir::BarrierExecution) != 0 && ring_.records.primitive.stride != 0) bits |= ir::BarrierGlobal;
    barrier(bits);
  }

  void store_factors() {
    if ((stored_levels_ & outputs_.primitive.slots).any()) barrier(within_patch());
    b.begin_if(equals(invocation_, 0));
    std::vector<Value> factors;
    const Slots levels = level_slots(modes_);
    for (uint32_t slot = slot_outer_level; slot < slot_count; ++slot) {
      if (!levels[slot]) continue;
      factors.push_back(!stored_levels_[slot]            ? b.u32(0)
                        : outputs_.primitive.slots[slot] ? outputs_.primitive.load(b, b.u32(0), slot)
                                                         : own_levels_.get(b, slot));
    }
    if (modes_.domain == Tessellation::Isolines) std::swap(factors[0], factors[1]);
    const Value descriptor = load_ring(b, Ring::Factors);
    const Value address = add(times(patch_, 4 * factors.size()), b.argument({ArgumentKind::FactorRingOffset}));
    for (uint32_t first = 0; first < factors.size(); first += 4) {
      const Value data = b.vec(ir::Values(factors).subspan(first, std::min<size_t>(4, factors.size() - first)));
      b.emit(Op::StoreBuffer, ir::no_type, {descriptor, address, data}, {4 * first, 4});
    }
    b.end_if();
  }

  const Tessellation modes_;
  const uint32_t input_vertices_;  // 0: dynamic
  const bool keeps_lanes_;         // a lane's vertex and its control point have the same number in the same patch
  const bool spans_waves_;         // a patch's control points may
  PatchRing ring_;
  Records inputs_;
  ByRate<Records> outputs_;
  Slots stored_levels_;
  SlotVariables own_inputs_, own_levels_;
  Value patch_ = no_value, invocation_ = no_value;
};

}  // namespace

ByRate<Slots> read_patches(ir::Shader& evaluation, const ir::Shader& control) {
  const SlotUses reads = find_slot_uses(evaluation, Op::LoadVarying);
  const SlotUses stores = find_slot_uses(control, Op::StoreVarying);
  const ByRate<Slots> slots = {stores.vertex.widened(reads.vertex.all), stores.primitive.widened(reads.primitive.all)};
  evaluation = PatchReader(evaluation, slots).run();
  return slots;
}

void drop_control_outputs(ir::Shader& control, const ByRate<Slots>& passed_on) {
  const SlotUses read_back = find_slot_uses(control, Op::LoadOutput);
  drop_varying_stores(control, {passed_on.vertex | read_back.vertex.all, passed_on.primitive | read_back.primitive.all |
                                                                             level_slots(control.info.tessellation)});
}

void merge_hull(const ir::Shader& vertex, ir::Shader& control, const ByRate<Slots>& passed_on,
                const ProgramInput& program) {
  const JoinedStages joined(vertex, control);
  control = HullWriter(joined, control, passed_on, program.patch_vertices).write();
}

}  // namespace fossilstat::builtin::lower
