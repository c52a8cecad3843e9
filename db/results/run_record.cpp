#include "db/results/run_record.h"

#include <algorithm>
#include <ctime>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/identity.h"
#include "core/text.h"
#include "db/results/store.h"

namespace fossilstat {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompilerSettings, compiler, gpu, icd, preloads, environment, disabled_passes, worker)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompilerInfo, family, version, device, gpu, facts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shard, index, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Remark, text, pipelines, archive, hash)

namespace {

using Json = nlohmann::json;

constexpr std::array<std::string_view, 3> origin_names = {"replay", "csv", "log"};

// One list of the fields that lie in the `info` column serves reading and writing.
template <class Info, class Visit>
void visit_info_fields(Info& info, Visit visit) {
  visit("commit", info.tags.commit);
  visit("branch", info.tags.branch);
  visit("labels", info.tags.labels);
  visit("settings", info.settings);
  visit("compiler", info.compiler);
  visit("corpus", info.corpus);
  visit("corpus_digest", info.corpus_digest);
  visit("problems", info.problems);
  visit("shard", info.shard);
  visit("partial", info.partial);
  visit("pipelines", info.pipeline_count);
  visit("outcomes", info.counts);
  visit("shaders", info.shader_count);
  visit("cpu_seconds", info.cpu_seconds);
}

std::string dumped(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string info_text(const RunInfo& info) {
  Json json = {{"origin", origin_names.at(static_cast<size_t>(info.origin))}};
  visit_info_fields(info, [&](const char* key, const auto& field) { json[key] = field; });
  if (info.printing_count != 0) json["printed"] = {{"pipelines", info.printing_count}, {"messages", info.remarks}};
  return dumped(json);
}

void count_journal(Database& database, RunRecord& record) {
  Statement counts(database,
                   "SELECT status, count(*), sum(json_array_length(shaders)) FROM journal "
                   "JOIN result ON result.id = journal.result WHERE run = ? GROUP BY status");
  record.info.counts = {};
  record.info.shader_count = 0;
  for (counts.with(record.id); counts.next();) {
    record.info.counts.at(counts.integer(0)) = counts.integer(1);
    record.info.shader_count += counts.integer(2);
  }
}

constexpr std::string_view select_records =
    "SELECT id, name, finished, passed_gate, date, identity, info, statistics, shader_set, accepted FROM run_record ";

RunRecord record_from(Database& database, const Statement& row) {
  RunRecord record{.id = row.integer(0), .shader_set = row.text(8)};
  RunInfo& info = record.info;
  info.name = row.text(1);
  info.database = database.path();
  info.finished = row.integer(2) != 0;
  if (!row.is_null(3)) info.passed_gate = row.integer(3) != 0;
  if (!row.is_null(9)) info.accepted = row.text(9);
  info.tags.date = row.integer(4);
  info.identity = row.text(5);
  try {
    const Json json = Json::parse(row.bytes(6));
    const auto* origin = std::ranges::find(origin_names, json.at("origin").get<std::string>());
    info.origin = static_cast<RunOrigin>((origin - origin_names.begin()) % origin_names.size());
    visit_info_fields(info, [&](const char* key, auto& field) { json.at(key).get_to(field); });
    if (const auto printed = json.find("printed"); printed != json.end()) {
      printed->at("pipelines").get_to(info.printing_count);
      printed->at("messages").get_to(info.remarks);
    }
    Json::parse(row.bytes(7)).get_to(record.statistics);
  } catch (const Json::exception& error) {
    database.damaged(fmt::format("the record of run '{}' is unreadable: {}", info.name, error.what()));
  }
  if (!info.finished) count_journal(database, record);
  return record;
}

std::optional<RunRecord> find_record(Database& database, const std::string& name, bool finished) {
  Statement row(database, std::string(select_records) + "WHERE name = ? AND finished = ?");
  if (!row.with(name, finished).next()) return std::nullopt;
  return record_from(database, row);
}

}  // namespace

std::vector<RunRecord> all_run_records(Database& database) {
  const Transaction snapshot(database, Transaction::Kind::Read);
  std::vector<RunRecord> records;
  Statement names(database,
                  "SELECT name FROM (SELECT name, date, id, max(finished) FROM run_record GROUP BY name) "
                  "ORDER BY date, id");
  while (names.next()) records.push_back(get_run_record(database, names.text(0)));
  return records;
}

std::optional<RunRecord> find_run_record(Database& database, const std::string& name) {
  const Transaction snapshot(database, Transaction::Kind::Read);
  std::optional<RunRecord> finished = find_record(database, name, true);
  std::optional<RunRecord> unfinished = find_record(database, name, false);
  if (!finished) return unfinished;
  finished->info.outdated = unfinished && !is_repeat(finished->info, unfinished->info);
  return finished;
}

std::optional<RunRecord> find_unfinished_run_record(Database& database, const std::string& name) {
  return find_record(database, name, false);
}

RunRecord run_record_with_id(Database& database, int64_t id) {
  Statement row(database, std::string(select_records) + "WHERE id = ?");
  if (!row.with(id).next()) database.damaged("a run has no record");
  return record_from(database, row);
}

RunRecord get_run_record(Database& database, const std::string& name) {
  if (std::optional<RunRecord> record = find_run_record(database, name)) return std::move(*record);
  std::vector<std::string> names;
  for (Statement rows(database, "SELECT name FROM run_record"); rows.next();) names.push_back(rows.text(0));
  const std::string hint = suggestion(name, names);
  throw Error("{} has no run named '{}'{}", database.path().native(), name,
              hint.empty() ? fmt::format("; 'fossilstat runs{}' lists them", database_flag(database.path())) : hint);
}

RunRecord get_finished_run_record(Database& database, const std::string& name) {
  RunRecord record = get_run_record(database, name);
  if (!record.info.finished) {
    uint64_t done = 0;
    for (const uint64_t count : record.info.counts) done += count;
    throw Error("the run '{}' is unfinished ({} of {}); repeat its 'fossilstat run' command to resume it", name, done,
                counted(record.info.pipeline_count, "pipeline"));
  }
  return record;
}

bool is_repeat(const RunInfo& one, const RunInfo& other) {
  return describe_difference(one, other).empty() && one.shard == other.shard && one.partial == other.partial &&
         one.tags.commit == other.tags.commit && one.tags.branch == other.tags.branch;
}

std::string describe_difference(const RunInfo& one, const RunInfo& other) {
  if (one.origin != RunOrigin::Replay || other.origin != RunOrigin::Replay) return "it was imported";
  if (std::string difference = compiler_difference(one, other); !difference.empty()) return difference;
  return one.corpus_digest == other.corpus_digest ? "" : "the corpus differs";
}

void insert_run_record(Database& database, RunRecord& record) {
  RunInfo& info = record.info;
  info.database = database.path();
  if (trim(info.name).empty()) throw Error("a run needs a name");
  if (info.name.starts_with("passed:") || info.name.starts_with("latest:")) {
    throw Error("a run cannot be named '{}': names that begin so stand for a branch's baseline", info.name);
  }
  if (info.tags.date == 0) info.tags.date = std::time(nullptr);
  info.finished = false;
  info.passed_gate.reset();
  info.accepted.reset();
  info.outdated = false;
  Statement(database, "INSERT INTO run_record (name, date, identity, info) VALUES (?, ?, ?, ?)")
      .run(info.name, info.tags.date, info.identity, info_text(info));
  record.id = database.last_id();
}

void store_verdict(Database& database, int64_t run, bool passed, const std::optional<std::string>& accepted) {
  Statement(database, "UPDATE run_record SET passed_gate = ?, accepted = iif(?, ?, NULL) WHERE id = ?")
      .run(passed, accepted.has_value(), accepted.value_or(""), run);
}

void update_run_record(Database& database, const RunRecord& record) {
  Statement(database,
            "UPDATE run_record SET finished = ?, identity = ?, info = ?, statistics = ?, shader_set = ? WHERE id = ?")
      .run(record.info.finished, record.info.identity, info_text(record.info), dumped(record.statistics),
           record.shader_set, record.id);
}

}  // namespace fossilstat
