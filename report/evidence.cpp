#include "report/evidence.h"

#include <bit>
#include <numeric>

#include "core/terminal.h"
#include "core/wire.h"
#include "db/results/evidence_rows.h"

namespace fossilstat {
namespace {

std::string pack_execution(const Execution& execution) {
  WireWriter out;
  for (const uint64_t count : execution.counts) out.number(count);
  out.number(execution.changed_instructions).number(execution.changed_that_ran).number(execution.unpaired);
  out.text(execution.scope).number(execution.alarms.size());
  for (const Alarm& alarm : execution.alarms) out.text(alarm.shader).text(pack_verdict(alarm.verdict));
  for (const NoVerdictReason& reason : execution.reasons)
    out.text(reason.text).number(reason.shaders).text(reason.example).text(reason.detail);
  return out.take();
}

Execution unpack_execution(WireReader in) {
  Execution execution;
  for (uint64_t& count : execution.counts) count = in.number();
  for (uint64_t* number : {&execution.changed_instructions, &execution.changed_that_ran, &execution.unpaired})
    *number = in.number();
  execution.scope = in.text();
  for (uint64_t left = in.number(); left != 0; --left)
    execution.alarms.push_back({std::string(in.text()), unpack_verdict(in.text())});
  while (!in.rest().empty())
    execution.reasons.push_back({std::string(in.text()), in.number(), std::string(in.text()), std::string(in.text())});
  return execution;
}

std::string pack_compile_time(const CompileTime& time) {
  WireWriter out;
  for (const double figure : {time.percent, time.low, time.high}) out.number(std::bit_cast<uint64_t>(figure));
  return out.number(time.pipelines).text(time.scope).take();
}

CompileTime unpack_compile_time(WireReader in) {
  const auto figure = [&] { return std::bit_cast<double>(in.number()); };
  return {figure(), figure(), figure(), in.number(), std::string(in.text())};
}

std::string with_scope(std::string text, const std::string& scope) {
  return scope.empty() ? std::move(text) : fmt::format("{} (only {})", text, scope);
}

}  // namespace

uint64_t Execution::changed() const { return std::reduce(counts.begin(), counts.end()); }

PairEvidence load_evidence(const Comparison& comparison) {
  const RunInfo& before = comparison.runs.before->info;
  const RunInfo& after = comparison.runs.after->info;
  if (before.database.empty() || after.database.empty()) return {};
  const Store store(after.database, Store::Access::Read);
  PairEvidence evidence;
  if (const auto bytes = get_evidence(store, before, after, EvidenceKind::Execution))
    evidence.execution = unpack_execution(WireReader(*bytes));
  if (const auto bytes = get_evidence(store, before, after, EvidenceKind::CompileTime))
    evidence.compile_time = unpack_compile_time(WireReader(*bytes));
  return evidence;
}

void store_evidence(const Comparison& comparison, const PairEvidence& evidence) {
  const RunInfo& before = comparison.runs.before->info;
  const RunInfo& after = comparison.runs.after->info;
  try {
    Store store(after.database, Store::Access::Write);
    if (const auto& execution = evidence.execution)
      put_evidence(store, before, after, EvidenceKind::Execution, execution->scope.empty(), pack_execution(*execution));
    if (const auto& time = evidence.compile_time)
      put_evidence(store, before, after, EvidenceKind::CompileTime, time->scope.empty(), pack_compile_time(*time));
  } catch (const Error& error) {
    print_warning(fmt::format("reports will not show this result: {}", error.what()));
  }
}

std::string execution_headline(const Execution& execution) {
  const auto count = [&](Finding finding) { return with_commas(execution.count(finding)); };
  return with_scope(
      fmt::format("{} changed shader{}: {} same, {} close, {} differ, {} unsafe, {} with no verdict",
                  with_commas(execution.changed()), execution.changed() == 1 ? "" : "s", count(Finding::Same),
                  count(Finding::Close), count(Finding::Differs), count(Finding::Unsafe), count(Finding::NoVerdict)),
      execution.scope);
}

std::string execution_caveat(const Execution& execution) {
  if (execution.count(Finding::NoVerdict) == execution.changed()) return "";
  if (execution.changed_instructions == 0) return "This is evidence, not proof: the code ran on generated inputs.";
  // Rounded down, so that 100% means all.
  const uint64_t thousandths = execution.changed_that_ran * 1000 / execution.changed_instructions;
  return fmt::format("This is evidence, not proof: {}.{}% of the changed instructions ran, on generated inputs.",
                     thousandths / 10, thousandths % 10);
}

std::string alarm_headline(const Alarm& alarm) {
  return fmt::format("{} {}: {}", alarm.shader, alarm.verdict.finding == Finding::Unsafe ? "is unsafe" : "differs",
                     alarm.verdict.reason);
}

std::string reason_line(const NoVerdictReason& reason) {
  return fmt::format("{} with no verdict: {} ({}{})", with_commas(reason.shaders), reason.text,
                     reason.shaders == 1 ? "" : "such as ", reason.example);
}

std::string compile_time_headline(const CompileTime& time) {
  return with_scope(fmt::format("Compile time: {:+.1f}% ({:+.1f}% to {:+.1f}%), {}", time.percent, time.low, time.high,
                                time.verdict()),
                    time.scope);
}

}  // namespace fossilstat
