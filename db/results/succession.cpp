#include "db/results/succession.h"

#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/results/gate_record.h"

namespace fossilstat {
namespace {

// A run that was only announced holds nothing to protect.
std::optional<RunInfo> find_namesake(Database& database, const std::string& name) {
  std::optional<RunRecord> old = find_run_record(database, name);
  if (!old || (!old->info.finished && old->info.pipeline_count == 0)) return std::nullopt;
  return std::move(old->info);
}

bool names_other_commit(const RunInfo& run, const RunInfo& old) {
  return !run.tags.commit.empty() && run.tags.commit != old.tags.commit;
}

bool have_same_totals(Database& database, const RunRecord& one, const RunRecord& other) {
  Statement unshared(database,
                     "SELECT 1 FROM total WHERE run IN (?, ?) GROUP BY statistic, sum, shaders HAVING count(*) != 2");
  return one.info.counts == other.info.counts && one.shader_set == other.shader_set &&
         !unshared.first_integer(one.id, other.id);
}

void set_aside(Database& database, const RunRecord& old) {
  const std::string dated = old.info.name + "@" + format_date(old.info.tags.date).substr(0, 10);
  std::string name = dated;
  for (int number = 2; find_run_record(database, name); ++number) name = fmt::format("{}.{}", dated, number);
  Statement(database, "UPDATE run_record SET name = ? WHERE id = ?").run(name, old.id);
  print_note(
      fmt::format("the earlier '{}' stays in the history of {} as '{}'", old.info.name, old.info.tags.branch, name));
}

}  // namespace

void continue_namesake(Database& database, RunInfo& run) {
  const std::optional<RunInfo> old = find_namesake(database, run.name);
  if (!old) return;
  std::string difference = describe_difference(*old, run);
  if (difference.empty() && old->shard != run.shard) difference = "the shard differs";
  if (difference.empty() && run.partial && !old->partial) difference = "it is of the whole corpus";
  const bool next_on_branch = !old->tags.branch.empty() && (!run.tags.branch.empty() || names_other_commit(run, *old));
  if (!difference.empty() && !next_on_branch) {
    throw Error("there is already a run named '{}', and {}; choose another name, or add --force to replace it",
                run.name, difference);
  }
  if (run.tags.commit.empty() && difference.empty()) run.tags.commit = old->tags.commit;
  if (run.tags.branch.empty()) run.tags.branch = old->tags.branch;
  if (run.tags.labels.empty()) run.tags.labels = old->tags.labels;
  if (run.tags.date == 0 && is_repeat(*old, run)) run.tags.date = old->tags.date;
}

void check_name_is_free(Database& database, const RunInfo& run) {
  const std::optional<RunInfo> old = find_namesake(database, run.name);
  if (!old) return;
  const bool on_branches = !old->tags.branch.empty() && !run.tags.branch.empty();
  if (on_branches && (names_other_commit(run, *old) || run.tags.date != old->tags.date)) return;
  throw Error("{} already has a run named '{}'; choose another name, or add --force to replace it",
              database.path().native(), run.name);
}

void begin_run(Database& database, RunRecord& record, RunRemoval& removal) {
  if (const auto unfinished = find_unfinished_run_record(database, record.info.name)) removal.remove(unfinished->id);
  insert_run_record(database, record);
}

void take_name(Database& database, RunRecord& record, bool forced, RunRemoval& removal) {
  RunInfo& run = record.info;
  std::optional<GateRecord> gate;
  if (const RunRecord old = get_run_record(database, run.name); old.info.finished) {
    const bool repeat = is_repeat(old.info, run);
    const bool same = repeat && have_same_totals(database, old, record);
    if (same && old.info.passed_gate) {
      run.passed_gate = old.info.passed_gate;
      run.accepted = old.info.accepted;
      gate = find_gate_record(database, run.name);
      store_verdict(database, record.id, *run.passed_gate, run.accepted);
    }
    const bool was_baseline = old.info.passed_gate == true;
    const bool other_night = !repeat && (!forced || names_other_commit(run, old.info));
    if (old.info.is_whole() && !old.info.tags.branch.empty() && !same && (was_baseline || other_night)) {
      set_aside(database, old);
    } else {
      removal.remove(old.id);
    }
  }
  run.finished = true;
  update_run_record(database, record);
  if (gate) store_gate_record(database, run.name, *gate);
}

}  // namespace fossilstat
