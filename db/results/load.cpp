#include "db/results/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <thread>

#include "db/results/members.h"
#include "db/results/table_filler.h"

namespace fossilstat {
namespace {

using Ids = std::vector<int64_t>;  // of results, rising

// A thread with a connection of its own is worth starting for this many results.
constexpr size_t least_for_a_thread = 8192;
constexpr size_t most_threads = 4;
// Stepping over a few rows is quicker than looking for the next.
constexpr int64_t longest_gap = 4;

// What is to be read of one run.
struct Wanted {
  const RunRecord* record;
  Ids ids;
};

// The tables that one stretch of the results gives, a table for each run.
struct Piece {
  std::vector<FilledTable> tables;
  // A repeat may have been stored before what it repeats, by another run, so these are left for the end.
  struct Repeat {
    int64_t number, id;
    size_t run;

    auto operator<=>(const Repeat&) const = default;
  };
  std::vector<Repeat> repeats;
};

[[noreturn]] void lost_results(const Database& database, const RunRecord& record) {
  database.damaged("the run '" + record.info.name + "' has lost some of its results");
}

Ids union_of(std::span<const Wanted> runs) {
  Ids all;
  for (const Wanted& run : runs) {
    Ids more;
    more.reserve(all.size() + run.ids.size());
    std::ranges::set_union(all, run.ids, std::back_inserter(more));
    all = std::move(more);
  }
  return all;
}

void make_room(FilledTable& filled, const RunInfo& info, size_t pipelines) {
  filled.results.reserve(pipelines);
  filled.table.pipelines.reserve(pipelines);
  // Room that is never written costs no memory.
  filled.table.shaders.reserve(info.shader_count);
}

// Reads each of `ids` once, into the table of every run that has it. A table has room for the later pieces too.
Piece read_piece(Database& database, std::span<const Wanted> runs, std::span<const int64_t> ids) {
  Piece piece{.tables = std::vector<FilledTable>(runs.size())};
  if (ids.empty()) return piece;
  std::vector<std::span<const int64_t>> unread;
  for (size_t run = 0; run < runs.size(); ++run) {
    unread.emplace_back(std::ranges::lower_bound(runs[run].ids, ids.front()), runs[run].ids.end());
    make_room(piece.tables[run], runs[run].record->info, unread.back().size());
  }
  TableFiller filler(database, piece.tables);
  std::vector<size_t> takers;
  RowScan scan(database, ResultRow::columns, "result WHERE id BETWEEN ? AND ?", [&](const RowValues& values) {
    const ResultRow row(values);
    takers.clear();
    for (size_t run = 0; run < runs.size(); ++run) {
      if (unread[run].empty() || unread[run].front() != row.id) continue;
      unread[run] = unread[run].subspan(1);
      if (row.repeat() == 0) {
        takers.push_back(run);
      } else {
        piece.repeats.push_back({row.repeat(), row.id, run});
      }
    }
    if (!takers.empty()) filler.add(row, takers);
  });
  for (size_t first = 0, last = 0; first < ids.size(); first = ++last) {
    while (last + 1 < ids.size() && ids[last + 1] - ids[last] <= longest_gap + 1) ++last;
    scan.run(ids[first], ids[last]);
  }
  return piece;
}

// Another connection sees the file at a later moment. Results never change, so that does no harm while the runs are
// still there. If one is gone, it gives nothing.
std::optional<Piece> read_piece_apart(const Path& path, std::span<const Wanted> runs, std::span<const int64_t> ids) {
  Database database(path, false);
  const Transaction snapshot(database, Transaction::Kind::Read);
  for (const Wanted& run : runs) {
    const std::optional<RunRecord> now = find_run_record(database, run.record->info.name);
    if (!now || !now->info.finished || now->id != run.record->id) return std::nullopt;
  }
  return read_piece(database, runs, ids);
}

void add_repeats(Database& database, Piece& piece) {
  if (piece.repeats.empty()) return;
  std::ranges::sort(piece.repeats);
  TableFiller filler(database, piece.tables);
  Statement row(database, fmt::format("SELECT {} FROM result WHERE id = ?", ResultRow::columns));
  for (const Piece::Repeat& repeat : piece.repeats) {
    if (row.with(repeat.id).next()) filler.add(ResultRow(row), {&repeat.run, 1});
  }
}

std::vector<FilledTable> read_tables(Database& database, std::span<const Wanted> runs) {
  const Ids all = union_of(runs);
  const bool is_committed = std::ranges::all_of(runs, [](const Wanted& run) { return run.record->info.finished; });
  const size_t threads = is_committed ? std::clamp<size_t>(std::thread::hardware_concurrency(), 2, most_threads) : 1;
  const size_t count = std::clamp<size_t>(all.size() / least_for_a_thread, 1, threads);
  const auto stretch = [&](size_t index) {
    return std::span(all).first(all.size() * (index + 1) / count).subspan(all.size() * index / count);
  };
  std::vector<std::future<std::optional<Piece>>> others;
  for (size_t index = 1; index < count; ++index)
    others.push_back(std::async(std::launch::async, read_piece_apart, database.path(), runs, stretch(index)));

  Piece whole = read_piece(database, runs, stretch(0));
  for (size_t index = 1; index < count; ++index) {
    std::optional<Piece> piece = others[index - 1].get();
    if (!piece) piece = read_piece(database, runs, stretch(index));
    for (size_t run = 0; run < runs.size(); ++run) whole.tables[run].append(piece->tables[run]);
    whole.repeats.insert(whole.repeats.end(), piece->repeats.begin(), piece->repeats.end());
  }
  add_repeats(database, whole);
  for (size_t run = 0; run < runs.size(); ++run) {
    if (whole.tables[run].results.size() != runs[run].ids.size()) lost_results(database, *runs[run].record);
  }
  return std::move(whole.tables);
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
  std::vector<Wanted> runs;
  for (const RunRecord& record : records) {
    runs.push_back({&record, read_results(database, record.id)});
    if (runs.back().ids.size() != record.info.pipeline_count) lost_results(database, record);
  }
  std::vector<FilledTable> filled = read_tables(database, runs);
  std::vector<RunTable> tables;
  for (size_t run = 0; run < runs.size(); ++run) {
    filled[run].table.info = records[run].info;
    filled[run].order_columns(records[run].statistics);
    if (with_durations) add_durations(filled[run], read_members(database, records[run].id));
    tables.push_back(std::move(filled[run].table));
  }
  return tables;
}

std::pair<RunTable, RunTable> load_run_difference(Database& database, const RunRecord& one, const RunRecord& other) {
  const Ids of_one = read_results(database, one.id);
  const Ids of_other = read_results(database, other.id);
  std::array<Wanted, 2> runs = {{{&one}, {&other}}};
  std::ranges::set_difference(of_one, of_other, std::back_inserter(runs[0].ids));
  std::ranges::set_difference(of_other, of_one, std::back_inserter(runs[1].ids));
  std::vector<FilledTable> filled = read_tables(database, runs);
  return {std::move(filled[0].table), std::move(filled[1].table)};
}

}  // namespace fossilstat
