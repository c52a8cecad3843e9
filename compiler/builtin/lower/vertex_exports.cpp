// What the last stage before the rasteriser exports for a vertex.
#include <algorithm>
#include <functional>

#include "compiler/builtin/ir/rewriter.h"
#include "compiler/builtin/lower/lower.h"
#include "compiler/builtin/lower/outputs.h"
#include "core/error.h"

namespace fossilstat::builtin::lower {
namespace {

constexpr uint32_t max_clip_and_cull_distances = 8;

bool may_give_points(const ShaderInfo& info, const ProgramInput& program) {
  const bool is_evaluation = info.stage == Stage::Evaluation;
  return program.may_draw_points ||
         (is_evaluation ? info.tessellation.point_mode : info.primitives.output_corners == 1);
}

PendingExport position_export(ir::Builder& b, const OutputValues& values) {
  PendingExport result;
  for (uint32_t i = 0; i < 4; ++i)
    result.channels[i] = values[slot_position + i] != no_value ? values[slot_position + i] : b.f32(i == 3 ? 1 : 0);
  return result;
}

PendingExport point_layer_and_viewport(ir::Builder& b, const OutputValues& values, const ProgramInput& program) {
  PendingExport result;
  if (may_give_points(b.shader().info, program)) result.channels[0] = values[slot_point_size];
  if (b.shader().info.stage == Stage::Mesh) return result;  // The rest goes with its primitives.
  Value& layer = result.channels[2];
  layer = program.multiview ? b.argument({ArgumentKind::ViewIndex}) : values[4 * location_layer];
  if (values[4 * location_viewport] != no_value) {
    const Value viewport = b.alu(Op::Shl, values[4 * location_viewport], b.u32(16));
    layer = layer == no_value ? viewport : b.alu(Op::Or, layer, viewport);
  }
  return result;
}

void add_distances(std::vector<PendingExport>& positions, const OutputValues& values) {
  uint32_t count = 0;
  for (uint32_t slot = 4 * location_clip_distance; slot < 4 * location_count; ++slot) {
    if (values[slot] == no_value) continue;
    if (count == max_clip_and_cull_distances) throw Unsupported("more than {} clip and cull distances", count);
    if (count % 4 == 0) positions.emplace_back();
    positions.back().channels[count++ % 4] = values[slot];
  }
}

class VertexExporter : public ir::Rewriter {
 public:
  explicit VertexExporter(const ir::Shader& shader) : Rewriter(shader) {}

  ir::Shader run_and_export(const ProgramInput& program) {
    rewrite_range(0, in.size());
    const Outputs outputs(in);
    OutputValues values;
    for (uint32_t slot = 0; slot < slot_count; ++slot)
      values[slot] = outputs.has(slot) ? mapped(outputs[slot]) : no_value;
    stream_out_vertex(b, values);
    export_vertex(b, values, program);
    out.info.output_count = in.info.parameters.size();
    return std::move(out);
  }

 private:
  Value rewrite(Value old) override { return in[old].op == Op::StoreOutput ? no_value : copy(old); }
};

}  // namespace

Slots exported_slots(const ShaderInfo& info, const ProgramInput& program) {
  Slots slots = slot_range(4 * location_clip_distance, slot_position + 4);
  slots.set(slot_point_size, may_give_points(info, program));
  slots.set(4 * location_layer, !program.multiview).set(4 * location_viewport);
  for (const Parameter& parameter : info.parameters) {
    for (const uint8_t slot : parameter.varyings) {
      if (slot != no_varying) slots.set(slot);
    }
  }
  return slots;
}

void export_vertex(ir::Builder& b, const OutputValues& values, const ProgramInput& program) {
  std::vector<PendingExport> positions = {position_export(b, values), point_layer_and_viewport(b, values, program)};
  add_distances(positions, values);
  std::erase_if(positions, std::mem_fn(&PendingExport::is_empty));
  positions.back().bits = ir::ExportDone;
  uint32_t target = isa::export_target::pos0;
  for (PendingExport& each : positions) {
    each.target = target++;
    each.emit(b);
  }
  export_parameters(b, values, Rate::Vertex);
}

void export_parameters(ir::Builder& b, const OutputValues& values, Rate rate) {
  uint32_t target = isa::export_target::param0;
  for (const Parameter& parameter : b.shader().info.parameters) {
    PendingExport varyings{target++};
    if (parameter.per_primitive != (rate == Rate::Primitive)) continue;
    for (uint32_t i = 0; i < 4; ++i) {
      if (parameter.varyings[i] != no_varying) varyings.channels[i] = values[parameter.varyings[i]];
    }
    varyings.emit(b);
  }
}

void export_outputs(ir::Shader& shader, const ProgramInput& program) {
  shader = VertexExporter(shader).run_and_export(program);
}

}  // namespace fossilstat::builtin::lower
