#include "cli/command.h"

namespace fossilstat::cli {

std::vector<Subcommand> automation_commands() { return {}; }

}  // namespace fossilstat::cli
