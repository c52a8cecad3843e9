#include "replay/replay.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "compiler/start.h"
#include "core/compiler_table.h"
#include "core/identity.h"
#include "core/interrupt.h"
#include "core/secrets.h"
#include "core/terminal.h"
#include "core/text.h"
#include "replay/again.h"
#include "replay/kept.h"
#include "replay/machine.h"

namespace fossilstat {
namespace {

using Clock = std::chrono::steady_clock;

// To whoever reads a report or repeats the run, an exported ACO_DEBUG is a setting like one given with --env.
Environment variables_that_matter(const CompilerSettings& settings, const Facts& facts) {
  Environment all = settings.environment;
  all.merge(current_environment());
  const auto is_stored_anyway = [&](const std::string& value) {
    return std::ranges::any_of(facts, [&](const auto& fact) { return fact.second.find(value) != std::string::npos; });
  };
  Environment kept;
  for (const auto& [name, value] : all) {
    const auto seen = facts.find((is_location_variable(name) ? observed::where : observed::variable) + name);
    const std::string stored = seen != facts.end() ? seen->second : observed::unset;
    const bool is_given = settings.environment.contains(name);
    if (name.starts_with("LD_") && !is_given) continue;
    // Anything may reach the compiler through a wrapper script.
    const bool may_reach = seen != facts.end() || is_session_variable(name) || !settings.worker.empty();
    if (stored == hidden_value(name, value)) {
      kept[name] = "(hidden)";
    } else if (stored == value || (is_given && may_reach && (is_harmless(name, value) || is_stored_anyway(value)))) {
      kept[name] = value;
    }
  }
  return kept;
}

RunInfo compiler_part(const CompilerSettings& settings, const CompilerInfo& compiler) {
  RunInfo info{.settings = settings, .compiler = compiler, .identity = identity_of(compiler)};
  info.settings.environment = variables_that_matter(settings, compiler.facts);
  return info;
}

RunInfo run_info_for(const ReplayRequest& request, const Plan& plan, const CompilerInfo& compiler) {
  RunInfo info = compiler_part(request.settings, compiler);
  info.name = request.name;
  info.tags = request.tags;
  info.corpus_digest = plan.corpus_digest;
  info.problems = plan.problems;
  info.shard = request.shard;
  info.partial = plan.partial;
  for (const Path& path : request.corpus) info.corpus.push_back(std::filesystem::absolute(path));
  return info;
}

// Records what is known without compiling, and returns the rest.
std::vector<size_t> sort_out(const Plan& plan, RunWriter& writer, ReplaySummary& summary) {
  std::vector<size_t> missing;
  for (size_t i = 0; i < plan.pipelines.size(); ++i) {
    if (plan.sources[i].damage != 0) {
      writer.record(i, {Status::Damaged, plan.damage[plan.sources[i].damage]});
    } else if (writer.has(i)) {
      ++summary.reused;
    } else {
      missing.push_back(i);
    }
  }
  return missing;
}

// What the batch gives the writer is stored as it comes.
uint64_t compile_into(RunWriter& writer, Launcher& launcher, Plan& plan, const ReplayRequest& request, Batch batch) {
  // The most that a SIGKILL can lose.
  constexpr auto flush_interval = std::chrono::milliseconds(500);
  constexpr size_t most_unflushed_bytes = 4 << 20;
  batch.past_durations = writer.past_durations();
  batch.on_outcome = [&writer, take = std::move(batch.on_outcome)](size_t pipeline, Outcome outcome) {
    take(pipeline, std::move(outcome));
    if (writer.unflushed_bytes() > most_unflushed_bytes) writer.flush();
  };
  batch.on_tick = [&writer, flush_interval, last_flush = Clock::now()]() mutable {
    if (Clock::now() - last_flush < flush_interval) return;
    writer.flush();
    last_flush = Clock::now();
  };
  try {
    return compile_batch(launcher, plan, request, std::move(batch));
  } catch (const Error&) {
    writer.flush();
    throw;
  }
}

struct Stopped : std::exception {};

void compile_missing(Launcher& launcher, Plan& plan, const ReplayRequest& request, RunWriter& writer,
                     ReplaySummary& summary) {
  Batch batch{.pipelines = sort_out(plan, writer, summary)};
  if (batch.pipelines.empty()) return;
  batch.on_outcome = [&](size_t pipeline, Outcome outcome) {
    if (launcher.take_news()) writer.revise(compiler_part(request.settings, launcher.compiler()));
    summary.stopped = request.watcher != nullptr && !request.watcher->goes_on_after(plan.key(pipeline), outcome);
    writer.record(pipeline, std::move(outcome));
    ++summary.compiled_now;
    if (summary.stopped) throw Stopped();
  };
  try {
    summary.compiled_now = compile_into(writer, launcher, plan, request, std::move(batch));
  } catch (const Stopped&) {
    writer.end_here();
  }
}

// Other workers make it, so that nothing they do, a crash included, can touch a result.
void add_assembly(Launcher& measuring, Plan& plan, const ReplayRequest& request, RunWriter& writer) {
  Batch batch{.pipelines = writer.lacking_listings()};
  if (batch.pipelines.empty()) return;
  Launcher listing = measuring.with_detail(Detail::Assembly);
  std::map<size_t, std::string> problems;
  batch.on_outcome = [&](size_t pipeline, Outcome listed) {
    const std::string problem = listing_mismatch(writer.outcome(pipeline), listed, plan.pipelines[pipeline].type);
    if (!problem.empty()) problems[pipeline] = problem;
    if (problem.empty() && has_listings(listed)) writer.add_listings(pipeline, std::move(listed));
  };
  compile_into(writer, listing, plan, request, std::move(batch));
  if (problems.empty()) return;
  const PipelineKey key = plan.key(problems.begin()->first);
  print_warning(fmt::format("no assembly is kept for {}, such as {:016x} in {}: {}",
                            counted(problems.size(), "pipeline"), key.hash, printable(key.archive),
                            printable(problems.begin()->second)));
}

void warn_of_unsteady_facts(const Facts& facts) {
  for (const auto& [fact, value] : facts) {
    if (value != observed::unsteady || !is_dependency(facts, fact)) continue;
    print_warning(fmt::format(
        "the compiler's {} changed during the run, so the results may be mixed and are not reused", printable(fact)));
  }
}

// Another compiler picks another sample, so that nightlies cover the corpus over time.
std::vector<size_t> verification_sample(const Plan& plan, const RunInfo& run, double percent) {
  std::vector<std::pair<Digest, size_t>> shuffled;
  for (size_t i = 0; i < plan.pipelines.size(); ++i) {
    if (plan.sources[i].damage == 0)
      shuffled.emplace_back(Digester().add(run.identity).add(plan.pipelines[i].input).finish(), i);
  }
  std::ranges::sort(shuffled);
  std::vector<size_t> sample(static_cast<size_t>(std::ceil(static_cast<double>(shuffled.size()) * percent / 100)));
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = shuffled[i].second;
  return sample;
}

void verify(const Store& store, Launcher& launcher, Plan& plan, const ReplayRequest& request, ReplaySummary& summary) {
  Batch batch{.pipelines = verification_sample(plan, summary.run, request.verify_percent)};
  summary.verified = batch.pipelines.size();
  batch.on_outcome = [&](size_t pipeline, const Outcome& outcome) {
    const std::optional<StoredPipeline> stored = store.pipeline(request.name, plan.key(pipeline));
    if (!stored || !same_result(stored->outcome, outcome)) summary.unstable.push_back(plan.key(pipeline));
  };
  compile_batch(launcher, plan, request, std::move(batch));
  std::ranges::sort(summary.unstable);
}

}  // namespace

ReplaySummary replay(Store& store, const ReplayRequest& given) {
  const auto start = Clock::now();
  ReplayRequest request = given;
  request.limits = settled(request.limits);
  request.settings.compiler = compiler_for(request.settings).name;

  const bool from_copies = !request.kept_compiler.empty();
  const CompilerSettings started =
      from_copies ? aimed_at_copies(request.settings, request.kept_compiler) : request.settings;
  Launcher launcher({.settings = started, .send_output = request.verbose}, worker_environments(started),
                    request.limits.timeout_seconds);
  Plan plan = make_plan(request, request.limits.jobs);
  if (!plan.pipelines.empty()) launcher.start_spares(std::min<size_t>(request.limits.jobs, plan.pipelines.size()) - 1);
  from_copies ? launcher.take_places(request.kept_compiler) : keep_compiler(launcher, request.settings);
  launcher.take_places(request.places);
  const std::string identity = identity_of(launcher.compiler());
  for (const Facts& earlier : facts_of_build(store, identity)) launcher.recall(earlier, false);
  if (const std::optional<RunInfo> old = store.find(request.name); old && build_of(old->identity) == build_of(identity))
    launcher.recall(old->compiler.facts, true);
  const RunInfo info = run_info_for(request, plan, launcher.compiler());
  if (request.warn_of_corpus) {
    for (const std::string& problem : plan.problems) print_warning(problem);
  }

  // Until now there was nothing to lose, and a signal could end even a read that blocks.
  const InterruptGuard guard;
  ReplaySummary summary{.passed_over = plan.passed_over};
  RunWriter writer(
      store, info, plan.archive_names, plan.pipelines,
      {.use_cache = request.use_cache, .prefer_listings = request.keep_assembly, .replace = request.replace});
  try {
    compile_missing(launcher, plan, request, writer, summary);
    if (request.keep_assembly && !summary.stopped) add_assembly(launcher, plan, request, writer);
  } catch (const Interrupted&) {
    const bool kept = store.get(request.name).finished;
    throw Interrupted("interrupted; the {}run '{}' is unfinished, and the same command resumes it{}",
                      kept ? "new " : "", request.name, kept ? "; until then the name keeps its earlier run" : "");
  }
  summary.run = writer.finish();
  warn_of_unsteady_facts(summary.run.compiler.facts);
  remember_source(summary.run);
  summary.failures = store.failures(request.name);
  if (request.verify_percent > 0 && !summary.stopped) verify(store, launcher, plan, request, summary);
  check_interrupt();

  for (size_t i = 0; i < plan.archives.size(); ++i) {
    if (plan.archives[i]) summary.archive_paths[plan.archive_names[i]] = plan.archives[i]->path();
  }
  summary.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return summary;
}

}  // namespace fossilstat
