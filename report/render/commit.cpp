#include <algorithm>
#include <cmath>

#include "core/compiler_table.h"
#include "core/text.h"
#include "report/render/text.h"

namespace fossilstat {
namespace rendering {
namespace {

// Two shares are alike when they have one sign, and lie within a tenth of each other or 0.02 percentage points.
bool shares_alike(double first, double second) {
  if (first == second) return true;
  if (first * second <= 0 || std::isinf(first) || std::isinf(second)) return false;
  return std::abs(first - second) <= std::max(0.0002, 0.1 * std::max(std::abs(first), std::abs(second)));
}

bool has_changes_of(const Comparison& one, const Comparison& other) {
  return std::ranges::all_of(other.statistics, [&](const Compared& statistic) {
    const std::optional<size_t> index = one.find_statistic(statistic.info.name);
    return shares_alike(statistic.affected.relative(), index ? one.statistics[*index].affected.relative() : 0);
  });
}

bool results_alike(const Comparison& first, const Comparison& second) {
  const auto share = [](const Comparison& each) {
    return static_cast<double>(each.affected) / static_cast<double>(std::max<size_t>(each.shaders.size(), 1));
  };
  return shares_alike(share(first), share(second)) && has_changes_of(first, second) && has_changes_of(second, first);
}

// "A", "A and B", "A, B and C"
std::string listed(std::span<const std::string> names) {
  return names.size() == 1 ? names[0] : join(names.first(names.size() - 1), ", ") + " and " + names.back();
}

struct CommitStyle {
  std::string_view corpus;  // starts the default title
  bool always_titled = true;
  std::function<CommitBlock(const Comparison&)> block;
};

CommitBlock fossil_commit_block(const Comparison& comparison) {
  CommitBlock block;
  for (const Fate fate : all_fates) block.omissions += fate_lines(comparison, fate);
  block.omissions += gap_lines(comparison);
  if (comparison.affected > 0 || (!block.omissions.empty() && !comparison.shaders.empty()))
    block.totals = affected_block(comparison);
  if (comparison.affected > 0 && compiler_of_family(comparison.family.after).block_has_totals)
    block.totals.insert(0, fmt::format("Totals:\n{}\n", total_lines(comparison, &Compared::total, false)));
  return block;
}

// The GPU, with the run where that alone does not tell the comparisons apart.
std::vector<std::string> target_names(std::span<const Comparison> comparisons) {
  std::vector<std::string> names;
  for (const Comparison& comparison : comparisons) {
    const std::string gpu = gpu_title(comparison);
    const std::string& run = comparison.runs.after->info.name;
    const bool tells =
        comparisons.size() == 1 || (!gpu.empty() && std::ranges::count(comparisons, gpu, gpu_title) == 1);
    names.push_back(printable(tells ? gpu : gpu.empty() ? run : fmt::format("{} ({})", gpu, run)));
  }
  return names;
}

std::string render_blocks(std::span<const Comparison> comparisons, const RenderOptions& options,
                          const CommitStyle& style) {
  const bool titled_each = options.titles.size() == comparisons.size();
  std::vector<std::string> names = target_names(comparisons);
  if (titled_each) std::ranges::transform(options.titles, names.begin(), printable);
  std::vector<CommitBlock> blocks;
  for (const Comparison& comparison : comparisons) {
    CommitBlock& block = blocks.emplace_back(style.block(comparison));
    if (comparison.shaders.empty()) block.omissions.insert(0, std::string(nothing_compiled) + '\n');
  }

  std::vector<std::string> parts;
  std::vector<bool> shown(comparisons.size());
  for (size_t i = 0; i < comparisons.size(); ++i) {
    if (shown[i]) continue;
    std::vector<std::string> group;
    for (size_t j = i; j < comparisons.size(); ++j) {
      const bool alike = blocks[i] == blocks[j] ||
                         (!blocks[i].totals.empty() && !blocks[j].totals.empty() &&
                          blocks[i].omissions == blocks[j].omissions && results_alike(comparisons[i], comparisons[j]));
      if (shown[j] || !alike) continue;
      shown[j] = true;
      group.push_back(names[j].ends_with(':') ? names[j].substr(0, names[j].size() - 1) : names[j]);
    }
    const std::string subject(titled_each ? listed(group) : trim(fmt::format("{} {}", style.corpus, listed(group))));
    const std::string block = blocks[i].totals + blocks[i].omissions;
    if (block.empty()) {
      parts.push_back((subject.empty() ? "Foz-DB" : subject) + ": No changes.\n");
    } else if (group.size() > 1) {
      parts.push_back(fmt::format("{} had similar results. ({} shown)\n{}", subject, group.front(), block));
    } else if (names[i].empty() && (titled_each || !style.always_titled || subject.empty())) {
      parts.push_back(block);
    } else {
      parts.push_back((titled_each || style.corpus.empty() ? names[i] : subject + ':') + '\n' + block);
    }
  }
  const bool titled_once = !titled_each && !options.titles.empty();
  return (titled_once ? printable(options.titles.front()) + "\n\n" : "") + join(parts, "\n");
}

}  // namespace
}  // namespace rendering

std::string render_commit(std::span<const Comparison> comparisons, const RenderOptions& options) {
  const CompilerRow& row = compiler_of_family(comparisons.front().family.after);
  return rendering::render_blocks(comparisons, options, {row.block_title, true, rendering::fossil_commit_block});
}

std::string render_shader_db_commit(std::span<const Comparison> comparisons, const RenderOptions& options) {
  const auto block = [&](const Comparison& each) { return rendering::shader_db_commit_block(each, options); };
  return rendering::render_blocks(comparisons, options, {"shader-db", false, block});
}

}  // namespace fossilstat
