#include "cli/command.h"

namespace fossilstat::cli {

std::vector<Subcommand> corpus_commands() { return {}; }

}  // namespace fossilstat::cli
