#include "db/results/members.h"

#include <algorithm>

#include "core/compression.h"
#include "core/wire.h"

namespace fossilstat {

std::string pack_timing(const Outcome& outcome) {
  WireWriter writer;
  // The two durations of a pipeline are close, so they mostly differ in their low bits.
  writer.number(outcome.wall_ns).number(outcome.wall_ns ^ outcome.duration_ns);
  for (const ShaderStats& shader : outcome.shaders) writer.number(shader.duration_ns);
  return writer.take();
}

void unpack_timing(std::string_view timing, Outcome& outcome) {
  WireReader reader(timing);
  outcome.wall_ns = reader.number();
  outcome.duration_ns = outcome.wall_ns ^ reader.number();
  for (ShaderStats& shader : outcome.shaders) shader.duration_ns = reader.number();
}

std::vector<Member> read_members(Database& database, int64_t run) {
  std::vector<Member> members;
  Statement packed(database, "SELECT zstd FROM timing WHERE run = ?");
  if (!packed.with(run).next()) {
    Statement journal(database, "SELECT result, timing FROM journal WHERE run = ? ORDER BY result");
    for (journal.with(run); journal.next();) members.push_back({journal.integer(0), journal.text(1)});
    return members;
  }
  const std::string timings = zstd_decompress(packed.bytes(0));
  WireReader reader(timings);
  Statement ranges(database, "SELECT last - span, last FROM member WHERE run = ? ORDER BY last");
  for (ranges.with(run); ranges.next();) {
    for (int64_t id = ranges.integer(0); id <= ranges.integer(1); ++id)
      members.push_back({id, std::string(reader.text())});
  }
  return members;
}

bool is_member(Database& database, int64_t run, int64_t result) {
  Statement query(database,
                  "SELECT coalesce((SELECT last - span <= ?2 FROM member WHERE run = ?1 AND last >= ?2 ORDER BY last "
                  "LIMIT 1), 0) OR EXISTS (SELECT 1 FROM journal WHERE run = ?1 AND result = ?2)");
  return query.first_integer(run, result) == 1;
}

void pack_members(Database& database, int64_t run, std::vector<Member> members) {
  std::ranges::sort(members, {}, &Member::result);
  Statement insert(database, "INSERT INTO member (run, last, span) VALUES (?, ?, ?)");
  WireWriter timings;
  size_t first = 0;
  for (size_t i = 0; i < members.size(); ++i) {
    timings.text(members[i].timing);
    if (i + 1 < members.size() && members[i + 1].result == members[i].result + 1) continue;
    insert.run(run, members[i].result, i - first);
    first = i + 1;
  }
  Statement(database, "INSERT INTO timing (run, zstd) VALUES (?, ?)").run(run, Blob{zstd_compress(timings.take())});
  Statement(database, "DELETE FROM journal WHERE run = ?").run(run);
}

}  // namespace fossilstat
