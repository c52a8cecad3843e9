#pragma once

#include <span>

#include "report/comparison.h"

namespace fossilstat::ci {

// A driver's pipelines share many shaders, and a pipeline that has only repeats of others' need not be compiled. For
// each of `shaders`, this gives the place of the one whose verdict it takes: its own, or an earlier one's. The shaders
// of a pipeline must be adjacent.
//
// A repeat has the stage, the code's hash and every statistic of the other, in both runs. A shader that runs in
// workgroups is never one, as the same code may be right for one size of workgroup and wrong for another.
std::vector<size_t> stand_ins(const Comparison& comparison, std::span<const Shader* const> shaders);

}  // namespace fossilstat::ci
