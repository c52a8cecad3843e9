#pragma once

#include <span>
#include <vector>

#include "compiler/builtin/mir/mir.h"
#include "compiler/builtin/pass_row.h"
#include "core/outcome.h"

// From structured machine IR to machine code and its statistics.
namespace fossilstat::builtin::backend {

using Pass = PassRow<void (*)(mir::Program&)>;

// In the order they run. They leave the program in Form::Hardware.
std::span<const Pass> passes();

// mir::validate, and for an allocated program that each register holds the value that is read from it.
void validate(const mir::Program& program);

struct Binary {
  std::vector<uint32_t> code;
  uint32_t vgpr_count = 0;
  uint32_t scratch_bytes_per_lane = 0;
  std::vector<Statistic> statistics;  // under RADV's names, in its order
};

Binary assemble(mir::Program& program);

}  // namespace fossilstat::builtin::backend
