#include "ci/gate.h"

#include "ci/baseline.h"
#include "ci/gate_output.h"
#include "ci/movements.h"
#include "cli/automation/commands.h"
#include "cli/reports/sides.h"
#include "core/error.h"
#include "core/terminal.h"
#include "report/render.h"
#include "report/side.h"

namespace fossilstat::cli {
namespace {

bool starts_its_branch(const Path& database, const std::string& before, const std::string& after) {
  if (!ci::is_baseline_name(before)) return false;
  const Store store(database, Store::Access::Read);
  const RunInfo run = store.get(after);
  return !ci::find_baseline(store.runs(), before, &run);
}

void record_gate_verdict(const Path& database, const std::string& name, bool passed) {
  try {
    Store(database, Store::Access::Write).record_verdict(name, passed);
  } catch (const Error& error) {
    throw Error("{}\nthe verdict was not recorded; --no-record gates without writing", error.what());
  }
}

void write_gate_files(const Arguments& arguments, const ci::Judgement& judgement, const Comparison& comparison) {
  if (const auto file = arguments.text("junit")) write_file(*file, ci::gate_junit(judgement));
  if (const auto file = arguments.text("markdown")) write_file(*file, ci::gate_markdown(judgement));
  if (const auto file = arguments.text("html")) {
    write_file(*file, render_html(comparison, {.assembly = assembly_source(database_path(arguments))}));
  }
}

int run_gate(const Arguments& arguments) {
  refuse_overwriting_inputs(arguments, {"junit", "markdown", "html"});
  ci::Policy policy = read_policy_option(arguments, ci::find_config());
  policy.drift_fails |= arguments.has("drift");
  const Catalogue catalogue = read_catalogue(arguments);
  const Path database = database_path(arguments);
  const std::string after = ci::resolve_side(database, arguments.operands()[1]);
  const bool first = arguments.has("first-passes") && starts_its_branch(database, arguments.operands()[0], after);
  const std::string before = first ? after : ci::resolve_sides(database, arguments.operands()[0], after).first;

  const std::vector<SharedRun> runs = load_sides(std::vector{before, after}, database, catalogue);
  ci::refuse_different_gpus(runs[0]->info, runs[1]->info);
  const Comparison comparison = compare(runs[0], runs[1], catalogue);
  ci::Judgement judgement = ci::judge(comparison, policy, catalogue);
  if (first) {
    judgement.checks = {
        {"baseline", arguments.operands()[0], ci::Check::Result::Warned, "there is none yet, so this run starts it"}};
  }
  const RunInfo& run = runs[1]->info;
  const bool stored = is_stored_side(after, database);
  if (stored && !first && ci::is_whole(run) && !run.tags.branch.empty()) {
    const std::vector<ci::Check> drift = ci::check_drift(Store(database, Store::Access::Read), run, policy, catalogue);
    judgement.checks.insert(judgement.checks.end(), drift.begin(), drift.end());
  } else if (arguments.has("drift") && !first) {
    judgement.notes.emplace_back("drift was not checked, as that takes a whole, stored run with a branch");
  }
  if (const std::optional<std::string> reason = arguments.text("accept")) judgement.accept_failures(*reason);

  print_result(ci::gate_text(judgement));
  write_gate_files(arguments, judgement, comparison);
  // Held against itself a run always passes, which says nothing.
  if (stored && !arguments.has("no-record") && (first || before != after)) {
    record_gate_verdict(database, after, judgement.passed());
  }
  return judgement.passed() ? exit_done : exit_bad_news;
}

}  // namespace

Subcommand gate_command() {
  const std::vector<Option> own = {
      {"junit", Takes::One, "FILE", "write the checks as JUnit XML"},
      {"markdown", Takes::One, "FILE", "write a summary in Markdown"},
      {"html", Takes::One, "FILE", "write the HTML report of the two runs"},
      {"drift", Takes::Nothing, "", "fail on slow drift in AFTER's branch, and not only warn"},
      {"accept", Takes::One, "REASON", "let AFTER pass whatever is found, so that it becomes the baseline"},
      {"first-passes", Takes::Nothing, "", "pass when BEFORE names a baseline that does not exist yet"},
      {"no-record", Takes::Nothing, "", "do not store the verdict with AFTER"},
  };
  return {
      .name = "gate",
      .operands = "BEFORE AFTER",
      .least_operands = 2,
      .most_operands = 2,
      .summary = "Exit with status 1 if AFTER is a regression",
      .description =
          "With no policy it fails on a pipeline that stopped compiling or went missing, on a shader that starts to "
          "spill, and on Instrs, CodeSize, Latency, InvThroughput or MaxWaves worse by more than 0.5% in total. "
          "Each side is a run, a CSV file or a shader-db log. passed:BRANCH is the branch's latest run that "
          "passed, for the other side's GPU.",
      .options = policy_options() + own + side_options(),
      .examples = {"fossilstat gate before after",
                   "fossilstat gate passed:main tonight --policy policy.toml --junit gate.xml"},
      .run = run_gate,
  };
}

}  // namespace fossilstat::cli
