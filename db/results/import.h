#pragma once

#include <vector>

#include "core/run_table.h"
#include "db/results/members.h"

namespace fossilstat {

// Finds or adds a result for each of the table's pipelines.
std::vector<Member> put_table(Database& database, const RunTable& table);

}  // namespace fossilstat
