#include "db/results/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "core/compiler_table.h"
#include "core/error.h"
#include "db/results/code_hashes.h"
#include "db/results/members.h"
#include "db/results/table_filler.h"

namespace fossilstat {
namespace {

// Several threads read at once, each on a connection of its own and with RowScan. On one, a report takes 1.7 times as
// long. The results are read in stretches, whose tables stay in the processor's cache until they are added to the
// whole.
constexpr int64_t stretch_length = 4096;
constexpr size_t most_threads = 4;
// Stepping over a few rows is quicker than looking for the next.
constexpr int64_t longest_gap = 4;

using Ranges = std::vector<MemberRange>;  // rising

// What is to be read of one run.
struct Wanted {
  const RunRecord* record;
  Ranges ranges;
  size_t count = 0;
};

// Intervals of ids, to be scanned one after the other.
using Stretch = std::vector<std::pair<int64_t, int64_t>>;

// What some of the results give.
struct Piece {
  std::vector<FilledTable> tables;  // by run
  // A repeat may have been stored before what it repeats, by another run, so these are left for the end.
  struct Repeat {
    int64_t number, id;
    size_t run;

    auto operator<=>(const Repeat&) const = default;
  };
  std::vector<Repeat> repeats;
};

// Covers each wanted result once.
std::vector<Stretch> plan_stretches(std::span<const Wanted> runs) {
  Ranges all;
  for (const Wanted& run : runs) all.insert(all.end(), run.ranges.begin(), run.ranges.end());
  std::ranges::sort(all, {}, &MemberRange::first);
  std::vector<Stretch> stretches;
  int64_t covered = 0, room = 0;
  for (const MemberRange& range : all) {
    while (covered < range.last) {
      const bool goes_on = room > 0 && range.first - covered <= longest_gap + 1;
      const int64_t first = goes_on ? covered + 1 : std::max(covered + 1, range.first);
      if (room == 0) {
        stretches.emplace_back();
        room = stretch_length;
      }
      covered = std::min(range.last, first + room - 1);
      room -= covered - first + 1;
      if (!goes_on) stretches.back().emplace_back(first, first);
      stretches.back().back().second = covered;
    }
  }
  return stretches;
}

// Reads each result once, into the table of every run that has it.
Piece read_piece(Decoding& decoding, std::span<const Wanted> runs, const Stretch& stretch) {
  Piece piece{.tables = std::vector<FilledTable>(runs.size())};
  std::vector<Ranges::const_iterator> ranges;
  for (size_t run = 0; run < runs.size(); ++run) {
    ranges.push_back(std::ranges::lower_bound(runs[run].ranges, stretch.front().first, {}, &MemberRange::last));
    piece.tables[run].reserve(stretch_length, 2 * stretch_length);
  }
  TableFiller filler(decoding, piece.tables);
  std::vector<size_t> takers;
  const auto take = [&](const RowValues& values) {
    const ResultRow row(values);
    takers.clear();
    for (size_t run = 0; run < runs.size(); ++run) {
      while (ranges[run] != runs[run].ranges.end() && ranges[run]->last < row.id) ++ranges[run];
      if (ranges[run] == runs[run].ranges.end() || !ranges[run]->has(row.id)) continue;
      if (row.repeat() == 0) {
        takers.push_back(run);
      } else {
        piece.repeats.push_back({row.repeat(), row.id, run});
      }
    }
    if (!takers.empty()) filler.add(row, takers);
  };
  RowScan scan(decoding.database, ResultRow::columns, "result WHERE id BETWEEN ? AND ?", take);
  for (const auto& [first, last] : stretch) scan.run(first, last);
  return piece;
}

// Hands stretches to any threads that ask, and joins their pieces in order.
class SharedReading {
 public:
  SharedReading(std::span<const Wanted> runs, bool with_ids)
      : runs_(runs), with_ids_(with_ids), stretches_(plan_stretches(runs)), waiting_(stretches_.size()) {
    for (const Wanted& run : runs) whole_.tables.emplace_back().reserve(run.count, run.record->info.shader_count);
  }

  size_t stretch_count() const { return stretches_.size(); }
  Piece& whole() { return whole_; }

  void work(Database& database) {
    Decoding decoding(database);
    for (size_t index = taken_++; index < stretch_count(); index = taken_++)
      join(index, read_piece(decoding, runs_, stretches_[index]));
  }

 private:
  void join(size_t index, Piece piece) {
    if (!with_ids_) {
      for (FilledTable& table : piece.tables) table.results.clear();
    }
    const std::scoped_lock lock(mutex_);
    waiting_[index] = std::move(piece);
    for (; joined_ < stretch_count() && !waiting_[joined_].tables.empty(); ++joined_) {
      const Piece next = std::move(waiting_[joined_]);
      for (size_t run = 0; run < runs_.size(); ++run) whole_.tables[run].append(next.tables[run]);
      whole_.repeats.insert(whole_.repeats.end(), next.repeats.begin(), next.repeats.end());
    }
  }

  const std::span<const Wanted> runs_;
  const bool with_ids_;
  const std::vector<Stretch> stretches_;
  std::atomic<size_t> taken_ = 0;
  std::mutex mutex_;
  std::vector<Piece> waiting_;  // by stretch
  size_t joined_ = 0;
  Piece whole_;
};

void add_repeats(Database& database, Piece& piece) {
  if (piece.repeats.empty()) return;
  std::ranges::sort(piece.repeats);
  Decoding decoding(database);
  TableFiller filler(decoding, piece.tables);
  Statement row(database, fmt::format("SELECT {} FROM result WHERE id = ?", ResultRow::columns));
  for (const Piece::Repeat& repeat : piece.repeats) {
    if (row.with(repeat.id).next()) filler.add(ResultRow(row), {&repeat.run, 1});
  }
}

// A connection for another thread, or none where it would have to wait or would not see the same results. It sees the
// file at a later moment. Results never change, so that does no harm while the runs are still there.
std::optional<Database> second_view(const Database& first, std::span<const Wanted> runs) {
  if (first.resolved_path().empty()) return std::nullopt;  // a private copy
  try {
    Database second(first.resolved_path(), false);
    if (first.has_moved()) return std::nullopt;
    second.never_wait();
    second.execute("BEGIN");
    const auto is_there = [&](const Wanted& run) {
      const std::optional<RunRecord> now = find_run_record(second, run.record->info.name);
      return now && now->info.finished && now->id == run.record->id;
    };
    // The first read opens the write-ahead log by name too.
    if (!std::ranges::all_of(runs, is_there) || first.has_moved()) return std::nullopt;
    return second;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::vector<FilledTable> read_tables(Database& database, std::span<const Wanted> runs, bool with_ids) {
  SharedReading reading(runs, with_ids);
  const size_t threads = std::clamp<size_t>(std::thread::hardware_concurrency(), 2, most_threads);
  // Not handed over by value: where no thread can start, std::async goes on with what it has moved from.
  std::deque<Database> views;
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(threads, reading.stretch_count() / 2)) {
    std::optional<Database> view = second_view(database, runs);
    if (!view) break;
    helpers.push_back(std::async(&SharedReading::work, &reading, std::ref(views.emplace_back(std::move(*view)))));
  }
  reading.work(database);
  for (std::future<void>& helper : helpers) helper.get();

  Piece& whole = reading.whole();
  add_repeats(database, whole);
  for (size_t run = 0; run < runs.size(); ++run) {
    if (whole.tables[run].table.pipelines.size() != runs[run].count)
      database.damaged("the run '" + runs[run].record->info.name + "' has lost some of its results");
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

Wanted wanted_apart(const RunRecord& record, std::span<const int64_t> own, std::span<const int64_t> others) {
  std::vector<int64_t> ids;
  std::ranges::set_difference(own, others, std::back_inserter(ids));
  Wanted run{.record = &record, .count = ids.size()};
  for (const int64_t id : ids) run.ranges.push_back({id, id});
  return run;
}

}  // namespace

std::vector<RunTable> load_runs(Database& database, std::span<const RunRecord> records, bool with_durations) {
  std::vector<Wanted> runs;
  for (const RunRecord& record : records) {
    Wanted& run = runs.emplace_back(Wanted{.record = &record, .count = record.info.pipeline_count});
    for (MemberRanges ranges(database, record.id); const auto range = ranges.next();) {
      if (range->last - range->first >= static_cast<int64_t>(run.count) + MemberRange::hole_bits)
        database.damaged("the run '" + record.info.name + "' has more results than pipelines");
      run.ranges.push_back(*range);
    }
  }
  // An export has durations, and only what the driver reported.
  const auto needs_code_hashes = [&](const RunRecord& record) {
    return !with_durations && record.info.origin == RunOrigin::Replay && holds_programs(record.info);
  };
  std::vector<FilledTable> filled =
      read_tables(database, runs, with_durations || std::ranges::any_of(records, needs_code_hashes));
  std::vector<RunTable> tables;
  for (size_t run = 0; run < runs.size(); ++run) {
    filled[run].table.info = records[run].info;
    filled[run].order_columns(records[run].statistics);
    if (needs_code_hashes(records[run])) add_code_hashes(database, filled[run]);
    if (with_durations) add_durations(filled[run], read_members(database, records[run].id));
    tables.push_back(std::move(filled[run].table));
  }
  return tables;
}

std::pair<RunTable, RunTable> load_run_difference(Database& database, const RunRecord& one, const RunRecord& other) {
  const std::vector<int64_t> of_one = read_results(database, one.id);
  const std::vector<int64_t> of_other = read_results(database, other.id);
  const std::array runs = {wanted_apart(one, of_one, of_other), wanted_apart(other, of_other, of_one)};
  std::vector<FilledTable> filled = read_tables(database, runs, false);
  filled[0].table.info = one.info;
  filled[1].table.info = other.info;
  return {std::move(filled[0].table), std::move(filled[1].table)};
}

}  // namespace fossilstat
