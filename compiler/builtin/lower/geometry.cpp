// A geometry shader and the stage before it become one NGG shader.
//
//   if (lane < vertices) { vertex or evaluation shader: outputs to LDS }
//   barrier
//   if (lane < primitives) { geometry shader: inputs from LDS, and each emitted vertex to LDS }
//   barrier
//   transform feedback; pack the emitted vertices into the first lanes; allocate; export
//
// Each invocation has `capacity_` places in LDS for each stream, and in the last part each place has a lane. Beside
// its outputs a vertex records how many came before it in its strip, which tells whether it completes a primitive.
#include <algorithm>

#include "compiler/builtin/lower/lower.h"
#include "compiler/builtin/lower/merged.h"
#include "compiler/builtin/lower/outputs.h"
#include "core/error.h"

namespace fossilstat::builtin::lower {
namespace {

constexpr uint32_t max_group_inputs = 128;
constexpr uint32_t geometry_lds_budget = 16384;  // so that several workgroups fit at once
constexpr uint32_t bookkeeping_bytes = 512;      // at most

struct EmittedStream {
  uint32_t emits = 0;        // instructions
  bool is_repeated = false;  // one of them is in a loop
  bool is_guarded = false;   // or in any construct
  bool is_captured = false;
  bool is_wanted = false;
  Records vertices;
  uint32_t counts = 0;          // where LDS says how many each invocation emitted
  uint32_t count = 0, run = 0;  // variables: vertices so far, and those of the present strip
};

// Where a lane stands among those of the workgroup for which something holds.
struct Rank {
  Value index, total;
};

class GeometryWriter : public MergingRewriter {
 public:
  GeometryWriter(const JoinedStages& joined, const ir::Shader& geometry, const ProgramInput& program)
      : MergingRewriter(joined),
        program_(program),
        modes_(in.info.primitives),
        inputs_(Records::in_lds(find_slot_uses(geometry, Op::LoadVarying).vertex.all)) {
    study_streams();
    plan_group();
    out.info.input_count += count_locations(inputs_.slots);
    out.info.output_count = count_locations(inputs_.slots) + in.info.parameters.size();
  }

  ir::Shader write() {
    thread_ = thread();
    b.begin_if(has_work(false));
    rewrite_first();
    b.end_if();
    if (inputs_.stride != 0) barrier();
    b.begin_if(has_work(true));
    run_invocations();
    b.end_if();
    barrier();
    places_ = times(argument_bits(b, {ArgumentKind::GroupInfo}, 22, 9), capacity_);
    if (!in.info.captures.empty()) stream_out();
    export_first_stream();
    return finish();
  }

 private:
  void study_streams() {
    std::array<Slots, stream_count> slots;
    uint32_t loops = 0;
    for (Value value = boundary(); value < in.size(); ++value) {
      const ir::Instr& instr = in[value];
      loops += int(instr.op == Op::Loop) - int(instr.op == Op::EndLoop);
      if (instr.op == Op::StoreOutput) slots[instr.aux].set(instr.imm);
      if (instr.op != Op::EmitVertex) continue;
      EmittedStream& stream = streams_[instr.imm];
      ++stream.emits;
      stream.is_repeated |= loops != 0;
      stream.is_guarded |= structure.scope(value) != no_value;
    }
    for (const Capture& capture : in.info.captures) streams_[capture.stream].is_captured = true;
    for (uint32_t i = 0; i < stream_count; ++i) {
      EmittedStream& stream = streams_[i];
      stream.is_captured &= stream.emits != 0 && modes_.max_vertices != 0;
      stream.is_wanted = stream.is_captured || (i == 0 && stream.emits != 0 && modes_.max_vertices != 0);
      if (!stream.is_wanted) continue;
      stream.vertices = Records::in_lds(slots[i].set(slot_strip_position, modes_.output_corners > 1));
      capacity_ = std::max(capacity_, std::min(modes_.max_vertices, stream.is_repeated ? UINT32_MAX : stream.emits));
    }
  }

  bool fills_its_places(const EmittedStream& stream) const { return !stream.is_guarded && stream.emits >= capacity_; }

  void plan_group() {
    uint32_t invocation_bytes = 0;
    for (const EmittedStream& stream : streams_)
      invocation_bytes += stream.is_wanted ? capacity_ * stream.vertices.stride + 4 : 0;
    const uint32_t input_bytes = modes_.input_corners * inputs_.stride;
    const bool splits = modes_.instances > 1 &&
                        (modes_.instances * capacity_ > max_group_lanes ||
                         input_bytes + modes_.instances * invocation_bytes + bookkeeping_bytes > max_ngg_shared_bytes);
    // The hardware hangs if it splits the instances of a primitive that comes from the tessellator.
    if (splits && in.info.first_stage == Stage::Evaluation)
      throw Unsupported("tessellation before a geometry shader whose invocations do not fit in one workgroup");
    const uint32_t together = splits ? 1 : modes_.instances;
    const uint32_t fitting =
        std::min({max_group_inputs / modes_.input_corners, max_group_lanes / (together * capacity_),
                  geometry_lds_budget / std::max(input_bytes + together * invocation_bytes, 1U)});
    const uint32_t primitives = splits ? 1 : std::max(fitting, 1U), invocations = primitives * together;
    out.info.group_limits = {primitives * modes_.input_corners, primitives, splits};
    out.info.primitives.max_vertices = capacity_;
    set_lanes(std::max(primitives * modes_.input_corners, invocations * capacity_));
    inputs_.start = reserve_lds(primitives * input_bytes);
    for (EmittedStream& stream : streams_) {
      stream.vertices.start = reserve_lds(invocations * capacity_ * stream.vertices.stride);
      if (stream.is_wanted && !fills_its_places(stream)) stream.counts = reserve_lds(4 * invocations);
    }
  }

  void store_first_output(uint32_t slot, Value data) override { inputs_.store(b, data, thread_, slot); }

  void run_invocations() {
    for (EmittedStream& stream : streams_) {
      b.set(stream.count = b.add_variable(ir::b32), b.u32(0));
      b.set(stream.run = b.add_variable(ir::b32), b.u32(0));
      stream.vertices.base = times(thread_, capacity_ * stream.vertices.stride);
    }
    rewrite_second();
    for (EmittedStream& stream : streams_) {
      stream.vertices.base = no_value;
      if (stream.is_wanted && !fills_its_places(stream))
        store_lds(times(thread_, 4), stream.counts, b.get(stream.count));
    }
  }

  Value rewrite_in_second(Value old) override {
    const ir::Instr& instr = in[old];
    switch (instr.op) {
      case Op::LoadVarying: {
        const VaryingAccess access(in, old);
        return inputs_.load(b, input_vertex(mapped(access.index)), access.slot, offset_of(access));
      }
      case Op::StoreOutput: pending_.emplace_back(instr.imm, operand(old, 0)); return no_value;
      case Op::EmitVertex: emit_vertex(streams_[instr.imm]); return no_value;
      case Op::EndPrimitive: b.set(streams_[instr.imm].run, b.u32(0)); return no_value;
      default: return copy(old);
    }
  }

  // The lane that shaded a corner of the input primitive. The hardware gives two to a register.
  Value input_vertex(Value corner) {
    if (modes_.input_corners == 1) corner = b.u32(0);
    Value pair = b.argument({ArgumentKind::InputVertices, 0});
    for (uint8_t i = 1; 2U * i < modes_.input_corners; ++i) {
      const Value next = b.argument({ArgumentKind::InputVertices, i});
      pair = b.select(below(corner, b.u32(2 * i)), pair, next);
    }
    const Value shift = times(b.alu(Op::And, corner, b.u32(1)), 16);
    return b.alu(Op::UBfe, pair, shift, b.u32(16));
  }

  void emit_vertex(const EmittedStream& stream) {
    if (stream.is_wanted) {
      const Value count = b.get(stream.count), run = b.get(stream.run);
      const bool may_overflow = stream.is_repeated || stream.emits > capacity_;
      b.begin_if(may_overflow ? below(count, b.u32(capacity_)) : b.boolean(true));
      if (modes_.output_corners > 1) pending_.emplace_back(slot_strip_position, run);
      for (const auto& [slot, data] : pending_) stream.vertices.store(b, data, count, slot);
      b.set(stream.count, add(count, b.u32(1)));
      b.end_if();
      b.set(stream.run, add(run, b.u32(1)));
    }
    pending_.clear();
  }

  // Whether a vertex was emitted to this lane's place.
  Value is_emitted(const EmittedStream& stream) {
    const Value is_place = below(thread_, places_);
    if (fills_its_places(stream)) return is_place;
    // Exact for every lane of a workgroup, and cheaper than a division of any dword.
    const Value invocation = b.alu(Op::UShr, times(thread_, 0x10000 / capacity_ + 1), b.u32(16));
    const auto load_count = [&] { return load_lds(times(invocation, 4), stream.counts); };
    const Value count = only_if(is_place, load_count, b.u32(0));
    return below(b.alu(Op::ISub, thread_, times(invocation, capacity_)), count);
  }

  Value strip_position(const EmittedStream& stream, Value place) {
    return modes_.output_corners == 1 ? b.u32(0) : stream.vertices.load(b, place, slot_strip_position);
  }

  // Every second triangle of a strip is turned over, in the way that leaves its provoking vertex where it was.
  std::vector<Value> corners_ending_at(Value last, Value position) {
    std::vector<Value> corners;
    for (uint32_t back = modes_.output_corners; back-- > 0;) corners.push_back(b.alu(Op::ISub, last, b.u32(back)));
    if (corners.size() < 3) return corners;
    const Value odd = b.alu(Op::And, position, b.u32(1));
    const Value is_last = program_.provokes_with_last ? b.u32(*program_.provokes_with_last)
                                                      : b.argument({ArgumentKind::ProvokesWithLast});
    const Value early = b.alu(Op::And, odd, is_last), late = b.alu(Op::ISub, odd, early);
    corners[0] = add(corners[0], early);
    corners[1] = b.alu(Op::ISub, add(corners[1], late), early);
    corners[2] = b.alu(Op::ISub, corners[2], late);
    return corners;
  }

  // A prefix sum: each wave leaves its count in a byte of LDS, and then adds up the bytes.
  Rank rank_among(Value holds) {
    const Value mask = b.emit(Op::Ballot, ir::b64, {holds});
    const Value in_wave = b.emit(Op::CountBelow, ir::b32, {mask}), own = b.alu(Op::BitCount, mask);
    if (waves() == 1) return {in_wave, own};
    const bool is_wide = waves() > 4;
    const uint32_t bytes = is_wide ? 8 : 4, counts = reserve_lds(bytes);
    b.begin_if(equals(lane(), 0));
    store_lds(wave_number(), counts, b.convert(Op::U2U, ir::b8, own));
    b.end_if();
    barrier();
    const Value loaded = load_lds(b.u32(0), counts, ir::dwords(bytes / 4));
    const Value all = is_wide ? b.alu(Op::Pack64, b.extract(loaded, 0), b.extract(loaded, 1)) : loaded;
    const auto sum_of_first = [&](Value wave_count) {
      const Value kept = b.alu(Op::Shl, all, times(b.alu(Op::ISub, b.u32(bytes), wave_count), 8));
      const auto add_bytes = [&](Value dword, Value sum) { return b.alu(Op::UDot4, dword, b.u32(0x01010101), sum); };
      if (!is_wide) return add_bytes(kept, b.u32(0));
      const Value low = add_bytes(b.alu(Op::Low, kept), b.u32(0));
      return add_bytes(b.alu(Op::High, kept), low);
    };
    const Value before = b.alu(Op::ISub, sum_of_first(add(wave_number(), b.u32(1))), own);
    return {add(before, in_wave), sum_of_first(argument_bits(b, {ArgumentKind::WaveInfo}, 28, 4))};
  }

  void stream_out() {
    std::array<Value, stream_count> positions{}, completes{}, totals{};
    std::array<Rank, stream_count> ranks{};
    for (uint32_t i = 0; i < stream_count; ++i) {
      const EmittedStream& stream = streams_[i];
      totals[i] = no_value;
      if (!stream.is_captured) continue;
      const Value emitted = is_emitted(stream);
      positions[i] = only_if(
          emitted, [&] { return strip_position(stream, thread_); }, b.u32(0));
      completes[i] = b.alu(Op::And, emitted, b.alu(Op::UGe, positions[i], b.u32(modes_.output_corners - 1)));
      ranks[i] = rank_among(completes[i]);
      totals[i] = ranks[i].total;
    }
    // LDS tells the workgroup where each buffer's records begin, and then how many primitives of each stream fit.
    const uint32_t claims = reserve_lds(4 * (stream_buffer_count + stream_count));
    b.begin_if(equals(thread_, 0));
    const StreamClaim claim = claim_stream_room(b, totals, modes_.output_corners);
    for (uint32_t i = 0; i < stream_count; ++i) {
      if (claim.starts[i] != no_value) store_lds(b.u32(0), claims + 4 * i, claim.starts[i]);
      if (claim.primitives[i] != no_value)
        store_lds(b.u32(0), claims + 4 * (stream_buffer_count + i), claim.primitives[i]);
    }
    b.end_if();
    barrier();
    for (uint32_t i = 0; i < stream_count; ++i) {
      if (!streams_[i].is_captured) continue;
      const Value fits = below(ranks[i].index, load_lds(b.u32(0), claims + 4 * (stream_buffer_count + i)));
      b.begin_if(b.alu(Op::And, completes[i], fits));
      std::array<Value, stream_buffer_count> starts{};
      for (uint32_t buffer = 0; buffer < starts.size(); ++buffer)
        starts[buffer] = load_lds(b.u32(0), claims + 4 * buffer);
      Value record = times(ranks[i].index, modes_.output_corners);
      for (const Value corner : corners_ending_at(thread_, positions[i])) {
        store_captures(b, i, load_vertex(streams_[i], corner), starts, record);
        record = add(record, b.u32(1));
      }
      b.end_if();
    }
  }

  OutputValues load_vertex(const EmittedStream& stream, Value place) {
    OutputValues values;
    for (uint32_t slot = 0; slot < slot_count; ++slot)
      values[slot] = stream.vertices.slots[slot] ? stream.vertices.load(b, place, slot) : no_value;
    return values;
  }

  // A lane exports a vertex, and the primitive that it completes or a null one.
  void export_first_stream() {
    const EmittedStream& stream = streams_[0];
    if (!stream.is_wanted) return allocate_exports(b.u32(0), b.u32(0));
    const bool has_gaps = !fills_its_places(stream);
    const Value emitted = is_emitted(stream);
    const Rank rank = has_gaps ? rank_among(emitted) : Rank{thread_, places_};
    allocate_exports(rank.total, rank.total);
    const uint32_t sources = has_gaps ? reserve_lds(out.info.workgroup_invocations()) : 0;
    if (has_gaps) {
      b.begin_if(emitted);
      store_lds(rank.index, sources, b.convert(Op::U2U, ir::b8, thread_));
      b.end_if();
      barrier();
    }
    b.begin_if(below(thread_, rank.total));
    const Value place = has_gaps ? b.convert(Op::U2U, ir::b32, load_lds(thread_, sources, ir::b8)) : thread_;
    const Value position = strip_position(stream, place);
    const OutputValues values = load_vertex(stream, place);
    const std::vector<Value> corners = corners_ending_at(thread_, position);
    export_primitive(corners, below(position, b.u32(modes_.output_corners - 1)));
    export_vertex(b, values, program_);
    b.end_if();
  }

  const ProgramInput& program_;
  const Primitives modes_;
  Records inputs_;
  std::array<EmittedStream, stream_count> streams_;
  uint32_t capacity_ = 1;
  std::vector<std::pair<uint32_t, Value>> pending_;  // the outputs of the vertex that is about to be emitted
  Value thread_ = no_value, places_ = no_value;
};

}  // namespace

void drop_geometry_outputs(ir::Shader& geometry, const ProgramInput& program) {
  std::array<Slots, stream_count> wanted = {exported_slots(geometry.info, program)};
  for (const Capture& capture : geometry.info.captures) wanted[capture.stream].set(capture.slot);
  drop_outputs(geometry, wanted);
}

void merge_geometry(const ir::Shader& first, ir::Shader& geometry, const ProgramInput& program) {
  const JoinedStages joined(first, geometry);
  geometry = GeometryWriter(joined, geometry, program).write();
}

}  // namespace fossilstat::builtin::lower
