#pragma once

#include "cli/command.h"

namespace fossilstat::cli {

Subcommand run_subcommand();
Subcommand runs_subcommand();
Subcommand failures_subcommand();
Subcommand rm_subcommand();
Subcommand merge_subcommand();
Subcommand worker_subcommand();

}  // namespace fossilstat::cli
