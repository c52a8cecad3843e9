// The lines in which a pasted block accounts for what its totals do not hold.
#include <algorithm>
#include <map>

#include "core/compiler_table.h"
#include "core/text.h"
#include "report/render/text.h"

namespace fossilstat {
namespace rendering {
namespace {

// Worded so that nobody's prose is taken for one of these lines when a commit is amended.
constexpr std::string_view left_out_start = "Left out of the totals: ";
constexpr std::string_view fate_middle = ", not in the totals (";
constexpr std::string_view code_only_start = "Code changed while no statistic did: ";
constexpr std::string_view unseen_code_start = "Code not compared, for lack of assembly: ";

std::string fate_start(Fate fate) { return capitalised(name_of(fate)) + ": "; }

std::string fate_line(Fate fate, uint64_t count, std::string_view noun, std::string_view which) {
  return fmt::format("{}{}{}{})\n", fate_start(fate), counted(count, noun), fate_middle, printable(which));
}

std::string pipelines_line(const Comparison& comparison, Fate fate) {
  const uint64_t count = comparison.count(fate);
  if (count == 0) return "";
  const std::string first = comparison.name(*std::ranges::find(comparison.pipelines, fate, &PipelineChange::fate));
  return fate_line(fate, count, item_noun(comparison.runs.before->info),
                   count == 1 ? first : fmt::format("{} and {} more", first, count - 1));
}

std::string stray_shaders_line(const Comparison& comparison, Fate fate, Side side) {
  const std::vector<const Shader*> strays = comparison.stray_shaders(side);
  std::map<uint32_t, uint64_t> by_stage;
  for (const Shader* shader : strays) ++by_stage[shader->stage];
  std::string stages;
  for (const auto& [stage, count] : by_stage)
    append(stages, "{}{} {}", stages.empty() ? "" : ", ", count, comparison.stages[stage]);
  return strays.empty() ? "" : fate_line(fate, strays.size(), "shader", stages);
}

}  // namespace

std::string left_out_line(std::string_view what) { return fmt::format("{}{}\n", left_out_start, printable(what)); }

std::string code_only_line(uint64_t count) { return fmt::format("{}{}\n", code_only_start, counted(count, "shader")); }

std::string fate_lines(const Comparison& comparison, Fate fate) {
  std::string lines = pipelines_line(comparison, fate);
  if (fate == Fate::Lost) lines += stray_shaders_line(comparison, fate, Side::Before);
  if (fate == Fate::Gained) lines += stray_shaders_line(comparison, fate, Side::After);
  return lines;
}

uint64_t count_uncompared_code(const Comparison& comparison) {
  const auto is_hash = [](const Compared& statistic) { return statistic.info.direction == Direction::Hash; };
  const auto hash = std::ranges::find_if(comparison.paired, is_hash);
  if (hash == comparison.paired.end() || !holds_programs(comparison.runs.before->info)) return 0;
  return std::ranges::count_if(comparison.shaders, [&](const Shader& shader) {
    return !hash->column.before->has(shader.row.before) || !hash->column.after->has(shader.row.after);
  });
}

std::string coverage_lines(const Comparison& comparison) {
  Both<std::string> lines;
  for (const Side side : both_sides) {
    const RunInfo& run = comparison.runs[side]->info;
    if (run.shard.count > 1)
      lines[side] = left_out_line(fmt::format("all but shard {}/{} of the corpus", run.shard.index, run.shard.count));
    if (run.partial) lines[side] += left_out_line("all but a selection of the corpus");
  }
  return lines.before == lines.after ? lines.before : lines.before + lines.after;
}

std::string gap_lines(const Comparison& comparison) {
  std::string lines = coverage_lines(comparison);
  for (const Compared& statistic : comparison.statistics) {
    if (statistic.one_sided == 0) continue;
    lines += left_out_line(
        fmt::format("{} of {}, which one run lacks", statistic.info.name, counted(statistic.one_sided, "shader")));
  }
  if (const uint64_t count = count_uncompared_code(comparison); count > 0)
    append(lines, "{}{}\n", unseen_code_start, counted(count, "shader"));
  // A block with nothing else to say must not call that "No changes".
  if (comparison.affected == 0 && !comparison.shaders.empty() && !comparison.unpaired.before.empty())
    lines += left_out_line(join(comparison.unpaired.before, ", ") + ", which one run lacks");
  return lines;
}

}  // namespace rendering

bool anything_came_or_went(const Comparison& comparison) {
  return !comparison.pipelines.empty() || !comparison.only_in.before.empty() || !comparison.only_in.after.empty();
}

bool is_omission_line(std::string_view line) {
  if (line == nothing_compiled) return true;
  if (line.starts_with(rendering::left_out_start)) {
    return line.ends_with(" of the corpus") || line.ends_with(", which one run lacks") ||
           line.ends_with(" whose loop count changed");
  }
  if (line.starts_with(rendering::code_only_start) || line.starts_with(rendering::unseen_code_start))
    return line.ends_with(" shader") || line.ends_with(" shaders");
  return line.ends_with(')') && line.find(rendering::fate_middle) != std::string_view::npos &&
         std::ranges::any_of(all_fates, [&](Fate fate) { return line.starts_with(rendering::fate_start(fate)); });
}

}  // namespace fossilstat
