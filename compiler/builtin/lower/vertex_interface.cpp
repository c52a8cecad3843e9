// A vertex shader's exports and attribute fetches.
#include <algorithm>
#include <bit>
#include <functional>

#include "compiler/builtin/lower/formats.h"
#include "compiler/builtin/lower/lower.h"
#include "compiler/builtin/lower/outputs.h"
#include "compiler/builtin/opt/live_rewriter.h"
#include "core/error.h"

namespace fossilstat::builtin::lower {
namespace {

constexpr uint32_t attribute_slot_count = 4 * user_location_count;
constexpr uint32_t max_clip_and_cull_distances = 8;

class VertexExporter : public ir::Rewriter {
 public:
  VertexExporter(const ir::Shader& shader, const ProgramInput& program)
      : Rewriter(shader), program_(program), outputs_(shader) {}

  ir::Shader run_and_export() {
    rewrite_range(0, in.size());
    std::vector<PendingExport> positions = {position(), point_layer_and_viewport()};
    add_distances(positions);
    std::erase_if(positions, std::mem_fn(&PendingExport::is_empty));
    positions.back().bits = ir::ExportDone;
    uint32_t target = isa::export_target::pos0;
    for (PendingExport& each : positions) {
      each.target = target++;
      each.emit(b);
    }
    target = isa::export_target::param0;
    for (const Parameter& parameter : in.info.parameters) {
      PendingExport varyings{target++};
      for (uint32_t i = 0; i < 4; ++i) {
        if (parameter.varyings[i] != no_varying) varyings.channels[i] = stored(parameter.varyings[i]);
      }
      varyings.emit(b);
    }
    out.info.output_count = in.info.parameters.size();
    return std::move(out);
  }

 private:
  Value rewrite(Value old) override { return in[old].op == Op::StoreOutput ? no_value : copy(old); }

  Value stored(uint32_t slot) { return outputs_.has(slot) ? mapped(outputs_[slot]) : no_value; }

  PendingExport position() {
    PendingExport result;
    for (uint32_t i = 0; i < 4; ++i) {
      result.channels[i] = outputs_.has(slot_position + i) ? stored(slot_position + i) : b.f32(i == 3 ? 1 : 0);
    }
    return result;
  }

  PendingExport point_layer_and_viewport() {
    PendingExport result;
    if (program_.may_draw_points) result.channels[0] = stored(slot_point_size);
    Value& layer = result.channels[2];
    layer = program_.multiview ? b.argument({ArgumentKind::ViewIndex}) : stored(4 * location_layer);
    if (outputs_.has(4 * location_viewport)) {
      const Value viewport = b.alu(Op::Shl, stored(4 * location_viewport), b.u32(16));
      layer = layer == no_value ? viewport : b.alu(Op::Or, layer, viewport);
    }
    return result;
  }

  void add_distances(std::vector<PendingExport>& positions) {
    uint32_t count = 0;
    for (uint32_t slot = 4 * location_clip_distance; slot < 4 * location_count; ++slot) {
      if (!outputs_.has(slot)) continue;
      if (count == max_clip_and_cull_distances) throw Unsupported("more than {} clip and cull distances", count);
      if (count % 4 == 0) positions.emplace_back();
      positions.back().channels[count++ % 4] = stored(slot);
    }
  }

  const ProgramInput& program_;
  Outputs outputs_;
};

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

void lower_vertex_interface(ir::Shader& vertex, const ProgramInput& program) {
  vertex = VertexExporter(vertex, program).run_and_export();
  vertex = AttributeFetcher(vertex, program).run();
}

}  // namespace fossilstat::builtin::lower
