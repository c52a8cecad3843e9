#include "db/results/members.h"

#include <algorithm>

namespace fossilstat {
namespace {

// False when the range cannot grow to `id`.
bool extend(MemberRange& range, int64_t id) {
  const int64_t step = id - range.last;
  if (step != 1 || range.holes != 0) {
    if (step < 1 || id - range.first >= MemberRange::hole_bits) return false;
    range.holes = range.holes << step | ((int64_t{1} << step) - 2);
  }
  range.last = id;
  return true;
}

}  // namespace

// Only one of the two tables has rows for a run.
MemberRanges::MemberRanges(Database& database, int64_t run, int64_t from)
    : rows_(database,
            "SELECT * FROM (SELECT last - span, last, holes FROM member WHERE run = ?1 AND last >= ?2 ORDER BY last) "
            "UNION ALL "
            "SELECT * FROM (SELECT result, result, 0 FROM journal WHERE run = ?1 AND result >= ?2 ORDER BY result)") {
  rows_.with(run, from);
}

std::optional<MemberRange> MemberRanges::next() {
  if (!rows_.next()) return std::nullopt;
  return MemberRange{rows_.integer(0), rows_.integer(1), rows_.integer(2)};
}

std::vector<int64_t> read_results(Database& database, int64_t run) {
  std::vector<int64_t> ids;
  for (MemberRanges ranges(database, run); const auto range = ranges.next();) {
    for (int64_t id = range->first; id <= range->last; ++id) {
      if (range->has(id)) ids.push_back(id);
    }
  }
  return ids;
}

std::vector<Member> read_members(Database& database, int64_t run) {
  std::vector<Member> members;
  Statement packed(database, "SELECT zstd, rounded FROM timing WHERE run = ?");
  if (!packed.with(run).next()) {
    Statement journal(database, "SELECT result, timing FROM journal WHERE run = ? ORDER BY result");
    for (journal.with(run); journal.next();) members.push_back({journal.integer(0), journal.text(1)});
    return members;
  }
  std::vector<std::string> timings = split_timings(packed.bytes(0), static_cast<Precision>(packed.integer(1)));
  const std::vector<int64_t> ids = read_results(database, run);
  if (timings.size() != ids.size()) database.damaged("a run's durations do not match its results");
  for (size_t i = 0; i < ids.size(); ++i) members.push_back({ids[i], std::move(timings[i])});
  return members;
}

bool is_member(Database& database, int64_t run, int64_t result) {
  const std::optional<MemberRange> range = MemberRanges(database, run, result).next();
  return range && range->has(result);
}

void pack_members(Database& database, int64_t run, std::vector<Member> members, Precision precision) {
  std::ranges::sort(members, {}, &Member::result);
  Statement insert(database, "INSERT INTO member (run, last, span, holes) VALUES (?, ?, ?, ?)");
  std::vector<std::string> timings;
  for (size_t i = 0; i < members.size();) {
    MemberRange range{members[i].result, members[i].result};
    do {
      timings.push_back(std::move(members[i++].timing));
    } while (i < members.size() && extend(range, members[i].result));
    insert.run(run, range.last, range.last - range.first, range.holes);
  }
  Statement(database, "INSERT INTO timing (run, zstd, rounded) VALUES (?, ?, ?)")
      .run(run, Blob{join_timings(timings, precision)}, static_cast<int>(precision));
  Statement(database, "DELETE FROM journal WHERE run = ?").run(run);
}

}  // namespace fossilstat
