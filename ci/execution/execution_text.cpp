#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "ci/execution/execution.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

std::string indented_detail(std::string_view detail) {
  std::string text;
  for (const std::string_view line : split(detail, '\n')) {
    if (!line.empty()) text += fmt::format("    {}\n", printable(line));
  }
  return text;
}

const char* json_name_of(Finding finding) {
  return std::array{"same", "close", "differs", "unsafe", "no_verdict"}.at(static_cast<size_t>(finding));
}

}  // namespace

std::string execution_text(const Execution& execution, size_t limit) {
  std::string text = printable(execution_headline(execution)) + "\n";
  if (const std::string caveat = execution_caveat(execution); !caveat.empty()) text += caveat + "\n";
  if (execution.unpaired != 0)
    text += fmt::format("Not executed: {} that only one run has.\n", counted(execution.unpaired, "shader"));
  const size_t shown = std::min(execution.alarms.size(), limit);
  for (const Alarm& alarm : std::span(execution.alarms).first(shown))
    text += fmt::format("\n{}\n{}", printable(alarm_headline(alarm)), indented_detail(alarm.verdict.detail));
  if (shown < execution.alarms.size()) {
    text += fmt::format("\nThere are {} alarms in all; 'fossilstat execute' lists the rest with --limit or --json.\n",
                        execution.alarms.size());
  }
  if (!execution.reasons.empty()) text += "\n";
  for (const NoVerdictReason& reason : execution.reasons)
    text += printable(reason_line(reason)) + "\n" + (reason.detail.empty() ? "" : indented_detail(reason.detail));
  return text;
}

std::string execution_json(const Execution& result) {
  using Json = nlohmann::ordered_json;
  Json counts, alarms = Json::array(), reasons = Json::array();
  for (const Finding finding : all_findings) counts[json_name_of(finding)] = result.count(finding);
  for (const auto& [shader, verdict] : result.alarms) {
    alarms.push_back({{"shader", shader},
                      {"verdict", json_name_of(verdict.finding)},
                      {"reason", verdict.reason},
                      {"detail", verdict.detail}});
  }
  for (const auto& [text, shaders, example, detail] : result.reasons)
    reasons.push_back({{"reason", text}, {"shaders", shaders}, {"example", example}, {"detail", detail}});
  const Json json = {{"changed", result.changed()},
                     {"counts", counts},
                     {"changed_instructions", result.changed_instructions},
                     {"changed_instructions_that_ran", result.changed_that_ran},
                     {"only_in_one_run", result.unpaired},
                     {"alarms", alarms},
                     {"no_verdict", reasons}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace fossilstat::ci
