#include "compiler/builtin/abi/abi.h"

#include <algorithm>

#include "core/error.h"

namespace fossilstat::builtin {
namespace {

constexpr bool is_barycentric(ArgumentKind kind) {
  return kind >= ArgumentKind::PerspectiveSample && kind <= ArgumentKind::LinearCentroid;
}

// `used` with what the hardware supplies whether or not it is wanted, sorted.
std::vector<Argument> launched_arguments(Stage stage, std::span<const Argument> used) {
  std::vector<Argument> all = {{ArgumentKind::ScratchBase, 0}, {ArgumentKind::ScratchBase, 1}};
  all.push_back({ArgumentKind::ScratchOffset, 0});
  bool has_perspective = false;
  bool has_linear = false;
  bool has_w = false;
  for (const Argument argument : used) {
    all.push_back(argument);
    has_w |= argument == Argument{ArgumentKind::FragCoord, 3};
    if (!is_barycentric(argument.kind)) continue;
    (argument.kind < ArgumentKind::LinearSample ? has_perspective : has_linear) = true;
    all.push_back({argument.kind, static_cast<uint8_t>(argument.index ^ 1)});
  }
  if (stage == Stage::Fragment) {
    all.push_back({ArgumentKind::PrimitiveMask, 0});
    // The rasteriser needs one pair switched on, and takes w from a perspective one.
    if (!has_perspective && (has_w || !has_linear)) {
      all.push_back({ArgumentKind::PerspectiveCenter, 0});
      all.push_back({ArgumentKind::PerspectiveCenter, 1});
    }
  }
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

// In a merged shader the second stage's VGPRs come first.
uint16_t vgpr_of(Stage stage, Argument argument, uint16_t next_free) {
  const uint16_t first_stage = stage == Stage::Control ? 2 : is_merged(stage) ? 5 : 0;
  switch (argument.kind) {
    case ArgumentKind::LocalInvocationId: return argument.index;
    case ArgumentKind::VertexId:
    case ArgumentKind::TessCoord: return first_stage + argument.index;
    case ArgumentKind::VertexInGroup: return first_stage + 1;
    case ArgumentKind::PatchInGroup: return first_stage + 2;
    case ArgumentKind::InstanceId:
    case ArgumentKind::PatchId: return first_stage + 3;
    case ArgumentKind::VertexAttribute: return first_stage + 4 + argument.index;
    case ArgumentKind::PrimitiveId: return stage == Stage::Control ? 0 : 2;
    case ArgumentKind::ControlIds: return 1;
    case ArgumentKind::InputVertices: return argument.index == 2 ? 4 : argument.index;
    case ArgumentKind::GeometryInstance: return 3;
    default: return next_free;
  }
}

// A merged shader has the hardware's SGPRs in s2 to s7, among the user's.
constexpr uint16_t merged_system_sgprs = 6;

uint16_t merged_sgpr_of(Stage stage, ArgumentKind kind) {
  switch (kind) {
    case ArgumentKind::GroupInfo: return 2;
    case ArgumentKind::WaveInfo: return 3;
    case ArgumentKind::PatchRingOffset: return stage == Stage::Control ? 2 : 4;
    case ArgumentKind::FactorRingOffset: return 4;
    case ArgumentKind::ScratchOffset: return 5;
    default: throw CompileError("a {} shader has no {}", name_of(stage), name_of(kind));
  }
}

}  // namespace

std::string_view name_of(ArgumentKind kind) {
  constexpr std::string_view names[] = {"scratch_base",
                                        "descriptor_set",
                                        "descriptor_set_table",
                                        "resource_heap",
                                        "sampler_heap",
                                        "embedded_samplers",
                                        "push_constants",
                                        "constant_data",
                                        "vertex_buffers",
                                        "stream_buffers",
                                        "sample_offsets",
                                        "rings",
                                        "base_vertex",
                                        "base_instance",
                                        "draw_index",
                                        "view_index",
                                        "ring_entry",
                                        "patch_vertices",
                                        "provokes_with_last",
                                        "num_workgroups",
                                        "inline_push_constant",
                                        "workgroup_id",
                                        "workgroup_info",
                                        "primitive_mask",
                                        "stream_config",
                                        "stream_index",
                                        "stream_offset",
                                        "group_info",
                                        "wave_info",
                                        "patch_ring_offset",
                                        "factor_ring_offset",
                                        "scratch_offset",
                                        "local_invocation_id",
                                        "vertex_id",
                                        "instance_id",
                                        "vertex_attribute",
                                        "vertex_in_group",
                                        "tess_coord",
                                        "patch_in_group",
                                        "patch_id",
                                        "primitive_id",
                                        "control_ids",
                                        "input_vertices",
                                        "geometry_instance",
                                        "perspective_sample",
                                        "perspective_center",
                                        "perspective_centroid",
                                        "linear_sample",
                                        "linear_center",
                                        "linear_centroid",
                                        "frag_coord",
                                        "front_face",
                                        "ancillary",
                                        "sample_coverage"};
  static_assert(std::size(names) == argument_kind_count);
  return names[static_cast<size_t>(kind)];
}

std::optional<uint16_t> ArgumentLayout::find(Argument argument) const {
  const auto slot = std::lower_bound(slots.begin(), slots.end(), argument,
                                     [](const ArgumentSlot& left, Argument right) { return left.argument < right; });
  if (slot == slots.end() || slot->argument != argument) return std::nullopt;
  return slot->reg;
}

ArgumentLayout assign_arguments(Stage stage, std::span<const Argument> used) {
  ArgumentLayout layout;
  unsigned user_sgprs = 0;
  for (const Argument argument : launched_arguments(stage, used)) {
    if (is_user_sgpr(argument.kind) && ++user_sgprs > max_user_sgprs(stage))
      throw CompileError("a {} shader has more than {} user SGPRs", name_of(stage), max_user_sgprs(stage));
    if (is_vgpr(argument.kind)) {
      layout.slots.push_back({argument, vgpr_of(stage, argument, layout.vgpr_count)});
      layout.vgpr_count = std::max<uint16_t>(layout.vgpr_count, layout.slots.back().reg + 1);
    } else if (is_merged(stage) && !is_user_sgpr(argument.kind)) {
      layout.slots.push_back({argument, merged_sgpr_of(stage, argument.kind)});
    } else {
      layout.slots.push_back({argument, layout.sgpr_count++});
      if (is_merged(stage) && argument == Argument{ArgumentKind::ScratchBase, 1})
        layout.sgpr_count += merged_system_sgprs;
    }
  }
  return layout;
}

}  // namespace fossilstat::builtin
