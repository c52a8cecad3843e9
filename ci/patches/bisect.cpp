#include "ci/patches/bisect.h"

#include <array>
#include <map>

#include "core/error.h"
#include "core/interrupt.h"
#include "core/terminal.h"
#include "core/text.h"
#include "replay/selection.h"

namespace fossilstat::ci {
namespace {

using Mark = Symptom::Mark;

std::string bisect_term(Mark mark) { return std::array{"good", "bad", "skip"}.at(static_cast<size_t>(mark)); }

SharedRun measure_for_bisect(Store& store, Workshop& workshop, Workload& workload, const Commit& commit,
                             const std::string& start, std::span<const SharedRun> good = {}) {
  try {
    return measure(store, workload, workshop.kept_or_built(commit, workload.request), start + commit.tree.substr(0, 12),
                   good)
        .front();
  } catch (const StoppedEarly& stop) {
    return stop.run;
  }
}

std::unique_ptr<Symptom> symptom_of(const Comparison& ends, const SymptomChoice& choice, const Catalogue& catalogue) {
  try {
    return find_symptom(ends, choice, catalogue);
  } catch (const Error& error) {
    throw NoSymptom("{}", error.what());
  }
}

Symptom::Finding try_commit(Store& store, Workshop& workshop, Workload& workload, const Commit& commit,
                            const Symptom& symptom) {
  try {
    return symptom.examine(measure_for_bisect(store, workshop, workload, commit, "bisect-step-"));
  } catch (const Error& error) {
    check_interrupt();
    print_note(error.what());
    return {Mark::Skip, "it cannot be measured"};
  }
}

}  // namespace

Bisection bisect(Store& store, Workshop& workshop, Workload workload, const Commit& good, const Commit& bad,
                 const SymptomChoice& choice) {
  const Catalogue& catalogue = workload.catalogue;
  const Git& git = workshop.git();
  if (git.commits(bad.id, {good.id}).empty()) {
    throw Error("{} has no commit that {} lacks; the good, older end comes first", bad.short_id(), good.short_id());
  }
  const std::string start = workload.request.select ? "bisect-part-" : "bisect-";
  const SharedRun at_good = measure_for_bisect(store, workshop, workload, good, start);
  const SharedRun at_bad = measure_for_bisect(store, workshop, workload, bad, start, {&at_good, 1});
  warn_if_builds_are_alike({at_good->info, at_bad->info});
  const std::unique_ptr<Symptom> symptom = symptom_of(compare(at_good, at_bad, catalogue), choice, catalogue);
  print_note(fmt::format("{}\neach step replays {} of {}", symptom->description(), symptom->pipelines().size(),
                         counted(at_good->pipelines.size(), "pipeline")));
  workload.request.select = select_keys(symptom->pipelines());

  std::map<std::string, Symptom::Finding> findings = {{good.id, symptom->examine(at_good)},
                                                      {bad.id, symptom->examine(at_bad)}};
  std::vector<std::string> goods = {good.id};
  Bisection bisection{.first_bad = bad, .symptom = symptom->description()};
  // Git's messages vary with its version and language. It has finished when it offers no new commit.
  git.run({"bisect", "start", "--no-checkout", bad.id, good.id, "--"});
  CommandResult last_answer;
  for (Commit next = git.commit("BISECT_HEAD"); !findings.contains(next.id); next = git.commit("BISECT_HEAD")) {
    const Symptom::Finding& finding = findings[next.id] = try_commit(store, workshop, workload, next, *symptom);
    print_note(fmt::format("{}: {}: {}", bisect_term(finding.mark), next.title(), finding.text));
    if (finding.mark == Mark::Good) goods.push_back(next.id);
    if (finding.mark == Mark::Bad) bisection.first_bad = next;
    last_answer = git.attempt({"bisect", bisect_term(finding.mark), next.id});
  }

  bisection.untested = git.commits(bisection.first_bad.id, goods);
  if (bisection.untested.empty()) {
    throw Error("{}, where the ends' histories part, is bad already; name an older good end",
                bisection.first_bad.title());
  }
  bisection.untested.pop_back();
  for (const Commit& commit : bisection.untested) {
    if (!findings.contains(commit.id))
      throw Error("git bisect stopped early:\n{}", trim(last_answer.err + last_answer.out));
  }
  bisection.at_first_bad = findings[bisection.first_bad.id].text;
  if (!bisection.first_bad.parents.empty()) bisection.at_parent = findings[bisection.first_bad.parents.front()].text;
  return bisection;
}

std::string describe(const Bisection& bisection) {
  const Commit& found = bisection.first_bad;
  std::string text;
  if (bisection.untested.empty()) {
    text = fmt::format("{} is the first bad commit\n    {}\n", found.id, printable(found.subject));
  } else {
    text = "The first bad commit is one of these, as all but the last could not be measured:\n";
    for (const Commit& commit : bisection.untested) text += "    " + commit.title() + "\n";
    text += "    " + found.title() + "\n";
  }
  text += fmt::format("\nBetween the ends: {}\n", bisection.symptom);
  if (!bisection.at_parent.empty()) text += fmt::format("At its parent:    {}\n", bisection.at_parent);
  return text + fmt::format("At {}:  {}\n", found.short_id(), bisection.at_first_bad);
}

}  // namespace fossilstat::ci
