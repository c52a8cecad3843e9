#include "ci/patches/series.h"

#include "core/error.h"
#include "core/text.h"

namespace fossilstat::ci {

Series read_series(const Git& repository, const std::string& range) {
  if (range.find("...") != std::string::npos)
    throw Error("a series is BASE..TIP, with two dots, not '{}'", printable(range));
  const size_t dots = range.find("..");
  const std::string base = range.substr(0, dots);
  const std::string tip = dots == std::string::npos ? "" : range.substr(dots + 2);
  Series series{.tip_name = tip.empty() ? "HEAD" : tip};
  series.commits =
      repository.commits(repository.commit(series.tip_name).id, {repository.commit(base.empty() ? "HEAD" : base).id});
  if (series.commits.empty()) throw Error("{} holds no commits; the older end comes first", printable(range));
  for (const Commit& commit : series.commits) {
    if (commit.parents.empty()) throw Error("{} has no parent to be compared with", commit.title());
  }
  return series;
}

void measure_series(Store& store, const Workshop& workshop, Workload& workload, const Series& series,
                    const Catalogue& catalogue,
                    const std::function<void(const Commit&, const std::vector<Comparison>&)>& report) {
  // Runs are named by tree, which amending keeps, so that a second pass replaces them and adds none.
  const auto measure_commit = [&](const Commit& commit) {
    return measure(store, workload, workshop.build(commit, workload.request.settings),
                   "series-" + commit.tree.substr(0, 12), commit.id);
  };
  Both<std::vector<SharedRun>> runs;
  std::string measured;
  std::vector<RunInfo> builds;
  for (const Commit& commit : series.commits) {
    const std::string& parent = commit.parents.front();
    runs.before = parent == measured ? std::move(runs.after) : measure_commit(workshop.git().commit(parent));
    runs.after = measure_commit(commit);
    measured = commit.id;
    builds.insert(builds.end(), {runs.before.front()->info, runs.after.front()->info});
    report(commit, compare_each(runs, catalogue));
  }
  warn_if_builds_are_alike(builds);
}

}  // namespace fossilstat::ci
