#pragma once

#include "db/results/table_filler.h"

namespace fossilstat {

// For a driver that reports no hash of the code: adds one as a column, of each shader whose assembly is stored.
// `filled` must have its results' ids.
void add_code_hashes(Database& database, FilledTable& filled);

}  // namespace fossilstat
