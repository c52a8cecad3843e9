#pragma once

#include <optional>
#include <string>
#include <vector>

namespace fossilstat {

class Database;

// A check that did not simply pass.
struct GateReason {
  std::string result;  // "failed", "accepted" or "warning"
  std::string check;
  std::string message;
  std::vector<std::string> details;
};

// Why the gate judged a run as it did. It is kept with the run, as the policy and the baseline may change or go.
struct GateRecord {
  bool passed = false;
  std::string baseline;
  std::vector<GateReason> reasons;  // the gravest first
};

void store_gate_record(Database& database, const std::string& run, const GateRecord& record);
std::optional<GateRecord> find_gate_record(Database& database, const std::string& run);

}  // namespace fossilstat
