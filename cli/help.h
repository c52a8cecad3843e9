#pragma once

#include "cli/command.h"

namespace fossilstat::cli {

struct CommandGroup {
  std::string title;
  std::vector<Subcommand> commands;
};

std::vector<CommandGroup> command_groups();

std::string program_help();
std::string command_help(const Subcommand& command);

}  // namespace fossilstat::cli
