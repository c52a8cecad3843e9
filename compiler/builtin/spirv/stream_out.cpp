// Transform feedback: each vertex stores the outputs that have offsets.
#include <algorithm>

#include "compiler/builtin/lower/front_ops.h"
#include "compiler/builtin/spirv/context.h"

namespace fossilstat::builtin::spirv {
namespace {

constexpr uint32_t stream_buffer_count = 4;

struct Capture {
  uint32_t buffer = 0;
  uint32_t stride = 0;
  uint32_t offset = 0;
};

void capture_values(Context& c, Capture capture, const Type& type, Values values, Value vertex) {
  require(capture.buffer < stream_buffer_count, "a transform feedback buffer is out of range");
  const Value descriptor = lower::load_listed_descriptor(c.b, ArgumentKind::StreamBuffers, capture.buffer);
  const Value start =
      c.shift_by(Op::Shl, c.b.argument({ArgumentKind::StreamOffset, static_cast<uint8_t>(capture.buffer)}), 2);
  const Value address = c.op(Op::IAdd, c.op(Op::IMul, vertex, c.b.u32(capture.stride)), start);
  const std::vector<Leaf> leaves = leaves_of(c, type);
  for (size_t i = 0; i < leaves.size(); ++i) {
    require(leaves[i].type.bits >= 16, "an input or output has the wrong type");
    const Value data = leaves[i].type == ir::b64 ? c.b.vec(c.reinterpret({values[i]}, ir::b32)) : values[i];
    c.b.emit(Op::StoreBuffer, ir::no_type, {descriptor, address, data}, {.imm = capture.offset + leaves[i].offset});
  }
}

void capture_variable(Context& c, const Interface::Output& output, Value vertex) {
  const auto literal = [&](spv::Decoration kind) { return c.module.literal(output.variable, kind).value_or(0); };
  Capture whole{literal(spv::DecorationXfbBuffer), literal(spv::DecorationXfbStride), literal(spv::DecorationOffset)};
  const std::vector<Value> values = load(c, output.pointer);
  const Type* block = output.pointer.type;
  if (c.module.decorations(output.variable).has(spv::DecorationOffset))
    return capture_values(c, whole, *block, values, vertex);
  while (block->kind == Kind::Array) block = block->element;
  // Each block of an array has the next buffer.
  for (uint32_t first = 0, element = 0; first < values.size(); first += block->leaves, ++element) {
    for (const Member& member : block->members) {
      if (!member.decorations.has(spv::DecorationOffset)) continue;
      const Capture capture{
          (member.decorations.has(spv::DecorationXfbBuffer) ? member.stream_buffer : whole.buffer) + element,
          std::max(member.stream_stride, whole.stride), member.offset};
      capture_values(c, capture, *member.type, Values(values).subspan(first + member.first_leaf), vertex);
    }
  }
}

}  // namespace

void stream_out(Context& c) {
  const Value lane = c.b.emit(Op::LaneIndex, ir::b32, {});
  const Value room = c.op(Op::UBfe, c.b.argument({ArgumentKind::StreamConfig}), c.b.u32(16), c.b.u32(7));
  c.b.begin_if(c.op(Op::ULt, lane, room));
  const Value vertex = c.op(Op::IAdd, lane, c.b.argument({ArgumentKind::StreamIndex}));
  for (const Interface::Output& output : c.interface.outputs) capture_variable(c, output, vertex);
  c.b.end_if();
}

}  // namespace fossilstat::builtin::spirv
