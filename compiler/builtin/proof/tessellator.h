#pragma once

#include <array>
#include <functional>
#include <vector>

#include "compiler/builtin/abi/stage.h"

namespace fossilstat::builtin::proof {

class Lavapipe;

using PatchLevels = std::array<float, 6>;  // the outer ones, then the inner
using DomainPoint = std::array<float, 2>;

// For each patch, the corners of its primitives in order.
using Tessellator = std::function<std::vector<std::vector<DomainPoint>>(const Tessellation& modes,
                                                                        const std::vector<PatchLevels>& patches)>;

// Vulkan leaves much of a tessellation open, so the emulator borrows lavapipe's. It remembers its last answer.
Tessellator tessellator_of(const Lavapipe& lavapipe);

}  // namespace fossilstat::builtin::proof
