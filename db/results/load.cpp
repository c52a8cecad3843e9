#include "db/results/load.h"

#include <algorithm>
#include <tuple>

#include "db/results/members.h"
#include "db/results/table_filler.h"

namespace fossilstat {
namespace {

using Ids = std::vector<int64_t>;  // rising

// Reads rows of `result` by id. Stepping over a few rows is quicker than looking for the next.
class ResultCursor {
 public:
  explicit ResultCursor(Database& database)
      : database_(database),
        rows_(database, "SELECT id, archive, hash, repeat, type, status, reason, shaders FROM result WHERE id >= ?") {}

  ResultRow read(int64_t id) {
    constexpr int64_t longest_step = 5;
    if (at_ == 0 || id <= at_ || id > at_ + longest_step) rows_.with(id);
    do {
      at_ = rows_.next() ? rows_.integer(0) : INT64_MAX;
    } while (at_ < id);
    if (at_ != id) database_.damaged("a run has lost some of its results");
    return {id,
            rows_.integer(1),
            rows_.integer(2),
            rows_.integer(3),
            rows_.integer(4),
            rows_.integer(5),
            rows_.integer(6),
            rows_.bytes(7)};
  }

 private:
  Database& database_;
  Statement rows_;
  int64_t at_ = 0;
};

// Reads each result once, into the table of every run that wants it.
void fill_tables(Database& database, const std::vector<Ids>& wanted, std::span<FilledTable> tables) {
  Ids all;
  for (const Ids& ids : wanted) {
    const Ids so_far = std::exchange(all, {});
    std::ranges::set_union(so_far, ids, std::back_inserter(all));
  }
  ResultCursor cursor(database);
  TableFiller filler(database, tables);
  // A repeat may have been stored before what it repeats, by another run, so these are left for the end.
  std::vector<std::tuple<int64_t, int64_t, std::vector<size_t>>> repeats;
  std::vector<size_t> taken(wanted.size());
  std::vector<size_t> takers;
  for (const int64_t id : all) {
    takers.clear();
    for (size_t run = 0; run < wanted.size(); ++run) {
      if (taken[run] == wanted[run].size() || wanted[run][taken[run]] != id) continue;
      takers.push_back(run);
      ++taken[run];
    }
    if (const ResultRow row = cursor.read(id); row.repeat == 0) {
      filler.add(row, takers);
    } else {
      repeats.emplace_back(row.repeat, id, takers);
    }
  }
  std::ranges::sort(repeats);
  for (const auto& [number, id, runs] : repeats) filler.add(cursor.read(id), runs);
}

void add_durations(FilledTable& filled, const std::vector<Member>& members) {
  RunTable& table = filled.table;
  Outcome timing;
  for (size_t i = 0; i < filled.results.size(); ++i) {
    timing.shaders.resize(table.pipelines[i].shader_count);
    unpack_timing(std::ranges::lower_bound(members, filled.results[i], {}, &Member::result)->timing, timing);
    table.wall_ns.push_back(timing.wall_ns);
    table.pipeline_ns.push_back(timing.duration_ns);
    for (const ShaderStats& shader : timing.shaders) table.shader_ns.push_back(shader.duration_ns);
  }
}

}  // namespace

std::vector<RunTable> load_runs(Database& database, std::span<const RunRecord> records, bool with_durations) {
  std::vector<Ids> wanted;
  std::vector<FilledTable> filled;
  for (const RunRecord& record : records) {
    if (wanted.emplace_back(read_results(database, record.id)).size() != record.info.pipeline_count)
      database.damaged("the run '" + record.info.name + "' has not one result for each pipeline");
    filled.emplace_back().table.shaders.reserve(record.info.shader_count);
  }
  fill_tables(database, wanted, filled);
  std::vector<RunTable> tables;
  for (size_t run = 0; run < records.size(); ++run) {
    filled[run].table.info = records[run].info;
    filled[run].order_columns(records[run].statistics);
    if (with_durations) add_durations(filled[run], read_members(database, records[run].id));
    tables.push_back(std::move(filled[run].table));
  }
  return tables;
}

std::pair<RunTable, RunTable> load_run_difference(Database& database, const RunRecord& one, const RunRecord& other) {
  const std::vector<int64_t> of_one = read_results(database, one.id);
  const std::vector<int64_t> of_other = read_results(database, other.id);
  std::vector<Ids> wanted(2);
  std::ranges::set_difference(of_one, of_other, std::back_inserter(wanted[0]));
  std::ranges::set_difference(of_other, of_one, std::back_inserter(wanted[1]));
  std::array<FilledTable, 2> filled;
  fill_tables(database, wanted, filled);
  filled[0].table.info = one.info;
  filled[1].table.info = other.info;
  return {std::move(filled[0].table), std::move(filled[1].table)};
}

}  // namespace fossilstat
