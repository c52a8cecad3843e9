#pragma once

#include <fmt/core.h>

#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/render.h"

// What the renderers share.
namespace fossilstat::rendering {

template <class... Args>
void append(std::string& out, fmt::format_string<Args...> format, Args&&... args) {
  fmt::vformat_to(std::back_inserter(out), format, fmt::make_format_args(args...));
}

enum class Tint : uint8_t { Plain, Good, Bad, Heading };

// `text` in that colour on a terminal.
std::string tinted(std::string_view text, Tint tint, bool colour);
Tint tint_of(const Compared& statistic, const Change& change);

// With a capital first letter.
std::string capitalised(std::string_view text);

// Change::percent, but a fall to 0 is "-inf%" as in report-fossil.py.
std::string fossil_percent(const Change& change);
// With its sign.
std::string delta_text(const Change& change);
// "49.37%"
std::string affected_share(const Comparison& comparison);
// "Instrs: 10 -> 9 (-10.00%); split: -20.00%, +10.00%" for each statistic whose sum changed.
std::string total_lines(const Comparison& comparison, Change Compared::*sum, bool colour);

// Indices into Comparison::statistics of those that changed in any shader.
std::vector<size_t> changed_statistics(const Comparison& comparison);
// At most `limit` applications with affected shaders: those with the most, by name.
std::vector<const App*> affected_apps(const Comparison& comparison, size_t limit = SIZE_MAX);

// "Navi21", or empty when neither run says.
std::string gpu_title(const Comparison& comparison);
// The user's, or "Shader statistics for Navi21".
std::string page_title(const Comparison& comparison, const RenderOptions& options);
// "Mesa 22.3.6, navi21, commit 0123456789ab", or the kind of file.
std::string run_description(const Comparison& comparison, Side side);

// "applications apps/blender, demos; stage fs", or empty when all is compared.
std::string selection_text(const Selection& selection);

// These give whole lines, or nothing.
// "Newly crashing: 3 pipelines, not in the totals (apps/blender/04abc4daaa217f04 and 2 more)"
std::string fate_lines(const Comparison& comparison, Fate fate);
// Of two GL runs that both have assembly, the shaders for which either has none.
uint64_t count_uncompared_code(const Comparison& comparison);
// "Code changed while no statistic did: 3 shaders"
std::string code_only_line(uint64_t count);
// "Left out of the totals: WHAT"
std::string left_out_line(std::string_view what);
// For runs that are shards or selections.
std::string coverage_lines(const Comparison& comparison);
// Those, and lines for values that only one run has.
std::string gap_lines(const Comparison& comparison);

// What a commit message keeps of a report. Either part may be empty.
struct CommitBlock {
  std::string totals;
  std::string omissions;

  bool operator==(const CommitBlock&) const = default;
};

CommitBlock shader_db_commit_block(const Comparison& comparison, const RenderOptions& options);

}  // namespace fossilstat::rendering
