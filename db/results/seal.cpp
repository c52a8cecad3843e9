#include "db/results/seal.h"

#include <bit>

#include "core/digest.h"
#include "core/remarks.h"
#include "db/results/load.h"

namespace fossilstat {
namespace {

// A sum of digests, so that order does not count.
std::string shader_set_digest(const RunTable& table) {
  std::vector<uint64_t> archives(table.archives.size());
  std::vector<uint64_t> executables(table.executables.size());
  for (size_t i = 0; i < archives.size(); ++i) archives[i] = digest_of(table.archives[i]).low;
  for (size_t i = 0; i < executables.size(); ++i) executables[i] = digest_of(table.executables[i]).low;
  Digest sum;
  for (const ShaderRow& shader : table.shaders) {
    const PipelineRow& pipeline = table.pipelines[shader.pipeline];
    const std::array name = {archives[pipeline.archive], pipeline.hash, executables[shader.executable]};
    const Digest digest = digest_of({reinterpret_cast<const char*>(name.data()), sizeof name});
    sum = {sum.high + digest.high, sum.low + digest.low};
  }
  return sum.hex();
}

double seconds_of(const std::vector<Member>& members) {
  uint64_t nanoseconds = 0;
  Outcome timing;
  for (const Member& member : members) {
    unpack_timing(member.timing, timing);
    nanoseconds += timing.wall_ns;
  }
  return static_cast<double>(nanoseconds) * 1e-9;
}

long double cell_number(ValueType type, uint64_t bits) {
  if (type == ValueType::Real) return std::bit_cast<double>(bits);
  return type == ValueType::Signed ? static_cast<long double>(static_cast<int64_t>(bits))
                                   : static_cast<long double>(bits);
}

void store_totals(Database& database, int64_t run, const RunTable& table) {
  Statement insert(database, "INSERT INTO total (run, position, statistic, sum, shaders) VALUES (?, ?, ?, ?, ?)");
  for (size_t position = 0; position < table.columns.size(); ++position) {
    const Column& column = table.columns[position];
    if (column.type() == ValueType::Text) continue;
    long double sum = 0;
    uint64_t shaders = 0;
    for (size_t row = 0; row < table.shaders.size(); ++row) {
      if (!column.has(row)) continue;
      sum += cell_number(column.type(), column.bits(row));
      ++shaders;
    }
    insert.run(run, position, column.name(), static_cast<double>(sum), shaders);
  }
}

// From the stored output, so that a run that reuses or merges results has the same.
void count_remarks(Database& database, RunRecord& record) {
  Statement rows(database,
                 "SELECT name, hash, detail FROM member CROSS JOIN result ON " + std::string(MemberRange::has_result) +
                     " CROSS JOIN archive ON archive.id = archive WHERE run = ? AND status = 0 AND detail != ''");
  RemarkTally tally;
  record.info.printing_count = 0;
  for (rows.with(record.id); rows.next(); ++record.info.printing_count)
    tally.add(rows.text(0), static_cast<uint64_t>(rows.integer(1)), rows.bytes(2));
  record.info.remarks = tally.remarks();
}

}  // namespace

void seal_run(Database& database, RunRecord& record, std::vector<Member> members, const RunTable* table) {
  RunInfo& info = record.info;
  pack_members(database, record.id, std::move(members), table == nullptr ? Precision::Rounded : Precision::Exact);
  // From the durations as stored, so that a run that reuses or merges them has the same sum.
  if (info.origin == RunOrigin::Replay) info.cpu_seconds = seconds_of(read_members(database, record.id));
  RunTable loaded;
  if (table == nullptr) table = &(loaded = std::move(load_runs(database, {&record, 1}, false).front()));

  info.shader_count = table->shaders.size();
  info.counts = {};
  for (const PipelineRow& pipeline : table->pipelines) ++info.counts.at(static_cast<size_t>(pipeline.status));
  if (info.origin == RunOrigin::Replay) count_remarks(database, record);
  record.shader_set = shader_set_digest(*table);
  store_totals(database, record.id, *table);
}

}  // namespace fossilstat
