#pragma once

#include "db/results/sqlite.h"

namespace fossilstat {

// The part of the step from schema version 1 that SQL cannot take. That version kept variables in clear, read or not,
// and gave some GPUs no name.
void upgrade_run_records(Database& database);

}  // namespace fossilstat
