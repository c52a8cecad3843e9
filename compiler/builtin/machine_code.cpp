#include "compiler/builtin/machine_code.h"

#include <fmt/core.h>

namespace fossilstat::builtin {
namespace {

rdna::HardwareStage hardware_stage_of(const ShaderInfo& info) {
  switch (info.stage) {
    case Stage::Vertex:
    case Stage::Evaluation: return rdna::HardwareStage::Vertex;
    case Stage::Control: return rdna::HardwareStage::Hull;
    case Stage::Geometry: return rdna::HardwareStage::Primitive;
    case Stage::Mesh: return rdna::HardwareStage::Mesh;
    case Stage::Fragment: return rdna::HardwareStage::Fragment;
    case Stage::Task:
    case Stage::Compute: break;
  }
  return rdna::HardwareStage::Compute;
}

// Its bit of SPI_PS_INPUT_ADDR.
std::optional<unsigned> pixel_input_of(Argument argument) {
  using enum ArgumentKind;
  const auto after = [&](ArgumentKind first) {
    return static_cast<unsigned>(argument.kind) - static_cast<unsigned>(first);
  };
  if (argument.kind >= PerspectiveSample && argument.kind <= PerspectiveCentroid) return after(PerspectiveSample);
  if (argument.kind >= LinearSample && argument.kind <= LinearCentroid) return 4 + after(LinearSample);
  if (argument.kind == FragCoord) return 8 + argument.index;
  if (argument.kind >= FrontFace && argument.kind <= SampleCoverage) return 12 + after(FrontFace);
  return std::nullopt;
}

rdna::NamedArgument named(Argument argument, isa::Reg reg) {
  if (argument.kind == ArgumentKind::ConstantData) return {reg.code, "constants"};
  if (argument.kind == ArgumentKind::PatchVertices) return {reg.code, "patch vertices"};
  if (argument.kind == ArgumentKind::InlinePushConstant)
    return {reg.code, named({ArgumentKind::PushConstants}, reg).name, 4 * argument.index};
  return {reg.code, fmt::format("{} {}", name_of(argument.kind), argument.index)};
}

void describe_arguments(const ShaderInfo& info, rdna::Binary& binary) {
  for (const auto& [argument, reg] : info.arguments.slots) {
    if (is_user_sgpr(argument.kind)) {
      binary.arguments.push_back(named(argument, isa::sgpr(reg)));
      // A merged shader's are counted from s8.
      if (!is_merged(info.stage) || argument.kind != ArgumentKind::ScratchBase) ++binary.user_sgprs;
    } else if (argument.kind == ArgumentKind::VertexAttribute) {
      binary.arguments.push_back(named(argument, isa::vgpr(reg)));
    } else if (argument.kind == ArgumentKind::WorkgroupId || argument.kind == ArgumentKind::WorkgroupInfo) {
      binary.compute_sgprs |= argument.kind == ArgumentKind::WorkgroupId ? 1 << argument.index : 8;
    } else if (argument.kind >= ArgumentKind::StreamConfig && argument.kind <= ArgumentKind::StreamOffset) {
      binary.arguments.push_back(named(argument, isa::sgpr(reg)));
    } else if (const auto input = pixel_input_of(argument)) {
      binary.pixel_inputs |= 1 << *input;
    }
  }
}

// What the compiler has put in a location is not what the source has there.
uint16_t name_of_varying(const ShaderInfo& info, uint8_t varying) {
  if (varying == no_varying) return 0xffff;
  return (info.moved_locations >> varying / 4 & 1) == 0 ? varying : (1 + info.moved_digest % 127) << 8 | varying;
}

}  // namespace

rdna::Binary binary_of(const CompiledShader& shader, const ProgramInput& program) {
  const ShaderInfo& info = shader.info;
  rdna::Binary binary = {.stage = hardware_stage_of(info),
                         .evaluates_patches = info.first_stage.value_or(info.stage) == Stage::Evaluation,
                         .wave_size = static_cast<uint8_t>(info.target.wave_size),
                         .words = shader.code,
                         .code_dwords = static_cast<uint32_t>(shader.code.size()),
                         .float_mode = static_cast<uint8_t>((info.float_mode.truncate_32 ? 0x03 : 0) |
                                                            (info.float_mode.truncate_16_64 ? 0x0c : 0) |
                                                            (info.float_mode.keep_denormals_32 ? 0x30 : 0) |
                                                            (info.float_mode.keep_denormals_16_64 ? 0xc0 : 0)),
                         .vgpr_count = static_cast<uint16_t>(shader.vgpr_count),
                         .scratch_bytes_per_lane = shader.scratch_bytes_per_lane,
                         .workgroup_size = info.workgroup_size,
                         .interface = std::to_string(shader.patch_layout),
                         .constants = info.constant_data};
  if (info.stage == Stage::Control || info.stage == Stage::Geometry) {
    binary.workgroup_size = {1, 1, 1};
    binary.input_vertices = program.patch_vertices;
    binary.output_vertices =
        info.stage == Stage::Control ? info.tessellation.patch_vertices : info.primitives.max_vertices;
  }
  if (is_dispatched(info.stage)) binary.shared_bytes = info.shared_bytes;
  describe_arguments(info, binary);
  for (const Parameter& parameter : info.parameters)
    for (const uint8_t varying : parameter.varyings) binary.varyings.push_back(name_of_varying(info, varying));
  return binary;
}

}  // namespace fossilstat::builtin
