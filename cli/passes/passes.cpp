#include "compiler/builtin/passes.h"

#include <algorithm>

#include "cli/command.h"
#include "core/error.h"
#include "core/terminal.h"

namespace fossilstat::cli {
namespace {

int passes_main(const Arguments& /*arguments*/) {
  size_t width = 0;
  for (const builtin::Pass& pass : builtin::all_passes()) width = std::max(width, pass.name.size());
  std::string text;
  for (const builtin::Pass& pass : builtin::all_passes()) {
    text += fmt::format("{:{}}  {}  {}\n", pass.name, width, pass.optional ? "optional" : "required", pass.summary);
  }
  print_result(text);
  return exit_done;
}

}  // namespace

Subcommand passes_command() {
  return {.name = "passes",
          .summary = "List the builtin compiler's passes, in the order they run",
          .description = "--disable takes the optional ones. A pass that is listed twice is disabled in both places.",
          .examples = {"fossilstat passes"},
          .run = passes_main};
}

}  // namespace fossilstat::cli
