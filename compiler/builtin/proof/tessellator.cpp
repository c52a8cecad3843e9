#include "compiler/builtin/proof/tessellator.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "compiler/builtin/proof/lavapipe.h"

namespace fossilstat::builtin::proof {
namespace {

constexpr std::string_view level_reader = R"(#version 460
layout(vertices = 1) out;
layout(binding = 0) readonly buffer Levels { float levels[]; };
void main() {
  for (int i = 0; i < 4; ++i) gl_TessLevelOuter[i] = levels[6 * gl_PrimitiveID + i];
  for (int i = 0; i < 2; ++i) gl_TessLevelInner[i] = levels[6 * gl_PrimitiveID + 4 + i];
})";

constexpr std::string_view point_recorder = R"(#version 460
layout({}, {}_spacing, {}{}) in;
layout(binding = 1) buffer Stream {{ uint records[]; }};
layout(location = 0, xfb_buffer = 0, xfb_stride = 12, xfb_offset = 0) out vec2 point;
layout(location = 1, xfb_buffer = 0, xfb_offset = 8) out int patch_from_one;
void main() {{ point = gl_TessCoord.xy; patch_from_one = gl_PrimitiveID + 1; gl_Position = vec4(0); }})";

struct PointRecord {
  DomainPoint point;
  uint32_t patch_from_one;
};

size_t most_points(const std::vector<PatchLevels>& patches) {
  size_t count = 0;
  for (const PatchLevels& levels : patches) {
    float highest = 1;
    for (const float level : levels) highest = std::max(highest, level);
    const size_t segments = static_cast<size_t>(std::min(highest, 64.0F)) + 2;
    count += 6 * segments * segments;
  }
  return count;
}

std::vector<std::vector<DomainPoint>> tessellate(const Lavapipe& lavapipe, const Tessellation& modes,
                                                 const std::vector<PatchLevels>& patches) {
  constexpr std::array domains = {"", "isolines", "triangles", "quads"};
  constexpr std::array spacings = {"equal", "fractional_even", "fractional_odd"};
  Scene scene = make_scene(std::array{
      Source{Stage::Vertex, "#version 460\nvoid main() {}"}, Source{Stage::Control, std::string(level_reader)},
      Source{Stage::Evaluation, fmt::format(point_recorder, domains[modes.domain], spacings[modes.spacing],
                                            modes.clockwise ? "cw" : "ccw", modes.point_mode ? ", point_mode" : "")}});
  scene.corners = scene.instances = 1;
  scene.vertices = patches.size();
  scene.resources[0].bytes.resize(patches.size() * sizeof(PatchLevels));
  std::memcpy(scene.resources[0].bytes.data(), patches.data(), scene.resources[0].bytes.size());
  scene.resources[1].bytes.assign(4 * stream_offset_dwords + (most_points(patches) + 1) * sizeof(PointRecord), 0);

  const Bytes recorded = lavapipe.run(scene)[1];
  std::vector<std::vector<DomainPoint>> points(patches.size());
  for (size_t at = 4 * stream_offset_dwords;; at += sizeof(PointRecord)) {
    PointRecord record{};
    std::memcpy(&record, &recorded.at(at), sizeof record);
    if (record.patch_from_one == 0) return points;
    points.at(record.patch_from_one - 1).push_back(record.point);
  }
}

}  // namespace

Tessellator tessellator_of(const Lavapipe& lavapipe) {
  struct Answer {
    Tessellation modes;
    std::vector<PatchLevels> patches;
    std::vector<std::vector<DomainPoint>> points;
  };
  return [&lavapipe, last = Answer()](const Tessellation& modes, const std::vector<PatchLevels>& patches) mutable {
    if (modes != last.modes || patches != last.patches) last = {modes, patches, tessellate(lavapipe, modes, patches)};
    return last.points;
  };
}

}  // namespace fossilstat::builtin::proof
