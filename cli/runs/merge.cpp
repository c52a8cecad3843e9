#include "db/results/merge.h"

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/runs/replay_options.h"
#include "core/terminal.h"
#include "core/text.h"
#include "replay/summary.h"

namespace fossilstat::cli {
namespace {

// When every job of tonight failed to start, the files still hold last night's shards.
void note_other_name(const Path& file, const std::string& name) {
  const Store store(file, Store::Access::Read);
  if (store.find(name)) return;
  for (const RunInfo& run : store.runs()) {
    if (run.shard.count == 1) continue;
    return print_note(printable(fmt::format("note: {} has no run named '{}', so its '{}' of {} was taken",
                                            file.native(), name, run.name, format_date(run.tags.date))));
  }
}

int merge_main(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  const std::vector<Path> files(operands.begin() + 1, operands.end());
  const std::string name = read_new_run_name(arguments);
  const RunTags tags = read_tags(arguments);
  Store store(database_path(arguments), Store::Access::Create);
  const RunInfo run = merge_shards(store, name, files, tags, arguments.has("force"));
  note_other_name(files.front(), name);
  print_result(fmt::format("Run '{}' ({}): merged\n{}, {}: {}\n", printable(run.name), describe_compiler(run),
                           counted(run.pipeline_count, "pipeline"), counted(run.shader_count, "shader"),
                           describe_counts(run)));
  refuse_if_nothing_compiled(run);
  return run.faults() > 0 ? exit_bad_news : exit_done;
}

}  // namespace

Subcommand merge_command() {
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
