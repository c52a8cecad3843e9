#include "cli/reports/commands.h"
#include "cli/reports/sides.h"
#include "core/error.h"
#include "core/terminal.h"
#include "report/escape.h"
#include "report/ranking.h"

namespace fossilstat::cli {
namespace {

int run_show(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  const Comparison run = std::move(compare_sides(arguments, std::span(operands).first(1))[0]);
  const AssemblySource assembly = assembly_source(database_path(arguments));
  bool wants_assembly = !arguments.has("no-asm");
  std::string_view gap;
  for (const Shader* shader : find_shaders(run, operands[1])) {
    print_result(std::string(std::exchange(gap, "\n")) + render_shader(run, *shader, wants_colour(stdout)));
    if (!wants_assembly) continue;
    std::string text;
    try {
      text = assembly(run, *shader, Side::Before);
    } catch (const Error& error) {
      print_warning(error.what());
      wants_assembly = false;
      continue;
    }
    print_result('\n' + printable_lines(text) + (text.ends_with('\n') ? "" : "\n"));
  }
  return exit_done;
}

}  // namespace

Subcommand show_command() {
  return {.name = "show",
          .operands = "RUN SHADER",
          .least_operands = 2,
          .most_operands = 2,
          .summary = "Print a shader's statistics and assembly",
          .description =
              "SHADER is a name as reports print it, or the start of a pipeline's hash for all its shaders.\n"
              "Assembly comes from 'run --keep-asm', or is compiled again if that compiler is still there.",
          .options = std::vector<Option>{{"no-asm", Takes::Nothing, "", "only the statistics"}} + side_options(),
          .examples = {"fossilstat show after apps/blender/04abc4daaa217f04/fs", "fossilstat show after 04abc4"},
          .run = run_show};
}

}  // namespace fossilstat::cli
