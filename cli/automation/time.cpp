#include "ci/patches/revisions.h"
#include "ci/timing/timing.h"
#include "cli/automation/commands.h"
#include "cli/reports/sides.h"
#include "core/terminal.h"

namespace fossilstat::cli {
namespace {

int run_time(const Arguments& arguments) {
  const ci::Policy policy = read_policy_option(arguments, ci::find_config());
  const Comparison comparison =
      std::move(compare_sides(arguments, arguments.operands(), {.apps = arguments.texts("apps")})[0]);
  for (const std::string& warning : comparison.warnings) print_warning(warning);
  for (const Side side : both_sides) ci::bring_within_reach(comparison.runs[side]->info);
  const ci::Timing timing = ci::time_compilers(comparison);
  print_result(arguments.has("json") ? ci::timing_json(timing) : ci::timing_text(timing));
  store_evidence(comparison, {.compile_time = ci::summary_of(timing)});
  return breaks_time_limit(timing, policy) ? exit_bad_news : exit_done;
}

}  // namespace

bool breaks_time_limit(const ci::Timing& timing, const ci::Policy& policy) {
  for (const std::string& warning : timing.warnings) print_warning(warning);
  if (!policy.compile_time_percent) return false;
  const ci::Check check = ci::check_timing(timing, *policy.compile_time_percent);
  if (check.result != ci::Check::Result::Failed) return false;
  print_note("compiling is slower than the policy allows: " + check.message);
  return true;
}

Subcommand time_command() {
  const std::vector<Option> own = {{"apps", Takes::Several, "NAME...", "only these applications, or folders of them"},
                                   {"json", Takes::Nothing, "", "print JSON"}};
  return {.name = "time",
          .operands = "BEFORE AFTER",
          .least_operands = 2,
          .most_operands = 2,
          .summary = "Say whether compiling got slower",
          .description =
              "Compiles each pipeline on both runs' compilers in turn, on one core, at least twice. It exits with 1\n"
              "if the policy's compile-time limit is exceeded.",
          .options = own + policy_options() + side_options(),
          .examples = {"fossilstat time ab-before ab-after", "fossilstat time HEAD~1 HEAD --apps apps/blender"},
          .run = run_time};
}

}  // namespace fossilstat::cli
