#pragma once

#include "db/results/removal.h"

// What happens when a name is used again.
//
// A finished run keeps its name and its verdict until the new one is finished too. Then it is removed, unless it is
// part of a branch's history: in that case it stays as NAME@DATE. The caller of each step holds a write transaction.
namespace fossilstat {

// For a replay that is not forced. A repeat takes the tags and the date of the run that it repeats. Throws Error when
// `run` is neither a repeat nor a branch's next run.
void continue_namesake(Database& database, RunInfo& run);
// For an import or a merge that is not forced. Throws Error unless the name is free or `run` is a branch's next run.
void check_name_is_free(Database& database, const RunInfo& run);

// Adds `record` as unfinished, in place of any other unfinished run of its name.
void begin_run(Database& database, RunRecord& record, RunRemoval& removal);
// Makes the sealed `record` the finished run of its name. A repeat with the same totals inherits the verdict.
void take_name(Database& database, RunRecord& record, bool forced, RunRemoval& removal);

}  // namespace fossilstat
