#include <algorithm>

#include "cli/command.h"
#include "cli/runs/listing.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/results/baseline.h"

namespace fossilstat::cli {
namespace {

Status status_named(const std::string& typed) {
  std::string name = to_lower(typed);
  std::ranges::replace(name, '-', ' ');
  std::vector<std::string> names;
  for (const Status status : all_statuses) {
    if (status == Status::Compiled) continue;
    if (name_of(status) == name) return status;
    names.emplace_back(name_of(status));
  }
  throw Error("--outcome takes one of {}, not '{}'{}", join(names, ", "), typed, suggestion(name, names));
}

int failures_main(const Arguments& arguments) {
  std::vector<Status> wanted;
  for (const std::string& name : arguments.texts("outcome")) wanted.push_back(status_named(name));
  const Store store(database_path(arguments), Store::Access::Read);
  const RunInfo run = store.get(resolve_side(store.path(), arguments.operands().front()));
  if (!run.finished) print_warning(fmt::format("the run '{}' is unfinished", run.name));

  std::vector<StoredPipeline> failures = store.failures(run.name);
  std::erase_if(failures, [&](const StoredPipeline& pipeline) {
    return !wanted.empty() && std::ranges::count(wanted, pipeline.outcome.status) == 0;
  });
  print_result(arguments.has("json") ? failures_as_json(run, failures)
                                     : failures_as_text(run, failures, arguments.has("all") || !wanted.empty()));
  return exit_done;
}

}  // namespace

Subcommand failures_command() {
  const std::vector<Option> own = {
      {"all", Takes::Nothing, "", "name each unsupported and damaged pipeline too"},
      {"outcome", Takes::Repeated, "KIND", "only those that are unsupported, damaged, failed, crashed or timed-out"},
      {"json", Takes::Nothing, "", "print JSON, with every pipeline"},
  };
  return {.name = "failures",
          .operands = "RUN",
          .least_operands = 1,
          .most_operands = 1,
          .summary = "Say why pipelines of a run did not compile",
          .options = own + database_options(),
          .examples = {"fossilstat failures after", "fossilstat failures after --outcome crashed"},
          .run = failures_main};
}

}  // namespace fossilstat::cli
