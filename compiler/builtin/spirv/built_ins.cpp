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

Value tess_coordinate(Context& c, uint8_t axis) {
  if (axis < 2) return c.b.argument({ArgumentKind::TessCoord, axis});
  if (c.info.tessellation.domain != Tessellation::Triangles) return c.b.f32(0);
  const Components known = {tess_coordinate(c, 0), tess_coordinate(c, 1)};
  return c.plus(c.neg(c.add(known[0], known[1])), 1);
}

Value evaluation_built_in(Context& c, uint32_t built_in, uint32_t element) {
  switch (built_in) {
    case spv::BuiltInTessCoord: return tess_coordinate(c, element_below(element, 3));
    case spv::BuiltInPrimitiveId: return c.b.argument({ArgumentKind::PatchId});
    case spv::BuiltInPatchVertices: return c.b.u32(c.info.tessellation.patch_vertices);
    default: return no_value;
  }
}

Value control_built_in(Context& c, uint32_t built_in) {
  switch (built_in) {
    case spv::BuiltInInvocationId: return c.b.emit(Op::Invocation, ir::b32, {});
    case spv::BuiltInPrimitiveId: return c.b.argument({ArgumentKind::PrimitiveId});
    case spv::BuiltInPatchVertices:
      return c.program.patch_vertices != 0 ? c.b.u32(c.program.patch_vertices)
                                           : c.b.argument({ArgumentKind::PatchVertices});
    default: return no_value;
  }
}

Value geometry_built_in(Context& c, uint32_t built_in) {
  switch (built_in) {
    case spv::BuiltInInvocationId:
      return c.info.primitives.instances == 1 ? c.b.u32(0) : bit_field(c, ArgumentKind::GeometryInstance, 0, 7);
    case spv::BuiltInPrimitiveId: return c.b.argument({ArgumentKind::PrimitiveId});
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

// A mesh shader is launched as vertices, so it has one number for its invocation and one for its workgroup.
Value launched_id(Context& c, uint8_t axis) {
  const std::array<uint32_t, 3>& size = c.info.workgroup_size;
  if (size[axis] == 1) return c.b.u32(0);
  if (c.info.stage != Stage::Mesh) return c.b.argument({ArgumentKind::LocalInvocationId, axis});
  const uint32_t step = axis == 0 ? 1 : axis == 1 ? size[0] : size[0] * size[1];
  Value id = c.b.emit(Op::Invocation, ir::b32, {});
  if (step != 1) id = c.op(Op::UDiv, id, c.b.u32(step));
  return step * size[axis] == c.info.workgroup_invocations() ? id : c.op(Op::UMod, id, c.b.u32(size[axis]));
}

Value workgroup_id(Context& c, uint8_t axis) {
  if (c.info.stage != Stage::Mesh) return c.b.argument({ArgumentKind::WorkgroupId, axis});
  Value id = c.b.argument({ArgumentKind::VertexId});
  for (uint8_t lower = 0; lower < axis; ++lower)
    id = c.op(Op::UDiv, id, c.b.argument({ArgumentKind::NumWorkgroups, lower}));
  return axis == 2 ? id : c.op(Op::UMod, id, c.b.argument({ArgumentKind::NumWorkgroups, axis}));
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
  if (c.info.stage == Stage::Mesh && !c.has_square_quads) return c.b.emit(Op::Invocation, ir::b32, {});
  const Components id = {local_id(c, 0), local_id(c, 1), local_id(c, 2)};
  return scaled_sum(c, scaled_sum(c, id[2], c.info.workgroup_size[1], id[1]), c.info.workgroup_size[0], id[0]);
}

Value workgroup_built_in(Context& c, uint32_t built_in, uint32_t element) {
  const uint8_t axis = element_below(element, 3);
  const std::array<uint32_t, 3>& size = c.info.workgroup_size;
  const uint32_t waves = c.info.target.waves_for(c.info.workgroup_invocations());
  switch (built_in) {
    case spv::BuiltInNumWorkgroups: return c.b.argument({ArgumentKind::NumWorkgroups, axis});
    case spv::BuiltInWorkgroupId: return workgroup_id(c, axis);
    case spv::BuiltInWorkgroupSize: return c.b.u32(size[axis]);
    case spv::BuiltInLocalInvocationId: return local_id(c, axis);
    case spv::BuiltInGlobalInvocationId: {
      const Value group = workgroup_id(c, axis);
      return scaled_sum(c, group, size[axis], local_id(c, axis));
    }
    case spv::BuiltInLocalInvocationIndex: return local_index(c);
    case spv::BuiltInNumSubgroups: return c.b.u32(waves);
    case spv::BuiltInSubgroupId:
      if (waves == 1) return c.b.u32(0);
      return c.info.stage == Stage::Mesh ? bit_field(c, ArgumentKind::WaveInfo, 24, 4)
                                         : bit_field(c, ArgumentKind::WorkgroupInfo, 6, 6);
    case spv::BuiltInDrawIndex:
      return c.info.stage == Stage::Compute ? no_value : c.b.argument({ArgumentKind::DrawIndex});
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
    case Stage::Control: return control_built_in(c, built_in);
    case Stage::Evaluation: return evaluation_built_in(c, built_in, element);
    case Stage::Geometry: return geometry_built_in(c, built_in);
    case Stage::Fragment: return fragment_built_in(c, built_in, element);
    case Stage::Task:
    case Stage::Mesh:
    case Stage::Compute: return workgroup_built_in(c, built_in, element);
  }
  return no_value;
}

template <class... Stages>
constexpr uint32_t set_of(Stages... stages) {
  return (... | (1U << static_cast<unsigned>(stages)));
}

}  // namespace

void refuse_built_in(Context& c, uint32_t built_in) {
  throw Unsupported("built-in {} in a {} shader", name_of(Named::BuiltIn, built_in), builtin::name_of(c.info.stage));
}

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

std::optional<uint32_t> built_in_slot(Stage stage, uint32_t built_in, uint32_t element) {
  struct BuiltInSlots {
    uint32_t stages;
    uint32_t built_in;
    uint32_t first;
    uint32_t count;
  };
  constexpr uint32_t tessellation = set_of(Stage::Control, Stage::Evaluation), mesh = set_of(Stage::Mesh);
  constexpr uint32_t before_rasteriser = set_of(Stage::Vertex, Stage::Geometry) | tessellation | mesh;
  constexpr uint32_t fragment = set_of(Stage::Fragment);
  constexpr BuiltInSlots table[] = {
      {before_rasteriser, spv::BuiltInPosition, lower::slot_position, 4},
      {before_rasteriser, spv::BuiltInPointSize, lower::slot_point_size, 1},
      {before_rasteriser, spv::BuiltInClipDistance, 4 * location_clip_distance, max_distances},
      {before_rasteriser, spv::BuiltInCullDistance, 4 * location_cull_distance, max_distances},
      {before_rasteriser, spv::BuiltInLayer, 4 * location_layer, 1},
      {before_rasteriser, spv::BuiltInViewportIndex, 4 * location_viewport, 1},
      {tessellation, spv::BuiltInTessLevelOuter, lower::slot_outer_level, 4},
      {tessellation, spv::BuiltInTessLevelInner, lower::slot_inner_level, 2},
      {set_of(Stage::Geometry, Stage::Mesh), spv::BuiltInPrimitiveId, 4 * location_primitive_id, 1},
      {mesh, spv::BuiltInPrimitivePointIndicesEXT, lower::slot_corners, 1},
      {mesh, spv::BuiltInPrimitiveLineIndicesEXT, lower::slot_corners, 2},
      {mesh, spv::BuiltInPrimitiveTriangleIndicesEXT, lower::slot_corners, 3},
      {mesh, spv::BuiltInCullPrimitiveEXT, lower::slot_culled, 1},
      {fragment, spv::BuiltInFragDepth, lower::slot_depth, 1},
      {fragment, spv::BuiltInFragStencilRefEXT, lower::slot_stencil, 1},
      {fragment, spv::BuiltInSampleMask, lower::slot_sample_mask, 1},
  };
  for (const BuiltInSlots& row : table) {
    if ((row.stages & set_of(stage)) != 0 && row.built_in == built_in)
      return row.first + element_below(element, row.count);
  }
  return std::nullopt;
}

}  // namespace fossilstat::builtin::spirv
