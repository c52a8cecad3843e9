#include "replay/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/compiler_table.h"
#include "core/error.h"
#include "core/secrets.h"
#include "core/text.h"
#include "replay/triage/pipeline_name.h"

namespace fossilstat {
namespace {

constexpr size_t most_listed = 10;

std::string describe_work(const ReplaySummary& summary) {
  return fmt::format("{:.1f} s; {} sent to the compiler, {} reused", summary.seconds, summary.compiled_now,
                     summary.reused);
}

constexpr std::string_view group_indent = "        ";

std::string describe_groups(const ReplaySummary& summary, std::span<const FailureGroup> groups) {
  std::string text;
  for (const FailureGroup& group : groups.first(std::min(groups.size(), most_listed))) {
    text += describe(group) + "\n" + describe_smallest(group);
    if (group.status < Status::Crashed) continue;
    const PipelineKey& key = group.smallest->key;
    text += fmt::format("{}{}\n", group_indent,
                        printable(extract_command_line(summary.archive_paths.at(key.archive), key.hash)));
  }
  if (groups.size() > most_listed) {
    text += fmt::format("and {}: {}\n", counted(groups.size() - most_listed, "other reason"),
                        failures_command_line(summary.run));
  }
  if (summary.run.faults() == 0) return text;
  return text + fmt::format("For output and backtraces, and the commands to debug{}: {}\n",
                            holds_programs(summary.run) ? "" : " and reduce", failures_command_line(summary.run));
}

std::string pipeline_command_line(std::string_view command, const RunInfo& run, const PipelineKey& key) {
  const std::string name = pipeline_name(key);
  return printable(fmt::format("fossilstat {} {} {}{}", command, shell_quote(run.name),
                               shell_quote(name.starts_with('-') ? "./" + name : name), database_flag(run.database)));
}

std::string describe_verification(const ReplaySummary& summary) {
  if (summary.verified == 0) return "";
  std::string text =
      fmt::format("Compiled {} again: {} gave another result\n", counted(summary.verified, item_noun(summary.run)),
                  summary.unstable.empty() ? "none" : std::to_string(summary.unstable.size()));
  for (const PipelineKey& key : summary.unstable) text += fmt::format("  {}\n", printable(key.text()));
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
  throw Error("no {} compiled; '{}' says why", item_noun(run), failures_command_line(run));
}

std::string describe(const FailureGroup& group) {
  std::set<std::string_view> archives;
  for (const StoredPipeline* pipeline : group.pipelines) archives.insert(pipeline->key.archive);
  return printable(fmt::format("{:7} {}: {} (in {}{})", group.pipelines.size(), name_of(group.status), group.reason,
                               *archives.begin(),
                               archives.size() > 1 ? fmt::format(" and {} more", archives.size() - 1) : ""));
}

std::string describe_smallest(const FailureGroup& group) {
  if (group.smallest == nullptr) return "";
  const std::string source =
      group.source.empty() ? "" : fmt::format("{}source: {}\n", group_indent, printable(group.source));
  const std::string name = printable(pipeline_name(group.smallest->key));
  if (!group.smallest_bytes) return fmt::format("{}{}first: {}\n", source, group_indent, name);
  return fmt::format("{}{}smallest: {} ({} bytes in its archive)\n", source, group_indent, name, *group.smallest_bytes);
}

std::string describe_remarks(const RunInfo& run, size_t limit) {
  if (run.printing_count == 0) return "";
  std::string text =
      fmt::format("{} compiled while the compiler printed something:\n", counted(run.printing_count, item_noun(run)));
  for (const Remark& remark : std::span(run.remarks).first(std::min(run.remarks.size(), limit))) {
    text += printable(fmt::format("{:7} printed: {} (as in {})", remark.pipelines, remark.text,
                                  pipeline_name({remark.archive, remark.hash}))) +
            "\n";
  }
  if (run.remarks.size() <= limit) return text;
  return text + fmt::format("and other messages: {}\n", failures_command_line(run));
}

std::string describe_faults(const ReplaySummary& summary) {
  std::vector<FailureGroup> groups = group_failures(summary.run, summary.failures);
  std::erase_if(groups, [](const FailureGroup& group) { return !is_compiler_fault(group.status); });
  return describe_groups(summary, groups);
}

std::string debug_command_line(const RunInfo& run, const PipelineKey& key) {
  return pipeline_command_line("debug", run, key);
}

std::string reduce_command_line(const RunInfo& run, const PipelineKey& key) {
  return pipeline_command_line("reduce", run, key) + fmt::format(" -o {:016x}-reduced.foz", key.hash);
}

std::string extract_command_line(const Path& archive, uint64_t hash) {
  const Path safe = archive.native().starts_with('-') ? "." / archive : archive;
  if (hash == 0) return fmt::format("fossilstat extract {} -o alone.shader_test", shell_quote(safe.native()));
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
                     describe_work(summary), counted(run.pipeline_count, item_noun(run)),
                     counted(run.shader_count, "shader"), describe_counts(run)) +
         (summary.passed_over.empty() ? "" : summary.passed_over + "\n") +
         describe_groups(summary, group_failures(run, summary.failures)) + describe_remarks(run, most_listed) +
         describe_verification(summary);
}

}  // namespace fossilstat
