#include "db/fossil/pack/stand_ins.h"

#include <fmt/core.h>

#include <array>

namespace fossilstat::pack {
namespace {

std::string glsl_type_of(const Slot& slot) {
  const std::string_view scalar = std::array{"float", "int", "uint"}.at(static_cast<size_t>(slot.scalar));
  return slot.components == 1 ? fmt::format("{}{}_t", scalar, slot.bits)
                              : fmt::format("{}{}vec{}", scalar[0], slot.bits, slot.components);
}

// The pattern for each slot, with its location as {0} and its type as {1}.
std::string for_each_slot(const std::map<uint32_t, Slot>& slots, std::string_view pattern) {
  std::string text;
  for (const auto& [location, slot] : slots) text += fmt::format(fmt::runtime(pattern), location, glsl_type_of(slot));
  return text;
}

StandIn stand_in(std::string extension, std::string_view declarations, std::string_view statements) {
  return {
      std::move(extension),
      fmt::format("#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : enable\n{}void main() {{ {} }}\n",
                  declarations, statements)};
}

// Each varying comes from an attribute of its own, so that linking finds none to be constant or repeated.
StandIn vertex_stage_before(const EntryPoint& next) {
  const bool is_rasterised = next.stage == VK_SHADER_STAGE_FRAGMENT_BIT;
  return stand_in(
      "vert", for_each_slot(next.inputs, "layout(location = {0}) in {1} a{0}; layout(location = {0}) out {1} v{0};\n"),
      (is_rasterised ? "gl_Position = vec4(gl_VertexIndex & 1, gl_VertexIndex >> 1, 0, 1);"
                     : "gl_Position = vec4(gl_VertexIndex + ivec4(0, 1, 2, 3));") +
          for_each_slot(next.inputs, " v{0} = a{0};"));
}

StandIn control_stage_before(const EntryPoint& evaluation) {
  return stand_in("tesc",
                  fmt::format("layout(vertices = {}) out;\n", evaluation.patch_size != 0 ? evaluation.patch_size : 4) +
                      for_each_slot(evaluation.inputs,
                                    "layout(location = {0}) in {1} a{0}[]; layout(location = {0}) out {1} v{0}[];\n") +
                      for_each_slot(evaluation.patch_varyings, "layout(location = {0}) patch out {1} p{0};\n"),
                  "gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;"
                  "gl_TessLevelOuter = float[](2, 2, 2, 2); gl_TessLevelInner = float[](2, 2);" +
                      for_each_slot(evaluation.inputs, " v{0}[gl_InvocationID] = a{0}[gl_InvocationID];") +
                      for_each_slot(evaluation.patch_varyings, " p{0} = {1}(gl_PrimitiveID);"));
}

// It reads every output, so that the control stage's code stays.
StandIn evaluation_stage_after(const EntryPoint& control) {
  return stand_in("tese",
                  "layout(quads) in;\n" + for_each_slot(control.outputs, "layout(location = {0}) in {1} v{0}[];\n") +
                      for_each_slot(control.patch_varyings, "layout(location = {0}) patch in {1} p{0};\n"),
                  "gl_Position = gl_in[0].gl_Position;" +
                      for_each_slot(control.outputs, " gl_Position.x += float(v{0}[0] != {1}(0));") +
                      for_each_slot(control.patch_varyings, " gl_Position.y += float(p{0} != {1}(0));"));
}

}  // namespace

std::optional<StandIn> next_stand_in(const std::vector<Shader>& shaders, bool any_stage) {
  std::map<VkShaderStageFlagBits, const EntryPoint*> stages;
  for (const Shader& shader : shaders) {
    for (const EntryPoint& entry : shader.reflection.entry_points) {
      if ((entry.stage & graphics_stages) != 0) stages.emplace(entry.stage, &entry);
    }
  }
  if (stages.empty() || stages.contains(VK_SHADER_STAGE_MESH_BIT_EXT)) return std::nullopt;
  if (!any_stage && (stages.size() > 1 || !stages.contains(VK_SHADER_STAGE_FRAGMENT_BIT))) return std::nullopt;
  if (stages.contains(VK_SHADER_STAGE_TASK_BIT_EXT)) {
    return stand_in(
        "mesh", "#extension GL_EXT_mesh_shader : require\nlayout(points, max_vertices = 1, max_primitives = 1) out;\n",
        "");
  }
  const auto control = stages.find(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT);
  const auto evaluation = stages.find(VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT);
  if (control == stages.end() && evaluation != stages.end()) return control_stage_before(*evaluation->second);
  if (control != stages.end() && evaluation == stages.end()) return evaluation_stage_after(*control->second);
  if (stages.contains(VK_SHADER_STAGE_VERTEX_BIT)) return std::nullopt;
  return vertex_stage_before(*stages.begin()->second);
}

}  // namespace fossilstat::pack
