// Transform feedback.
#include "compiler/builtin/lower/outputs.h"

namespace fossilstat::builtin::lower {
namespace {

// The counters' ring holds the number of the workgroup whose turn it is, then the bytes used of each buffer.
constexpr uint32_t turn_offset = 0, first_counter_offset = 4;

Value load_counter(ir::Builder& b, uint32_t offset) {
  return b.emit(Op::LoadBuffer, ir::b32, {load_ring(b, Ring::StreamCounters), b.u32(0)},
                {offset, 4, ir::flag::coherent});
}

void store_counter(ir::Builder& b, uint32_t offset, Value data) {
  b.emit(Op::StoreBuffer, ir::no_type, {load_ring(b, Ring::StreamCounters), b.u32(0), data},
         {offset, 4, ir::flag::coherent});
}

// The hardware starts workgroups in the order of their numbers, so the one that is awaited is already running.
void await_turn(ir::Builder& b, Value number) {
  b.begin_loop();
  b.begin_if(b.alu(Op::IEq, load_counter(b, turn_offset), number));
  b.break_loop();
  b.end_if();
  b.end_loop();
}

}  // namespace

void store_captures(ir::Builder& b, uint32_t stream, const OutputValues& values, std::span<const Value> starts,
                    Value record) {
  for (const Capture& capture : b.shader().info.captures) {
    Value data = values[capture.slot];
    if (capture.stream != stream || data == no_value) continue;
    if (capture.form != Capture::Dword)
      data = b.convert(capture.form == Capture::Half ? Op::F2F : Op::U2U, ir::b16, data);
    const Value descriptor = load_listed_descriptor(b, ArgumentKind::StreamBuffers, capture.buffer);
    const Value address = b.alu(Op::IAdd, b.alu(Op::IMul, record, b.u32(capture.stride)), starts[capture.buffer]);
    b.emit(Op::StoreBuffer, ir::no_type, {descriptor, address, data}, {.imm = capture.offset});
  }
}

void stream_out_vertex(ir::Builder& b, const OutputValues& values) {
  if (b.shader().info.captures.empty()) return;
  const Value lane = b.emit(Op::LaneIndex, ir::b32, {});
  b.begin_if(b.alu(Op::ULt, lane, argument_bits(b, {ArgumentKind::StreamConfig}, 16, 7)));
  std::array<Value, stream_buffer_count> starts{};
  for (uint8_t i = 0; i < stream_buffer_count; ++i) {
    const Value dwords = b.argument({ArgumentKind::StreamOffset, i});
    starts[i] = b.alu(Op::Shl, dwords, b.u32(2));
  }
  store_captures(b, 0, values, starts, b.alu(Op::IAdd, lane, b.argument({ArgumentKind::StreamIndex})));
  b.end_if();
}

StreamClaim claim_stream_room(ir::Builder& b, const std::array<Value, stream_count>& primitives, uint32_t corners) {
  std::array<const Capture*, stream_buffer_count> buffers{};
  for (const Capture& capture : b.shader().info.captures) {
    if (primitives[capture.stream] != no_value) buffers[capture.buffer] = &capture;
  }
  const Value number = argument_bits(b, {ArgumentKind::GroupInfo}, 0, group_number_bits);
  await_turn(b, number);

  StreamClaim claim{{no_value, no_value, no_value, no_value}, primitives};
  for (uint32_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i] != nullptr) claim.starts[i] = load_counter(b, first_counter_offset + 4 * i);
  }
  // A stream stops when any of its buffers is full. One that is not bound has no size, and stops nothing.
  for (uint32_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i] == nullptr) continue;
    const Value size = b.extract(load_listed_descriptor(b, ArgumentKind::StreamBuffers, i), 2);
    const Value left = b.alu(Op::ISub, b.alu(Op::UMax, size, claim.starts[i]), claim.starts[i]);
    Value& fitting = claim.primitives[buffers[i]->stream];
    const Value fewer = b.alu(Op::UMin, fitting, b.alu(Op::UDiv, left, b.u32(corners * buffers[i]->stride)));
    fitting = b.select(b.alu(Op::IEq, size, b.u32(0)), fitting, fewer);
  }
  for (uint32_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i] == nullptr) continue;
    const Value bytes = b.alu(Op::IMul, claim.primitives[buffers[i]->stream], b.u32(corners * buffers[i]->stride));
    store_counter(b, first_counter_offset + 4 * i, b.alu(Op::IAdd, claim.starts[i], bytes));
  }
  b.emit(Op::Barrier, ir::no_type, {}, {ir::BarrierGlobal});
  const Value next = b.alu(Op::IAdd, number, b.u32(1));
  store_counter(b, turn_offset, b.alu(Op::And, next, b.u32((1U << group_number_bits) - 1)));
  return claim;
}

}  // namespace fossilstat::builtin::lower
