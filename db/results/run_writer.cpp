#include "db/results/run_writer.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "core/error.h"
#include "core/identity.h"
#include "db/results/removal.h"
#include "db/results/result_rows.h"
#include "db/results/seal.h"
#include "db/results/succession.h"

namespace fossilstat {
namespace {

constexpr std::string_view insert_journal = "INSERT INTO journal (run, result, timing) VALUES (?, ?, ?)";

}  // namespace

std::vector<Facts> facts_of_build(const Store& store, const std::string& identity) {
  const Transaction snapshot(store.database(), Transaction::Kind::Read);
  Statement newest(
      store.database(),
      "SELECT max(id) FROM run_record WHERE substr(identity, 1, ?) = ? GROUP BY identity, finished ORDER BY 1 DESC");
  std::vector<Facts> facts;
  for (newest.with(build_digits, std::string(build_of(identity))); newest.next();) {
    facts.push_back(run_record_with_id(store.database(), newest.integer(0)).info.compiler.facts);
  }
  return facts;
}

RunWriter::RunWriter(Store& store, RunInfo info, std::span<const std::string> archives,
                     std::span<const PlannedPipeline> pipelines, Options options)
    : database_(store.database()),
      record_{.info = std::move(info)},
      archives_(archives),
      pipelines_(pipelines),
      members_(pipelines.size()),
      replace_(options.replace) {
  Transaction transaction(database_, Transaction::Kind::Write);
  RunInfo& run = record_.info;
  run.pipeline_count = pipelines.size();
  if (!replace_) continue_namesake(database_, run);

  std::vector<int64_t> sources;
  Statement alike(database_,
                  "SELECT id FROM run_record WHERE substr(identity, 1, ?) = ? "
                  "AND (? OR name = ? AND NOT finished) ORDER BY id DESC");
  alike.with(build_digits, std::string(build_of(run.identity)), options.use_cache, run.name);
  while (alike.next()) sources.push_back(alike.integer(0));
  if (options.prefer_listings) reuse(sources, true);
  reuse(sources, false);

  RunRemoval removal(database_);
  begin_run(database_, record_, removal);
  Statement insert(database_, insert_journal);
  for (const Member& member : members_) {
    if (member.result != 0) insert.run(record_.id, member.result, Blob{member.timing});
  }
  removal.sweep();
  transaction.commit();
}

StoredPipeline RunWriter::stored_form(size_t pipeline, Outcome outcome) const {
  const PlannedPipeline& planned = pipelines_[pipeline];
  return {{archives_[planned.archive], planned.hash}, planned.type, std::move(outcome), planned.input};
}

std::vector<size_t> RunWriter::by_input() const {
  std::vector<size_t> order;
  for (size_t i = 0; i < pipelines_.size(); ++i) {
    if (pipelines_[i].input != Digest{}) order.push_back(i);
  }
  std::ranges::sort(order, {}, [&](size_t i) { return pipelines_[i].input; });
  return order;
}

void RunWriter::reuse(const std::vector<int64_t>& runs, bool need_listings) {
  if (runs.empty()) return;
  const std::vector<size_t> order = by_input();
  auto missing = std::ranges::count_if(order, [&](size_t i) { return !has(i); });
  std::vector<bool> seen(database_.integer("SELECT max(id) FROM result") + 1);
  ResultRows rows(database_);
  // Any other outcome may have been the machine's doing, and is tried again.
  Statement reusable(database_,
                     "SELECT input, archive, hash FROM result WHERE id = ? AND status <= ? "
                     "AND (NOT ? OR status != 0 OR listings != '' OR shaders = '[]')");
  for (const int64_t run : runs) {
    if (missing == 0) break;
    if (!still_hold(run_record_with_id(database_, run).info.compiler.facts, record_.info.compiler.facts)) continue;
    for (const Member& member : read_members(database_, run)) {
      if (seen.at(member.result)) continue;
      seen[member.result] = true;
      if (!reusable.with(member.result, static_cast<int>(Status::Unsupported), need_listings).next()) continue;
      const Digest input = digest_from_column(reusable.bytes(0));
      const PipelineKey key{rows.archives().text_of(reusable.integer(1)), static_cast<uint64_t>(reusable.integer(2))};
      reusable.reset();

      for (const size_t i : std::ranges::equal_range(order, input, {}, [&](size_t i) { return pipelines_[i].input; })) {
        if (has(i)) continue;
        const bool same_name = archives_[pipelines_[i].archive] == key.archive && pipelines_[i].hash == key.hash;
        members_[i] = {same_name ? member.result : rows.put(stored_form(i, rows.get(member.result, true).outcome)),
                       member.timing};
        --missing;
      }
    }
  }
}

std::vector<uint64_t> RunWriter::past_durations() {
  const Transaction snapshot(database_, Transaction::Kind::Read);
  std::vector<uint64_t> durations(pipelines_.size());
  const std::optional<int64_t> run =
      Statement(database_,
                "SELECT id FROM run_record WHERE finished AND identity != '' AND json_extract(info, "
                "'$.compiler.family') = ? ORDER BY json_extract(info, '$.corpus_digest') = ? DESC, id DESC")
          .first_integer(record_.info.compiler.family, record_.info.corpus_digest);
  if (!run) return durations;

  const std::vector<size_t> order = by_input();
  Statement read_input(database_, "SELECT input FROM result WHERE id = ?");
  Outcome timing;
  for (const Member& member : read_members(database_, *run)) {
    if (!read_input.with(member.result).next()) continue;
    unpack_timing(member.timing, timing);
    const Digest input = digest_from_column(read_input.bytes(0));
    for (const size_t i : std::ranges::equal_range(order, input, {}, [&](size_t i) { return pipelines_[i].input; })) {
      durations[i] = timing.wall_ns;
    }
  }
  return durations;
}

void RunWriter::record(size_t pipeline, Outcome outcome) {
  pending_bytes_ += sizeof outcome + outcome.detail.size();
  for (const ShaderStats& shader : outcome.shaders) {
    pending_bytes_ += shader.statistics.size() * sizeof(Statistic);
    for (const auto& [name, text] : shader.listings) pending_bytes_ += text.size();
  }
  pending_.emplace_back(pipeline, std::move(outcome));
}

std::vector<size_t> RunWriter::lacking_listings() {
  flush();
  const Transaction snapshot(database_, Transaction::Kind::Read);
  Statement lacks(database_, "SELECT status = 0 AND listings = '' AND shaders != '[]' FROM result WHERE id = ?");
  std::vector<size_t> lacking;
  for (size_t i = 0; i < members_.size(); ++i) {
    if (lacks.first_integer(members_[i].result) == 1) lacking.push_back(i);
  }
  return lacking;
}

Outcome RunWriter::outcome(size_t pipeline) {
  return ResultRows(database_).get(members_[pipeline].result, false).outcome;
}

void RunWriter::add_listings(size_t pipeline, Outcome listed) {
  Outcome plain = outcome(pipeline);
  for (size_t i = 0; i < plain.shaders.size(); ++i)
    plain.shaders[i].listings = std::move(listed.shaders.at(i).listings);
  record(pipeline, std::move(plain));
}

void RunWriter::check_still_ours() {
  if (Statement(database_, "SELECT 1 FROM run_record WHERE id = ?").first_integer(record_.id)) return;
  throw Error("another process removed or replaced the run '{}' while this one was writing it", record_.info.name);
}

void RunWriter::revise(const RunInfo& run) {
  record_.info.settings = run.settings;
  record_.info.compiler = run.compiler;
  record_.info.identity = run.identity;
}

void RunWriter::flush() {
  if (pending_.empty()) return;
  Transaction transaction(database_, Transaction::Kind::Write);
  check_still_ours();
  update_run_record(database_, record_);
  ResultRows rows(database_);
  Statement insert(database_, insert_journal);
  std::vector<int64_t> superseded;
  for (const auto& [pipeline, outcome] : pending_) {
    Member& member = members_[pipeline];
    if (member.result == 0) member.timing = pack_timing(outcome);
    if (member.result != 0) superseded.push_back(member.result);
    member.result = rows.put(stored_form(pipeline, outcome));
    insert.run(record_.id, member.result, Blob{member.timing});
  }
  if (!superseded.empty()) RunRemoval(database_).withdraw(record_.id, std::move(superseded));
  transaction.commit();
  pending_.clear();
  pending_bytes_ = 0;
}

void RunWriter::end_here() {
  flush();
  if (std::erase_if(members_, [](const Member& member) { return member.result == 0; }) == 0) return;
  record_.info.partial = true;
  record_.info.pipeline_count = members_.size();
  const RunInfo old = get_run_record(database_, record_.info.name).info;
  if (old.finished && !old.partial && !replace_)
    throw Error("stopped for too many failures; the name '{}' keeps its earlier run", old.name);
}

RunInfo RunWriter::finish() {
  flush();
  Transaction transaction(database_, Transaction::Kind::Write);
  check_still_ours();
  if (std::ranges::count(members_, 0, &Member::result) != 0) throw Error("a pipeline was left without an outcome");
  seal_run(database_, record_, std::move(members_));
  RunRemoval removal(database_);
  take_name(database_, record_, replace_, removal);
  removal.sweep();
  transaction.commit();
  return record_.info;
}

}  // namespace fossilstat
