#pragma once

#include <vector>

#include "compiler/builtin/proof/glsl.h"

namespace fossilstat::builtin::proof {

// A pipeline with one random stage, of any kind, among fixed ones. That stage has nested control flow, ends soon, and
// has exactly one right result. Each seed draws its own few types and features, so that rare combinations are dense in
// some programs.
std::vector<Source> random_program(uint64_t seed);

// The last stage that does not call itself a fixed neighbour.
Source& subject_of(std::vector<Source>& sources);

}  // namespace fossilstat::builtin::proof
