#include <algorithm>

#include "core/interrupt.h"
#include "core/text.h"
#include "db/fossil/find.h"
#include "replay/batch.h"
#include "replay/compilers.h"
#include "replay/identity.h"
#include "replay/pool.h"
#include "replay/summary.h"

namespace fossilstat {
namespace {

Plan plan_of_one(const RunInfo& run, const StoredPipeline& stored) {
  const std::vector<Path> corpus(run.corpus.begin(), run.corpus.end());
  const std::vector<ArchiveLocation> locations = find_archives(corpus).archives;
  const auto location = std::ranges::find(locations, stored.key.archive, &ArchiveLocation::name);
  if (location == locations.end()) throw Error("{} is no longer in {}", stored.key.archive, join(run.corpus, ", "));

  Archive archive(location->path);
  const auto found = std::ranges::find(archive.pipelines(), PipelineId{stored.key.hash, stored.type});
  const auto index = static_cast<uint32_t>(found - archive.pipelines().begin());
  if (found == archive.pipelines().end() || archive.resolve(index).digest != stored.input) {
    throw Error("{} has changed since", location->path.native());
  }
  Plan plan{.archive_names = {stored.key.archive},
            .pipelines = {{stored.key.hash, stored.input, 0, stored.type}},
            .sources = {{.index = index}}};
  plan.archives.emplace_back(std::move(archive));
  return plan;
}

// The run's compiler with the variables that it had then, whatever they are now.
Launcher launch_as_then(const RunInfo& run) {
  const Environment then = variables_of(run.compiler);
  CompilerSettings with_variables = run.settings;
  with_variables.environment.insert(then.begin(), then.end());
  std::vector<Environment> environments = worker_environments(with_variables);
  const auto launch = [&](const Environment& unwanted) {
    for (Environment& environment : environments) {
      std::erase_if(environment, [&](const auto& entry) {
        return is_driver_variable(entry.first) || unwanted.contains(entry.first);
      });
      for (const auto& [name, value] : then) environment[name] = value;
    }
    return Launcher({.settings = run.settings, .keep_assembly = true}, environments, ReplayLimits().timeout_seconds);
  };
  Launcher launcher = launch({});
  // Only a worker can tell which of today's other variables reach it.
  if (variables_of(launcher.compiler()) != then) launcher = launch(variables_of(launcher.compiler()));

  RunInfo now = run;
  now.compiler = launcher.compiler();
  now.identity = identity_of(now.compiler);
  if (now.identity != run.identity) throw Error("{}", describe_difference(run, now));
  return launcher;
}

std::vector<std::string> compile_again(const RunInfo& run, const StoredPipeline& stored) {
  const InterruptGuard guard;
  Plan plan = plan_of_one(run, stored);
  Launcher launcher = launch_as_then(run);
  Outcome outcome;
  compile_batch(
      launcher, plan, {.limits = settled({.jobs = 1}), .quiet = true},
      {.pipelines = {0}, .on_outcome = [&](size_t /*pipeline*/, Outcome result) { outcome = std::move(result); }});
  if (!same_result(outcome, stored.outcome)) throw Error("compiling it again gave another result");
  std::vector<std::string> texts;
  texts.reserve(outcome.shaders.size());
  for (ShaderStats& shader : outcome.shaders) texts.push_back(std::move(shader.assembly));
  return texts;
}

}  // namespace

std::vector<std::string> assembly_of(const Store& store, const RunInfo& run, const PipelineKey& key) {
  if (std::vector<std::string> kept = store.assembly(run.name, key); !kept.empty()) return kept;
  if (run.origin != RunOrigin::Replay) {
    throw Error(
        "'{}' came from a file, which has no assembly; replay the captures with 'fossilstat run NAME PATH... "
        "--keep-asm'",
        run.name);
  }
  const std::optional<StoredPipeline> stored = store.pipeline(run.name, key);
  if (!stored) throw Error("the run '{}' has no pipeline {:016x} in {}", run.name, key.hash, key.archive);
  try {
    return compile_again(run, *stored);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    throw Error(
        "the run '{}' kept no assembly, and it cannot be made now: {}\nWith that compiler and corpus in place, run:\n  "
        "{} --keep-asm",
        run.name, error.what(), run_command_line(run));
  }
}

}  // namespace fossilstat
