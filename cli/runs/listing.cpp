#include "cli/runs/listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/identity.h"
#include "core/text.h"
#include "replay/summary.h"

namespace fossilstat::cli {
namespace {

using ListingJson = nlohmann::ordered_json;

std::string listing_json_text(const ListingJson& json) {
  return json.dump(2, ' ', false, ListingJson::error_handler_t::replace) + "\n";
}

std::string state_of(const RunInfo& run) {
  std::vector<std::string> parts = {run.finished ? "finished" : "UNFINISHED"};
  if (run.shard.count > 1) parts.push_back(fmt::format("shard {}/{}", run.shard.index, run.shard.count));
  if (run.partial) parts.emplace_back("partial");
  if (run.passed_gate) parts.emplace_back(*run.passed_gate ? "passed" : "failed the gate");
  return join(parts, ", ");
}

std::string tags_of(const RunInfo& run) {
  std::vector<std::string> parts = {run.tags.branch, run.tags.commit.substr(0, 12)};
  parts.insert(parts.end(), run.tags.labels.begin(), run.tags.labels.end());
  std::erase(parts, "");
  return printable(join(parts, " "));
}

// A driver asks for hundreds of variables that are not set.
Facts facts_to_show(const RunInfo& run) {
  Facts facts = run.compiler.facts;
  std::erase_if(facts, [](const auto& fact) { return fact.second == observed::unset; });
  return facts;
}

std::string aligned_columns(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) text += row[i] + std::string(widths[i] - row[i].size() + 2, ' ');
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

}  // namespace

std::string runs_as_table(std::span<const RunInfo> runs) {
  std::vector<std::vector<std::string>> rows = {
      {"Name", "Date (UTC)", "Compiler", "State", "Shaders", "Pipelines", "Tags"}};
  for (const RunInfo& run : runs) {
    rows.push_back({printable(run.name), format_date(run.tags.date), describe_compiler(run), state_of(run),
                    std::to_string(run.shader_count), describe_counts(run), tags_of(run)});
  }
  return aligned_columns(rows);
}

std::string run_in_full(const RunInfo& run) {
  std::vector<std::vector<std::string>> rows = {
      {"name", run.name},
      {"date", format_date(run.tags.date) + " UTC"},
      {"state", state_of(run)},
      {"compiler", describe_compiler(run)},
      {"device", run.compiler.device},
      {"commit", run.tags.commit},
      {"branch", run.tags.branch},
      {"labels", join(run.tags.labels, ", ")},
      {"pipelines", fmt::format("{}: {}", run.pipeline_count, describe_counts(run))},
      {"shaders", std::to_string(run.shader_count)},
      {"command", run.origin == RunOrigin::Replay ? run_command_line(run) : ""},
      {"identity", run.identity}};
  for (const auto& [fact, value] : facts_to_show(run)) rows.push_back({"", fact + ": " + value});
  for (const std::string& problem : run.problems) rows.push_back({"problem", problem});
  std::erase_if(rows, [](const auto& row) { return row[1].empty(); });
  for (auto& row : rows) row[1] = printable(row[1]);
  return aligned_columns(rows);
}

std::string runs_as_json(std::span<const RunInfo> runs) {
  ListingJson list = ListingJson::array();
  for (const RunInfo& run : runs) {
    ListingJson& item = list.emplace_back();
    item["name"] = run.name;
    item["date"] = format_date(run.tags.date).replace(10, 1, "T") + "Z";
    item["finished"] = run.finished;
    item["passed_gate"] = run.passed_gate ? ListingJson(*run.passed_gate) : ListingJson();
    item["compiler"] = run.compiler.family;
    item["version"] = run.compiler.version;
    item["device"] = run.compiler.device;
    item["gpu"] = run.compiler.gpu;
    item["identity"] = run.identity;
    item["identity_facts"] = facts_to_show(run);
    item["commit"] = run.tags.commit;
    item["branch"] = run.tags.branch;
    item["labels"] = run.tags.labels;
    item["corpus"] = run.corpus;
    item["shard"] = fmt::format("{}/{}", run.shard.index, run.shard.count);
    item["partial"] = run.partial;
    item["pipelines"] = run.pipeline_count;
    item["shaders"] = run.shader_count;
    item["compile_seconds"] = run.cpu_seconds;
    for (const Status status : all_statuses) item["outcomes"][std::string(name_of(status))] = run.count(status);
  }
  return listing_json_text(list);
}

}  // namespace fossilstat::cli
