#pragma once

#include "db/results/sqlite.h"

namespace fossilstat {

// Refuses a file that is not ours or is from a later release, untouched. Brings any other to the current schema.
void prepare_schema(Database& database, bool create);

}  // namespace fossilstat
