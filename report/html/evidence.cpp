#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "core/text.h"
#include "report/escape.h"
#include "report/html/parts.h"

namespace fossilstat::rendering {
namespace {

std::span<const Alarm> alarms_on_page(const PairEvidence& evidence, size_t most = 1000) {
  if (!evidence.execution) return {};
  const std::vector<Alarm>& alarms = evidence.execution->alarms;
  return std::span(alarms).first(std::min(alarms.size(), most));
}

PageData execution_data(const PairEvidence& evidence) {
  constexpr size_t most_listed = 5;
  const Execution& execution = *evidence.execution;
  PageData data = {{"tone", !execution.alarms.empty()    ? "failed"
                            : execution.judged_nothing() ? "unjudged"
                                                         : "passed"},
                   {"text", execution_headline(execution)},
                   {"caveat", execution_caveat(execution)},
                   {"has_alarms", !execution.alarms.empty()},
                   {"has_reasons", !execution.reasons.empty()}};
  for (const Alarm& alarm : alarms_on_page(evidence, most_listed)) {
    data["alarms"].push_back(
        {{"text", alarm_headline(alarm)}, {"address", "#shaders?only=flagged&shader=" + url_part(alarm.shader)}});
  }
  for (const NoVerdictReason& reason : execution.reasons) {
    if (data["reasons"].size() < 4 * most_listed) data["reasons"] += reason_line(reason);
  }
  return data;
}

}  // namespace

PageData evidence_data(const PairEvidence& evidence) {
  PageData data;
  if (evidence.execution) data["execution"] = execution_data(evidence);
  if (evidence.compile_time) {
    data["time"] = {{"text", compile_time_headline(*evidence.compile_time)},
                    {"pipelines", counted_with_commas(evidence.compile_time->pipelines, "pipeline")}};
  }
  return data;
}

ShaderList flagged_shaders(const Comparison& comparison, const PairEvidence& evidence) {
  const std::span<const Alarm> alarms = alarms_on_page(evidence);
  if (alarms.empty()) return {};
  std::unordered_map<std::string, size_t> places;
  for (size_t i = 0; i < alarms.size(); ++i) places.emplace(alarms[i].shader, i);
  ShaderList shaders(alarms.size());
  for (const Shader& shader : comparison.shaders) {
    if (const auto found = places.find(comparison.name(shader)); found != places.end())
      shaders[found->second] = &shader;
  }
  std::erase(shaders, nullptr);
  return shaders;
}

std::string alarms_json(const PairEvidence& evidence) {
  std::vector<std::string> entries;
  for (const auto& [shader, verdict] : alarms_on_page(evidence)) {
    entries.push_back(fmt::format(R"([{},{{"finding":"{}","reason":{},"detail":{}}}])", json_string(shader),
                                  name_of(verdict.finding), json_string(verdict.reason), json_string(verdict.detail)));
  }
  return '[' + join(entries, ",") + ']';
}

}  // namespace fossilstat::rendering
