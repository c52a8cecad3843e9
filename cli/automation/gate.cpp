#include "ci/gate/gate_output.h"
#include "ci/history/verdict.h"
#include "ci/patches/revisions.h"
#include "cli/automation/commands.h"
#include "cli/reports/listings.h"
#include "cli/reports/sides.h"
#include "cli/runs/replay_options.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/results/store.h"
#include "report/html/page.h"
#include "report/render.h"

namespace fossilstat::cli {
namespace {

void record_gate_verdict(const Path& database, const ci::Verdict& verdict) {
  try {
    Store store(database, Store::Access::Write);
    const std::string& run = verdict.comparison.runs.after->info.name;
    store_gate_record(store.database(), run, ci::record_of(verdict.judgement));
    store.record_verdict(run, verdict.judgement.passed(), verdict.accepted);
  } catch (const Error& error) {
    throw Error("{}\nthe verdict was not recorded; --no-record gates without writing", error.what());
  }
}

void write_gate_files(const Arguments& arguments, const ci::Judgement& judgement, const Comparison& comparison) {
  if (const auto file = arguments.text("junit")) write_file(*file, ci::gate_junit(judgement));
  if (const auto file = arguments.text("markdown")) write_file(*file, ci::gate_markdown(judgement));
  if (const auto file = arguments.text("html")) {
    const PageSources sources{listing_source(database_path(arguments)), ci::record_of(judgement)};
    write_file(*file, render_html(comparison, {.evidence = load_evidence(comparison), .page = &sources}));
  }
}

int run_gate(const Arguments& arguments) {
  refuse_overwriting_inputs(arguments, {"junit", "markdown", "html"});
  const std::vector<std::string> sides = ci::runs_of_revisions(database_path(arguments), arguments.operands());
  const ci::Config config = ci::find_config();
  ci::GateRequest request{.database = database_path(arguments),
                          .sides = {sides[0], sides[1]},
                          .policy = read_policy_option(arguments, config),
                          .accept = arguments.text("accept"),
                          .first_passes = arguments.has("first-passes"),
                          .execution = execution_options(read_limits(arguments, default_limits(config)))};
  request.execution.writes = !arguments.has("no-record");
  request.policy.executes |= arguments.has("execute");
  if (request.accept && trim(*request.accept).empty()) throw Error("--accept needs a reason");
  request.policy.drift_fails |= arguments.has("drift");
  const ci::Verdict verdict = ci::reach_verdict(request, read_catalogue(arguments));

  print_result(ci::gate_text(verdict.judgement));
  write_gate_files(arguments, verdict.judgement, verdict.comparison);
  if (verdict.counts && !arguments.has("no-record")) record_gate_verdict(request.database, verdict);
  return verdict.judgement.passed() ? exit_done : exit_bad_news;
}

}  // namespace

Subcommand gate_command() {
  const std::vector<Option> own = {
      {"junit", Takes::One, "FILE", "write the checks as JUnit XML"},
      {"markdown", Takes::One, "FILE", "write a summary in Markdown"},
      {"html", Takes::One, "FILE", "write the HTML report of the two runs"},
      {"execute", Takes::Nothing, "", "also fail if a changed shader differs or is unsafe, as 'execute' finds"},
      {"num-threads,j", Takes::One, "N", "workers for --execute (default: one for each core that may be used)"},
      {"drift", Takes::Nothing, "", "fail on slow drift in AFTER's branch, and not only warn"},
      {"accept", Takes::One, "REASON", "let AFTER pass whatever is found, so that it becomes the baseline"},
      {"first-passes", Takes::Nothing, "", "let AFTER start its branch's history, if it has none and nothing crashed"},
      {"no-record", Takes::Nothing, "", "do not store the verdict with AFTER"},
  };
  return {
      .name = "gate",
      .operands = "BEFORE AFTER",
      .least_operands = 2,
      .most_operands = 2,
      .summary = "Exit with status 1 if AFTER is a regression",
      .description =
          "With no policy it judges every statistic that has a role. It fails on a size, time or occupancy worse by "
          "more than 0.5% in total or 10% in one application, on spills or scratch that grow, and on a pipeline that "
          "stopped compiling or lost a stage. It exits with 2 when it can judge nothing. Each side is a run, a CSV "
          "file or a shader-db log. passed:BRANCH is the branch's latest run that passed, for the other side's GPU.",
      .options = policy_options() + own + side_options(),
      .examples = {"fossilstat gate before after",
                   "fossilstat gate passed:main tonight --policy policy.toml --junit gate.xml"},
      .run = run_gate,
  };
}

}  // namespace fossilstat::cli
