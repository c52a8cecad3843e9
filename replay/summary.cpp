#include "replay/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/compiler_table.h"
#include "core/error.h"
#include "core/secrets.h"
#include "core/text.h"

namespace fossilstat {
namespace {

constexpr size_t most_listed = 10;

std::string describe_work(const ReplaySummary& summary) {
  return fmt::format("{:.1f} s; {} sent to the compiler, {} reused", summary.seconds, summary.compiled_now,
                     summary.reused);
}

std::string describe_reasons(const ReplaySummary& summary) {
  const std::vector<FailureGroup> groups = group_failures(summary.failures);
  std::string text;
  for (size_t i = 0; i < std::min(groups.size(), most_listed); ++i) text += describe(groups[i]) + "\n";
  if (groups.size() > most_listed) {
    text += fmt::format("and {}: {}\n", counted(groups.size() - most_listed, "other reason"),
                        failures_command_line(summary.run));
  }
  return text;
}

std::string describe_crashes(const ReplaySummary& summary) {
  std::string text;
  size_t count = 0;
  for (const StoredPipeline& pipeline : summary.failures) {
    if (pipeline.outcome.status < Status::Crashed || ++count > most_listed) continue;
    text += fmt::format(
        "{}, {}; to get it alone:\n  {}\n", name_of(pipeline.outcome.status), printable(pipeline.outcome.reason),
        printable(extract_command_line(summary.archive_paths.at(pipeline.key.archive), pipeline.key.hash)));
  }
  if (count == 0) return text;
  return text + fmt::format("For {} with the compiler's last output: {}\n",
                            count > most_listed ? fmt::format("all {}", count) : "each",
                            failures_command_line(summary.run));
}

std::string describe_verification(const ReplaySummary& summary) {
  if (summary.verified == 0) return "";
  std::string text = fmt::format("Compiled {} again: {} gave another result\n", counted(summary.verified, "pipeline"),
                                 summary.unstable.empty() ? "none" : std::to_string(summary.unstable.size()));
  for (const PipelineKey& key : summary.unstable)
    text += fmt::format("  {} {:016x}\n", printable(key.archive), key.hash);
  return text;
}

}  // namespace

std::string describe_compiler(const RunInfo& run) {
  std::vector<std::string> parts = {run.compiler.family, run.compiler.version,
                                    run.compiler.gpu.empty() ? run.compiler.device : run.compiler.gpu};
  if (run.origin != RunOrigin::Replay) parts.insert(parts.begin(), run.origin == RunOrigin::Csv ? "CSV" : "log");
  std::erase(parts, "");
  return printable(join(parts, ", "));
}

std::string describe_counts(const RunInfo& run) {
  std::vector<std::string> parts;
  for (const Status status : all_statuses) {
    const uint64_t count = run.count(status);
    if (count != 0 || status == Status::Compiled) parts.push_back(fmt::format("{} {}", count, name_of(status)));
  }
  return join(parts, ", ");
}

void refuse_if_nothing_compiled(const RunInfo& run) {
  if (run.count(Status::Compiled) != 0) return;
  throw Error("no pipeline compiled; '{}' says why", failures_command_line(run));
}

std::vector<FailureGroup> group_failures(std::span<const StoredPipeline> failures) {
  std::map<std::pair<Status, std::string>, std::vector<const StoredPipeline*>> by_cause;
  for (const StoredPipeline& pipeline : failures)
    by_cause[{pipeline.outcome.status, pipeline.outcome.reason}].push_back(&pipeline);
  std::vector<FailureGroup> groups;
  groups.reserve(by_cause.size());
  for (auto& [cause, pipelines] : by_cause) groups.push_back({cause.first, cause.second, std::move(pipelines)});
  std::ranges::stable_sort(groups, std::greater(), [](const FailureGroup& group) {
    return std::pair(is_compiler_fault(group.status), group.pipelines.size());
  });
  return groups;
}

std::string describe(const FailureGroup& group) {
  std::set<std::string_view> archives;
  for (const StoredPipeline* pipeline : group.pipelines) archives.insert(pipeline->key.archive);
  return printable(fmt::format("{:7} {}: {} (in {}{})", group.pipelines.size(), name_of(group.status), group.reason,
                               *archives.begin(),
                               archives.size() > 1 ? fmt::format(" and {} more", archives.size() - 1) : ""));
}

std::string extract_command_line(const Path& archive, uint64_t hash) {
  const Path safe = archive.native().starts_with('-') ? "." / archive : archive;
  return fmt::format("fossilstat extract {0} {1:016x} -o {1:016x}.foz", shell_quote(safe.native()), hash);
}

std::string failures_command_line(const RunInfo& run) {
  return printable("fossilstat failures " + shell_quote(run.name) + database_flag(run.database));
}

std::string run_command_line(const RunInfo& run) {
  std::string line = "fossilstat run " + shell_quote(run.name);
  for (const std::string& path : run.corpus) line += " " + shell_quote(path);
  const auto option = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) line += fmt::format(" --{} {}", name, shell_quote(value));
  };
  const CompilerSettings& settings = run.settings;
  option("compiler", settings.compiler);
  option("gpu", settings.gpu.empty() && compiler_of_family(settings.compiler).imitates_gpus() ? run.compiler.gpu
                                                                                              : settings.gpu);
  option("icd", settings.icd);
  option("worker", settings.worker);
  for (const std::string& library : settings.preloads) option("preload", library);
  for (const auto& [name, value] : settings.environment) {
    // The value was not stored, so it must come from the user's shell.
    if (is_hidden(value)) {
      line += fmt::format(" --env {0}=\"$(printenv {0})\"", shell_quote(name));
    } else {
      option("env", name + "=" + value);
    }
  }
  for (const std::string& pass : settings.disabled_passes) option("disable", pass);
  if (run.shard.count > 1) option("shard", fmt::format("{}/{}", run.shard.index, run.shard.count));
  return line + database_flag(run.database);
}

std::string describe(const ReplaySummary& summary) {
  const RunInfo& run = summary.run;
  return fmt::format("Run '{}' ({}): {}\n{}, {}: {}\n", printable(run.name), describe_compiler(run),
                     describe_work(summary), counted(run.pipeline_count, "pipeline"),
                     counted(run.shader_count, "shader"), describe_counts(run)) +
         describe_reasons(summary) + describe_crashes(summary) + describe_verification(summary);
}

}  // namespace fossilstat
