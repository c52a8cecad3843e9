// A vertex shader's attribute fetches.
#include <algorithm>
#include <bit>

#include "compiler/builtin/lower/formats.h"
#include "compiler/builtin/lower/lower.h"
#include "compiler/builtin/opt/live_rewriter.h"
#include "core/error.h"

namespace fossilstat::builtin::lower {
namespace {

constexpr uint32_t attribute_slot_count = 4 * user_location_count;

// Fetches every attribute at the start, where the loads can share a clause.
class AttributeFetcher : public opt::LiveRewriter {
 public:
  AttributeFetcher(const ir::Shader& shader, const ProgramInput& program) : LiveRewriter(shader), program_(program) {
    std::array<uint8_t, user_location_count + 1> read{};
    for (Value value = 0; value < in.size(); ++value) {
      if (in[value].op == Op::LoadInput && live[value] != 0) read.at(in[value].imm / 4) |= 1 << in[value].imm % 4;
    }
    out.info.input_count = read.size() - std::ranges::count(read, 0);
    if (!program.vertex_attributes) return;
    values_.fill(b.u32(0));
    for (const VertexAttribute& attribute : *program.vertex_attributes) {
      if (attribute.location < user_location_count)
        fetch(attribute, read[attribute.location] | read[attribute.location + 1] << 4);
    }
  }

 private:
  Value rewrite_live(Value old) override {
    if (in[old].op != Op::LoadInput) return copy(old);
    if (program_.vertex_attributes) return values_.at(in[old].imm);
    return b.argument({ArgumentKind::VertexAttribute, static_cast<uint8_t>(in[old].imm)});
  }

  Value element_index(const VertexAttribute& attribute) {
    if (!attribute.per_instance) {
      const Value vertex = b.argument({ArgumentKind::VertexId});
      return b.alu(Op::IAdd, vertex, b.argument({ArgumentKind::BaseVertex}));
    }
    const Value base = b.argument({ArgumentKind::BaseInstance});
    if (attribute.divisor == 0) return base;
    const Value instance = b.argument({ArgumentKind::InstanceId});
    return b.alu(Op::IAdd, b.alu(Op::UDiv, instance, b.u32(attribute.divisor)), base);
  }

  // Channels [first, first + count) of an attribute whose format, from that first channel on, is `format`.
  void load_channels(const VertexAttribute& attribute, const isa::BufferFormat& format, uint32_t first, uint32_t count,
                     std::span<Value> channels) {
    const std::optional<uint8_t> number = isa::number_of(format);
    if (!number) throw Unsupported("vertex format {}", static_cast<int>(attribute.format));
    const Value descriptor = load_listed_descriptor(b, ArgumentKind::VertexBuffers, attribute.binding);
    const Value loaded = b.emit(Op::LoadTyped, ir::dwords(count), {descriptor, element_index(attribute)},
                                {attribute.offset + first * format.bits[0] / 8, *number});
    for (uint32_t i = 0; i < count; ++i) channels[first + i] = b.extract(loaded, i);
  }

  // `read` has a bit for each dword of the attribute's location and the next.
  void fetch(const VertexAttribute& attribute, uint32_t read) {
    const std::optional<Format> format = describe_format(attribute.format);
    const bool is_wide = format && format->channels.bits[0] == 64;
    const uint32_t stored = format ? format->channels.channels() * (is_wide ? 2 : 1) : 0;
    if (stored <= 4) read &= 0xf;
    if (read == 0) return;
    if (!format) throw Unsupported("vertex format {}", static_cast<int>(attribute.format));

    std::array<Value, 8> channels;
    channels.fill(b.u32(0));
    if (!is_wide) channels[3] = format->is_integer() ? b.u32(1) : b.f32(1);
    if (format->is_bgr) read = (read & 0b1010) | (read & 1) << 2 | (read >> 2 & 1);
    read &= (1U << stored) - 1;
    while (read != 0) {
      isa::BufferFormat part = format->channels;
      uint32_t first = 0;
      uint32_t count = std::bit_width(read);
      if (part.bits[0] >= 32) {
        first = std::countr_zero(read);
        count = std::bit_width(read >> first & 0xf);
        part = {{}, is_wide ? isa::Numeric::Uint : part.numeric};
        std::fill_n(part.bits.begin(), count, 32);
      } else if (!isa::number_of(part)) {
        // The hardware has no format of three bytes or three halves.
        first = std::countr_zero(read);
        count = 1;
        part.bits = {part.bits[0]};
      }
      load_channels(attribute, part, first, count, channels);
      read &= ~0U << (first + count);
    }
    if (format->is_bgr) std::swap(channels[0], channels[2]);
    std::copy_n(channels.begin(), std::max(stored, 4U), values_.begin() + 4 * attribute.location);
  }

  const ProgramInput& program_;
  std::array<Value, attribute_slot_count + 4> values_{};
};

}  // namespace

void fetch_attributes(ir::Shader& vertex, const ProgramInput& program) {
  vertex = AttributeFetcher(vertex, program).run();
}

}  // namespace fossilstat::builtin::lower
