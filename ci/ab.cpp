#include "ci/ab.h"

#include "ci/workshop.h"
#include "core/terminal.h"

namespace fossilstat::ci {
namespace {

Both<Commit> commits_to_build(const Git& repository, const Both<AbSide>& sides, const std::vector<Path>& left_out) {
  Both<Commit> commits;
  for (const Side side : both_sides) {
    if (!sides[side].built) continue;
    if (sides[side].revision) {
      commits[side] = repository.commit(*sides[side].revision);
    } else {
      const bool taken = side == Side::After && sides.before.built && !sides.before.revision;
      commits[side] = taken ? commits.before : repository.snapshot(left_out);
    }
  }
  if (sides.before.built && sides.after.built && !repository.commits(commits.before.id, {commits.after.id}).empty()) {
    print_warning(fmt::format("{} has commits that the other side lacks, so their effect shows too, reversed",
                              *sides.before.revision));
  }
  return commits;
}

}  // namespace

Both<std::vector<SharedRun>> measure_sides(Store& store, const Config& config, const Workload& workload,
                                           const Both<AbSide>& sides, const std::string& name) {
  Both<Commit> commits;
  std::optional<Workshop> workshop;
  if (sides.before.built || sides.after.built) {
    const Git repository = repository_to_build(config);
    workshop.emplace(repository, config);
    commits = commits_to_build(repository, sides, {store.path()});
  }
  Both<std::vector<SharedRun>> runs;
  for (const Side side : both_sides) {
    const AbSide& wanted = sides[side];
    const CompilerSettings settings = wanted.built ? workshop->build(commits[side], wanted.settings) : wanted.settings;
    runs[side] =
        measure(store, workload, settings, name + (side == Side::Before ? "-before" : "-after"), commits[side].id);
  }
  if (runs.before.front()->info.identity == runs.after.front()->info.identity) {
    print_warning(
        !commits.before.id.empty() && commits.before.tree == commits.after.tree
            ? "both sides have the same files and the same compiler; to measure the last commit, name HEAD~1"
            : "both sides came out as the very same compiler, so what differs between them does not reach it");
  }
  return runs;
}

}  // namespace fossilstat::ci
