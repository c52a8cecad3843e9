#include <algorithm>

#include "ci/execution/execution.h"
#include "ci/patches/revisions.h"
#include "cli/automation/commands.h"
#include "cli/reports/sides.h"
#include "cli/runs/replay_options.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "replay/execute/code_pair.h"

namespace fossilstat::cli {
namespace {

ci::ExecutionResult execute_aloud(const Comparison& comparison, const ReplayLimits& limits,
                                  std::span<const Shader* const> named = {}) {
  ci::ExecutionResult result = ci::execute_changes(comparison, execution_options(limits), named);
  if (result.changed() != 0) {
    print_note(fmt::format("compiled {} again on each side, and ran {} of binaries",
                           counted(result.effort.compiled, "pipeline"), counted(result.effort.compared, "pair")));
  }
  return result;
}

int exit_status_of(const Execution& execution) {
  if (!execution.judged_nothing()) return execution.alarms.empty() ? exit_done : exit_bad_news;
  print_note("fossilstat: not one changed shader has a verdict, so nothing is known of the new code");
  return exit_could_not;
}

std::vector<const Shader*> shaders_of_both_runs(const Comparison& comparison, const std::string& name) {
  std::vector<const Shader*> shaders = named_shaders(comparison, name);
  const auto is_in_both = [](const Shader* each) {
    return each->row.before != absent_row && each->row.after != absent_row;
  };
  if (std::ranges::none_of(shaders, is_in_both))
    throw Error("only one of the runs compiled {}, so there is no pair to execute", comparison.name(*shaders[0]));
  return shaders;
}

int run_execute(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  const ReplayLimits limits = read_limits(arguments, default_limits(ci::find_config()));
  const size_t limit = arguments.integer("limit").value_or(ci::usual_alarm_limit);
  const Comparison comparison =
      std::move(compare_sides(arguments, std::span(operands).first(2), read_selection(arguments))[0]);
  for (const std::string& warning : comparison.warnings) print_warning(warning);
  const std::vector<const Shader*> named =
      operands.size() == 3 ? shaders_of_both_runs(comparison, operands[2]) : std::vector<const Shader*>();
  const ci::ExecutionResult result = execute_aloud(comparison, limits, named);
  print_result(arguments.has("json") ? ci::execution_json(result) : ci::execution_text(result, limit));
  return exit_status_of(result);
}

}  // namespace

ExecutionOptions execution_options(const ReplayLimits& limits) {
  return {.limits = limits, .prepare = ci::bring_within_reach};
}

int execute_for_each_gpu(const std::vector<Comparison>& comparisons, const ci::Workload& workload) {
  std::vector<int> statuses;
  for (size_t i = 0; i < comparisons.size(); ++i) {
    const bool is_executable =
        std::ranges::all_of(both_sides, [&](Side side) { return can_be_executed(comparisons[i].runs[side]->info); });
    const std::string title = comparisons.size() > 1 ? "For " + workload.gpus[i] + ":\n" : "";
    if (!is_executable && comparisons.size() > 1) {
      print_result(fmt::format("\n{}Not executed: only RDNA2 code can be run.\n", title));
      continue;
    }
    // The block has said what became of the pipelines.
    if (comparisons[i].shaders.empty()) {
      statuses.push_back(exit_could_not);
      continue;
    }
    const ci::ExecutionResult result = execute_aloud(comparisons[i], workload.request.limits);
    print_result(fmt::format("\n{}{}", title, ci::execution_text(result)));
    statuses.push_back(exit_status_of(result));
  }
  if (statuses.empty()) throw Error("cannot execute the code of any of these GPUs; add an RDNA2 one, such as navi21");
  return std::ranges::count(statuses, exit_bad_news) != 0 ? exit_bad_news : std::ranges::max(statuses);
}

Subcommand execute_command() {
  const std::vector<Option> own = {
      {"json", Takes::Nothing, "", "for scripts, with every alarm"},
      {"limit", Takes::One, "N", fmt::format("print at most N alarms (default {})", ci::usual_alarm_limit)}};
  return {.name = "execute",
          .operands = "BEFORE AFTER [SHADER]",
          .least_operands = 2,
          .most_operands = 3,
          .summary = "Run the old and the new code of each changed shader, and compare what they do",
          .description =
              "Both binaries run in an emulator, on the same generated inputs. It takes runs of the builtin compiler, "
              "and of RADV for an RDNA2 GPU. It exits with 1 if a shader differs or is unsafe, and with 2 if no "
              "changed shader gets a verdict. The result is evidence, not proof.",
          .options = own + limit_options() + selection_options() + side_options(),
          .examples = {"fossilstat execute before after", "fossilstat execute ab-before ab-after 04abc4/fs",
                       "fossilstat execute HEAD~1 HEAD --apps apps/blender --json"},
          .run = run_execute};
}

}  // namespace fossilstat::cli
