#include "cli/command.h"

namespace fossilstat::cli {

std::vector<Subcommand> pass_commands() { return {}; }

}  // namespace fossilstat::cli
