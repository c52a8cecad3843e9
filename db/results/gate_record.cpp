#include "db/results/gate_record.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "db/results/sqlite.h"

namespace fossilstat {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GateReason, result, check, message, details)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GateRecord, passed, baseline, reasons)

void store_gate_record(Database& database, const std::string& run, const GateRecord& record) {
  const std::string text = nlohmann::json(record).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  Transaction transaction(database, Transaction::Kind::Write);
  Statement(database, "UPDATE run_record SET info = json_set(info, '$.gate', json(?)) WHERE name = ? AND finished")
      .run(text, run);
  transaction.commit();
}

std::optional<GateRecord> find_gate_record(Database& database, const std::string& run) {
  Statement row(database, "SELECT json_extract(info, '$.gate') FROM run_record WHERE name = ? AND finished");
  if (!row.with(run).next() || row.is_null(0)) return std::nullopt;
  try {
    return nlohmann::json::parse(row.bytes(0)).get<GateRecord>();
  } catch (const nlohmann::json::exception& error) {
    database.damaged(fmt::format("the gate's record of run '{}' is unreadable: {}", run, error.what()));
  }
}

}  // namespace fossilstat
