#pragma once

#include "cli/command.h"

namespace fossilstat::cli {

Subcommand info_command();
Subcommand pack_command();
Subcommand extract_command();

// The file that -o names. Throws Error when there is none, or when writing it would destroy an input.
Path corpus_output(const Arguments& arguments);

}  // namespace fossilstat::cli
