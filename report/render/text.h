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

// The blocks of the shader-db format that a commit message keeps; empty when nothing changed.
std::string trimmed_shader_db_blocks(const Comparison& comparison, const RenderOptions& options);

}  // namespace fossilstat::rendering
