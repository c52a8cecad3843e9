#include "cli/command.h"

namespace fossilstat::cli {

std::vector<Subcommand> run_commands() { return {}; }

}  // namespace fossilstat::cli
