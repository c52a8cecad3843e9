#include "ci/patches/bisect.h"

#include "cli/automation/commands.h"
#include "cli/reports/sides.h"
#include "core/error.h"
#include "core/interrupt.h"
#include "core/terminal.h"

namespace fossilstat::cli {
namespace {

int run_bisect(const Arguments& arguments) {
  const ci::Config config = ci::find_config();
  const ci::Git repository = ci::repository_to_build(config);
  ci::Workload workload = read_revision_workload(arguments, config, "bisect");
  const ci::SymptomChoice choice{.crash = arguments.has("crash"), .statistic = arguments.text("stat")};
  if (choice.crash && choice.statistic) throw Error("give either --crash or --stat");
  const ci::Commit good = repository.commit(arguments.operands()[0]);
  const ci::Commit bad = repository.commit(arguments.operands()[1]);

  const InterruptGuard guard;
  Store store(database_path(arguments), Store::Access::Create);
  ci::Workshop workshop(repository, config, store);
  const std::vector<std::string> gpus = workload.gpus;
  size_t answers = 0;
  bool unsure = false;
  for (const std::string& gpu : gpus) {
    const std::string heading = gpus.size() > 1 ? fmt::format("{}For {}:\n", gpu == gpus.front() ? "" : "\n", gpu) : "";
    workload.gpus = {gpu};
    try {
      const ci::Bisection bisection = ci::bisect(store, workshop, workload, good, bad, choice);
      print_result(heading + ci::describe(bisection));
      ++answers;
      unsure |= !bisection.untested.empty();
    } catch (const ci::NoSymptom& nothing) {
      if (gpus.size() == 1) throw;
      print_result(heading + nothing.what() + "\n");
    }
  }
  return answers == 0 || unsure ? exit_could_not : exit_done;
}

}  // namespace

Subcommand bisect_command() {
  const std::vector<Option> own = {
      {"stat", Takes::One, "NAME", "follow this statistic (default: new crashes, or else the total that got worst)"},
      {"crash", Takes::Nothing, "", "follow the pipelines that stopped compiling"},
  };
  return {
      .name = "bisect",
      .operands = "GOOD BAD",
      .least_operands = 2,
      .most_operands = 2,
      .summary = "Find the commit that hurt a statistic or began a crash",
      .description =
          "Replays the corpus at both ends, then drives git bisect in a worktree of its own. Each step replays "
          "only the pipelines that got worse between the ends. Commits that do not build are skipped.",
      .options = own + workload_options(),
      .examples = {"fossilstat bisect mesa-25.0.0 main", "fossilstat bisect HEAD~40 HEAD --stat VGPRs"},
      .run = run_bisect,
  };
}

}  // namespace fossilstat::cli
