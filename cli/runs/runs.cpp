#include "ci/patches/revisions.h"
#include "cli/command.h"
#include "cli/runs/listing.h"
#include "core/terminal.h"

namespace fossilstat::cli {
namespace {

int runs_main(const Arguments& arguments) {
  const Store store(database_path(arguments), Store::Access::Read);
  std::vector<RunInfo> runs;
  for (const std::string& name : arguments.operands()) runs.push_back(store.get(ci::run_named_by(store.path(), name)));
  const bool chosen = !runs.empty();
  if (!chosen) runs = store.runs();

  if (arguments.has("json")) {
    print_result(runs_as_json(runs));
  } else if (chosen) {
    for (const RunInfo& run : runs) print_result((&run == runs.data() ? "" : "\n") + run_in_full(run));
  } else {
    print_result(runs_as_table(runs));
  }
  return exit_done;
}

}  // namespace

Subcommand runs_command() {
  return {.name = "runs",
          .operands = "[RUN...]",
          .most_operands = any_number,
          .summary = "List the stored runs, or all that is known of some",
          .options = std::vector<Option>{{"json", Takes::Nothing, "", "print JSON"}} + database_options(),
          .examples = {"fossilstat runs", "fossilstat runs before"},
          .run = runs_main};
}

}  // namespace fossilstat::cli
