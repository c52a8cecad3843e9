#include "cli/reports/commands.h"

namespace fossilstat::cli {

std::vector<Subcommand> report_commands() {
  return {report_command(), show_command(), diff_command(), export_command(), import_command()};
}

}  // namespace fossilstat::cli
