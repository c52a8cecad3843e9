#include "cli/command.h"
#include "cli/reports/listings.h"
#include "cli/reports/sides.h"
#include "core/error.h"
#include "core/terminal.h"
#include "report/ranking.h"

namespace fossilstat::cli {
namespace {

std::vector<const Shader*> shaders_to_diff(const Arguments& arguments, const Comparison& comparison) {
  if (arguments.operands().size() == 3) return named_shaders(comparison, arguments.operands()[2]);
  const bool worst = arguments.has("worst");
  const Compared& statistic = comparison.statistic(*arguments.text(worst ? "worst" : "best"));
  const std::vector<RankedChange> ranked =
      rank_changes(comparison, statistic, worst ? Verdict::Hurt : Verdict::Helped,
                   arguments.has("absolute") ? RankBy::Absolute : RankBy::Relative, 1);
  if (!ranked.empty()) return {ranked[0].shader};
  print_result(fmt::format("No shader was {} in {}.\n", worst ? "hurt" : "helped", statistic.info.name));
  return {};
}

int run_diff(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  if ((operands.size() == 3 ? 1 : 0) + (arguments.has("worst") ? 1 : 0) + (arguments.has("best") ? 1 : 0) != 1) {
    throw Error("give one of SHADER, --worst STAT and --best STAT");
  }
  const DiffStyle style = read_diff_style(arguments);
  const std::string listing = read_listing(arguments);
  Selection selection = read_selection(arguments);
  if (operands.size() == 2 && !selection.statistics.empty())
    selection.statistics.push_back(*arguments.text(arguments.has("worst") ? "worst" : "best"));
  const Comparison comparison = std::move(compare_sides(arguments, std::span(operands).first(2), selection)[0]);
  for (const std::string& warning : comparison.warnings) print_warning(warning);
  const std::vector<const Shader*> shaders = shaders_to_diff(arguments, comparison);
  const Both<std::string> names{comparison.runs.before->info.name, comparison.runs.after->info.name};
  Both<std::vector<std::string>> texts;
  for (size_t i = 0; i < shaders.size(); ++i) {
    print_result((i == 0 ? "" : "\n") + render_shader(comparison, *shaders[i], style.colour));
    if (arguments.has("no-asm")) continue;
    // Only now, so that the statistics are there even when the assembly is not.
    for (const Side side : both_sides) {
      if (i == 0)
        texts[side] = listing_texts(comparison, shaders, side, listing_source(database_path(arguments)), listing);
    }
    print_result('\n' + render_assembly_diff(names, {texts.before[i], texts.after[i]}, style, listing));
  }
  return exit_done;
}

}  // namespace

Subcommand diff_command() {
  const std::vector<Option> own = {
      {"worst", Takes::One, "STAT", "the shader most hurt in STAT, relative to its old value"},
      {"best", Takes::One, "STAT", "the shader most helped in STAT"},
      {"absolute", Takes::Nothing, "", "choose that shader by absolute change"},
      {"ignore-registers,i", Takes::Nothing, "", "ignore the numbers of registers, values and labels, and addresses"},
      listing_option("asm (default), spirv, nir, a pass of builtin, or whatever the compiler offers"),
      {"no-asm", Takes::Nothing, "", "only the statistics"}};
  return {.name = "diff",
          .operands = "BEFORE AFTER [SHADER]",
          .least_operands = 2,
          .most_operands = 3,
          .summary = "Show how a shader's statistics and assembly changed",
          .description =
              "SHADER is a name as reports print it, or the start of a pipeline's hash for all its shaders.\n"
              "Assembly comes from 'run --keep-asm', or is compiled again if that compiler is still there.",
          .options = own + diff_style_options() + selection_options() + side_options(),
          .examples = {"fossilstat diff before after --worst Instrs",
                       "fossilstat diff before after 04abc4/fs --side-by-side --ignore-registers",
                       "fossilstat diff before after 04abc4/fs --listing nir"},
          .run = run_diff};
}

}  // namespace fossilstat::cli
