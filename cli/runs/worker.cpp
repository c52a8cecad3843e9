#include "cli/command.h"
#include "compiler/start.h"
#include "replay/serve.h"

namespace fossilstat::cli {

Subcommand worker_command() {
  return {.name = "worker",
          .summary = "Compile for another fossilstat process, which starts it",
          .description = "A script that is named with --worker should end by running this with exec.",
          .options = {{"disable", Takes::Repeated, "PASS", "switch off this pass of the builtin compiler too"}},
          .examples = {"exec fossilstat worker --disable constant-exec"},
          .run = [](const Arguments& arguments) {
            serve_parent(make_compiler, arguments.texts("disable"));
            return exit_done;
          }};
}

}  // namespace fossilstat::cli
