#include "db/results/evidence_rows.h"

#include "core/compression.h"
#include "core/wire.h"
#include "db/results/result_rows.h"
#include "db/results/run_record.h"

namespace fossilstat {
namespace {

constexpr const char* evidence_tables =
#include "db/results/evidence.inc"
    ;

bool has_evidence_tables(Database& database) {
  return database.integer("SELECT count(*) FROM sqlite_master WHERE name = 'evidence'") != 0;
}

// Nothing when its name has come to stand for other results.
std::optional<int64_t> present_id(Database& database, const RunInfo& run) {
  const std::optional<RunRecord> record = find_run_record(database, run.name);
  const bool is_same = record && record->info.finished && record->info.identity == run.identity &&
                       record->info.corpus_digest == run.corpus_digest && record->info.counts == run.counts;
  return is_same ? std::optional(record->id) : std::nullopt;
}

std::optional<CodeVerdict> first_verdict(Statement& query) {
  return query.next() ? std::optional(unpack_verdict(query.bytes(0))) : std::nullopt;
}

}  // namespace

void put_evidence(Store& store, const RunInfo& before, const RunInfo& after, EvidenceKind kind, bool is_whole,
                  std::string_view bytes) {
  Database& database = store.database();
  Transaction transaction(database, Transaction::Kind::Write);
  const std::optional<int64_t> before_id = present_id(database, before), after_id = present_id(database, after);
  if (!before_id || !after_id) return;
  database.execute(evidence_tables);
  Statement(database,
            "INSERT INTO evidence VALUES (?, ?, ?, ?, ?) ON CONFLICT (before_run, after_run, kind) "
            "DO UPDATE SET whole = excluded.whole, zstd = excluded.zstd WHERE excluded.whole >= whole")
      .run(*before_id, *after_id, static_cast<int>(kind), is_whole, Blob{zstd_compress(bytes)});
  transaction.commit();
}

std::optional<std::string> get_evidence(const Store& store, const RunInfo& before, const RunInfo& after,
                                        EvidenceKind kind) {
  Database& database = store.database();
  const Transaction snapshot(database, Transaction::Kind::Read);
  if (!has_evidence_tables(database)) return std::nullopt;
  const std::optional<int64_t> before_id = present_id(database, before), after_id = present_id(database, after);
  if (!before_id || !after_id) return std::nullopt;
  Statement row(database, "SELECT zstd FROM evidence WHERE before_run = ? AND after_run = ? AND kind = ?");
  if (!row.with(*before_id, *after_id, static_cast<int>(kind)).next()) return std::nullopt;
  return zstd_decompress(row.bytes(0));
}

std::string pack_verdict(const CodeVerdict& verdict) {
  return WireWriter()
      .number(static_cast<uint64_t>(verdict.finding))
      .text(verdict.reason)
      .text(verdict.detail)
      .number(verdict.changed_instructions)
      .number(verdict.changed_that_ran)
      .take();
}

CodeVerdict unpack_verdict(std::string_view bytes) {
  WireReader reader(bytes);
  const uint64_t finding = reader.number();
  if (finding >= all_findings.size()) throw Error("a verdict is of an unknown kind");
  return {all_findings[finding], std::string(reader.text()), std::string(reader.text()),
          static_cast<uint32_t>(reader.number()), static_cast<uint32_t>(reader.number())};
}

VerdictMemory::VerdictMemory(Store& store, const RunInfo& before, const RunInfo& after, std::string program,
                             bool writes)
    : database_(store.database()),
      before_(before.identity),
      after_(after.identity),
      program_(std::move(program)),
      writes_(writes),
      has_tables_(has_evidence_tables(database_)) {}

std::optional<CodeVerdict> VerdictMemory::of_pair(const Digest& pair) const {
  if (const auto found = new_pairs_.find(pair); found != new_pairs_.end()) return found->second;
  if (!has_tables_) return std::nullopt;
  return first_verdict(Statement(database_, "SELECT packed FROM verdict WHERE key = ?").with(digest_column(pair)));
}

std::optional<CodeVerdict> VerdictMemory::of_shader(const Digest& shader) const {
  if (!has_tables_) return std::nullopt;
  Statement query(database_,
                  "SELECT packed FROM execution CROSS JOIN executed ON execution.id = executed.execution "
                  "CROSS JOIN verdict ON verdict.id = executed.verdict "
                  "WHERE before_identity = ? AND after_identity = ? AND program = ? AND shader = ?");
  return first_verdict(query.with(before_, after_, program_, digest_column(shader)));
}

void VerdictMemory::remember(const Digest& shader, const Digest& pair, const CodeVerdict& verdict) {
  new_pairs_.emplace(pair, verdict);
  if (writes_) new_shaders_.emplace_back(shader, pair);
}

void VerdictMemory::save() {
  if (new_shaders_.empty()) return;
  Transaction transaction(database_, Transaction::Kind::Write);
  if (!has_tables_) database_.execute(evidence_tables);
  Statement(database_, "INSERT OR IGNORE INTO execution VALUES (NULL, ?, ?, ?)").run(before_, after_, program_);
  Statement add_pair(database_, "INSERT OR IGNORE INTO verdict VALUES (NULL, ?, ?)");
  for (const auto& [pair, verdict] : new_pairs_) add_pair.run(digest_column(pair), Blob{pack_verdict(verdict)});
  Statement add_shader(database_,
                       "INSERT OR REPLACE INTO executed SELECT execution.id, ?, verdict.id FROM execution, verdict "
                       "WHERE before_identity = ? AND after_identity = ? AND program = ? AND key = ?");
  for (const auto& [shader, pair] : new_shaders_)
    add_shader.run(digest_column(shader), before_, after_, program_, digest_column(pair));
  transaction.commit();
  has_tables_ = has_saved_ = true;
  new_pairs_.clear();
  new_shaders_.clear();
}

void VerdictMemory::finish() {
  save();
  if (!has_saved_) return;
  Transaction transaction(database_, Transaction::Kind::Write);
  Statement(database_, "DELETE FROM execution WHERE before_identity = ? AND after_identity = ? AND program != ?")
      .run(before_, after_, program_);
  sweep_evidence(database_);
  sweep_verdicts(database_);
  transaction.commit();
}

void sweep_evidence(Database& database) {
  if (!has_evidence_tables(database)) return;
  database.execute(
      "DELETE FROM evidence WHERE before_run NOT IN (SELECT id FROM run_record) "
      "OR after_run NOT IN (SELECT id FROM run_record);"
      "DELETE FROM execution WHERE before_identity NOT IN (SELECT identity FROM run_record) "
      "OR after_identity NOT IN (SELECT identity FROM run_record);"
      "DELETE FROM executed WHERE execution NOT IN (SELECT id FROM execution)");
}

void sweep_verdicts(Database& database) {
  if (!has_evidence_tables(database)) return;
  database.execute("DELETE FROM verdict WHERE id NOT IN (SELECT verdict FROM executed); PRAGMA incremental_vacuum");
}

}  // namespace fossilstat
