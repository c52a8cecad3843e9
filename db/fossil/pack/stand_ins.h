#pragma once

#include <optional>

#include "db/fossil/pack/pipelines.h"

namespace fossilstat::pack {

// GLSL for a stage that a graphics pipeline lacks, which suits its neighbour.
struct StandIn {
  std::string extension;
  std::string text;
};

// The next stage to add, if any. Without `any_stage`, that is only the vertex stage of a lone fragment stage.
std::optional<StandIn> next_stand_in(const std::vector<Shader>& shaders, bool any_stage);

}  // namespace fossilstat::pack
