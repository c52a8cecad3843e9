#pragma once

#include "cli/command.h"

namespace fossilstat::cli {

Subcommand report_command();
Subcommand show_command();
Subcommand diff_command();
Subcommand export_command();
Subcommand import_command();

}  // namespace fossilstat::cli
