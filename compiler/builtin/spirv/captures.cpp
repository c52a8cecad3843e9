// Finds the outputs that transform feedback records, which are those that have offsets.
#include <algorithm>

#include "compiler/builtin/spirv/context.h"

namespace fossilstat::builtin::spirv {
namespace {

constexpr uint32_t max_capture_stride = 2048;

struct CapturePlace {
  uint32_t buffer = 0;
  uint32_t stride = 0;
  uint32_t offset = 0;
};

void capture_leaves(Context& c, CapturePlace place, const Type& type, std::span<const InterfaceLeaf> outputs) {
  require(place.buffer < stream_buffer_count, "a transform feedback buffer is out of range");
  require(place.stride != 0, "a transform feedback buffer has no stride");
  require(place.stride <= max_capture_stride, "a transform feedback record is too large");
  const std::vector<Leaf> leaves = leaves_of(c, type);
  for (size_t i = 0; i < leaves.size(); ++i) {
    const uint32_t bits = leaves[i].type.bits;
    require(bits >= 16, "an input or output has the wrong type");
    require(c.info.captures.size() < stream_buffer_count * max_capture_stride / 2, "too many outputs are captured");
    const Capture::Form form = bits > 16                                ? Capture::Dword
                               : outputs[i].type->scalar == Kind::Float ? Capture::Half
                                                                        : Capture::Short;
    for (uint32_t dword = 0; dword < std::max(bits / 32, 1U); ++dword) {
      c.info.captures.push_back({outputs[i].stream, static_cast<uint8_t>(place.buffer),
                                 static_cast<uint8_t>(slot_of(c, outputs[i]) + dword), form,
                                 place.offset + leaves[i].offset + 4 * dword, place.stride});
    }
  }
}

void capture_variable(Context& c, const Interface::Output& output) {
  const auto literal = [&](spv::Decoration kind) { return c.module.literal(output.variable, kind).value_or(0); };
  const CapturePlace whole{literal(spv::DecorationXfbBuffer), literal(spv::DecorationXfbStride),
                           literal(spv::DecorationOffset)};
  const Type* block = output.pointer.type;
  if (c.module.decorations(output.variable).has(spv::DecorationOffset))
    return capture_leaves(c, whole, *block, output.leaves);
  while (block->kind == Kind::Array) block = block->element;
  // Each block of an array has the next buffer.
  for (uint32_t first = 0, element = 0; first < output.leaves.size(); first += block->leaves, ++element) {
    for (const Member& member : block->members) {
      if (!member.decorations.has(spv::DecorationOffset)) continue;
      const CapturePlace place{
          (member.decorations.has(spv::DecorationXfbBuffer) ? member.stream_buffer : whole.buffer) + element,
          std::max(member.stream_stride, whole.stride), member.offset};
      capture_leaves(c, place, *member.type, std::span(output.leaves).subspan(first + member.first_leaf));
    }
  }
}

}  // namespace

void find_captures(Context& c) {
  for (const Interface::Output& output : c.interface.outputs) capture_variable(c, output);
}

}  // namespace fossilstat::builtin::spirv
