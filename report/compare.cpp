#include <algorithm>

#include "core/catalogue/log_formats.h"
#include "core/compiler_table.h"
#include "core/error.h"
#include "core/identity.h"
#include "core/text.h"
#include "db/tables/tables.h"
#include "report/steps.h"

namespace fossilstat {
namespace {

bool in_both_runs(const ComparedArchive& archive) {
  return archive.index.before != absent_row && archive.index.after != absent_row;
}

std::string why_nothing_in_common(const Comparison& comparison, uint64_t common_pipelines) {
  const RunTable& before = *comparison.runs.before;
  const RunTable& after = *comparison.runs.after;
  for (const RunTable* run : {&before, &after}) {
    if (run->shaders.empty()) return fmt::format("{} has no shaders at all", run->info.name);
  }
  const bool is_log = holds_programs(before.info);
  if (is_log != holds_programs(after.info)) {
    return "one has GL programs, which go by their file, and the other has pipelines, which go by their hash";
  }
  if (std::ranges::none_of(comparison.archives, in_both_runs)) {
    return fmt::format("they are of different {}, such as {} and {}", is_log ? "programs" : "archives",
                       before.archives[0], after.archives[0]);
  }
  if (!comparison.selection.apps.empty() || !comparison.selection.stages.empty()) {
    return "none of those that they share is of the selected applications and stages";
  }
  if (common_pipelines == 0)
    return "their archives have the same names but other pipeline hashes, so the captures differ";
  return fmt::format("they name their stages differently, such as '{}' and '{}'", before.executables[0],
                     after.executables[0]);
}

std::optional<std::string> corpus_difference(const Comparison& comparison) {
  const RunInfo& before = comparison.runs.before->info;
  const RunInfo& after = comparison.runs.after->info;
  const bool have_digests = !before.corpus_digest.empty() && !after.corpus_digest.empty();
  if (have_digests && before.corpus_digest == after.corpus_digest) return std::nullopt;
  std::vector<std::string> parts;
  for (const Side side : both_sides) {
    const RunTable& run = *comparison.runs[side];
    // A file leaves out an archive of which nothing compiled.
    std::vector<bool> has_shaders(run.archives.size());
    for (const PipelineRow& pipeline : run.pipelines) {
      if (pipeline.shader_count > 0) has_shaders[pipeline.archive] = true;
    }
    std::vector<uint32_t> extra;
    for (const ComparedArchive& archive : comparison.archives) {
      const uint32_t index = archive.index[side];
      if (!in_both_runs(archive) && index != absent_row && has_shaders[index]) extra.push_back(index);
    }
    if (extra.empty()) continue;
    parts.push_back(fmt::format("only {} has {}{}", run.info.name, run.archives[extra.front()],
                                extra.size() > 1 ? fmt::format(" and {} more", extra.size() - 1) : ""));
  }
  if (!parts.empty()) return join(parts, "; ");
  if (!have_digests) return std::nullopt;
  // A digest covers the archives' names too.
  for (const ComparedArchive& archive : comparison.archives) {
    if (!in_both_runs(archive)) continue;
    const std::string& one = comparison.runs.before->archives[archive.index.before];
    const std::string& other = comparison.runs.after->archives[archive.index.after];
    if (one != other) return fmt::format("it was given by other paths, so {} is taken for {}, and so on", other, one);
  }
  return "the archives' contents are not the same";
}

// The shim describes a particular card and RADV_FORCE_FAMILY does not, which changes some shaders.
std::string way_without_gpu(const RunInfo& run) {
  const CompilerRow& row = compiler_of_family(run.compiler.family);
  const auto is_set = [&](std::string_view variable) {
    const auto fact = run.compiler.facts.find(observed::variable + std::string(variable));
    return fact != run.compiler.facts.end() && fact->second != observed::unset;
  };
  if (is_set(row.force_variable)) return fmt::format("through {}", row.force_variable);
  return is_set(row.gpu_variable) ? "through the drm shim" : "";
}

// A log does not name its driver, so its statistics have to.
void warn_of_different_logs(Comparison& comparison) {
  const Both<SharedRun>& runs = comparison.runs;
  if (!holds_programs(runs.before->info) || !holds_programs(runs.after->info)) return;
  if (!comparison.family.before.empty() && !comparison.family.after.empty()) return;
  if (comparison.driver.before.empty() || comparison.driver.after.empty()) {
    const size_t shared = comparison.paired.size();
    if (2 * shared >= std::max(runs.before->columns.size(), runs.after->columns.size())) return;
    comparison.warnings.push_back(fmt::format("the logs seem to be of different drivers: they have only {} in common",
                                              counted(shared, "statistic")));
  } else if (comparison.driver.before != comparison.driver.after) {
    const auto whose = [&](Side side) {
      const std::string& driver = comparison.driver[side];
      return fmt::format("{} is from {}{}", runs[side]->info.name, has_log_format(driver) ? "" : "zink on ", driver);
    };
    comparison.warnings.push_back(
        fmt::format("the logs are of different drivers: {} and {}", whose(Side::Before), whose(Side::After)));
  }
}

void warn_of_differences(Comparison& comparison) {
  const RunInfo& before = comparison.runs.before->info;
  const RunInfo& after = comparison.runs.after->info;
  const auto warn_if_different = [&](std::string_view what, const std::string& first, const std::string& second) {
    if (first.empty() || second.empty() || to_lower(first) == to_lower(second)) return;
    comparison.warnings.push_back(
        fmt::format("the runs differ in {}: {} is {} and {} is {}", what, before.name, first, after.name, second));
  };
  if (before.compiler.gpu.empty() || after.compiler.gpu.empty()) {
    warn_if_different("GPU", before.compiler.device, after.compiler.device);
  } else {
    warn_if_different("GPU", before.compiler.gpu, after.compiler.gpu);
  }
  warn_if_different("driver family", comparison.family.before, comparison.family.after);
  warn_of_different_logs(comparison);
  warn_if_different("how the GPU is imitated", way_without_gpu(before), way_without_gpu(after));
  if (const auto difference = corpus_difference(comparison))
    comparison.warnings.push_back("the runs differ in corpus: " + *difference);

  for (const RunInfo* run : {&before, &after}) {
    if (run->shard.count > 1) {
      comparison.warnings.push_back(
          fmt::format("{} is only shard {}/{} of its corpus", run->name, run->shard.index, run->shard.count));
    }
    if (run->partial) comparison.warnings.push_back(run->name + " covers only a selection of its corpus");
    if (&before == &after) break;
  }
}

void warn_of_missing_values(Comparison& comparison) {
  std::vector<std::string> gaps;
  for (const Compared& statistic : comparison.statistics) {
    if (statistic.one_sided == 0) continue;
    gaps.push_back(fmt::format("{} of {}", statistic.info.name, counted(statistic.one_sided, "shader")));
  }
  if (!gaps.empty()) {
    comparison.warnings.push_back("not in the totals, as only one run has a number for it: " + join(gaps, ", "));
  }
  if (comparison.statistics.empty() && !comparison.shaders.empty()) {
    comparison.warnings.emplace_back("the runs have no statistic in common");
  }
}

}  // namespace

Comparison compare(SharedRun before, SharedRun after, const Catalogue& catalogue, const Selection& selection) {
  Comparison comparison{.runs = {std::move(before), std::move(after)}, .selection = selection};
  for (const Side side : both_sides) {
    std::optional<RunTable> mended = with_mended_stages(*comparison.runs[side]);
    if (mended) comparison.runs[side] = std::make_shared<const RunTable>(std::move(*mended));
  }
  const uint64_t common_pipelines = comparing::match_shaders(comparison, comparing::match_archives(comparison));
  const bool outcomes_tell = std::ranges::any_of(comparison.pipelines, [](const PipelineChange& pipeline) {
    return pipeline.status.before && pipeline.status.after;
  });
  if (comparison.shaders.empty() && !outcomes_tell) {
    throw Error("{} and {} have no shader in common: {}", comparison.runs.before->info.name,
                comparison.runs.after->info.name, why_nothing_in_common(comparison, common_pipelines));
  }
  comparing::match_statistics(comparison, catalogue);
  if (selection.unique) comparing::drop_repeats(comparison);
  comparing::add_up(comparison);
  warn_of_differences(comparison);
  warn_of_missing_values(comparison);
  return comparison;
}

}  // namespace fossilstat
