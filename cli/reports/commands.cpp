#include "cli/command.h"

namespace fossilstat::cli {

std::vector<Subcommand> report_commands() { return {}; }

}  // namespace fossilstat::cli
