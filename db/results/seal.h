#pragma once

#include "core/run_table.h"
#include "db/results/members.h"

namespace fossilstat {

// Makes a run finished: packs its members, and records its counts and totals. These come from `table` where the
// caller has it, and else from reading the run back. The caller holds a write transaction.
void seal_run(Database& database, RunRecord& record, std::vector<Member> members, const RunTable* table = nullptr);

}  // namespace fossilstat
