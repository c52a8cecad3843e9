#include "ci/patches/ab.h"

#include <algorithm>

#include "ci/patches/estimate.h"
#include "cli/automation/commands.h"
#include "cli/reports/sides.h"
#include "cli/runs/replay_options.h"
#include "core/error.h"
#include "core/interrupt.h"
#include "core/terminal.h"
#include "core/text.h"
#include "replay/selection.h"

namespace fossilstat::cli {
namespace {

std::string side_prefix(Side side) { return side == Side::Before ? "before-" : "after-"; }

// --before-env, --after-icd and so on. Both sides compile for the same GPUs.
std::vector<Option> per_side_options() {
  std::vector<Option> options;
  for (const Side side : both_sides) {
    for (Option option : compiler_options()) {
      if (option.name == "gpu") continue;
      option.help = fmt::format("--{}, for that side only", option.name);
      option.name.insert(0, side_prefix(side));
      options.push_back(option);
    }
  }
  return options;
}

Arguments options_of_side(const Arguments& arguments, Side side) {
  std::vector<Arguments::Given> options;
  for (const Arguments::Given& given : arguments.options()) {
    if (given.name.starts_with(side_prefix(side)))
      options.push_back({given.name.substr(side_prefix(side).size()), given.values});
  }
  return {{}, options};
}

Both<ci::AbSide> read_ab_sides(const Arguments& arguments, const ci::Config& config, const CompilerSettings& common) {
  const std::vector<std::string>& revisions = arguments.operands();
  const Both<Arguments> own = {options_of_side(arguments, Side::Before), options_of_side(arguments, Side::After)};
  const bool two_settings = revisions.empty() && !(own.before.options().empty() && own.after.options().empty());
  const bool may_build = !arguments.has("no-build") && (config.build || !two_settings);
  const auto names_compiler = [](const Arguments& given) { return given.has("icd") || given.has("worker"); };

  Both<ci::AbSide> sides;
  if (!two_settings) sides.before.revision = revisions.empty() ? "HEAD" : revisions[0];
  if (revisions.size() == 2) sides.after.revision = revisions[1];
  for (const Side side : both_sides) {
    sides[side].settings = read_compiler_settings(own[side], common);
    sides[side].built = may_build && !names_compiler(arguments) && !names_compiler(own[side]);
    if (two_settings && sides[side].built) sides[side].built = config.build->reaches(sides[side].settings);
    if (sides[side].revision && !sides[side].built) {
      throw Error(
          "{} must be built to be measured, which --no-build, --icd and --worker rule out; to compare two settings, "
          "name no revision and give a --before-... or --after-... option",
          printable(*sides[side].revision));
    }
  }
  return sides;
}

// What changed last time goes first, or is all that is replayed.
void follow_last_ab(const Store& store, ci::Workload& workload, const std::string& name, bool only) {
  std::optional<std::set<PipelineKey>> changed;
  try {
    if (only || is_terminal(stderr)) changed = ci::changed_last_time(store, workload, name);
  } catch (const Error&) {
    if (only) throw;  // the order is only a convenience
  }
  workload.first = changed.value_or(std::set<PipelineKey>());
  if (!only) return;
  if (!changed)
    throw Error("--affected needs the runs of an earlier 'ab' named '{}' that finished, for the same GPUs", name);
  if (changed->empty()) throw Error("the last 'ab' named '{}' changed nothing; leave out --affected", name);
  workload.request.select = select_in_turn(workload.request.select, select_keys(workload.first));
}

int run_ab(const Arguments& arguments) {
  const ci::Config config = ci::find_config();
  ci::Workload workload = read_workload(arguments, config, "ab");
  const BlockStyle style = read_block_style(arguments, workload);
  const Both<ci::AbSide> sides = read_ab_sides(arguments, config, workload.request.settings);
  const ci::Policy policy = arguments.has("time") ? read_policy_option(arguments, config) : ci::Policy();
  workload.limit.if_all_break = true;
  const InterruptGuard guard;
  Store store(database_path(arguments), Store::Access::Create);
  std::string name = arguments.text("name").value_or("ab");
  const bool is_narrowed = static_cast<bool>(workload.request.select);
  follow_last_ab(store, workload, name, arguments.has("affected"));
  const bool sampled = arguments.has("sample");
  ci::Sample sample{arguments.real("sample", 0.001, 100).value_or(100), arguments.integer("seed").value_or(1)};
  if (sampled) {
    workload.request.select =
        select_in_turn(workload.request.select, [&](std::span<const Candidate> corpus) { return sample.draw(corpus); });
  }
  // The whole pair stays, for the next --affected.
  name += sampled ? "-sample" : arguments.has("affected") ? "-affected" : is_narrowed ? "-part" : "";
  Both<std::vector<SharedRun>> runs;
  try {
    runs = ci::measure_sides(store, config, workload, sides, name);
  } catch (const ci::StoppedEarly& stop) {
    print_result(stop.what());
    return exit_bad_news;
  }
  if (sampled && runs.before.front()->shaders.empty()) {
    throw Error("a sample of {}% holds no pipeline that compiles; take a larger one", sample.percent);
  }
  const std::vector<Comparison> comparisons = ci::compare_each(runs, workload.catalogue);
  check_interrupt();
  bool bad_news = ci::print_notes_of(comparisons);
  if (sampled) {
    std::vector<std::string> estimates(comparisons.size());
    std::ranges::transform(comparisons, estimates.begin(),
                           [&](const Comparison& each) { return ci::render_estimate(each, sample); });
    print_result(join(estimates, "\n"));
  } else {
    print_result(style.render(comparisons));
  }
  const int executed = arguments.has("execute") ? execute_for_each_gpu(comparisons, workload) : exit_done;
  for (size_t i = 0; arguments.has("time") && i < comparisons.size(); ++i) {
    const ci::Timing timing = ci::time_compilers(comparisons[i]);
    print_result(fmt::format("\n{}{}", comparisons.size() > 1 ? "For " + workload.gpus[i] + ":\n" : "",
                             ci::timing_text(timing)));
    store_evidence(comparisons[i], {.compile_time = ci::summary_of(timing)});
    bad_news |= breaks_time_limit(timing, policy);
  }
  return bad_news ? exit_bad_news : executed;
}

}  // namespace

Subcommand ab_command() {
  const std::vector<Option> own = {
      {"affected", Takes::Nothing, "", "replay only what the last whole ab of this name changed"},
      {"execute", Takes::Nothing, "", "then run the old and the new code of each changed shader, as 'execute' does"},
      {"time", Takes::Nothing, "", "then say whether compiling got slower, as 'time' does"},
      {"sample", Takes::One, "PERCENT",
       "replay this share of the pipelines, the largest always, and print an estimate"},
      {"seed", Takes::One, "N", "choose another sample (default: 1)"},
      {"name", Takes::One, "NAME", "store the runs as NAME-before and NAME-after (default: ab)"},
      {"no-build", Takes::Nothing, "", "compare two settings of the installed compiler, though there is a [build]"},
  };
  return {
      .name = "ab",
      .operands = "[BASE [TIP]]",
      .most_operands = 2,
      .summary = "Compare the working tree with a revision, or two settings of a compiler",
      .description =
          "Builds BASE (default: HEAD) and TIP (default: the working tree) as [build] in fossilstat.toml says, "
          "replays both for each --gpu, and prints the block for a commit message. With --before-... or "
          "--after-... options and no revision, it compares those settings instead.",
      .options = own + block_options() + workload_options() + per_side_options(),
      .examples = {"fossilstat ab", "fossilstat ab origin/main --gpu navi21,polaris10 --sample 10",
                   "fossilstat ab --corpus fossils --compiler radv --after-env ACO_DEBUG=nosched"},
      .run = run_ab,
  };
}

}  // namespace fossilstat::cli
