#include "db/results/store.h"

#include <algorithm>

#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/results/evidence_rows.h"
#include "db/results/import.h"
#include "db/results/load.h"
#include "db/results/removal.h"
#include "db/results/result_rows.h"
#include "db/results/schema.h"
#include "db/results/seal.h"
#include "db/results/succession.h"

namespace fossilstat {

std::string PipelineKey::text() const { return hash == 0 ? archive : fmt::format("{} {:016x}", archive, hash); }

std::string database_flag(const Path& database) {
  return database.empty() || database == default_database ? "" : " --db " + shell_quote(database.native());
}

Store::Store(const Path& path, Access access) {
  if (access != Access::Create && !std::filesystem::exists(path)) {
    throw Error("there is no database {}; 'fossilstat run' or 'fossilstat import' makes one, and --db names another",
                path.native());
  }
  if (std::filesystem::is_directory(path)) throw Error("{} is a folder; --db names a file", path.native());
  database_ = std::make_unique<Database>(path, access == Access::Create);
  prepare_schema(*database_, access == Access::Create);
  if (access != Access::Read) database_->execute("PRAGMA cache_size = -32768");
}

Store::~Store() = default;

const Path& Store::path() const { return database_->path(); }

std::vector<RunInfo> Store::runs() const {
  std::vector<RunInfo> infos;
  for (RunRecord& record : all_run_records(*database_)) infos.push_back(std::move(record.info));
  return infos;
}

std::optional<RunInfo> Store::find(const std::string& name) const {
  std::optional<RunRecord> record = find_run_record(*database_, name);
  return record ? std::optional(std::move(record->info)) : std::nullopt;
}

RunInfo Store::get(const std::string& name) const { return get_run_record(*database_, name).info; }

RunTable Store::load(const std::string& name, bool with_durations) const {
  return std::move(load_together({&name, 1}, with_durations).front());
}

std::vector<RunTable> Store::load_together(std::span<const std::string> names, bool with_durations) const {
  const Transaction snapshot(*database_, Transaction::Kind::Read);
  std::vector<RunRecord> records;
  for (const std::string& name : names) {
    records.push_back(get_finished_run_record(*database_, name));
    if (!records.back().info.outdated) continue;
    print_warning(fmt::format("'{}' is the run of {}; a newer run of that name is unfinished", name,
                              format_date(records.back().info.tags.date)));
  }
  return load_runs(*database_, records, with_durations);
}

std::pair<RunTable, RunTable> Store::load_difference(const std::string& one, const std::string& other) const {
  const Transaction snapshot(*database_, Transaction::Kind::Read);
  return load_run_difference(*database_, get_finished_run_record(*database_, one),
                             get_finished_run_record(*database_, other));
}

std::vector<RunTotal> Store::totals(const std::string& name) const {
  const Transaction snapshot(*database_, Transaction::Kind::Read);
  std::vector<RunTotal> totals;
  Statement rows(*database_, "SELECT statistic, sum, shaders FROM total WHERE run = ? ORDER BY position");
  for (rows.with(get_finished_run_record(*database_, name).id); rows.next();) {
    totals.push_back({rows.text(0), rows.real(1), static_cast<uint64_t>(rows.integer(2))});
  }
  return totals;
}

std::string Store::shader_set_of(const std::string& name) const {
  return get_finished_run_record(*database_, name).shader_set;
}

std::vector<StoredPipeline> Store::failures(const std::string& name) const {
  const Transaction snapshot(*database_, Transaction::Kind::Read);
  ResultRows rows(*database_);
  std::vector<StoredPipeline> failures;
  Statement ids(*database_,
                "SELECT id FROM member CROSS JOIN result INDEXED BY result_failures ON " +
                    std::string(MemberRange::has_result) +
                    " WHERE run = ?1 AND status != 0 UNION ALL "
                    "SELECT id FROM journal CROSS JOIN result ON id = journal.result WHERE run = ?1 AND status != 0");
  for (ids.with(get_run_record(*database_, name).id); ids.next();) failures.push_back(rows.get(ids.integer(0), false));
  std::ranges::sort(failures, {}, &StoredPipeline::key);
  return failures;
}

std::vector<StoredPipeline> Store::printing(const std::string& name) const {
  const Transaction snapshot(*database_, Transaction::Kind::Read);
  ResultRows rows(*database_);
  std::vector<StoredPipeline> found;
  Statement ids(*database_, "SELECT id FROM member CROSS JOIN result ON " + std::string(MemberRange::has_result) +
                                " WHERE run = ? AND status = 0 AND detail != ''");
  for (ids.with(get_run_record(*database_, name).id); ids.next();) found.push_back(rows.get(ids.integer(0), false));
  std::ranges::sort(found, {}, &StoredPipeline::key);
  return found;
}

std::optional<StoredPipeline> Store::pipeline(const std::string& name, const PipelineKey& key) const {
  const Transaction snapshot(*database_, Transaction::Kind::Read);
  // Callers ask for thousands, and reading the run's whole record would be most of the work.
  const std::optional<int64_t> found =
      Statement(*database_, "SELECT id FROM run_record WHERE name = ? ORDER BY finished DESC").first_integer(name);
  const int64_t run = found ? *found : get_run_record(*database_, name).id;
  Statement versions(*database_,
                     "SELECT id FROM result WHERE archive = (SELECT id FROM archive WHERE name = ?) AND hash = ? "
                     "AND repeat = 0");
  for (versions.with(key.archive, key.hash); versions.next();) {
    if (is_member(*database_, run, versions.integer(0))) return ResultRows(*database_).get(versions.integer(0), true);
  }
  return std::nullopt;
}

std::vector<std::string> Store::assembly(const std::string& name, const PipelineKey& key) const {
  std::vector<std::string> texts;
  if (std::optional<StoredPipeline> stored = pipeline(name, key)) {
    for (const ShaderStats& shader : stored->outcome.shaders) texts.push_back(shader.assembly());
  }
  if (std::ranges::all_of(texts, &std::string::empty)) texts.clear();
  return texts;
}

void Store::import(const RunTable& table, bool replace) {
  Transaction transaction(*database_, Transaction::Kind::Write);
  RunRemoval removal(*database_);
  if (!replace) check_name_is_free(*database_, table.info);
  RunRecord record{.info = table.info};
  record.info.pipeline_count = table.pipelines.size();
  for (const Column& column : table.columns) record.statistics.push_back(column.name());
  begin_run(*database_, record, removal);
  seal_run(*database_, record, put_table(*database_, table), &table);
  take_name(*database_, record, replace, removal);
  removal.sweep();
  transaction.commit();
}

void Store::announce(const RunInfo& run, bool forced) {
  Transaction transaction(*database_, Transaction::Kind::Write);
  const std::optional<RunInfo> old = find(run.name);
  if (old ? !old->finished || old->outdated : run.tags.branch.empty()) return;
  // An interrupted repeat must stay to be resumed.
  forced &= !find_unfinished_run_record(*database_, run.name);
  if (old && !forced && (old->tags.branch.empty() || old->tags.commit == run.tags.commit)) return;
  RunRemoval removal(*database_);
  RunRecord record{.info = run};
  begin_run(*database_, record, removal);
  removal.sweep();
  transaction.commit();
}

void Store::record_verdict(const std::string& name, bool passed_gate, const std::optional<std::string>& accepted) {
  Transaction transaction(*database_, Transaction::Kind::Write);
  store_verdict(*database_, get_finished_run_record(*database_, name).id, passed_gate, accepted);
  transaction.commit();
}

void Store::remove(std::span<const std::string> names) {
  Transaction transaction(*database_, Transaction::Kind::Write);
  std::vector<int64_t> ids;
  for (const std::string& name : names) {
    ids.push_back(get_run_record(*database_, name).id);
    if (const auto unfinished = find_unfinished_run_record(*database_, name)) ids.push_back(unfinished->id);
  }
  RunRemoval removal(*database_);
  for (const int64_t id : ids) removal.remove(id);
  removal.sweep();
  sweep_verdicts(*database_);
  transaction.commit();
}

}  // namespace fossilstat
