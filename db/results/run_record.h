#pragma once

#include "core/run_info.h"
#include "db/results/sqlite.h"

namespace fossilstat {

// A row of run_record.
struct RunRecord {
  int64_t id = 0;
  RunInfo info;
  std::vector<std::string> statistics;  // an import's columns in their order
  std::string shader_set;
};

// For an unfinished run, the counts are of what it has so far.
std::vector<RunRecord> all_run_records(Database& database);
std::optional<RunRecord> find_run_record(Database& database, const std::string& name);
// Throws Error, with a suggestion, when there is none.
RunRecord get_run_record(Database& database, const std::string& name);
// Also throws when it is unfinished.
RunRecord get_finished_run_record(Database& database, const std::string& name);

// Adds an unfinished run, and sets its id and, where it has none, its date.
void insert_run_record(Database& database, RunRecord& record);
void update_run_record(Database& database, const RunRecord& record);

}  // namespace fossilstat
