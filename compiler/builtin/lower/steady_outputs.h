#pragma once

#include <array>
#include <optional>

#include "compiler/builtin/lower/front_ops.h"

// Which of a stage's outputs are the same for every vertex of a draw, followed through the stages before it.
namespace fossilstat::builtin::lower {

inline constexpr uint32_t user_slot_count = 4 * user_location_count;

struct Steadiness {
  bool is_steady = false;
  std::optional<uint64_t> constant;

  bool operator==(const Steadiness&) const = default;
};

// By Rate and slot. A slot that nothing stores is not steady.
using SteadyOutputs = std::array<std::array<Steadiness, user_slot_count>, 2>;

SteadyOutputs find_steady_outputs(const ir::Shader& shader, const SteadyOutputs& inputs);

}  // namespace fossilstat::builtin::lower
