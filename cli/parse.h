#pragma once

#include "cli/command.h"

namespace fossilstat::cli {

// Throws Error for an unknown option, a missing value or a wrong number of operands, unless --help is among them.
Arguments parse_arguments(const Subcommand& command, const std::vector<std::string>& words);

// The options as --help lists them.
std::string describe_options(const Subcommand& command);

}  // namespace fossilstat::cli
