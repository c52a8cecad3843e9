#include "cli/runs/commands.h"

namespace fossilstat::cli {

std::vector<Subcommand> run_commands() {
  return {run_subcommand(), runs_subcommand(),  failures_subcommand(),
          rm_subcommand(),  merge_subcommand(), worker_subcommand()};
}

}  // namespace fossilstat::cli
