// A mesh shader becomes an NGG shader, in which each lane can export one vertex and one primitive.
//
//   if (lane < invocations) { mesh shader: outputs to LDS }
//   barrier
//   allocate; if (lane < primitives) { export }; if (lane < vertices) { export }
//
// An output that is only ever indexed by the invocation's own number stays in registers. Outputs that do not fit in LDS
// go through a ring. The workgroup may need more waves than the shader asks for, and those only attend its barriers.
#include <algorithm>
#include <utility>

#include "compiler/builtin/lower/lower.h"
#include "compiler/builtin/lower/merged.h"
#include "compiler/builtin/lower/outputs.h"

namespace fossilstat::builtin::lower {
namespace {

class MeshWriter : public GroupRewriter {
 public:
  MeshWriter(const ir::Shader& shader, const ProgramInput& program)
      : GroupRewriter(shader),
        program_(program),
        limits_{in.info.primitives.max_vertices, in.info.primitives.max_primitives},
        invocations_(in.info.workgroup_invocations()),
        working_waves_(in.info.target.waves_for(invocations_)) {
    set_lanes(std::max({invocations_, limits_.vertex, limits_.primitive}));
    study_body();
    place_outputs();
    out.info.output_count = in.info.parameters.size();
  }

  ir::Shader write() {
    thread_ = thread();
    open_ring();
    if (reads_group_number_ && working_waves_ > 1) share_group_number();
    for (const Rate rate : both_rates) b.set(counts_[rate] = b.add_variable(ir::b32), b.u32(0));
    counts_barriers_ ? run_beside_idle_waves() : run_invocations();
    ByRate<Value> counts = {agreed_count(Rate::Vertex), agreed_count(Rate::Primitive)};
    // The hardware hangs on primitives that have no vertices.
    counts.primitive = b.select(equals(counts.vertex, 0), b.u32(0), counts.primitive);
    allocate_exports(counts.vertex, counts.primitive);
    b.begin_if(below(thread_, counts.primitive));
    export_own_primitive(load_own(Rate::Primitive), counts.vertex);
    b.end_if();
    b.begin_if(below(thread_, counts.vertex));
    export_vertex(b, load_own(Rate::Vertex), program_);
    b.end_if();
    return finish();
  }

 private:
  void study_body() {
    for (Value value = 0; value < in.size(); ++value) {
      const ir::Instr& instr = in[value];
      if (live[value] == 0) continue;
      reads_group_number_ |= instr.op == Op::Arg && ir::unpack_argument(instr.imm).kind == ArgumentKind::VertexId;
      counts_barriers_ |= instr.op == Op::Barrier && (instr.imm & ir::BarrierExecution) != 0;
      if (instr.op != Op::SetOutputCounts) continue;
      const bool is_fixed = !sets_counts_ && structure.scope(value) == no_value &&
                            in[in.operand(value, 0)].op == Op::Const && in[in.operand(value, 1)].op == Op::Const;
      fixed_counts_ = is_fixed ? value : no_value;
      sets_counts_ = true;
    }
    counts_barriers_ &= working_waves_ > 1 && working_waves_ < waves();
    shares_counts_ = sets_counts_ && fixed_counts_ == no_value && waves() > 1;
    if (shares_counts_) counts_at_ = reserve_lds(8);
    if (counts_barriers_) barrier_total_at_ = reserve_lds(4);
    if (reads_group_number_ && working_waves_ > 1) group_number_at_ = reserve_lds(4);
  }

  void place_outputs() {
    const SlotUses stores = find_slot_uses(in, Op::StoreVarying), loads = find_slot_uses(in, Op::LoadOutput);
    uint32_t ring_bytes = 0;
    for (const Rate rate : both_rates) {
      stored_[rate] = stores[rate].all;
      Records& records = records_[rate] = Records::in_lds(stores[rate].foreign | loads[rate].foreign);
      const uint32_t bytes = limits_[rate] * records.stride;
      is_in_ring_[rate] = bytes != 0 && round_up(out.info.shared_bytes, 8) + bytes > max_ngg_shared_bytes;
      records.start = is_in_ring_[rate] ? std::exchange(ring_bytes, ring_bytes + bytes) : reserve_lds(bytes);
    }
    if (ring_bytes != 0) output_order_ |= ir::BarrierGlobal;
  }

  void open_ring() {
    for (const Rate rate : both_rates) {
      if (!is_in_ring_[rate]) continue;
      records_[rate].descriptor = load_ring(b, Ring::MeshOutputs);
      records_[rate].base =
          times(argument_bits(b, {ArgumentKind::GroupInfo}, 0, group_number_bits), mesh_ring_block_bytes);
      records_[rate].load_flags = ir::flag::uncached;
    }
  }

  // Only the workgroup's first lane is told its number.
  void share_group_number() {
    b.begin_if(equals(thread_, 0));
    store_lds(b.u32(0), group_number_at_, b.argument({ArgumentKind::VertexId}));
    b.end_if();
    barrier();
  }

  void run_invocations() {
    const bool all_work = invocations_ == out.info.workgroup_invocations();
    b.begin_if(all_work ? b.boolean(true) : below(thread_, b.u32(invocations_)));
    if (reads_group_number_) {
      group_number_ =
          read_first(working_waves_ > 1 ? load_lds(b.u32(0), group_number_at_) : b.argument({ArgumentKind::VertexId}));
    }
    rewrite_range(0, in.size());
    b.begin_if(equals(thread_, 0));
    for (const Rate rate : both_rates) {
      if (shares_counts_) store_lds(b.u32(0), count_at(rate), b.get(counts_[rate]));
    }
    if (counts_barriers_) swap_barrier_total(ir::AtomicOp::Swap, add(b.get(barriers_), b.u32(1)));
    b.end_if();
    b.end_if();
    if (shares_counts_ || counts_barriers_ || records_.vertex.stride != 0 || records_.primitive.stride != 0)
      barrier(ir::BarrierExecution | output_order_);
  }

  // Before its last barrier the first invocation says how many there were. An idle wave may hear that one barrier
  // early, so it compares the total with its own count.
  void run_beside_idle_waves() {
    b.set(barriers_ = b.add_variable(ir::b32), b.u32(0));
    b.begin_if(equals(thread_, 0));
    store_lds(b.u32(0), barrier_total_at_, b.u32(0));
    b.end_if();
    b.begin_if(below(wave_number(), b.u32(working_waves_)));
    run_invocations();
    b.begin_else();
    b.begin_loop();
    barrier(ir::BarrierExecution | output_order_);
    const Value attended = add(b.get(barriers_), b.u32(1));
    b.set(barriers_, attended);
    b.begin_if(b.alu(Op::IEq, read_first(swap_barrier_total(ir::AtomicOp::Or, b.u32(0))), attended));
    b.break_loop();
    b.end_if();
    b.end_loop();
    b.end_if();
  }

  Value swap_barrier_total(ir::AtomicOp op, Value data) {
    return b.emit(Op::AtomicShared, ir::b32, {b.u32(0), data}, {barrier_total_at_, static_cast<uint32_t>(op)});
  }

  Value rewrite_live(Value old) override {
    const ir::Instr& instr = in[old];
    switch (instr.op) {
      case Op::Invocation: return thread_;
      case Op::Arg: return ir::unpack_argument(instr.imm).kind == ArgumentKind::VertexId ? group_number_ : copy(old);
      case Op::SetOutputCounts:
        b.set(counts_.vertex, operand(old, 0));
        b.set(counts_.primitive, operand(old, 1));
        return no_value;
      case Op::Barrier: workgroup_barrier(instr.imm); return no_value;
      case Op::LoadOutput:
      case Op::StoreVarying: return access_output(old);
      default: return copy(old);
    }
  }

  void workgroup_barrier(uint32_t bits) {
    if (working_waves_ == 1) bits &= ~ir::BarrierExecution;
    barrier((bits & ir::BarrierShared) != 0 ? bits | output_order_ : bits);
    if (counts_barriers_ && (bits & ir::BarrierExecution) != 0) b.set(barriers_, add(b.get(barriers_), b.u32(1)));
  }

  Value access_output(Value old) {
    const VaryingAccess access(in, old);
    const Records& records = records_[access.rate];
    const bool is_own = !records.slots[access.slot];
    if (in[old].op == Op::LoadOutput) {
      return is_own ? own_[access.rate].get(b, access.slot)
                    : records.load(b, mapped(access.index), access.slot, offset_of(access));
    }
    if (is_own) {
      own_[access.rate].set(b, access.slot, operand(old, 2));
    } else {
      records.store(b, operand(old, 2), mapped(access.index), access.slot, offset_of(access));
    }
    return no_value;
  }

  uint32_t count_at(Rate rate) const { return counts_at_ + 4 * static_cast<uint32_t>(rate); }

  // The first invocation's.
  Value agreed_count(Rate rate) {
    if (!sets_counts_) return b.u32(0);
    const Value count = fixed_counts_ != no_value ? operand(fixed_counts_, static_cast<unsigned>(rate))
                        : shares_counts_          ? read_first(load_lds(b.u32(0), count_at(rate)))
                                                  : read_first(b.get(counts_[rate]));
    return b.alu(Op::UMin, count, b.u32(limits_[rate]));
  }

  OutputValues load_own(Rate rate) {
    OutputValues values;
    for (uint32_t slot = 0; slot < slot_count; ++slot) {
      values[slot] = !stored_[rate][slot] || limits_[rate] == 0 ? no_value
                     : records_[rate].slots[slot]               ? records_[rate].load(b, thread_, slot)
                                                                : own_[rate].get(b, slot);
    }
    return values;
  }

  void export_own_primitive(const OutputValues& values, Value vertices) {
    const auto or_zero = [&](uint32_t slot) { return values[slot] == no_value ? b.u32(0) : values[slot]; };
    const Value last = b.alu(Op::ISub, vertices, b.u32(1));
    std::vector<Value> corners(in.info.primitives.output_corners);
    for (uint32_t i = 0; i < corners.size(); ++i) corners[i] = b.alu(Op::UMin, or_zero(slot_corners + i), last);
    Value extra = no_value;
    if (program_.multiview || stored_.primitive[4 * location_layer] || stored_.primitive[4 * location_viewport]) {
      const Value layer = program_.multiview ? b.argument({ArgumentKind::ViewIndex}) : or_zero(4 * location_layer);
      const Value viewport = b.alu(Op::Shl, or_zero(4 * location_viewport), b.u32(20));
      extra = b.alu(Op::Or, b.alu(Op::Shl, layer, b.u32(17)), viewport);
    }
    export_primitive(corners, b.alu(Op::INe, or_zero(slot_culled), b.u32(0)), extra);
    export_parameters(b, values, Rate::Primitive);
  }

  const ProgramInput& program_;
  const ByRate<uint32_t> limits_;
  const uint32_t invocations_, working_waves_;
  bool reads_group_number_ = false, counts_barriers_ = false, sets_counts_ = false, shares_counts_ = false;
  Value fixed_counts_ = no_value;  // the one set_output_counts, if every invocation gives it the same constants
  uint32_t counts_at_ = 0, barrier_total_at_ = 0, group_number_at_ = 0;  // in LDS
  uint32_t output_order_ = ir::BarrierShared;                            // what a barrier needs to cover the outputs

  ByRate<Slots> stored_;
  ByRate<Records> records_;
  ByRate<bool> is_in_ring_{};
  ByRate<SlotVariables> own_;
  ByRate<uint32_t> counts_{};  // variables, as is the next
  uint32_t barriers_ = 0;
  Value thread_ = no_value, group_number_ = no_value;
};

}  // namespace

void lower_mesh(ir::Shader& mesh, const ProgramInput& program) {
  const SlotUses read_back = find_slot_uses(mesh, Op::LoadOutput);
  const Slots exported = exported_slots(mesh.info, program) | slot_range(slot_corners, slot_culled + 1);
  drop_varying_stores(mesh, {exported | read_back.vertex.all, exported | read_back.primitive.all});
  mesh = MeshWriter(mesh, program).write();
}

}  // namespace fossilstat::builtin::lower
