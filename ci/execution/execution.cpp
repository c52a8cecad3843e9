#include "ci/execution/execution.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "ci/execution/stand_ins.h"
#include "ci/gate/checks.h"
#include "core/error.h"
#include "replay/execute/code_pair.h"
#include "report/render/text.h"

namespace fossilstat::ci {
namespace {

std::vector<const Shader*> shaders_to_execute(const Comparison& comparison, std::span<const Shader* const> named) {
  std::vector<const Shader*> shaders(named.begin(), named.end());
  if (named.empty()) {
    // With no choice of statistics, new code makes a shader affected.
    for (const Shader& shader : comparison.shaders) {
      if (shader.affected) shaders.push_back(&shader);
    }
  }
  std::erase_if(shaders, [&](const Shader* shader) { return !has_new_code(comparison, *shader); });
  return shaders;
}

// Verdicts come in any order, and the result must not depend on it.
class VerdictTally {
 public:
  void add(size_t place, const CodeVerdict& verdict) {
    ++execution_.counts[static_cast<size_t>(verdict.finding)];
    if (verdict.finding == Finding::NoVerdict) {
      Unjudged& unjudged = reasons_[verdict.reason];
      ++unjudged.shaders;
      if (place < unjudged.first) unjudged.detail = verdict.detail;
      unjudged.first = std::min(unjudged.first, place);
      return;
    }
    execution_.changed_instructions += verdict.changed_instructions;
    execution_.changed_that_ran += verdict.changed_that_ran;
    if (is_alarm(verdict.finding)) alarms_.emplace(std::pair(verdict.changed_instructions, place), verdict);
  }

  Execution finish(const std::function<std::string(size_t place)>& name) && {
    for (auto& [rank, verdict] : alarms_) execution_.alarms.push_back({name(rank.second), std::move(verdict)});
    for (const auto& [text, unjudged] : reasons_)
      execution_.reasons.push_back({text, unjudged.shaders, name(unjudged.first), unjudged.detail});
    std::ranges::stable_sort(execution_.reasons, std::greater(), &NoVerdictReason::shaders);
    return std::move(execution_);
  }

 private:
  struct Unjudged {
    uint64_t shaders = 0;
    size_t first = SIZE_MAX;
    std::string detail;
  };

  Execution execution_;
  std::map<std::pair<uint32_t, size_t>, CodeVerdict> alarms_;
  std::map<std::string, Unjudged> reasons_;
};

std::string execution_scope(const Comparison& comparison, std::span<const Shader* const> named) {
  if (named.empty()) return rendering::selection_text(comparison.selection);
  const std::string name = comparison.name(*named[0]);
  return named.size() == 1 ? name : name.substr(0, name.rfind('/'));
}

}  // namespace

bool has_new_code(const Comparison& comparison, const Shader& shader) {
  if (shader.row.before == absent_row || shader.row.after == absent_row) return false;
  // The same code may no longer fit in what it is given.
  for (const Compared& statistic : comparison.paired) {
    const StatisticInfo& info = statistic.info;
    const std::optional<Change> change = statistic.change(shader);
    if (change && change->after < change->before &&
        (info.name == "VGPRs" || info.name == "LDS" || info.name == "Scratch"))
      return true;
  }
  for (const Compared& statistic : comparison.paired) {
    if (statistic.info.direction != Direction::Hash) continue;
    if (const std::optional<Change> change = statistic.change(shader)) return change->changed();
  }
  return shader.affected;
}

ExecutionResult execute_changes(const Comparison& comparison, const ExecutionOptions& options,
                                std::span<const Shader* const> named) {
  const auto& [before, after] = comparison.runs;
  for (const Side side : both_sides) expect_executable(comparison.runs[side]->info);
  if (comparison.shaders.empty())
    throw Error("no shader compiled in both {} and {}, so there is nothing to execute", before->info.name,
                after->info.name);
  const std::vector<const Shader*> shaders = shaders_to_execute(comparison, named);
  std::vector<size_t> sources(shaders.size());
  std::iota(sources.begin(), sources.end(), 0);
  // The builtin compiler keeps constants and the order of varyings beside the code, where the hash does not see them.
  if (kinship_of(before->info, after->info) != Kinship::NotDrivers) sources = stand_ins(comparison, shaders);
  std::vector<RowsToExecute> rows;
  std::vector<std::vector<size_t>> takers;  // of each one's verdict
  std::vector<size_t> row_of(shaders.size());
  for (size_t place = 0; place < shaders.size(); ++place) {
    if (sources[place] == place) {
      row_of[place] = rows.size();
      rows.push_back({shaders[place]->row.before, shaders[place]->row.after});
      takers.emplace_back();
    }
    takers[row_of[sources[place]]].push_back(place);
  }

  VerdictTally tally;
  const ExecutionEffort effort =
      execute_shaders(*before, *after, rows, options, [&](size_t row, const CodeVerdict& verdict) {
        for (const size_t place : takers[row]) tally.add(place, verdict);
      });
  ExecutionResult result{std::move(tally).finish([&](size_t place) { return comparison.name(*shaders[place]); }),
                         effort};
  result.scope = execution_scope(comparison, named);
  if (named.empty()) result.unpaired = comparison.only_in.before.size() + comparison.only_in.after.size();
  if (options.writes) store_evidence(comparison, {.execution = result});
  return result;
}

Check check_execution(const Execution& execution, const Policy& policy) {
  std::vector<Offender> offenders;
  for (const Alarm& alarm : execution.alarms) {
    const auto accepted = std::ranges::find_if(policy.acceptances, [&](const Acceptance& each) {
      return each.kind == Acceptance::Kind::Execution && each.covers(alarm.shader);
    });
    offenders.push_back({alarm_headline(alarm), accepted == policy.acceptances.end() ? nullptr : &*accepted});
  }
  Check check =
      count_offenders({"code", "execute", Check::Result::Passed, execution_headline(execution)}, offenders, 0);
  if (execution.judged_nothing()) {
    check.result = Check::Result::Failed;
    check.details.emplace_back("not one changed shader has a verdict");
  } else if (check.result == Check::Result::Passed && !execution.reasons.empty()) {
    check.result = Check::Result::Warned;
  }
  constexpr size_t most_reasons = 5;
  for (size_t i = 0; i < std::min(execution.reasons.size(), most_reasons); ++i)
    check.details.push_back(reason_line(execution.reasons[i]));
  if (std::string caveat = execution_caveat(execution); !caveat.empty()) check.details.push_back(std::move(caveat));
  return check;
}

}  // namespace fossilstat::ci
