#pragma once

#include "core/run_table.h"
#include "db/results/run_record.h"

namespace fossilstat {

// Reads runs whose members are packed, and what they share only once. The caller holds a transaction.
std::vector<RunTable> load_runs(Database& database, std::span<const RunRecord> records, bool with_durations);

// Of each run, the results that the other lacks.
std::pair<RunTable, RunTable> load_run_difference(Database& database, const RunRecord& one, const RunRecord& other);

}  // namespace fossilstat
