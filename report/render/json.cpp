#include <algorithm>

#include "core/text.h"
#include "report/escape.h"
#include "report/render/text.h"

// Written as text, since sums can be wider than any number that a JSON library holds.
namespace fossilstat {
namespace rendering {
namespace {

constexpr int json_version = 1;

using JsonTexts = std::vector<std::string>;
using JsonMembers = std::vector<std::pair<std::string_view, std::string>>;

std::string json_object(const JsonMembers& members, std::string_view separator = ", ") {
  std::string out = "{";
  for (const auto& [name, value] : members)
    append(out, "{}{}: {}", out.size() > 1 ? separator : "", json_string(name), value);
  return out + "}";
}

std::string json_array(const JsonTexts& items) {
  return items.empty() ? "[]" : "[\n  " + join(items, ",\n  ") + "\n ]";
}

std::string json_strings(JsonTexts texts) {
  std::ranges::transform(texts, texts.begin(), json_string);
  return json_array(texts);
}

std::string json_count(uint64_t count) { return std::to_string(count); }
std::string json_or_null(std::string_view text) { return text.empty() ? "null" : json_string(text); }

std::string json_change(const Change& change) {
  return fmt::format(R"({{"before": {}, "after": {}}})", change.before.text(), change.after.text());
}

std::string json_word(std::string_view words) {
  std::string word(words);
  std::ranges::replace(word, ' ', '_');
  return word;
}

std::string json_outcomes(const std::array<uint64_t, all_statuses.size()>& counts) {
  JsonTexts members;
  for (const Status status : all_statuses) {
    members.push_back(fmt::format(R"("{}": {})", json_word(name_of(status)), counts[static_cast<size_t>(status)]));
  }
  return "{" + join(members, ", ") + "}";
}

std::string json_run(const Comparison& comparison, Side side) {
  constexpr std::array<std::string_view, 3> origins = {"replay", "csv", "log"};
  const RunInfo& run = comparison.runs[side]->info;
  return json_object({{"name", json_string(run.name)},
                      {"origin", json_string(origins[static_cast<size_t>(run.origin)])},
                      {"family", json_or_null(comparison.family[side])},
                      {"version", json_or_null(run.compiler.version)},
                      {"device", json_or_null(run.compiler.device)},
                      {"gpu", json_or_null(run.compiler.gpu)},
                      {"commit", json_or_null(run.tags.commit)},
                      {"branch", json_or_null(run.tags.branch)},
                      {"shard", json_string(fmt::format("{}/{}", run.shard.index, run.shard.count))},
                      {"partial", run.partial ? "true" : "false"},
                      {"problems", json_count(run.problems.size())},
                      {"shaders", json_count(comparison.runs[side]->shaders.size())},
                      {"pipelines", json_outcomes(run.counts)}});
}

std::string json_statistics(const Comparison& comparison) {
  JsonTexts items;
  for (const Compared& statistic : comparison.statistics) {
    items.push_back(json_object({{"name", json_string(statistic.info.name)},
                                 {"reported_name", json_string(statistic.column.after->name())},
                                 {"better", json_string(statistic.info.direction == Direction::More ? "more" : "less")},
                                 {"total", json_change(statistic.total)},
                                 {"affected", json_change(statistic.affected)},
                                 {"helped", json_count(statistic.helped)},
                                 {"hurt", json_count(statistic.hurt)},
                                 {"helped_delta", statistic.helped_delta.text()},
                                 {"hurt_delta", statistic.hurt_delta.text()}}));
  }
  return json_array(items);
}

std::string json_apps(const Comparison& comparison) {
  JsonTexts items;
  for (const App& app : comparison.apps) {
    if (app.shaders == 0) continue;
    JsonMembers totals;
    for (size_t i = 0; i < app.totals.size(); ++i)
      totals.emplace_back(comparison.statistics[i].info.name, json_change(app.totals[i]));
    items.push_back(json_object({{"name", json_string(app.name)},
                                 {"shaders", json_count(app.shaders)},
                                 {"affected", json_count(app.affected)},
                                 {"totals", json_object(totals)}}));
  }
  return json_array(items);
}

std::string json_pipelines(const Comparison& comparison) {
  const auto outcome = [](std::optional<Status> status) {
    return json_or_null(status ? json_word(name_of(*status)) : "");
  };
  JsonTexts items;
  for (const PipelineChange& pipeline : comparison.pipelines) {
    items.push_back(json_object({{"name", json_string(comparison.name(pipeline))},
                                 {"change", json_string(json_word(name_of(pipeline.fate)))},
                                 {"before", outcome(pipeline.status.before)},
                                 {"after", outcome(pipeline.status.after)},
                                 {"reason", json_or_null(pipeline.reason)}}));
  }
  return json_array(items);
}

std::string json_affected(const Comparison& comparison, size_t limit) {
  JsonTexts items;
  for (const Shader& shader : comparison.shaders) {
    if (!shader.affected || items.size() == limit) continue;
    JsonMembers changes;
    for (const Compared& statistic : comparison.statistics) {
      const Change change = statistic.change(shader).value_or(Change());
      if (change.changed()) changes.emplace_back(statistic.info.name, json_change(change));
    }
    items.push_back(json_object({{"name", json_string(comparison.name(shader))},
                                 {"application", json_string(comparison.app_of(shader).name)},
                                 {"stage", json_string(comparison.stages[shader.stage])},
                                 {"code_only", shader.code_only ? "true" : "false"},
                                 {"changes", json_object(changes)}}));
  }
  return json_array(items);
}

std::string json_unmatched(const Comparison& comparison, Side side, size_t limit) {
  JsonTexts names;
  for (const Shader& shader : comparison.only_in[side]) {
    if (names.size() < limit) names.push_back(comparison.name(shader));
  }
  return json_strings(std::move(names));
}

void add_json_evidence(const PairEvidence& evidence, JsonMembers& report) {
  if (const std::optional<Execution>& execution = evidence.execution) {
    const auto count = [&](Finding finding) { return json_count(execution->count(finding)); };
    report.emplace_back("execution", json_object({{"same", count(Finding::Same)},
                                                  {"close", count(Finding::Close)},
                                                  {"differs", count(Finding::Differs)},
                                                  {"unsafe", count(Finding::Unsafe)},
                                                  {"no_verdict", count(Finding::NoVerdict)},
                                                  {"only", json_or_null(execution->scope)}}));
  }
  if (const std::optional<CompileTime>& time = evidence.compile_time) {
    report.emplace_back("compile_time",
                        json_object({{"change_percent", fmt::format("{:.6f}", time->percent)},
                                     {"interval", fmt::format("[{:.6f}, {:.6f}]", time->low, time->high)},
                                     {"only", json_or_null(time->scope)}}));
  }
}

std::string json_report(const Comparison& comparison, const PairEvidence& evidence, size_t limit) {
  const std::string shaders = json_object({{"compared", json_count(comparison.shaders.size())},
                                           {"affected", json_count(comparison.affected)},
                                           {"code_only", json_count(comparison.code_only)},
                                           {"only_before", json_count(comparison.only_in.before.size())},
                                           {"only_after", json_count(comparison.only_in.after.size())}});
  JsonMembers report = {{"version", json_count(json_version)},
                        {"before", json_run(comparison, Side::Before)},
                        {"after", json_run(comparison, Side::After)},
                        {"warnings", json_strings(comparison.warnings)},
                        {"shaders", shaders},
                        {"statistics", json_statistics(comparison)},
                        {"statistics_only_before", json_strings(comparison.unpaired.before)},
                        {"statistics_only_after", json_strings(comparison.unpaired.after)},
                        {"applications", json_apps(comparison)},
                        {"pipelines", json_pipelines(comparison)},
                        {"never_compiled", json_outcomes(comparison.never_compiled)},
                        {"affected_shaders", json_affected(comparison, limit)},
                        {"only_before", json_unmatched(comparison, Side::Before, limit)},
                        {"only_after", json_unmatched(comparison, Side::After, limit)}};
  add_json_evidence(evidence, report);
  return json_object(report, ",\n ");
}

}  // namespace
}  // namespace rendering

std::string render_json(const Comparison& comparison, const RenderOptions& options) {
  return rendering::json_report(comparison, options.evidence, options.limit.value_or(SIZE_MAX)) + '\n';
}

}  // namespace fossilstat
