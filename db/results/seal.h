#pragma once

#include "core/run_table.h"
#include "db/results/members.h"

namespace fossilstat {

// Packs a run's members, and finds its counts and totals. These come from `table` where the caller has it, and else
// from reading the run back. The caller holds a write transaction, and calls take_name next.
void seal_run(Database& database, RunRecord& record, std::vector<Member> members, const RunTable* table = nullptr);

}  // namespace fossilstat
