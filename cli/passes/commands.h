#pragma once

#include "cli/command.h"

namespace fossilstat::cli {

Subcommand passes_subcommand();
Subcommand compile_subcommand();

}  // namespace fossilstat::cli
