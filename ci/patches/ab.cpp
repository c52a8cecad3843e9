#include "ci/patches/ab.h"

#include "ci/patches/workshop.h"
#include "core/error.h"
#include "core/terminal.h"

namespace fossilstat::ci {
namespace {

const char* side_ending(Side side) { return side == Side::Before ? "-before" : "-after"; }

Both<Commit> commits_to_build(const Git& repository, const Both<AbSide>& sides, const Workshop& workshop) {
  Both<Commit> commits;
  for (const Side side : both_sides) {
    if (!sides[side].built) continue;
    if (sides[side].revision) {
      commits[side] = repository.commit(*sides[side].revision);
    } else {
      const bool taken = side == Side::After && sides.before.built && !sides.before.revision;
      commits[side] = taken ? commits.before : workshop.working_tree();
    }
  }
  if (sides.before.built && sides.after.built && !repository.commits(commits.before.id, {commits.after.id}).empty()) {
    print_warning(fmt::format("{} has commits that the other side lacks, so their effect shows too, reversed",
                              *sides.before.revision));
  }
  return commits;
}

void warn_if_alike(const Both<Commit>& commits, bool has_revision, const RunInfo& before, const RunInfo& after) {
  const bool built = !commits.before.id.empty() && !commits.after.id.empty();
  if (built && commits.before.tree != commits.after.tree) return warn_if_builds_are_alike({before, after});
  if (before.identity != after.identity) return;
  print_warning(has_revision
                    ? "both sides have the same files and the same compiler; to measure the last commit, name HEAD~1"
                    : "both sides came out as the very same compiler, so what differs between them does not reach it");
}

}  // namespace

Both<std::vector<SharedRun>> measure_sides(Store& store, const Config& config, Workload& workload,
                                           const Both<AbSide>& sides, const std::string& name) {
  Both<Commit> commits;
  std::optional<Workshop> workshop;
  if (sides.before.built || sides.after.built) {
    const Git repository = repository_to_build(config);
    commits = commits_to_build(repository, sides, workshop.emplace(repository, config, store));
  }
  Both<std::vector<SharedRun>> runs;
  for (const Side side : both_sides) {
    ReplayRequest request = workload.request;
    request.settings = sides[side].settings;
    // Only the build system knows of the files that git ignores.
    if (sides[side].built && !sides[side].revision) request = workshop->build(commits[side], request);
    if (sides[side].built && sides[side].revision) request = workshop->kept_or_built(commits[side], request);
    runs[side] = measure(store, workload, request, name + side_ending(side), runs.before);
  }
  warn_if_alike(commits, sides.before.revision.has_value(), runs.before.front()->info, runs.after.front()->info);
  return runs;
}

std::optional<std::set<PipelineKey>> changed_last_time(const Store& store, const Workload& workload,
                                                       const std::string& name) {
  std::set<PipelineKey> keys;
  for (const std::string& gpu : workload.gpus) {
    std::vector<std::string> names;
    for (const Side side : both_sides) {
      const std::optional<RunInfo> run = store.find(names.emplace_back(name_for_gpu(name + side_ending(side), gpu)));
      if (!run || !run->finished) return std::nullopt;
    }
    std::vector<RunTable> runs = store.load_together(names);
    const Facts& facts = runs[1].info.compiler.facts;
    if (runs[1].info.partial || !facts.contains(before_fact) || facts.at(before_fact) != runs[0].info.identity)
      return std::nullopt;
    const Comparison comparison = compare(std::make_shared<RunTable>(std::move(runs[0])),
                                          std::make_shared<RunTable>(std::move(runs[1])), workload.catalogue);
    const auto add = [&](uint32_t archive, uint64_t hash) {
      keys.insert({comparison.archive_path(archive, Side::After), hash});
    };
    for (const Shader& shader : comparison.shaders) {
      if (shader.affected) add(shader.archive, shader.hash);
    }
    for (const Side side : both_sides) {
      for (const Shader* shader : comparison.stray_shaders(side)) add(shader->archive, shader->hash);
    }
    for (const PipelineChange& pipeline : comparison.pipelines) {
      if (pipeline.status.before && pipeline.status.after) add(pipeline.archive, pipeline.hash);
    }
  }
  return keys;
}

}  // namespace fossilstat::ci
