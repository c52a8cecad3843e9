#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/evidence.h"

namespace fossilstat {

struct PageSources;  // in html/page.h

// Statistics to list shaders by. An empty list means all that apply.
using StatisticList = std::optional<std::vector<std::string>>;

struct RenderOptions {
  std::vector<std::string> titles;  // one for each comparison, or none for the default
  std::optional<size_t> limit;      // of each list of shaders
  bool colour = false;

  // As the flags of report-fossil.py.
  StatisticList rel_changes;
  StatisticList abs_changes;
  StatisticList rel_small_changes;
  StatisticList worst;
  StatisticList best;
  bool affected = false;
  bool affected_apps = false;
  bool hide_table = false;

  // As the flags of report.py.
  std::vector<std::string> measurements;
  bool summary_only = false;
  bool changes_only = false;
  bool ignore_loops = false;

  PairEvidence evidence;              // for the formats that hold the notes
  const PageSources* page = nullptr;  // for HTML
};

// These formats leave out notes_of(comparison), which the caller prints to standard error.
std::string render_fossil(const Comparison& comparison, const RenderOptions& options = {});
std::string render_shader_db(const Comparison& comparison, const RenderOptions& options = {});
// A title and block for each comparison, with like results shown once. A block ends with what broke, came or went, and
// with what else its totals leave out.
std::string render_commit(std::span<const Comparison> comparisons, const RenderOptions& options = {});
std::string render_shader_db_commit(std::span<const Comparison> comparisons, const RenderOptions& options = {});
// The worst and best shaders of a run that was compared with itself.
std::string render_single_run(const Comparison& comparison, const RenderOptions& options);

// These hold the notes.
std::string render_markdown(const Comparison& comparison, const RenderOptions& options = {});
std::string render_json(const Comparison& comparison, const RenderOptions& options = {});
std::string render_html(const Comparison& comparison, const RenderOptions& options = {});

// "Totals from N (P% of M) affected shaders:" and a line for each statistic that changed, with no title.
std::string affected_block(const Comparison& comparison, bool colour = false);

// Whether any pipeline or shader broke, was lost or was gained.
bool anything_came_or_went(const Comparison& comparison);
// Whether a commit block has this line, given without its end, for what its totals leave out.
bool is_omission_line(std::string_view line);
// The one that takes the place of the totals when there are none.
inline constexpr std::string_view nothing_compiled = "No shader compiled in both runs.";

// A shader's name and statistics, of one run when it was compared with itself and else of both.
std::string render_shader(const Comparison& comparison, const Shader& shader, bool colour);

struct DiffStyle {
  bool side_by_side = false;
  bool ignore_numbering = false;  // of registers, labels and addresses
  size_t context = 3;             // lines around each change
  size_t width = 160;             // of both columns
  bool colour = false;
};

// A unified diff, or two columns; or one line when there is no difference.
std::string render_assembly_diff(const Both<std::string>& names, const Both<std::string>& assembly,
                                 const DiffStyle& style, std::string_view listing = assembly_listing);

// What the totals do not show.
struct Note {
  bool is_warning = false;
  std::string text;
  std::vector<std::string> items;  // such as the pipelines meant
};

// The warnings, the pipelines of each Fate, and the like. Each note names at most `limit` items.
std::vector<Note> notes_of(const Comparison& comparison, size_t limit = 10);
// To standard error.
void print_notes(const std::vector<Note>& notes);

}  // namespace fossilstat
