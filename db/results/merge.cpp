#include "db/results/merge.h"

#include <algorithm>

#include "core/error.h"
#include "core/identity.h"
#include "core/text.h"
#include "db/results/removal.h"
#include "db/results/result_rows.h"
#include "db/results/seal.h"
#include "db/results/succession.h"

namespace fossilstat {
namespace {

struct ShardSource {
  Path file;
  RunRecord record;

  const Shard& shard() const { return record.info.shard; }
  std::string label() const {
    return fmt::format("shard {}/{} ('{}' in {})", shard().index, shard().count, record.info.name, file.native());
  }
};

std::vector<RunRecord> shard_runs_in(const Path& file, const std::string& name) {
  const Store store(file, Store::Access::Read);
  std::vector<RunRecord> records = all_run_records(store.database());
  const auto is_shard = [](const RunRecord& record) { return record.info.shard.count > 1; };
  const auto is_named = [&](const RunRecord& record) { return record.info.name == name; };
  const auto named = std::ranges::find_if(records, is_named);
  if (named != records.end() && (is_shard(*named) || std::ranges::none_of(records, is_shard))) return {*named};
  if (records.size() > 1) std::erase_if(records, std::not_fn(is_shard));
  if (records.empty()) throw Error("{} holds no shard; make them with 'fossilstat run --shard I/N'", file.native());
  return records;
}

void check_alike(const ShardSource& first, const ShardSource& source) {
  const RunInfo& one = first.record.info;
  const RunInfo& other = source.record.info;
  if (!other.finished || other.outdated)
    throw Error("{} is unfinished; repeat its 'fossilstat run' command", source.label());
  std::string difference = describe_difference(one, other);
  if (one.shard.count != other.shard.count) difference = "the number of shards differs";
  if (difference.empty() && one.tags.commit != other.tags.commit) difference = "the commit differs";
  if (!difference.empty()) throw Error("{} does not match {}: {}", source.label(), first.label(), difference);
}

// `sources` are in the order of their shards.
void check_complete(const std::vector<ShardSource>& sources) {
  // Two shards may differ in a variable that the first never read.
  for (auto source = sources.begin(); source != sources.end(); ++source) {
    for (auto earlier = sources.begin(); earlier <= source; ++earlier) check_alike(*earlier, *source);
  }
  const auto twice = std::ranges::adjacent_find(sources, {}, &ShardSource::shard);
  if (twice != sources.end()) throw Error("a shard is doubled: {} and {}", twice->label(), std::next(twice)->label());

  const uint32_t count = sources.front().shard().count;
  std::vector<std::string> missing;
  for (Shard shard{1, count}; shard.index <= count; ++shard.index) {
    if (std::ranges::count(sources, shard, &ShardSource::shard) == 0)
      missing.push_back(fmt::format("{}/{}", shard.index, count));
  }
  if (!missing.empty()) throw Error("missing {}: {}", missing.size() == 1 ? "shard" : "shards", join(missing, ", "));
}

void copy_shard(const ShardSource& source, ResultRows& target, std::vector<Member>& members) {
  const Store store(source.file, Store::Access::Read);
  const Transaction snapshot(store.database(), Transaction::Kind::Read);
  std::vector<Member> found = read_members(store.database(), source.record.id);
  if (found.size() != source.record.info.pipeline_count) throw Error("{} changed during the merge", source.label());
  ResultRows rows(store.database());
  for (Member& member : found) members.push_back({target.put(rows.get(member.result, true)), std::move(member.timing)});
}

RunInfo merged_info(const std::vector<ShardSource>& sources, const std::string& name, const RunTags& tags) {
  RunInfo info = sources.front().record.info;
  info.name = name;
  info.shard = {};
  info.pipeline_count = 0;
  for (const ShardSource& source : sources) {
    const RunInfo& shard = source.record.info;
    info.pipeline_count += shard.pipeline_count;
    info.settings.environment.insert(shard.settings.environment.begin(), shard.settings.environment.end());
    info.compiler.facts.insert(shard.compiler.facts.begin(), shard.compiler.facts.end());
    if (shard.identity != info.identity) info.identity = identity_of(info.compiler);
  }
  // Either may be abbreviated.
  if (!info.tags.commit.starts_with(tags.commit)) {
    if (!tags.commit.starts_with(info.tags.commit)) {
      throw Error("{} is of commit {}, not {}; are these another night's shards?", sources.front().label(),
                  info.tags.commit, tags.commit);
    }
    info.tags.commit = tags.commit;
  }
  if (!tags.branch.empty()) info.tags.branch = tags.branch;
  if (!tags.labels.empty()) info.tags.labels = tags.labels;
  if (tags.date != 0) info.tags.date = tags.date;
  return info;
}

}  // namespace

RunInfo merge_shards(Store& store, const std::string& name, std::span<const Path> files, const RunTags& tags,
                     bool replace) {
  std::vector<ShardSource> sources;
  for (const Path& file : files) {
    for (RunRecord& record : shard_runs_in(file, name)) sources.push_back({file, std::move(record)});
  }
  std::ranges::stable_sort(sources, {}, [](const ShardSource& source) { return source.shard().index; });
  check_complete(sources);

  Database& database = store.database();
  Transaction transaction(database, Transaction::Kind::Write);
  RunRemoval removal(database);
  RunRecord record{.info = merged_info(sources, name, tags)};
  if (!replace) check_name_is_free(database, record.info);
  begin_run(database, record, removal);
  ResultRows rows(database);
  std::vector<Member> members;
  for (const ShardSource& source : sources) copy_shard(source, rows, members);
  seal_run(database, record, std::move(members));
  take_name(database, record, replace, removal);
  removal.sweep();
  transaction.commit();
  return record.info;
}

}  // namespace fossilstat
