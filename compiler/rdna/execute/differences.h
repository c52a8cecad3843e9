#pragma once

#include "compiler/rdna/execute/run.h"

namespace fossilstat::rdna {

// A place that two runs left differently. A value is absent where a run did not export it.
struct Difference {
  uint64_t place;
  std::optional<emulator::Value> before, after;

  bool is_undefined() const { return before && after && (after->undefined & ~before->undefined) != 0; }
};

// In the order of their places. What the old code leaves undefined, or to a race, is no difference.
std::vector<Difference> find_differences(const Run& before, const Run& after);

// Drops those that rounding, contraction or something that Vulkan leaves open accounts for, by running both again with
// each of these disturbed.
void drop_explained(std::vector<Difference>& differences, Shader& before, Shader& after, const Occasion& occasion,
                    uint64_t step_limit);

// The output, the lane, both values, the seed, and the instructions that wrote them.
std::string describe(std::span<const Difference> differences, const Run& before, const Run& after, unsigned seed);

}  // namespace fossilstat::rdna
