#include "db/results/import.h"

#include <algorithm>
#include <tuple>

#include "db/results/result_rows.h"

namespace fossilstat {
namespace {

struct EncodedPipeline {
  PipelineRow row;
  std::string shaders;
  std::string timing;
};

// Columns are quick to read only in the order of their rows.
std::vector<EncodedPipeline> encode_pipelines(const RunTable& table, ResultRows& rows) {
  std::vector<EncodedPipeline> encoded;
  encoded.reserve(table.pipelines.size());
  for (size_t i = 0; i < table.pipelines.size(); ++i) {
    const Outcome outcome = table.outcome(i);
    encoded.push_back({table.pipelines[i], rows.encode(outcome.shaders), pack_timing(outcome)});
  }
  return encoded;
}

// By the index's order, which makes a large import a matter of appending.
std::vector<uint32_t> pipelines_by_key(const RunTable& table) {
  std::vector<std::tuple<uint32_t, int64_t, uint32_t>> keys;
  keys.reserve(table.pipelines.size());
  for (const PipelineRow& row : table.pipelines) keys.emplace_back(row.archive, row.hash, keys.size());
  std::ranges::sort(keys);
  std::vector<uint32_t> order;
  order.reserve(keys.size());
  for (const auto& key : keys) order.push_back(std::get<2>(key));
  return order;
}

}  // namespace

std::vector<Member> put_table(Database& database, const RunTable& table) {
  ResultRows rows(database);
  std::vector<EncodedPipeline> encoded = encode_pipelines(table, rows);
  std::vector<Member> members;
  members.reserve(encoded.size());
  const PipelineRow* previous = nullptr;
  uint32_t repeat = 0;
  StoredPipeline pipeline;
  for (const uint32_t index : pipelines_by_key(table)) {
    auto& [row, shaders, timing] = encoded[index];
    repeat = previous != nullptr && previous->archive == row.archive && previous->hash == row.hash ? repeat + 1 : 0;
    previous = &row;
    pipeline.key.archive = table.archives[row.archive];
    pipeline.key.hash = row.hash;
    pipeline.type = row.type;
    pipeline.outcome.status = row.status;
    pipeline.outcome.reason = row.status == Status::Compiled ? "" : table.reasons[row.reason];
    members.push_back({rows.put_encoded(pipeline, shaders, repeat), std::move(timing)});
  }
  return members;
}

}  // namespace fossilstat
