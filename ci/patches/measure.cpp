#include "ci/patches/measure.h"

#include <algorithm>

#include "core/error.h"
#include "core/interrupt.h"
#include "core/terminal.h"
#include "core/text.h"
#include "replay/kept.h"
#include "replay/summary.h"
#include "report/render.h"
#include "report/side.h"

namespace fossilstat::ci {
namespace {

std::string progress_line(const ReplaySummary& summary) {
  std::string line =
      fmt::format("{}: {}, {} replayed and {} reused", summary.run.name,
                  counted(summary.run.pipeline_count, item_noun(summary.run)), summary.compiled_now, summary.reused);
  for (const Status status : all_statuses) {
    const uint64_t count = summary.run.count(status);
    if (status != Status::Compiled && count > 0) line += fmt::format("; {} {}", count, name_of(status));
  }
  if (summary.run.printing_count > 0) line += fmt::format("; {} printed something", summary.run.printing_count);
  const std::string faults = describe_faults(summary);
  return faults.empty() ? line : line + "\n" + faults.substr(0, faults.size() - 1);
}

}  // namespace

void stay_with_compiler(ReplayRequest& request, const RunInfo& run) {
  if (request.kept_compiler.empty() && is_kept(run.compiler.facts)) request.kept_compiler = run.compiler.facts;
}

StoppedEarly::StoppedEarly(const ReplaySummary& summary, SharedRun partial)
    : Error("{}Stopped early for these failures; --max-failures 0 replays everything.\n", describe(summary)),
      run(std::move(partial)) {}

std::vector<SharedRun> measure(Store& store, Workload& workload, ReplayRequest request, const std::string& name,
                               std::span<const SharedRun> before) {
  std::vector<SharedRun> runs;
  request.tags.labels = {workload.label};
  request.replace = true;
  for (const std::string& gpu : workload.gpus) {
    check_interrupt();
    request.name = name_for_gpu(name, gpu);
    request.settings.gpu = gpu;
    if (!before.empty()) request.places[before_fact] = before[runs.size()]->info.identity;
    request.warn_of_corpus = workload.request.warn_of_corpus;
    std::optional<Watch> watch;
    if (!before.empty())
      request.watcher = &watch.emplace(before[runs.size()], workload.limit, workload.first, workload.catalogue);
    const std::optional<RunInfo> existing = store.find(request.name);
    if (existing && std::ranges::count(existing->tags.labels, workload.label) == 0) {
      throw Error("'{}' needs the name of your run '{}'; remove that run, or use another database", workload.label,
                  request.name);
    }
    const ReplaySummary summary = replay(store, request);
    workload.request.warn_of_corpus = false;
    stay_with_compiler(request, summary.run);
    print_note(progress_line(summary));
    runs.push_back(std::make_shared<RunTable>(store.load(request.name)));
    const RunInfo& loaded = runs.back()->info;
    if (loaded.identity != summary.run.identity || loaded.corpus_digest != summary.run.corpus_digest) {
      throw Error("another command replaced the run '{}' meanwhile", request.name);
    }
    if (summary.stopped) throw StoppedEarly(summary, runs.back());
  }
  return runs;
}

void warn_if_builds_are_alike(const std::vector<RunInfo>& runs) {
  if (std::ranges::adjacent_find(runs, std::not_equal_to(), &RunInfo::identity) != runs.end()) return;
  print_warning(
      "every build gave the very same compiler; if the changes should reach it, check 'icd' or 'worker' in [build]");
}

std::vector<Comparison> compare_each(const Both<std::vector<SharedRun>>& runs, const Catalogue& catalogue) {
  warn_of_idle_rows(runs.after, catalogue);
  std::vector<Comparison> comparisons;
  comparisons.reserve(runs.before.size());
  for (size_t i = 0; i < runs.before.size(); ++i)
    comparisons.push_back(compare(runs.before[i], runs.after[i], catalogue));
  return comparisons;
}

bool print_notes_of(const std::vector<Comparison>& comparisons) {
  bool crashing = false;
  for (const Comparison& comparison : comparisons) {
    std::vector<Note> notes = notes_of(comparison);
    if (comparisons.size() > 1) {
      for (Note& note : notes) note.text = comparison.runs.after->info.compiler.gpu + ": " + note.text;
    }
    print_notes(notes);
    crashing |= comparison.count(Fate::NewlyCrashing) > 0;
  }
  return crashing;
}

}  // namespace fossilstat::ci
