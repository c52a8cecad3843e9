#pragma once

#include <span>

#include "compiler/builtin/abi/program_input.h"

namespace fossilstat::builtin {

// A pipeline that suits most modules: four sets of sixteen bindings of any type, sixteen attributes and four
// attachments.
inline ProgramInput any_pipeline(Stage stage, std::span<const uint32_t> spirv) {
  ProgramInput program{
      .stages = {{stage, spirv}}, .sets = std::vector<SetLayout>(4), .patch_vertices = 3, .samples = 4};
  program.vertex_attributes.emplace();
  for (uint32_t i = 0; i < 16; ++i) {
    for (SetLayout& set : program.sets) set.bindings.push_back({i, VK_DESCRIPTOR_TYPE_MUTABLE_EXT, 8});
    program.vertex_attributes->push_back({.location = i, .offset = 16 * i});
  }
  program.colour_attachments = {
      {VK_FORMAT_R8G8B8A8_UNORM}, {VK_FORMAT_R32G32B32A32_SFLOAT}, {VK_FORMAT_R8G8_SINT}, {VK_FORMAT_R16_UNORM}};
  return program;
}

}  // namespace fossilstat::builtin
