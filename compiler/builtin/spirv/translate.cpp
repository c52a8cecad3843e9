#include "compiler/builtin/spirv/translate.h"

#include <algorithm>

#include "compiler/builtin/spirv/additions.h"
#include "compiler/builtin/spirv/capabilities.h"
#include "compiler/builtin/spirv/context.h"
#include "compiler/builtin/spirv/float_controls.h"
#include "compiler/builtin/spirv/names.h"
#include "core/error.h"
#include "core/text.h"

namespace fossilstat::builtin::spirv {
namespace {

constexpr uint32_t max_workgroup_invocations = 1024;

void apply_execution_mode(Context& c, Instruction in) {
  if (is_float_control(in[2])) return;
  switch (in[2]) {
    case spv::ExecutionModeLocalSize: c.info.workgroup_size = {in[3], in[4], in[5]}; break;
    case spv::ExecutionModeDerivativeGroupQuadsNV: c.has_square_quads = true; [[fallthrough]];
    case spv::ExecutionModeDerivativeGroupLinearNV: c.has_derivatives |= declares_workgroup(c.info.stage); break;
    case spv::ExecutionModeXfb: c.interface.streams_out = true; break;
    default:
      if (!apply_primitive_mode(c, in) && !needs_no_code(in[2]))
        throw Unsupported("execution mode {}", name_of(Named::ExecutionMode, in[2]));
  }
}

// A constant that is decorated as the workgroup's size overrides the execution modes.
void find_workgroup_size(Context& c, Id function) {
  std::array<uint32_t, 3>& size = c.info.workgroup_size;
  for (const Instruction mode : c.module.execution_modes()) {
    if (mode[1] != function || mode[2] != spv::ExecutionModeLocalSizeId) continue;
    for (uint32_t axis = 0; axis < 3; ++axis) size[axis] = c.constant(mode[3 + axis]);
  }
  for (const Instruction in : c.module.globals()) {
    const bool is_composite = in.opcode() == spv::OpConstantComposite || in.opcode() == spv::OpSpecConstantComposite ||
                              in.opcode() == newer::op_constant_composite_replicate ||
                              in.opcode() == newer::op_spec_constant_composite_replicate;
    if (!is_composite) continue;
    if (c.module.literal(in[2], spv::DecorationBuiltIn) != spv::BuiltInWorkgroupSize) continue;
    for (uint32_t axis = 0; axis < 3; ++axis) size[axis] = c.b.as_constant(c.integers(in[2])[axis]).value_or(0);
  }
  require(std::ranges::min(size) != 0, "a workgroup is empty");
  require(!c.has_square_quads || (size[0] % 2 == 0 && size[1] % 2 == 0), "a workgroup does not divide into quads");
  const uint32_t limit = c.info.stage == Stage::Mesh ? max_group_lanes : max_workgroup_invocations;
  if (std::ranges::max(size) > limit || c.info.workgroup_invocations() > limit)
    throw Unsupported("a workgroup of more than {} invocations", limit);
}

// Only the last stage before the rasteriser has transform feedback.
bool may_stream_out(const ProgramInput& program, Stage stage) {
  const auto follows = [&](const StageInput& other) { return other.stage > stage && other.stage <= Stage::Geometry; };
  return stage <= Stage::Geometry && stage != Stage::Control && std::ranges::none_of(program.stages, follows);
}

[[noreturn]] void refuse_opcode(Instruction in) { throw Unsupported("opcode {}", name_of(Named::Opcode, in.opcode())); }

// What we lack may belong to another entry point, so it is refused only if it is used.
void translate_globals(Context& c) {
  for (const Instruction in : c.module.globals()) {
    c.spend(in.size() / 8 + 1);
    try {
      if (in.opcode() == spv::OpVariable || in.opcode() == newer::op_untyped_variable) {
        declare_variable(c, in);
      } else if (!translate_constant(c, in) && !translate_type(c, in)) {
        refuse_opcode(in);
      }
    } catch (const Unsupported& error) {
      if (result_of(in) == 0) throw;
      c.refuse(result_of(in), error.what());
    }
  }
}

// It rounds once, so nothing may take it apart.
void translate_fma(Context& c, Instruction in) {
  c.b.exact = true;
  const Components y = c.floats(in[4]), z = c.floats(in[5]);
  Components sums;
  for (const Value x : c.floats(in[3])) sums.push_back(c.op(Op::FFma, x, y[sums.size()], z[sums.size()]));
  c.define(in, sums);
}

}  // namespace

const EntryPoint& find_entry_point(const Module& module, const StageInput& stage) {
  constexpr std::array<uint32_t, all_stages.size()> models = {spv::ExecutionModelVertex,
                                                              spv::ExecutionModelTessellationControl,
                                                              spv::ExecutionModelTessellationEvaluation,
                                                              spv::ExecutionModelGeometry,
                                                              spv::ExecutionModelTaskEXT,
                                                              spv::ExecutionModelMeshEXT,
                                                              spv::ExecutionModelFragment,
                                                              spv::ExecutionModelGLCompute};
  for (const EntryPoint& entry : module.entry_points()) {
    if (entry.model == models[static_cast<size_t>(stage.stage)] && entry.name == stage.entry_point) return entry;
  }
  if (std::ranges::count(module.capabilities(), spv::CapabilityMeshShadingNV) != 0)
    throw Unsupported("capability MeshShadingNV");
  throw CompileError("the module has no {} entry point '{}'", builtin::name_of(stage.stage),
                     printable(stage.entry_point.substr(0, 64)));
}

void translate_instruction(Context& c, Instruction in) {
  set_float_freedom(c, in);
  switch (in.opcode()) {
    case spv::OpNop:
    case spv::OpLine:
    case spv::OpNoLine:
    case spv::OpSelectionMerge:
    case spv::OpLoopMerge:
    case newer::op_ext_inst_with_forward_refs:
    case newer::op_untyped_prefetch:
    case spv::OpAssumeTrueKHR: return;
    case spv::OpExtInst: return translate_extended(c, in);
    case newer::op_fma: return translate_fma(c, in);
    case spv::OpDemoteToHelperInvocation:
      require(c.info.stage == Stage::Fragment, "only a fragment can be demoted");
      c.b.emit(Op::Demote, ir::no_type, {c.b.boolean(true)});
      return;
    case spv::OpIsHelperInvocationEXT: return c.define(in, load_built_in(c, spv::BuiltInHelperInvocation, 0));
    default: break;
  }
  if (!translate_memory(c, in) && !translate_composite(c, in) && !translate_arithmetic(c, in) &&
      !translate_matrix(c, in) && !translate_image(c, in) && !translate_synchronisation(c, in) &&
      !translate_subgroup(c, in) && !translate_primitive(c, in)) {
    refuse_opcode(in);
  }
}

ir::Shader translate(const ProgramInput& program, const StageInput& stage) {
  const Module module(stage.spirv);
  const EntryPoint& entry = find_entry_point(module, stage);
  ir::Shader shader;
  shader.info.stage = stage.stage;
  shader.info.runs_per_sample = stage.stage == Stage::Fragment && program.sample_shading;
  Context c(shader, module, program, stage);
  c.has_derivatives = stage.stage == Stage::Fragment;
  for (const uint32_t capability : module.capabilities()) {
    if (!has_capability(capability)) throw Unsupported("capability {}", name_of(Named::Capability, capability));
    c.pointers_cross_buffers |= capability == spv::CapabilityVariablePointers;
    c.indexes_by_lane |= capability == newer::capability_descriptor_heap;
  }
  for (const Instruction mode : module.execution_modes()) {
    if (mode[1] == entry.function) apply_execution_mode(c, mode);
  }
  complete_primitive_modes(c);
  c.interface.is_listed.resize(module.id_count());
  for (const Id variable : entry.interface) c.interface.is_listed[module.index_of(variable)] = true;

  read_float_modes(c, entry.function);
  translate_globals(c);
  read_fast_math_defaults(c, entry.function);
  if (declares_workgroup(stage.stage)) {
    find_workgroup_size(c, entry.function);
  } else {
    c.info.workgroup_size = {1, 1, 1};
  }
  choose_wave_size(c, is_dispatched(stage.stage));
  zero_shared_memory(c);
  translate_body(c, entry.function);
  if (c.interface.streams_out && may_stream_out(program, stage.stage)) find_captures(c);
  if (stage.stage != Stage::Geometry) store_outputs(c);
  if (c.interface.has_invariants) propagate_invariance(shader);
  return shader;
}

}  // namespace fossilstat::builtin::spirv
