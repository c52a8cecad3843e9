#include "ci/patches/revisions.h"

#include <algorithm>

#include "ci/patches/workshop.h"
#include "core/interrupt.h"
#include "core/secrets.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/results/baseline.h"
#include "replay/kept.h"

namespace fossilstat::ci {
namespace {

std::optional<Commit> find_commit(const Config& config, const std::string& revision) {
  try {
    return Git(config.build && !config.build->repository.empty() ? config.build->repository : ".").commit(revision);
  } catch (const Error&) {
    check_interrupt();
    return std::nullopt;
  }
}

// The likeliest to be meant comes first. Nothing when `side` is no revision.
std::optional<std::vector<RunInfo>> runs_of_revision(const Config& config, std::vector<RunInfo> runs,
                                                     const std::string& side) {
  const size_t colon = side.starts_with(':') ? std::string::npos : side.rfind(':');
  const std::string revision = side.substr(0, colon);
  const std::string gpu = colon == std::string::npos ? "" : to_lower(side.substr(colon + 1));
  // A store that came from elsewhere has its commits, though this folder may not.
  constexpr size_t shortest_id = 7;
  const std::optional<Commit> commit = find_commit(config, revision);
  const std::string id = commit ? commit->id : to_lower(revision);
  std::erase_if(runs, [&](const RunInfo& run) {
    const std::string& tag = run.tags.commit;
    const bool same_id = std::min(id.size(), tag.size()) >= shortest_id && (id.starts_with(tag) || tag.starts_with(id));
    const bool same_source = tree_of(run).empty() || !commit ? same_id : tree_of(run) == commit->tree;
    return !same_source || !run.finished || run.shard.count > 1 || (!gpu.empty() && !is_for_gpu(run, gpu));
  });
  if (runs.empty() && !commit) return std::nullopt;
  if (runs.empty())
    throw Error("no run has measured {}{}; 'fossilstat ab' or 'series' can", commit->title(),
                gpu.empty() ? "" : " for " + gpu);
  std::ranges::reverse(runs);
  std::ranges::stable_sort(runs, {}, [&](const RunInfo& run) {
    const size_t switches = run.settings.environment.size() + run.settings.disabled_passes.size();
    return std::tuple(run.partial, switches, !is_for_gpu(run, config.compiler.gpu));
  });
  return runs;
}

bool measured_alike(const RunInfo& one, const RunInfo& other) {
  return one.compiler.gpu == other.compiler.gpu && one.compiler.family == other.compiler.family &&
         one.settings.environment == other.settings.environment && one.corpus_digest == other.corpus_digest &&
         one.settings.disabled_passes == other.settings.disabled_passes && one.partial == other.partial;
}

// The first that was measured like one of `others`, or else the first.
const RunInfo& best_match(const std::vector<RunInfo>& runs, std::span<const RunInfo> others) {
  const auto found = std::ranges::find_first_of(runs, others, measured_alike);
  return found == runs.end() ? runs.front() : *found;
}

}  // namespace

std::vector<std::string> runs_of_revisions(const Path& database, std::span<const std::string> sides) {
  std::vector<std::string> names(sides.begin(), sides.end());
  std::error_code absent;
  const auto is_other = [&](const std::string& side) { return is_baseline_name(side) || exists(Path(side), absent); };
  if (!exists(database, absent) || std::ranges::all_of(sides, is_other)) return names;
  const Store store(database, Store::Access::Read);
  std::vector<std::vector<RunInfo>> candidates(sides.size());
  for (size_t i = 0; i < sides.size(); ++i) {
    if (std::optional<RunInfo> run = store.find(sides[i])) {
      candidates[i] = {std::move(*run)};
    } else if (!is_other(sides[i])) {
      candidates[i] = runs_of_revision(find_config(), store.runs(), sides[i]).value_or(std::vector<RunInfo>());
    }
  }
  for (size_t i = 0; i < sides.size(); ++i) {
    if (candidates[i].empty() || candidates[i].front().name == sides[i]) continue;
    const size_t partner = std::min(i ^ 1U, sides.size() - 1);
    candidates[i] = {best_match(candidates[i], candidates[partner])};
    names[i] = candidates[i].front().name;
    print_note(fmt::format("{} is the run '{}'", printable(sides[i]), printable(names[i])));
  }
  return names;
}

std::string run_named_by(const Path& database, const std::string& side) {
  return resolve_side(database, runs_of_revisions(database, {&side, 1}).front());
}

void bring_within_reach(const RunInfo& run) {
  const Facts& facts = run.compiler.facts;
  if (tree_of(run).empty() || !facts.contains(kept_fact) || is_kept(facts)) return;
  const Config config = find_config();
  if (!config.build) {
    throw Error("the compiler of '{}' has left the cache; in its checkout, this command builds it again", run.name);
  }
  const InterruptGuard guard;
  const Git repository = repository_to_build(config);
  const Store store(run.database, Store::Access::Read);
  Workshop workshop(repository, config, store);
  if (!workshop.has_recipe_of(run))
    throw Error("the compiler of '{}' has left the cache, and its build's options have changed; measure it again",
                run.name);
  print_note(fmt::format("the compiler of '{}' has left the cache", run.name));
  // The commit may have been amended and collected, while its tree lives on.
  const std::string object = fmt::format("tree {0}\nauthor {1}\ncommitter {1}\n\nthe source of {2}\n", tree_of(run),
                                         "fossilstat <fossilstat@invalid> 1000000000 +0000", printable(run.name));
  std::optional<Commit> commit = find_commit(config, run.tags.commit);
  if (!commit || commit->tree != tree_of(run))
    commit = repository.commit(repository.line({"hash-object", "-t", "commit", "-w", "--stdin"}, object));
  CompilerSettings settings = run.settings;
  settings.preloads.resize(settings.preloads.size() -
                           std::min(settings.preloads.size(), config.build->preloads.size()));
  std::erase_if(settings.environment, [](const auto& entry) { return is_hidden(entry.second); });
  keep_in_place_of(facts, workshop.build(*commit, {.settings = settings}).kept_compiler);
}

}  // namespace fossilstat::ci
