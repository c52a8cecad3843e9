#include "db/results/merge.h"

#include <fmt/core.h>

#include "cli/runs/commands.h"
#include "cli/runs/replay_options.h"
#include "core/terminal.h"
#include "core/text.h"
#include "replay/summary.h"

namespace fossilstat::cli {
namespace {

int merge_main(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  const std::vector<Path> files(operands.begin() + 1, operands.end());
  const RunTags tags = read_tags(arguments);
  Store store(database_path(arguments), Store::Access::Create);
  const RunInfo run = merge_shards(store, operands.front(), files, tags, arguments.has("force"));
  print_result(fmt::format("Run '{}' ({}): merged\n{}, {}: {}\n", printable(run.name), describe_compiler(run),
                           counted(run.pipeline_count, "pipeline"), counted(run.shader_count, "shader"),
                           describe_counts(run)));
  refuse_if_nothing_compiled(run);
  return has_compiler_faults(run) ? exit_bad_news : exit_done;
}

}  // namespace

Subcommand merge_subcommand() {
  return {.name = "merge",
          .operands = "NAME SHARD_DB...",
          .least_operands = 2,
          .most_operands = any_number,
          .summary = "Join the databases of 'run --shard' into one run",
          .description =
              "From each file it takes the run called NAME, or else every run that is a shard. Its exit status is\n"
              "what one run of the whole corpus would have given.",
          .options = std::vector<Option>{{"force", Takes::Nothing, "", "replace a run of this name"}} + tag_options() +
                     database_options(),
          .examples = {"fossilstat merge nightly shard-*.db"},
          .run = merge_main};
}

}  // namespace fossilstat::cli
