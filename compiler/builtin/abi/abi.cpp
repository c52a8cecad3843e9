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

uint16_t vgpr_of(Argument argument, uint16_t next_free) {
  switch (argument.kind) {
    case ArgumentKind::LocalInvocationId: return argument.index;
    case ArgumentKind::VertexId: return 0;
    case ArgumentKind::InstanceId: return 3;
    case ArgumentKind::VertexAttribute: return 4 + argument.index;
    default: return next_free;
  }
}

}  // namespace

std::string_view name_of(Stage stage) {
  constexpr std::string_view names[] = {"vertex", "fragment", "compute"};
  return names[static_cast<size_t>(stage)];
}

std::string_view name_of(ArgumentKind kind) {
  constexpr std::string_view names[] = {"scratch_base",
                                        "descriptor_set",
                                        "descriptor_set_table",
                                        "push_constants",
                                        "constant_data",
                                        "vertex_buffers",
                                        "stream_buffers",
                                        "sample_offsets",
                                        "base_vertex",
                                        "base_instance",
                                        "draw_index",
                                        "view_index",
                                        "num_workgroups",
                                        "inline_push_constant",
                                        "workgroup_id",
                                        "workgroup_info",
                                        "primitive_mask",
                                        "stream_config",
                                        "stream_index",
                                        "stream_offset",
                                        "scratch_offset",
                                        "local_invocation_id",
                                        "vertex_id",
                                        "instance_id",
                                        "vertex_attribute",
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
  for (const Argument argument : launched_arguments(stage, used)) {
    if (is_vgpr(argument.kind)) {
      layout.slots.push_back({argument, vgpr_of(argument, layout.vgpr_count)});
      layout.vgpr_count = layout.slots.back().reg + 1;
      continue;
    }
    if (is_user_sgpr(argument.kind) && layout.sgpr_count == max_user_sgprs(stage)) {
      throw CompileError("a {} shader has more than {} user SGPRs", name_of(stage), max_user_sgprs(stage));
    }
    layout.slots.push_back({argument, layout.sgpr_count++});
  }
  return layout;
}

}  // namespace fossilstat::builtin
