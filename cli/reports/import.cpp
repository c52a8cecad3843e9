#include "cli/command.h"
#include "cli/reports/sides.h"
#include "cli/runs/replay_options.h"
#include "core/compiler_table.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/results/store.h"
#include "db/tables/tables.h"

namespace fossilstat::cli {
namespace {

int run_import(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  const std::vector<Path> files(operands.begin() + 1, operands.end());
  const std::string name = read_new_run_name(arguments);
  const RunTags tags = read_tags(arguments);
  auto [table, doubts] = read_tables(files, read_catalogue(arguments), true);
  for (const std::string& doubt : doubts) print_warning(doubt);
  if (table.shaders.empty()) throw Error("{} has no shaders to import", table.info.name);
  table.info.name = name;
  table.info.tags = tags;
  CompilerInfo& compiler = table.info.compiler;
  compiler.gpu = compiler_of_family(compiler.family).usual_spelling(to_lower(arguments.text("gpu").value_or("")));
  Store(database_path(arguments), Store::Access::Create).import(table, arguments.has("force"));
  print_note(fmt::format("Imported {} as {}{}.", counted(table.shaders.size(), "shader"), name,
                         table.info.partial || table.info.shard.count > 1 ? ", which is not a whole run" : ""));
  return exit_done;
}

}  // namespace

Subcommand import_command() {
  const std::vector<Option> own = {
      {"gpu", Takes::One, "FAMILY", "the GPU that the results are for, which the files do not say"},
      {"force", Takes::Nothing, "", "replace a run of this name"}};
  return {.name = "import",
          .operands = "NAME FILE...",
          .least_operands = 2,
          .most_operands = any_number,
          .summary = "Store Fossilize CSV files or shader-db logs as a run",
          .description = "The files, plain or .zst, become one run. Nothing is stored if any of them has a fault.",
          .options = own + tag_options() + side_options(),
          .examples = {"fossilstat import before before.csv --gpu navi21", "fossilstat import agx shader-db.log.zst"},
          .run = run_import};
}

}  // namespace fossilstat::cli
