#include "compiler/builtin/lower/front_ops.h"
#include "compiler/builtin/spirv/context.h"
#include "compiler/builtin/spirv/names.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

constexpr uint32_t max_distances = 8;

uint8_t element_below(uint32_t element, uint32_t count) {
  require(element < count, "a built-in has too many elements");
  return element;
}

Value bit_field(Context& c, ArgumentKind kind, uint32_t offset, uint32_t width) {
  return c.op(Op::UBfe, c.b.argument({kind}), c.b.u32(offset), c.b.u32(width));
}

Value vertex_built_in(Context& c, uint32_t built_in) {
  const auto sum = [&](ArgumentKind id, ArgumentKind base) {
    const Value own = c.b.argument({id});
    return c.op(Op::IAdd, own, c.b.argument({base}));
  };
  switch (built_in) {
    case spv::BuiltInVertexId:
    case spv::BuiltInVertexIndex: return sum(ArgumentKind::VertexId, ArgumentKind::BaseVertex);
    case spv::BuiltInInstanceIndex: return sum(ArgumentKind::InstanceId, ArgumentKind::BaseInstance);
    case spv::BuiltInInstanceId: return c.b.argument({ArgumentKind::InstanceId});
    case spv::BuiltInBaseVertex: return c.b.argument({ArgumentKind::BaseVertex});
    case spv::BuiltInBaseInstance: return c.b.argument({ArgumentKind::BaseInstance});
    case spv::BuiltInDrawIndex: return c.b.argument({ArgumentKind::DrawIndex});
    default: return no_value;
  }
}

Value fragment_built_in(Context& c, uint32_t built_in, uint32_t element) {
  const auto flat = [&](uint32_t location) { return c.b.emit(Op::LoadInput, ir::b32, {}, {4 * location}); };
  const auto interpolated = [&](uint32_t location, uint32_t count) {
    const ArgumentKind kind =
        c.program.sample_shading ? ArgumentKind::PerspectiveSample : ArgumentKind::PerspectiveCenter;
    return c.b.emit(Op::LoadInput, ir::b32, {c.b.argument({kind, 0}), c.b.argument({kind, 1})},
                    {4 * location + element_below(element, count)});
  };
  switch (built_in) {
    case spv::BuiltInFragCoord: {
      const Value coordinate = c.b.argument({ArgumentKind::FragCoord, element_below(element, 4)});
      return element == 3 ? c.op(Op::FRcp, coordinate) : coordinate;
    }
    case spv::BuiltInFrontFacing: return c.b.argument({ArgumentKind::FrontFace});
    case spv::BuiltInHelperInvocation: return c.b.emit(Op::IsHelper, ir::b1, {});
    case spv::BuiltInSampleId: return bit_field(c, ArgumentKind::Ancillary, 8, 4);
    case spv::BuiltInSamplePosition:
      return c.op(Op::FFract, c.b.argument({ArgumentKind::FragCoord, element_below(element, 2)}));
    case spv::BuiltInSampleMask: {
      if (element != 0) return c.b.u32(0);
      const Value coverage = c.b.argument({ArgumentKind::SampleCoverage});
      if (!c.info.runs_per_sample) return coverage;
      return c.op(Op::And, coverage, c.shift(Op::Shl, c.b.u32(1), fragment_built_in(c, spv::BuiltInSampleId, 0)));
    }
    case spv::BuiltInLayer: return flat(location_layer);
    case spv::BuiltInViewportIndex: return flat(location_viewport);
    case spv::BuiltInPrimitiveId: return flat(location_primitive_id);
    case spv::BuiltInPointCoord: return interpolated(location_point_coord, 2);
    case spv::BuiltInClipDistance: return interpolated(location_clip_distance, max_distances);
    case spv::BuiltInCullDistance: return interpolated(location_cull_distance, max_distances);
    default: return no_value;
  }
}

Value scaled_sum(Context& c, Value major, uint32_t factor, Value minor) {
  return c.b.emit(Op::IAdd, ir::b32, {c.op(Op::IMul, major, c.b.u32(factor)), minor}, {.flags = ir::flag::no_wrap});
}

Value launched_id(Context& c, uint8_t axis) {
  return c.info.workgroup_size[axis] == 1 ? c.b.u32(0) : c.b.argument({ArgumentKind::LocalInvocationId, axis});
}

// The hardware fills a wave row by row, so square quads need the ids dealt out again.
Value local_id(Context& c, uint8_t axis) {
  if (!c.has_square_quads || axis == 2) return launched_id(c, axis);
  const uint32_t width = c.info.workgroup_size[0];
  const Value x = launched_id(c, 0);
  const Value index = scaled_sum(c, launched_id(c, 1), width, x);
  const Value quad = c.shift_by(Op::UShr, index, 2);
  const Value place = c.op(axis == 0 ? Op::UMod : Op::UDiv, quad, c.b.u32(width / 2));
  const Value corner = c.shift_by(Op::UShr, index, axis);
  return scaled_sum(c, place, 2, c.op(Op::And, corner, c.b.u32(1)));
}

Value local_index(Context& c) {
  const Components id = {local_id(c, 0), local_id(c, 1), local_id(c, 2)};
  return scaled_sum(c, scaled_sum(c, id[2], c.info.workgroup_size[1], id[1]), c.info.workgroup_size[0], id[0]);
}

Value compute_built_in(Context& c, uint32_t built_in, uint32_t element) {
  const uint8_t axis = element_below(element, 3);
  const std::array<uint32_t, 3>& size = c.info.workgroup_size;
  const uint32_t waves = c.info.target.waves_for(c.info.workgroup_invocations());
  switch (built_in) {
    case spv::BuiltInNumWorkgroups: return c.b.argument({ArgumentKind::NumWorkgroups, axis});
    case spv::BuiltInWorkgroupId: return c.b.argument({ArgumentKind::WorkgroupId, axis});
    case spv::BuiltInWorkgroupSize: return c.b.u32(size[axis]);
    case spv::BuiltInLocalInvocationId: return local_id(c, axis);
    case spv::BuiltInGlobalInvocationId: {
      const Value group = c.b.argument({ArgumentKind::WorkgroupId, axis});
      return scaled_sum(c, group, size[axis], local_id(c, axis));
    }
    case spv::BuiltInLocalInvocationIndex: return local_index(c);
    case spv::BuiltInNumSubgroups: return c.b.u32(waves);
    case spv::BuiltInSubgroupId: return waves == 1 ? c.b.u32(0) : bit_field(c, ArgumentKind::WorkgroupInfo, 6, 6);
    default: return no_value;
  }
}

// A dword of the mask that is `pattern` moved up to this lane, or of its inverse.
Value lane_mask(Context& c, uint64_t pattern, bool inverted, uint32_t element) {
  if (element >= c.subgroup_size / 32) return c.b.u32(0);
  const Value mask = c.shift(Op::Shl, c.b.constant(ir::b64, pattern), c.b.emit(Op::LaneIndex, ir::b32, {}));
  const Value dword = c.op(element == 0 ? Op::Low : Op::High, mask);
  return inverted ? c.op(Op::Not, dword) : dword;
}

Value stage_built_in(Context& c, uint32_t built_in, uint32_t element) {
  switch (c.info.stage) {
    case Stage::Vertex: return vertex_built_in(c, built_in);
    case Stage::Fragment: return fragment_built_in(c, built_in, element);
    default: return compute_built_in(c, built_in, element);
  }
}

[[noreturn]] void refuse_built_in(Context& c, uint32_t built_in) {
  throw Unsupported("built-in {} in a {} shader", name_of(Named::BuiltIn, built_in), builtin::name_of(c.info.stage));
}

}  // namespace

Value load_built_in(Context& c, uint32_t built_in, uint32_t element) {
  switch (built_in) {
    case spv::BuiltInDeviceIndex: return c.b.u32(0);
    case spv::BuiltInViewIndex: return c.program.multiview ? c.b.argument({ArgumentKind::ViewIndex}) : c.b.u32(0);
    case spv::BuiltInSubgroupSize: return c.b.u32(c.subgroup_size);
    case spv::BuiltInSubgroupLocalInvocationId: return c.b.emit(Op::LaneIndex, ir::b32, {});
    case spv::BuiltInSubgroupEqMask: return lane_mask(c, 1, false, element);
    case spv::BuiltInSubgroupGeMask: return lane_mask(c, UINT64_MAX, false, element);
    case spv::BuiltInSubgroupGtMask: return lane_mask(c, UINT64_MAX - 1, false, element);
    case spv::BuiltInSubgroupLeMask: return lane_mask(c, UINT64_MAX - 1, true, element);
    case spv::BuiltInSubgroupLtMask: return lane_mask(c, UINT64_MAX, true, element);
    default: break;
  }
  const Value value = stage_built_in(c, built_in, element);
  if (value == no_value) refuse_built_in(c, built_in);
  return value;
}

uint32_t built_in_output_slot(Context& c, uint32_t built_in, uint32_t element) {
  struct OutputSlots {
    Stage stage;
    uint32_t built_in;
    uint32_t first;
    uint32_t count;
  };
  constexpr OutputSlots table[] = {
      {Stage::Vertex, spv::BuiltInPosition, lower::slot_position, 4},
      {Stage::Vertex, spv::BuiltInPointSize, lower::slot_point_size, 1},
      {Stage::Vertex, spv::BuiltInClipDistance, 4 * location_clip_distance, max_distances},
      {Stage::Vertex, spv::BuiltInCullDistance, 4 * location_cull_distance, max_distances},
      {Stage::Vertex, spv::BuiltInLayer, 4 * location_layer, 1},
      {Stage::Vertex, spv::BuiltInViewportIndex, 4 * location_viewport, 1},
      {Stage::Fragment, spv::BuiltInFragDepth, lower::slot_depth, 1},
      {Stage::Fragment, spv::BuiltInFragStencilRefEXT, lower::slot_stencil, 1},
      {Stage::Fragment, spv::BuiltInSampleMask, lower::slot_sample_mask, 1},
  };
  for (const OutputSlots& row : table) {
    if (row.stage == c.info.stage && row.built_in == built_in) return row.first + element_below(element, row.count);
  }
  refuse_built_in(c, built_in);
}

}  // namespace fossilstat::builtin::spirv
