#pragma once

#include "compiler/builtin/proof/expressions.h"
#include "compiler/builtin/proof/glsl.h"

namespace fossilstat::builtin::proof {

// In the text of the stages around a random one.
inline constexpr std::string_view neighbour_mark = "// A fixed neighbour.";

// What a random shader's stage gives it and wants of it. Expressions::expand fills in what follows a $.
struct StageSetting {
  std::string declarations;  // they define `id`, which is below 256 and, but in an evaluation shader, unique
  std::vector<Leaf> leaves;
  std::string start, end;  // of main. The end passes `trace` on
  bool may_end_early = true;
  std::vector<std::string_view> actions;      // statements that suit any place
  std::vector<std::string_view> cooperation;  // those that a workgroup, a patch or a quad must reach together
  std::vector<Source> neighbours;
};

// Draws the stage's modes and sizes, and the rest of its pipeline.
StageSetting random_setting(Stage stage, Dice& dice);

}  // namespace fossilstat::builtin::proof
