#pragma once

#include "core/run_table.h"
#include "db/results/run_record.h"

namespace fossilstat {

// Reads a run whose members are packed. The caller holds a transaction.
RunTable load_run(Database& database, const RunRecord& record, bool with_durations);

// Of each run, the results that the other lacks.
std::pair<RunTable, RunTable> load_run_difference(Database& database, const RunRecord& one, const RunRecord& other);

}  // namespace fossilstat
