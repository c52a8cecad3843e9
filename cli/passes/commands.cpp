#include "cli/passes/commands.h"

namespace fossilstat::cli {

std::vector<Subcommand> pass_commands() { return {passes_subcommand(), compile_subcommand()}; }

}  // namespace fossilstat::cli
