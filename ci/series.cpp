#include "ci/series.h"

#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"

namespace fossilstat::ci {
namespace {

// A commit's header lines with new parents, and without the signatures, which would no longer hold.
std::string rewrite_headers(std::string_view headers, const std::map<std::string, std::string>& new_ids,
                            const Commit& commit) {
  std::string result;
  bool dropping = false;
  for (const std::string_view line : split(headers, '\n')) {
    if (!line.starts_with(' ')) dropping = line.starts_with("gpgsig");
    if (line.starts_with("gpgsig")) print_warning(fmt::format("{} loses its signature", commit.title()));
    if (dropping) continue;
    const auto parent = line.starts_with("parent ") ? new_ids.find(std::string(line.substr(7))) : new_ids.end();
    result += (parent == new_ids.end() ? std::string(line) : "parent " + parent->second) + "\n";
  }
  return result;
}

}  // namespace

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

std::string ref_to_amend(const Git& repository, const Series& series) {
  const std::optional<std::string> ref = repository.branch_ref(series.tip_name);
  if (!ref)
    throw Error("--amend moves the series' tip, so that must be a local branch or HEAD, not '{}'",
                printable(series.tip_name));
  return *ref;
}

Amendment amend_series(const Git& repository, const Series& series, const std::string& ref,
                       const std::function<std::string(const Commit&, const std::string&)>& edit) {
  Amendment amendment;
  std::map<std::string, std::string> new_ids;
  for (const Commit& commit : series.commits) {
    const std::string object = repository.run({"cat-file", "commit", commit.id});
    const size_t headers_end = std::min(object.find("\n\n"), object.size() - 1);
    const std::string old_message = object.substr(std::min(headers_end + 2, object.size()));
    const std::string message = edit(commit, old_message);
    bool changed = message != old_message;
    amendment.messages_changed += changed ? 1 : 0;
    for (const std::string& parent : commit.parents) changed |= new_ids.contains(parent);
    if (!changed) continue;
    const std::string headers = rewrite_headers(std::string_view(object).substr(0, headers_end), new_ids, commit);
    new_ids[commit.id] = repository.line({"hash-object", "-t", "commit", "-w", "--stdin"}, headers + "\n" + message);
  }
  if (new_ids.empty()) return amendment;

  const Commit& tip = series.commits.back();
  const std::string_view branch =
      std::string_view(ref).substr(ref == "HEAD" ? 0 : std::string_view("refs/heads/").size());
  amendment.backup_ref = fmt::format("refs/fossilstat/backup/{}/{}", branch, tip.short_id());
  if (repository.commit(ref).id != tip.id)
    throw Error("{} moved while it was measured, so it was not amended; run this again", branch);
  repository.run(
      {"update-ref", "-m", "fossilstat series --amend", "--stdin"},
      fmt::format("update {0} {1}\nupdate {2} {3} {1}\n", amendment.backup_ref, tip.id, ref, new_ids.at(tip.id)));
  return amendment;
}

}  // namespace fossilstat::ci
