#include <fmt/core.h>

#include "ci/patches/revisions.h"
#include "cli/command.h"
#include "cli/reports/sides.h"
#include "core/compiler_table.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/results/store.h"
#include "db/tables/tables.h"
#include "replay/summary.h"

namespace fossilstat::cli {
namespace {

int run_export(const Arguments& arguments) {
  const Path database = database_path(arguments);
  const std::string name = ci::run_named_by(database, arguments.operands()[0]);
  RunTable table = Store(database, Store::Access::Read).load(name, true);
  if (std::optional<RunTable> mended = with_mended_stages(table)) table = std::move(*mended);
  const bool as_log = table.info.origin == RunOrigin::Replay && holds_programs(table.info) &&
                      to_lower(Path(arguments.text("output").value_or("")).extension().native()) != ".csv";
  const auto write = as_log ? write_log : write_csv;
  if (arguments.has("output")) {
    std::string text;
    write(table, [&](std::string_view piece) { text += piece; });
    write_output(arguments, text);
  } else {
    write(table, print_result);
  }
  if (table.info.partial || table.info.shard.count > 1) {
    print_warning(fmt::format("{} is only a {} of its corpus; the first line says so, and {}", name,
                              table.info.partial ? "selection" : "shard",
                              as_log ? "report.py passes over it" : "report-fossil.py stops at it"));
  }
  const uint64_t left_out = table.pipelines.size() - table.info.count(Status::Compiled);
  if (left_out > 0) {
    print_note(fmt::format("note: no rows for {} that did not compile; see '{}'",
                           counted(left_out, item_noun(table.info)), failures_command_line(table.info)));
  }
  return exit_done;
}

}  // namespace

Subcommand export_command() {
  return {.name = "export",
          .operands = "RUN",
          .least_operands = 1,
          .most_operands = 1,
          .summary = "Write a run as Fossilize's CSV, or a run of GL programs as shader-db's log",
          .options = output_options() + database_options(),
          .examples = {"fossilstat export before > before.csv"},
          .run = run_export};
}

}  // namespace fossilstat::cli
