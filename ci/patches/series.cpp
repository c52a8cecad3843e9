#include "ci/patches/series.h"

#include "core/error.h"
#include "core/terminal.h"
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

void measure_series(Store& store, Workshop& workshop, Workload& workload, const Series& series,
                    const std::function<void(const SeriesStep&)>& report) {
  // Runs are named by tree, which amending keeps, so that a second pass replaces them and adds none.
  const auto measure_commit = [&](const Commit& commit, std::span<const SharedRun> before) {
    return measure(store, workload, workshop.kept_or_built(commit, workload.request),
                   (workload.request.select ? "series-part-" : "series-") + commit.tree.substr(0, 12), before);
  };
  std::map<std::string, Commit> unmeasured;  // by id
  std::vector<SharedRun> latest;
  std::string latest_id;
  std::vector<RunInfo> builds;
  for (const Commit& commit : series.commits) {
    SeriesStep step{commit};
    std::string base = commit.parents.front();
    for (; unmeasured.contains(base); base = unmeasured.at(base).parents.front())
      step.skipped.push_back(unmeasured.at(base));
    if (std::exchange(latest_id, base) != base) latest = measure_commit(workshop.git().commit(base), {});
    try {
      const Both<std::vector<SharedRun>> runs{latest, measure_commit(commit, latest)};
      latest = runs.after;
      latest_id = commit.id;
      builds.insert(builds.end(), {runs.before.front()->info, runs.after.front()->info});
      step.comparisons = compare_each(runs, workload.catalogue);
    } catch (const BuildFailed& failure) {
      print_note(failure.what());
      step.problem = "It does not build.\n";
    } catch (const StoppedEarly& stop) {
      step.problem = stop.what();
    }
    if (!step.problem.empty()) unmeasured[commit.id] = commit;
    report(step);
  }
  if (!builds.empty()) warn_if_builds_are_alike(builds);
}

}  // namespace fossilstat::ci
