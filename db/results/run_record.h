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

// A name stands for its finished run, or else its unfinished one, whose counts are of what it has so far.
std::vector<RunRecord> all_run_records(Database& database);
std::optional<RunRecord> find_run_record(Database& database, const std::string& name);
std::optional<RunRecord> find_unfinished_run_record(Database& database, const std::string& name);
RunRecord run_record_with_id(Database& database, int64_t id);
// Throws Error, with a suggestion, when there is none.
RunRecord get_run_record(Database& database, const std::string& name);
// Also throws when it is unfinished.
RunRecord get_finished_run_record(Database& database, const std::string& name);

// Whether both have one compiler, corpus, commit and branch.
bool is_repeat(const RunInfo& one, const RunInfo& other);
// "the compiler's library libvulkan_radeon.so differs", or nothing when both would give the same results.
std::string describe_difference(const RunInfo& one, const RunInfo& other);

// Adds an unfinished run, and sets its id and, where it has none, its date. Its name must have no other such run.
void insert_run_record(Database& database, RunRecord& record);
void store_verdict(Database& database, int64_t run, bool passed, const std::optional<std::string>& accepted);
void update_run_record(Database& database, const RunRecord& record);

}  // namespace fossilstat
