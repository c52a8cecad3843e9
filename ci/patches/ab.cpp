#include "ci/patches/ab.h"

#include "ci/patches/workshop.h"
#include "core/error.h"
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
  Both<std::shared_ptr<const Workshop>> workshops;
  if (sides.before.built || sides.after.built) {
    const Git repository = repository_to_build(config);
    std::vector<Path> left_out = {config.file};
    for (const char* ending : {"", "-wal", "-shm", "-journal"}) left_out.emplace_back(store.path().native() + ending);
    commits = commits_to_build(repository, sides, left_out);
    const bool two_trees = sides.before.built && sides.after.built && commits.before.tree != commits.after.tree;
    if (two_trees) workshops.before = std::make_shared<Workshop>(repository, config, Workshop::Kind::Base);
    workshops.after = std::make_shared<Workshop>(repository, config);
    if (!two_trees) workshops.before = workshops.after;
  }
  // The side that is being edited is the likelier to fail, and that should not take a replay to find out.
  Both<CompilerSettings> settings = {sides.before.settings, sides.after.settings};
  if (sides.after.built) settings.after = workshops.after->build(commits.after, settings.after);
  if (sides.before.built) {
    const bool ready = sides.after.built && workshops.before == workshops.after;
    settings.before = ready ? workshops.before->aim(commits.before, settings.before)
                            : workshops.before->build(commits.before, settings.before);
  }
  Both<std::vector<SharedRun>> runs;
  for (const Side side : both_sides) {
    runs[side] = measure(store, workload, settings[side], name + (side == Side::Before ? "-before" : "-after"),
                         commits[side].id);
  }
  warn_if_alike(commits, sides.before.revision.has_value(), runs.before.front()->info, runs.after.front()->info);
  return runs;
}

}  // namespace fossilstat::ci
