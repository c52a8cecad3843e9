#include "cli/command.h"
#include "cli/reports/listings.h"
#include "cli/reports/sides.h"
#include "core/error.h"
#include "core/interrupt.h"
#include "core/terminal.h"
#include "report/escape.h"

namespace fossilstat::cli {
namespace {

int run_show(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  const std::string listing = read_listing(arguments);
  const Selection selection{.statistics = read_list(arguments, "stats")};
  const Comparison run = std::move(compare_sides(arguments, std::span(operands).first(1), selection)[0]);
  const std::vector<const Shader*> shaders = named_shaders(run, operands[1]);
  std::vector<std::string> texts;
  try {
    if (!arguments.has("no-asm"))
      texts = listing_texts(run, shaders, Side::Before, listing_source(database_path(arguments)), listing);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    if (arguments.has("listing")) throw;
    print_warning(error.what());
  }
  for (size_t i = 0; i < shaders.size(); ++i) {
    print_result((i == 0 ? "" : "\n") + render_shader(run, *shaders[i], wants_colour(stdout)));
    if (!texts.empty()) print_result('\n' + printable_lines(texts[i]) + (texts[i].ends_with('\n') ? "" : "\n"));
  }
  return exit_done;
}

}  // namespace

Subcommand show_command() {
  const std::vector<Option> own = {
      {"stats", Takes::Any, "STAT...", "only these statistics"},
      listing_option("asm (default), spirv, nir, a pass of builtin, or whatever the compiler offers"),
      {"no-asm", Takes::Nothing, "", "only the statistics"}};
  return {.name = "show",
          .operands = "RUN SHADER",
          .least_operands = 2,
          .most_operands = 2,
          .summary = "Print a shader's statistics and assembly",
          .description =
              "SHADER is a name as reports print it, or the start of a pipeline's hash for all its shaders.\n"
              "Assembly comes from 'run --keep-asm', or is compiled again if that compiler is still there.",
          .options = own + side_options(),
          .examples = {"fossilstat show after apps/blender/04abc4daaa217f04/fs",
                       "fossilstat show after 04abc4 --listing nir"},
          .run = run_show};
}

}  // namespace fossilstat::cli
