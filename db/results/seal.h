#pragma once

#include "core/run_table.h"
#include "db/results/members.h"

namespace fossilstat {

// Packs a run's members, and finds its counts and totals. An import gives its `table`, and keeps its
// durations exact. The caller holds a write transaction, and calls take_name next.
void seal_run(Database& database, RunRecord& record, std::vector<Member> members, const RunTable* table = nullptr);

}  // namespace fossilstat
