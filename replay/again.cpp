#include "replay/again.h"

#include <algorithm>

#include "compiler/start.h"
#include "core/error.h"
#include "core/identity.h"
#include "core/interrupt.h"
#include "core/secrets.h"
#include "core/text.h"
#include "db/corpus/corpus.h"
#include "replay/kept.h"
#include "replay/libraries.h"

namespace fossilstat {

void check_same_compiler(const RunInfo& run, const CompilerInfo& compiler) {
  // One source need not give the same bytes twice. Callers hold its results against the stored ones.
  const bool same_build = was_built_again(run.compiler.facts);
  const std::string difference =
      compiler_difference(run, {.compiler = compiler, .identity = same_build ? run.identity : identity_of(compiler)});
  if (!difference.empty()) throw Error("{}", difference);
}

StoredPipeline stored_pipeline(const Store& store, const RunInfo& run, const PipelineKey& key) {
  std::optional<StoredPipeline> stored = store.pipeline(run.name, key);
  if (!stored) throw Error("the run '{}' has no pipeline {:016x} in {}", run.name, key.hash, key.archive);
  return std::move(*stored);
}

namespace {

void add_to_plan(Plan& plan, const RunInfo& run, std::span<const ArchiveLocation> locations,
                 const StoredPipeline& stored) {
  const std::string& name = stored.key.archive;
  const auto location = std::ranges::find(locations, name, &ArchiveLocation::name);
  if (location == locations.end()) throw Error("{} is no longer in {}", name, join(run.corpus, ", "));
  const auto place = static_cast<uint32_t>(std::ranges::find(plan.archive_names, name) - plan.archive_names.begin());
  if (place == plan.archives.size()) {
    plan.archives.push_back(open_source(*location));
    plan.archive_names.push_back(name);
  }
  Source& archive = *plan.archives[place];
  const PipelineId id{stored.key.hash, stored.type};
  const auto found = std::ranges::lower_bound(archive.pipelines(), id);
  const auto index = static_cast<uint32_t>(found - archive.pipelines().begin());
  const bool is_there = found != archive.pipelines().end() && *found == id;
  const Resolution resolution = is_there ? archive.resolve(index) : Resolution();
  if (!is_there || resolution.digest != stored.input) throw Error("{} has changed since", location->path.native());
  plan.pipelines.push_back({stored.key.hash, stored.input, place, stored.type});
  const auto anchor = static_cast<uint32_t>(resolution.libraries.empty() ? index : resolution.libraries.back());
  plan.sources.push_back({.cost = resolution.size, .index = index, .anchor = anchor});
}

// Variables whose values were not stored keep today's.
Launcher launch_by_facts(const RunInfo& run, protocol::Setup setup) {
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
  const Facts& facts = run.compiler.facts;
  const bool from_copies = is_kept(facts);
  if (from_copies) {
    // An earlier build of this program is the run's worker.
    if (settings.worker.empty() && facts.contains(observed::own_library + "program") &&
        facts.at("library program") != fingerprint(loaded_libraries().front()))
      settings.worker = "program";
    for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD"}) settings.environment.try_emplace(name);
    settings = aimed_at_copies(std::move(settings), facts);
    std::erase_if(then, [](const auto& entry) { return is_location_variable(entry.first); });
  }
  std::vector<Environment> environments = worker_environments(settings);
  for (Environment& environment : environments) {
    std::erase_if(environment, [&](const auto& entry) {
      if (then.contains(entry.first)) return then.at(entry.first) == observed::unset;
      return !from_copies && is_location_variable(entry.first);
    });
    for (const auto& [name, value] : then) {
      if (is_known(value)) environment[name] = value;
    }
  }
  setup.settings = settings;
  setup.settings.environment = run.settings.environment;
  Launcher launcher(std::move(setup), environments, ReplayLimits().timeout_seconds);
  launcher.recall(run.compiler.facts, true);
  check_same_compiler(run, launcher.compiler());
  return launcher;
}

}  // namespace

Plan plan_of(const RunInfo& run, std::span<const StoredPipeline> pipelines, const LossHandler& on_loss) {
  std::vector<Path> corpus(run.corpus.begin(), run.corpus.end());
  if (on_loss) std::erase_if(corpus, [](const Path& path) { return !exists(path); });
  const std::vector<ArchiveLocation> locations =
      corpus.empty() ? FoundArchives().archives : find_sources(corpus).archives;
  Plan plan;
  for (size_t index = 0; index < pipelines.size(); ++index) {
    try {
      add_to_plan(plan, run, locations, pipelines[index]);
    } catch (const Error& error) {
      if (!on_loss) throw;
      on_loss(index, error);
      plan.pipelines.emplace_back();
      plan.sources.emplace_back();
    }
  }
  return plan;
}

Launcher launch_as_then(const RunInfo& run, protocol::Setup setup) {
  try {
    return launch_by_facts(run, std::move(setup));
  } catch (const Error& error) {
    check_interrupt();
    throw Error("the compiler of '{}' is out of reach: {}", run.name, error.what());
  }
}

std::string listing_mismatch(const Outcome& plain, const Outcome& listed, PipelineType type) {
  if (listed.status != plain.status)
    return fmt::format("asked for listings, it {}: {}", name_of(listed.status), listed.reason);
  // The code of a ray-tracing shader holds identifiers too.
  return same_result(plain, listed, type != PipelineType::RayTracing) ? "" : "compiling it again gave another result";
}

}  // namespace fossilstat
