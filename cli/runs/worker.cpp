#include "cli/command.h"
#include "compiler/start.h"
#include "core/error.h"
#include "replay/execute/code_pair.h"
#include "replay/serve.h"
#include "replay/triage/debugger.h"

namespace fossilstat::cli {

Subcommand worker_command() {
  return {.name = "worker",
          .operands = "[-- PROGRAM...]",
          .most_operands = any_number,
          .summary = "Compile for another fossilstat process, which starts it",
          .description = "A script that is named with --worker should end by running this with exec.",
          .options = {{"disable", Takes::Repeated, "PASS", "switch off this pass of the builtin compiler too"},
                      {"feed", Takes::One, "FILE", "for debug: become PROGRAM, and send it what FILE holds"}},
          .examples = {"exec fossilstat worker --disable constant-exec"},
          .run = [](const Arguments& arguments) {
            if (arguments.has("feed") == arguments.operands().empty()) throw Error("--feed and PROGRAM go together");
            if (arguments.has("feed")) feed_worker(*arguments.text("feed"), arguments.operands());
            serve_parent(make_compiler, arguments.texts("disable"), judge_code_pair);
            return exit_done;
          }};
}

}  // namespace fossilstat::cli
