#pragma once

#include "compiler/builtin/backend/backend.h"

namespace fossilstat::builtin::backend {

// `program` is the final code that `binary` encodes.
std::vector<Statistic> count_statistics(const mir::Program& program, const Binary& binary);

}  // namespace fossilstat::builtin::backend
