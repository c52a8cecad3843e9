#include <algorithm>
#include <numeric>

#include "compiler/start.h"
#include "core/identity.h"
#include "core/interrupt.h"
#include "core/secrets.h"
#include "core/text.h"
#include "db/corpus/corpus.h"
#include "replay/batch.h"
#include "replay/machine.h"
#include "replay/summary.h"

namespace fossilstat {
namespace {

Plan plan_of(const RunInfo& run, std::span<const StoredPipeline> pipelines) {
  const std::vector<Path> corpus(run.corpus.begin(), run.corpus.end());
  const std::vector<ArchiveLocation> locations = find_sources(corpus).archives;
  Plan plan;
  for (const StoredPipeline& stored : pipelines) {
    const std::string& name = stored.key.archive;
    const auto location = std::ranges::find(locations, name, &ArchiveLocation::name);
    if (location == locations.end()) throw Error("{} is no longer in {}", name, join(run.corpus, ", "));
    const auto place = static_cast<uint32_t>(std::ranges::find(plan.archive_names, name) - plan.archive_names.begin());
    if (place == plan.archives.size()) {
      plan.archive_names.push_back(name);
      plan.archives.push_back(open_source(*location));
    }
    Source& archive = *plan.archives[place];
    const auto found = std::ranges::find(archive.pipelines(), PipelineId{stored.key.hash, stored.type});
    const auto index = static_cast<uint32_t>(found - archive.pipelines().begin());
    if (found == archive.pipelines().end() || archive.resolve(index).digest != stored.input) {
      throw Error("{} has changed since", location->path.native());
    }
    plan.pipelines.push_back({stored.key.hash, stored.input, place, stored.type});
    plan.sources.push_back({.index = index});
  }
  return plan;
}

void check_same_compiler(const RunInfo& run, const CompilerInfo& compiler) {
  const std::string difference = compiler_difference(run, {.compiler = compiler, .identity = identity_of(compiler)});
  if (!difference.empty()) throw Error("{}", difference);
}

// The run's compiler with the variables that it had then. Those whose values were not stored keep today's.
Launcher launch_as_then(const RunInfo& run) {
  Environment then;
  for (const auto& [fact, value] : run.compiler.facts) {
    const std::string name = fact.substr(fact.find(' ') + 1);
    if (fact.starts_with(observed::variable) || is_location_variable(name)) then[name] = value;
  }
  CompilerSettings settings = run.settings;
  settings.environment.insert(then.begin(), then.end());
  const auto is_known = [](const std::string& value) {
    return !is_hidden(value) && value != observed::unset && value != observed::unsteady;
  };
  std::erase_if(settings.environment, [&](const auto& entry) { return !is_known(entry.second); });
  std::vector<Environment> environments = worker_environments(settings);
  for (Environment& environment : environments) {
    std::erase_if(environment, [&](const auto& entry) {
      return then.contains(entry.first) ? then.at(entry.first) == observed::unset : is_location_variable(entry.first);
    });
    for (const auto& [name, value] : then) {
      if (is_known(value)) environment[name] = value;
    }
  }
  Launcher launcher({.settings = run.settings, .keep_assembly = true}, environments, ReplayLimits().timeout_seconds);
  launcher.recall(run.compiler.facts, true);
  check_same_compiler(run, launcher.compiler());
  return launcher;
}

std::vector<PipelineAssembly> compile_again(const RunInfo& run, std::span<const StoredPipeline> pipelines) {
  const InterruptGuard guard;
  Plan plan = plan_of(run, pipelines);
  Launcher launcher = launch_as_then(run);
  std::vector<Outcome> outcomes(pipelines.size());
  Batch batch{.pipelines = std::vector<size_t>(pipelines.size()),
              .on_outcome = [&](size_t pipeline, Outcome outcome) { outcomes[pipeline] = std::move(outcome); }};
  std::iota(batch.pipelines.begin(), batch.pipelines.end(), 0);
  compile_batch(launcher, plan, {.limits = settled({.jobs = 1}), .quiet = true}, std::move(batch));
  check_same_compiler(run, launcher.compiler());

  std::vector<PipelineAssembly> assemblies(pipelines.size());
  for (size_t i = 0; i < pipelines.size(); ++i) {
    if (!same_result(outcomes[i], pipelines[i].outcome)) throw Error("compiling it again gave another result");
    for (const ShaderStats& shader : outcomes[i].shaders) assemblies[i].push_back(shader.assembly());
  }
  return assemblies;
}

}  // namespace

std::vector<PipelineAssembly> assembly_of(const Store& store, const RunInfo& run, std::span<const PipelineKey> keys) {
  if (run.origin != RunOrigin::Replay) {
    throw Error(
        "'{}' came from a file, which has no assembly; replay the captures with 'fossilstat run NAME PATH... "
        "--keep-asm'",
        run.name);
  }
  std::vector<PipelineAssembly> assemblies;
  std::vector<StoredPipeline> lacking;
  for (const PipelineKey& key : keys) {
    if (!assemblies.emplace_back(store.assembly(run.name, key)).empty()) continue;
    std::optional<StoredPipeline> stored = store.pipeline(run.name, key);
    if (!stored) throw Error("the run '{}' has no pipeline {:016x} in {}", run.name, key.hash, key.archive);
    lacking.push_back(std::move(*stored));
  }
  if (lacking.empty()) return assemblies;
  try {
    std::vector<PipelineAssembly> compiled = compile_again(run, lacking);
    for (auto next = compiled.begin(); PipelineAssembly & assembly : assemblies) {
      if (assembly.empty()) assembly = std::move(*next++);
    }
    return assemblies;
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
