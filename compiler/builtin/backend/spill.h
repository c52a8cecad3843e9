#pragma once

#include "compiler/builtin/backend/liveness.h"

namespace fossilstat::builtin::backend {

// The registers that temps may have, given the options and the VGPRs that are set aside.
Demand register_limits(const Program& program);

// Spills from one file until no more than `limit` of it is live, or no more than a single instruction needs.
void spill_file(Program& program, bool vector_file, int limit);

}  // namespace fossilstat::builtin::backend
