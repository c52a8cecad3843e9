#include "cli/command.h"
#include "cli/reports/listings.h"
#include "cli/reports/sides.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "report/explain/render.h"
#include "report/render.h"

namespace fossilstat::cli {
namespace {

constexpr size_t usual_group_limit = 8;

std::string explain_command_line(const Arguments& arguments) {
  std::string line = fmt::format("fossilstat explain {} {}", shell_quote(arguments.operands()[0]),
                                 shell_quote(arguments.operands()[1]));
  if (const std::optional<std::string> database = arguments.text("db")) line += " --db " + shell_quote(*database);
  return line;
}

void explain_runs(const Arguments& arguments, const Comparison& comparison, const ListingSource& source, size_t limit) {
  const Explanation explanation = explain(comparison, source, limit);
  for (const std::string& problem : explanation.problems) print_warning("some listings are missing: " + problem);
  print_result(arguments.has("json") ? render_explanation_json(comparison, explanation)
                                     : render_explanation(comparison, explanation, explain_command_line(arguments),
                                                          wants_colour(stdout)));
}

void explain_shader(const Arguments& arguments, const Comparison& comparison, const ListingSource& source,
                    const DiffStyle& style) {
  std::vector<const Shader*> shaders = named_shaders(comparison, arguments.operands()[2]);
  const std::string first_name = comparison.name(*shaders[0]);
  std::erase_if(shaders,
                [](const Shader* each) { return each->row.before == absent_row || each->row.after == absent_row; });
  if (shaders.empty())
    throw Error(
        "only one of the runs compiled {}; 'fossilstat show' prints it there, and 'failures' says what became of it in "
        "the other",
        first_name);
  const std::vector<FirstDifference> differences =
      first_differences(comparison, shaders, source, read_listing(arguments, ""));
  if (arguments.has("json"))
    return print_result(render_first_differences_json(comparison, shaders, differences, style.context));
  for (size_t i = 0; i < shaders.size(); ++i)
    print_result((i == 0 ? "" : "\n") + render_first_difference(comparison, *shaders[i], differences[i], style));
}

int run_explain(const Arguments& arguments) {
  constexpr uint64_t most_jobs = 4096;
  const std::vector<std::string>& operands = arguments.operands();
  const bool has_shader = operands.size() == 3;
  if (!has_shader && arguments.has("listing")) throw Error("--listing needs a SHADER");
  const DiffStyle style = read_diff_style(arguments);
  const size_t limit = arguments.integer("limit", 1).value_or(usual_group_limit);
  const ListingSource source =
      listing_source(database_path(arguments), arguments.integer("num-threads", 1, most_jobs).value_or(0));
  const Comparison comparison =
      std::move(compare_sides(arguments, std::span(operands).first(2), read_selection(arguments))[0]);
  if (has_shader) {
    for (const std::string& warning : comparison.warnings) print_warning(warning);
    explain_shader(arguments, comparison, source, style);
  } else {
    print_notes(notes_of(comparison));
    explain_runs(arguments, comparison, source, limit);
  }
  return exit_done;
}

}  // namespace

Subcommand explain_command() {
  const std::vector<Option> own = {
      {"json", Takes::Nothing, "", "for scripts, with every group's shaders"},
      {"limit", Takes::One, "N", fmt::format("at most N groups, and one for the rest (default {})", usual_group_limit)},
      {"num-threads,j", Takes::One, "N", "workers that compile the listings (default: one per core)"},
      listing_option("with SHADER, compare this listing rather than the first that differs")};
  return {.name = "explain",
          .operands = "BEFORE AFTER [SHADER]",
          .least_operands = 2,
          .most_operands = 3,
          .summary = "Say what kinds of change a patch made, and where they begin",
          .description =
              "It groups the affected shaders by how their instructions changed. Each group has its share of the "
              "totals' change, and its smallest example.\n"
              "With SHADER, it names the first listing that differs (SPIR-V, NIR, the back end's IR, assembly, or a "
              "pass of the builtin compiler), and shows that diff without what is only renumbering.",
          .options = own + diff_style_options() + selection_options() + side_options(),
          .examples = {"fossilstat explain before after", "fossilstat explain before after 04abc4/fs",
                       "fossilstat explain before after 04abc4/fs --listing asm --side-by-side"},
          .run = run_explain};
}

}  // namespace fossilstat::cli
