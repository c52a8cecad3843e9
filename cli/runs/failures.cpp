#include <algorithm>
#include <nlohmann/json.hpp>

#include "ci/patches/revisions.h"
#include "cli/command.h"
#include "core/compiler_table.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/corpus/corpus.h"
#include "replay/summary.h"
#include "replay/triage/diagnosis.h"
#include "replay/triage/pipeline_name.h"
#include "report/escape.h"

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

// What there is to tell of one run.
struct Troubles {
  RunInfo run;
  std::vector<StoredPipeline> failures;
  std::vector<StoredPipeline> printing;  // only where they are listed
};

std::string name_line(const StoredPipeline& pipeline) {
  return fmt::format("        {} ({})\n", printable(pipeline_name(pipeline.key)), name_of(pipeline.type));
}

std::string evidence_lines(const StoredPipeline& pipeline) {
  const Evidence evidence = evidence_in(pipeline.outcome.detail);
  std::string text;
  if (!evidence.output.empty()) {
    for (const std::string_view line : split(evidence.output, '\n'))
      text += "          | " + printable_lines(line) + "\n";
  }
  for (const BacktraceLine& line : evidence.backtrace)
    text += fmt::format("          {} {}\n", line.is_blamed ? '>' : ' ', printable(line.text()));
  return text;
}

std::string command_lines(const RunInfo& run, const PipelineKey& key, std::span<const ArchiveLocation> archives) {
  // An archive that is gone goes by its name.
  const auto found = std::ranges::find(archives, key.archive, &ArchiveLocation::name);
  return fmt::format(
      "          {}\n          {}\n{}",
      printable(extract_command_line(found == archives.end() ? Path(key.archive) : found->path, key.hash)),
      debug_command_line(run, key), holds_programs(run) ? "" : "          " + reduce_command_line(run, key) + "\n");
}

// The compiler's faults are always named one by one, and the others with `name_all`.
std::string troubles_as_text(const Troubles& troubles, bool name_all, bool all_evidence) {
  const RunInfo& run = troubles.run;
  const std::vector<ArchiveLocation> archives =
      find_sources(std::vector<Path>(run.corpus.begin(), run.corpus.end())).archives;
  std::string text = fmt::format("{}: {}\n", counted(run.pipeline_count, item_noun(run)), describe_counts(run));
  for (const FailureGroup& group : group_failures(run, troubles.failures)) {
    text += describe(group) + "\n" + describe_smallest(group);
    if (group.smallest != nullptr)
      text += evidence_lines(*group.smallest) + command_lines(run, group.smallest->key, archives);
    if (!name_all && !is_compiler_fault(group.status)) continue;
    for (const StoredPipeline* pipeline : group.pipelines)
      text += name_line(*pipeline) + (all_evidence && pipeline != group.smallest ? evidence_lines(*pipeline) : "");
  }
  text += describe_remarks(run, run.remarks.size());
  for (const StoredPipeline& pipeline : troubles.printing) text += name_line(pipeline) + evidence_lines(pipeline);
  for (const std::string& problem : run.problems) text += printable(problem) + "\n";
  return text;
}

using TroubleJson = nlohmann::ordered_json;

TroubleJson key_json(const PipelineKey& key) {
  return {{"archive", key.archive}, {"pipeline", fmt::format("{:016x}", key.hash)}};
}

TroubleJson pipelines_json(std::span<const StoredPipeline> pipelines) {
  TroubleJson list = TroubleJson::array();
  for (const StoredPipeline& pipeline : pipelines) {
    const Evidence evidence = evidence_in(pipeline.outcome.detail);
    TroubleJson& item = list.emplace_back(key_json(pipeline.key));
    item["type"] = name_of(pipeline.type);
    item["outcome"] = name_of(pipeline.outcome.status);
    item["reason"] = pipeline.outcome.reason;
    item["detail"] = evidence.output;
    item["backtrace"] = TroubleJson::array();
    for (const BacktraceLine& line : evidence.backtrace)
      item["backtrace"].push_back(
          {{"function", line.function}, {"location", line.location}, {"blamed", line.is_blamed}});
  }
  return list;
}

std::string troubles_as_json(const Troubles& troubles) {
  TroubleJson json;
  json["problems"] = troubles.run.problems;
  json["groups"] = TroubleJson::array();
  for (const FailureGroup& group : group_failures(troubles.run, troubles.failures)) {
    TroubleJson smallest;
    if (group.smallest != nullptr) {
      smallest = key_json(group.smallest->key);
      smallest["name"] = pipeline_name(group.smallest->key);
      smallest["bytes"] = group.smallest_bytes ? TroubleJson(*group.smallest_bytes) : TroubleJson();
    }
    json["groups"].push_back({{"outcome", name_of(group.status)},
                              {"reason", group.reason},
                              {"pipelines", group.pipelines.size()},
                              {"source", group.source.empty() ? TroubleJson() : TroubleJson(group.source)},
                              {"smallest", smallest}});
  }
  json["pipelines"] = pipelines_json(troubles.failures);
  json["messages"] = TroubleJson::array();
  for (const Remark& remark : troubles.run.remarks) {
    json["messages"].push_back(
        {{"text", remark.text}, {"pipelines", remark.pipelines}, {"example", key_json({remark.archive, remark.hash})}});
  }
  json["printed"] = pipelines_json(troubles.printing);
  return json.dump(2, ' ', false, TroubleJson::error_handler_t::replace) + "\n";
}

// For each of the first messages, a pipeline that shows it as it was printed.
std::vector<StoredPipeline> remark_examples(const Store& store, const RunInfo& run) {
  constexpr size_t most_examples = 3;
  std::vector<StoredPipeline> examples;
  for (const Remark& remark : run.remarks) {
    const PipelineKey key{remark.archive, remark.hash};
    if (examples.size() == most_examples || std::ranges::count(examples, key, &StoredPipeline::key) != 0) continue;
    if (std::optional<StoredPipeline> stored = store.pipeline(run.name, key)) examples.push_back(std::move(*stored));
  }
  return examples;
}

int failures_main(const Arguments& arguments) {
  std::vector<Status> wanted;
  for (const std::string& name : arguments.texts("outcome")) wanted.push_back(status_named(name));
  const Store store(database_path(arguments), Store::Access::Read);
  const RunInfo run = store.get(ci::run_named_by(store.path(), arguments.operands().front()));
  if (!run.finished) print_warning(fmt::format("the run '{}' is unfinished", run.name));

  const bool all = arguments.has("all");
  Troubles troubles{run, store.failures(run.name)};
  if (wanted.empty()) {
    troubles.printing = all || arguments.has("json") ? store.printing(run.name) : remark_examples(store, run);
  } else {
    std::erase_if(troubles.failures, [&](const StoredPipeline& pipeline) {
      return std::ranges::count(wanted, pipeline.outcome.status) == 0;
    });
    troubles.run.printing_count = 0;
    troubles.run.remarks.clear();
  }
  print_result(arguments.has("json") ? troubles_as_json(troubles)
                                     : troubles_as_text(troubles, all || !wanted.empty(), all));
  return exit_done;
}

}  // namespace

Subcommand failures_command() {
  const std::vector<Option> own = {
      {"all", Takes::Nothing, "", "name every pipeline, each with its output and backtrace"},
      {"outcome", Takes::Repeated, "KIND", "only those that are unsupported, damaged, failed, crashed or timed-out"},
      {"json", Takes::Nothing, "", "print JSON, with every pipeline"},
  };
  return {.name = "failures",
          .operands = "RUN",
          .least_operands = 1,
          .most_operands = 1,
          .summary = "Say why pipelines of a run did not compile, and what the compiler printed",
          .options = own + database_options(),
          .examples = {"fossilstat failures after", "fossilstat failures after --outcome crashed"},
          .run = failures_main};
}

}  // namespace fossilstat::cli
