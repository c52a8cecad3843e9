#include "ci/patches/series.h"

#include <algorithm>

#include "ci/patches/amend.h"
#include "cli/automation/commands.h"
#include "cli/reports/sides.h"
#include "core/compiler_table.h"
#include "core/interrupt.h"
#include "core/terminal.h"
#include "core/text.h"
#include "report/render.h"

namespace fossilstat::cli {
namespace {

ci::Measured what_was_measured(const std::vector<Comparison>& comparisons, const BlockStyle& style,
                               const Catalogue& catalogue) {
  ci::Measured measured{.kind = style.shader_db ? ci::BlockKind::ShaderDb : ci::BlockKind::Fossil,
                        .titles = style.titles,
                        .driver = comparisons.front().family.after,
                        .is_statistic = [&](std::string_view name) { return catalogue.knows(name); }};
  for (const Comparison& comparison : comparisons) {
    const CompilerInfo& compiler = comparison.runs.after->info.compiler;
    std::ranges::copy(
        compiler_of_family(compiler.family).spellings_of(compiler.gpu.empty() ? compiler.device : compiler.gpu),
        std::back_inserter(measured.gpus));
    measured.gpus.push_back(compiler_of_family(compiler.family).title_of(compiler.gpu));
    const bool as_reported = holds_programs(comparison.runs.before->info);
    for (const Compared& statistic : comparison.statistics)
      measured.statistics.push_back(as_reported ? statistic.column.before->name() : statistic.info.name);
  }
  return measured;
}

// A build that equals its parent's says nothing about the commit, which may be for another driver.
bool reached_the_compiler(const Comparison& comparison) {
  return comparison.runs.before->info.identity != comparison.runs.after->info.identity;
}

bool is_affected(const Comparison& comparison) { return comparison.affected > 0; }
bool has_news(const Comparison& comparison) { return is_affected(comparison) || anything_came_or_went(comparison); }

int run_series(const Arguments& arguments) {
  const ci::Config config = ci::find_config();
  const ci::Git repository = ci::repository_to_build(config);
  ci::Workload workload = read_revision_workload(arguments, config, "series");
  if (arguments.has("amend") && workload.request.select)
    throw Error("--amend writes blocks for the whole corpus, so it takes no --apps or --pipeline");
  const BlockStyle style = read_block_style(arguments, workload);
  const ci::Series series = ci::read_series(repository, arguments.operands()[0]);
  const std::string ref = arguments.has("amend") ? ci::ref_to_amend(repository, series) : "";

  const InterruptGuard guard;
  Store store(database_path(arguments), Store::Access::Create);
  ci::Workshop workshop(repository, config, store);
  std::map<std::string, ci::NewBlock> blocks;
  bool bad_news = false;
  bool lacks_verdicts = false;
  const auto report = [&](const ci::SeriesStep& step) {
    const auto& [commit, comparisons, problem, skipped] = step;
    if (!problem.empty()) {
      print_result(fmt::format("commit {}\n\n{}\n", commit.title(), problem));
      bad_news = true;
      return;
    }
    std::string title = commit.title();
    for (const ci::Commit& other : skipped) title += "\nwith   " + other.title();
    const std::string block = style.render(comparisons);
    print_result(fmt::format("commit {}\n\n{}", title, block));
    if (arguments.has("execute") && std::ranges::any_of(comparisons, is_affected)) {
      const int executed = execute_for_each_gpu(comparisons, workload);
      bad_news |= executed == exit_bad_news;
      lacks_verdicts |= executed == exit_could_not;
    }
    print_result("\n");
    bad_news |= ci::print_notes_of(comparisons);
    if (!skipped.empty()) {
      if (!ref.empty())
        print_note(fmt::format("{} could not be measured alone, so its message stays", commit.short_id()));
    } else if (std::ranges::any_of(comparisons, reached_the_compiler)) {
      blocks[commit.id] = {std::ranges::any_of(comparisons, has_news) ? block : "",
                           what_was_measured(comparisons, style, workload.catalogue)};
    } else if (!ref.empty()) {
      print_note(fmt::format("{} builds the same compiler as its parent, so its message stays", commit.short_id()));
    }
  };
  ci::measure_series(store, workshop, workload, series, report);
  check_interrupt();
  if (!ref.empty() && !blocks.empty()) {
    const ci::Amendment amendment = ci::amend_series(repository, series, ref, blocks);
    print_note(amendment.backup_ref.empty()
                   ? "every message was up to date"
                   : fmt::format("amended {}; the old series is {}", counted(amendment.messages_changed, "message"),
                                 amendment.backup_ref));
  }
  return bad_news ? exit_bad_news : lacks_verdicts ? exit_could_not : exit_done;
}

}  // namespace

Subcommand series_command() {
  const std::vector<Option> own = {
      {"amend", Takes::Nothing, "", "write each block into its commit's message"},
      {"execute", Takes::Nothing, "", "run the code that each commit changes, as 'execute' does"}};
  return {
      .name = "series",
      .operands = "BASE..TIP",
      .least_operands = 1,
      .most_operands = 1,
      .summary = "Print a block for each commit of a series, or write it into the message",
      .description =
          "Builds each commit as [build] in fossilstat.toml says, in a worktree of its own, and compares it with "
          "its parent. --amend replaces only the blocks of the GPUs that it measured. It keeps trees, authors and "
          "dates, and leaves the old tip under refs/fossilstat/backup.",
      .options = own + block_options() + workload_options(),
      .examples = {"fossilstat series origin/main..HEAD",
                   "fossilstat series origin/main.. --gpu navi21,navi10 --amend"},
      .run = run_series,
  };
}

}  // namespace fossilstat::cli
