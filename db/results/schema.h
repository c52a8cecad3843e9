#pragma once

#include "db/results/sqlite.h"

namespace fossilstat {

// Refuses a file that is not ours or is from a later release, untouched. Brings any other to the current schema, or a
// copy of it if it is read-only.
void prepare_schema(Database& database, bool create);

}  // namespace fossilstat
