#include "ci/series.h"

#include <algorithm>

#include "ci/message.h"
#include "cli/automation/commands.h"
#include "cli/reports/sides.h"
#include "core/error.h"
#include "core/interrupt.h"
#include "core/terminal.h"
#include "core/text.h"

namespace fossilstat::cli {
namespace {

int run_series(const Arguments& arguments) {
  const ci::Config config = ci::find_config();
  const ci::Git repository = ci::repository_to_build(config);
  ci::Workload workload = read_revision_workload(arguments, config, "series");
  const BlockStyle style = read_block_style(arguments, workload);
  const ci::Series series = ci::read_series(repository, arguments.operands()[0]);
  const std::string ref = arguments.has("amend") ? ci::ref_to_amend(repository, series) : "";

  const InterruptGuard guard;
  Store store(database_path(arguments), Store::Access::Create);
  const ci::Workshop workshop(repository, config);
  std::map<std::string, std::string> blocks;
  bool crashing = false;
  ci::measure_series(store, workshop, workload, series, read_catalogue(arguments),
                     [&](const ci::Commit& commit, const std::vector<Comparison>& comparisons) {
                       const std::string block = style.render(comparisons);
                       print_result(fmt::format("commit {}\n\n{}\n", commit.title(), block));
                       crashing |= ci::print_notes_of(comparisons);
                       const bool changed =
                           std::ranges::any_of(comparisons, [](const Comparison& each) { return each.affected > 0; });
                       blocks[commit.id] = changed ? block : "";
                     });
  check_interrupt();
  if (!ref.empty()) {
    const ci::BlockKind kind = style.shader_db ? ci::BlockKind::ShaderDb : ci::BlockKind::Fossil;
    const ci::Amendment amendment =
        ci::amend_series(repository, series, ref, [&](const ci::Commit& commit, const std::string& message) {
          return ci::with_block(message, blocks.at(commit.id), kind);
        });
    print_note(amendment.backup_ref.empty()
                   ? "every message was up to date"
                   : fmt::format("amended {}; the old series is {}", counted(amendment.messages_changed, "message"),
                                 amendment.backup_ref));
  }
  return crashing ? exit_bad_news : exit_done;
}

}  // namespace

Subcommand series_command() {
  const std::vector<Option> own = {{"amend", Takes::Nothing, "", "write each block into its commit's message"}};
  return {
      .name = "series",
      .operands = "BASE..TIP",
      .least_operands = 1,
      .most_operands = 1,
      .summary = "Print a block for each commit of a series, or write it into the message",
      .description =
          "Builds each commit as [build] in fossilstat.toml says, in a worktree of its own, and compares it with "
          "its parent. --amend keeps trees, authors and dates, and leaves the old tip under refs/fossilstat/backup.",
      .options = own + block_options() + workload_options(),
      .examples = {"fossilstat series origin/main..HEAD",
                   "fossilstat series origin/main.. --gpu navi21,navi10 --amend"},
      .run = run_series,
  };
}

}  // namespace fossilstat::cli
