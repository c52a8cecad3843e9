#include "ci/patches/revisions.h"
#include "cli/command.h"
#include "core/terminal.h"
#include "replay/again.h"
#include "replay/triage/debugger.h"
#include "replay/triage/pipeline_name.h"

namespace fossilstat::cli {
namespace {

int debug_main(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  RunInfo run;
  StoredPipeline pipeline;
  {
    // A session can last for hours, so the store is closed first.
    const Store store(database_path(arguments), Store::Access::Read);
    run = store.get(ci::run_named_by(store.path(), operands[0]));
    pipeline = find_pipeline(store, run, operands[1]);
  }
  const std::string bundle = plan_of(run, {&pipeline, 1}).bundle(0);
  ci::bring_within_reach(run);
  Launcher launcher = launch_as_then(run, {});
  launcher.launch();  // ends the worker that has shown this to be the run's compiler

  std::vector<std::string> for_gdb(operands.begin() + 2, operands.end());
  if (for_gdb.empty() && pipeline.outcome.status >= Status::Crashed) {
    for_gdb = {"-ex", "run"};
    if (pipeline.outcome.status == Status::TimedOut) print_note("It hung before. Press Ctrl-C to see where it is.");
  } else if (for_gdb.empty()) {
    print_note("Set your breakpoints, then type 'run' to compile " + pipeline_name(pipeline.key) + ".");
  }
  return run_debugger(launcher, bundle, for_gdb) == 0 ? exit_done : exit_bad_news;
}

}  // namespace

Subcommand debug_command() {
  return {.name = "debug",
          .operands = "RUN SHADER [-- GDB_OPTION...]",
          .least_operands = 2,
          .most_operands = any_number,
          .summary = "Open gdb on a run's compiler, as it compiles one pipeline",
          .description =
              "SHADER is a name as reports print it, or the start of a pipeline's hash. A pipeline that crashed or\n"
              "timed out is compiled at once, unless you give options for gdb. Otherwise, type 'run'.",
          .options = database_options(),
          .examples = {"fossilstat debug after apps/blender/04abc4daaa217f04",
                       "fossilstat debug after 04abc4 -- -ex 'break aco::spill' -ex run"},
          .run = debug_main};
}

}  // namespace fossilstat::cli
