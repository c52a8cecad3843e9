// The execution modes and instructions of the stages that make primitives: tessellation, geometry, task and mesh.
#include <algorithm>

#include "compiler/builtin/lower/front_ops.h"
#include "compiler/builtin/spirv/context.h"
#include "core/error.h"

namespace fossilstat::builtin::spirv {
namespace {

bool tessellates(Stage stage) { return stage == Stage::Control || stage == Stage::Evaluation; }

uint32_t count_within(uint32_t count, uint32_t limit, std::string_view what) {
  if (count > limit) throw Unsupported("more than {} {}", limit, what);
  return count;
}

bool apply_tessellation_mode(Tessellation& modes, Instruction in) {
  switch (in[2]) {
    case spv::ExecutionModeIsolines: modes.domain = Tessellation::Isolines; break;
    case spv::ExecutionModeTriangles: modes.domain = Tessellation::Triangles; break;
    case spv::ExecutionModeQuads: modes.domain = Tessellation::Quads; break;
    case spv::ExecutionModeSpacingEqual: modes.spacing = Tessellation::Equal; break;
    case spv::ExecutionModeSpacingFractionalEven: modes.spacing = Tessellation::FractionalEven; break;
    case spv::ExecutionModeSpacingFractionalOdd: modes.spacing = Tessellation::FractionalOdd; break;
    case spv::ExecutionModeVertexOrderCw: modes.clockwise = true; break;
    case spv::ExecutionModeVertexOrderCcw: modes.clockwise = false; break;
    case spv::ExecutionModePointMode: modes.point_mode = true; break;
    case spv::ExecutionModeOutputVertices:
      modes.patch_vertices = count_within(in[3], max_patch_vertices, "vertices in a patch");
      break;
    default: return false;
  }
  return true;
}

bool apply_geometry_mode(Primitives& modes, Instruction in) {
  switch (in[2]) {
    case spv::ExecutionModeInputPoints: modes.input_corners = 1; break;
    case spv::ExecutionModeInputLines: modes.input_corners = 2; break;
    case spv::ExecutionModeTriangles: modes.input_corners = 3; break;
    case spv::ExecutionModeInputLinesAdjacency: modes.input_corners = 4; break;
    case spv::ExecutionModeInputTrianglesAdjacency: modes.input_corners = 6; break;
    case spv::ExecutionModeOutputPoints: modes.output_corners = 1; break;
    case spv::ExecutionModeOutputLinesEXT:
    case spv::ExecutionModeOutputLineStrip: modes.output_corners = 2; break;
    case spv::ExecutionModeOutputTrianglesEXT:
    case spv::ExecutionModeOutputTriangleStrip: modes.output_corners = 3; break;
    case spv::ExecutionModeInvocations:
      modes.instances = std::max(count_within(in[3], max_geometry_instances, "geometry invocations"), 1U);
      break;
    case spv::ExecutionModeOutputVertices:
      modes.max_vertices = count_within(in[3], max_group_lanes, "output vertices");
      break;
    case spv::ExecutionModeOutputPrimitivesEXT:
      modes.max_primitives = count_within(in[3], max_group_lanes, "output primitives");
      break;
    default: return false;
  }
  return true;
}

// Either tessellation stage may give any of the modes. Where they differ, both go by the later one.
void find_tessellation_modes(Context& c) {
  Tessellation& modes = c.info.tessellation = {};
  uint32_t stages = 0;
  for (const StageInput& stage : c.program.stages) {
    if (!tessellates(stage.stage)) continue;
    ++stages;
    std::optional<Module> other;
    const Module& module = &stage == &c.stage ? c.module : other.emplace(stage.spirv);
    const Id function = find_entry_point(module, stage).function;
    const uint8_t from_control = modes.patch_vertices;
    for (const Instruction mode : module.execution_modes()) {
      if (mode[1] == function) apply_tessellation_mode(modes, mode);
    }
    if (from_control != 0) modes.patch_vertices = from_control;
  }
  // A stage that is compiled without the other must guess what that would say.
  if (stages == 1 && modes.domain == Tessellation::None) modes.domain = Tessellation::Quads;
  if (stages == 1 && modes.patch_vertices == 0) modes.patch_vertices = max_patch_vertices;
  require(modes.domain != Tessellation::None, "neither tessellation stage says what to divide a patch into");
  require(modes.patch_vertices != 0, "neither tessellation stage says how many vertices a patch has");
}

void emit_on_stream(Context& c, Instruction in, Op op) {
  require(c.info.stage == Stage::Geometry, "only a geometry shader emits vertices");
  const uint64_t stream = in.size() > 1 ? c.constant(in[1]) : 0;
  if (stream >= stream_count) throw Unsupported("more than {} streams", stream_count);
  if (op == Op::EmitVertex) store_outputs(c, stream);
  c.b.emit(op, ir::no_type, {}, {static_cast<uint32_t>(stream)});
}

// It counts on through the laps of the rings. A mesh workgroup is given that of the task workgroup that launched it.
Value task_ring_position(Context& c) {
  const Value first = c.b.argument({ArgumentKind::RingEntry});
  if (c.info.stage == Stage::Mesh) return first;
  Value number = c.b.argument({ArgumentKind::WorkgroupId, 2});
  for (const uint8_t axis : {1, 0}) {
    number = c.op(Op::IMul, number, c.b.argument({ArgumentKind::NumWorkgroups, axis}));
    number = c.op(Op::IAdd, number, c.b.argument({ArgumentKind::WorkgroupId, axis}));
  }
  return c.op(Op::IAdd, first, number);
}

Value task_entry_offset(Context& c, uint32_t entry_bytes) {
  const Value position = task_ring_position(c);
  const Value entry = c.op(Op::And, position, c.b.u32(task_ring_entries - 1));
  return c.op(Op::IMul, entry, c.b.u32(entry_bytes));
}

}  // namespace

bool apply_primitive_mode(Context& c, Instruction in) {
  if (tessellates(c.info.stage)) return apply_tessellation_mode(c.info.tessellation, in);
  return (c.info.stage == Stage::Geometry || c.info.stage == Stage::Mesh) && apply_geometry_mode(c.info.primitives, in);
}

void complete_primitive_modes(Context& c) {
  if (tessellates(c.info.stage)) return find_tessellation_modes(c);
  const bool is_geometry = c.info.stage == Stage::Geometry;
  require(!is_geometry || c.info.primitives.input_corners != 0, "a geometry shader does not say what it takes");
  require((!is_geometry && c.info.stage != Stage::Mesh) || c.info.primitives.output_corners != 0,
          "a shader does not say what kind of primitive it gives");
}

bool translate_primitive(Context& c, Instruction in) {
  switch (in.opcode()) {
    case spv::OpEmitVertex:
    case spv::OpEmitStreamVertex: emit_on_stream(c, in, Op::EmitVertex); break;
    case spv::OpEndPrimitive:
    case spv::OpEndStreamPrimitive: emit_on_stream(c, in, Op::EndPrimitive); break;
    case spv::OpSetMeshOutputsEXT:
      require(c.info.stage == Stage::Mesh, "only a mesh shader sets its counts of outputs");
      c.b.emit(Op::SetOutputCounts, ir::no_type, {c.word(in[1]), c.word(in[2])});
      break;
    default: return false;
  }
  return true;
}

void place_payload(Context& c, Pointer& variable) {
  require(c.info.stage == Stage::Task || c.info.stage == Stage::Mesh, "only task and mesh shaders have a payload");
  count_within(variable.type->bytes, max_payload_bytes, "bytes of task payload");
  const Value ring = c.b.extract(lower::load_ring(c.b, Ring::TaskPayloads), 0);
  variable.space = Space::Global;
  variable.dynamic = lower::widen_pointer(c.b, c.op(Op::IAdd, ring, task_entry_offset(c, max_payload_bytes)));
  c.interface.writes_payload = c.info.stage == Stage::Task;
  if (c.info.stage == Stage::Mesh) variable.flags = ir::flag::reorder | ir::flag::uncached;
}

// The firmware launches the mesh workgroups once the entry's last dword has changed, which it does on each lap.
void launch_mesh_workgroups(Context& c, Instruction in) {
  require(c.info.stage == Stage::Task, "only a task shader launches mesh workgroups");
  const Components counts = {c.word(in[1]), c.word(in[2]), c.word(in[3])};
  c.b.emit(Op::Barrier, ir::no_type, {}, {ir::BarrierExecution | ir::BarrierGlobal});
  const Value invocation = load_built_in(c, spv::BuiltInLocalInvocationIndex, 0);
  c.b.begin_if(c.op(Op::IEq, invocation, c.b.u32(0)));
  const Value ring = lower::load_ring(c.b, Ring::TaskDraws), entry = task_entry_offset(c, task_draw_bytes);
  const Value position = task_ring_position(c);
  const Value lap = c.op(Op::UDiv, position, c.b.u32(task_ring_entries));
  const Value ready = c.resize(c.op(Op::And, lap, c.b.u32(1)), ir::b8);
  c.b.emit(Op::StoreBuffer, ir::no_type, {ring, entry, c.b.vec(counts)}, {0, 4, ir::flag::coherent});
  c.b.emit(Op::StoreBuffer, ir::no_type, {ring, entry, ready}, {12, 4, ir::flag::coherent});
  c.b.end_if();
}

}  // namespace fossilstat::builtin::spirv
