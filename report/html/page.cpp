#include <algorithm>
#include <iterator>

#include "core/compiler_table.h"
#include "core/text.h"
#include "report/html/shader_data.h"
#include "report/program_summary.h"
#include "report/render/text.h"

namespace fossilstat {
namespace rendering {
namespace {

constexpr std::string_view page_template =
#include "report/html/page_html.inc"
    ;
constexpr std::string_view page_style =
#include "report/html/page_css.inc"
    ;
constexpr std::string_view page_script =
#include "report/html/page_js.inc"
    ;

// A little under 10 MB, as some small parts are not counted.
constexpr size_t page_budget = 9'900'000;
constexpr size_t page_note_items = 200;

PageData notes_data(const Comparison& comparison) {
  std::vector<Note> notes = notes_of(comparison, page_note_items);
  if (const std::string selection = selection_text(comparison.selection); !selection.empty())
    notes.push_back({false, "only " + selection});
  PageData data;
  for (const Note& note : notes) {
    data.push_back({{"class", note.is_warning ? "note warning" : "note"},
                    {"kind", note.is_warning ? "Warning" : "Note"},
                    {"text", note.text},
                    {"has_items", !note.items.empty()},
                    {"items", note.items}});
  }
  return data;
}

PageData commit_data(const Comparison& comparison) {
  const bool of_programs = holds_programs(comparison.runs.before->info) || holds_programs(comparison.runs.after->info);
  const uint64_t left_out = of_programs ? count_changed_loops(comparison) : 0;
  return {{"text", (of_programs ? render_shader_db_commit : render_commit)({&comparison, 1}, {})},
          {"left_out", left_out > 0 ? counted_with_commas(left_out, "shader") : ""},
          {"them", left_out == 1 ? "it" : "them"}};
}

// All but the shaders and their diffs.
PageData frame_data(const Comparison& comparison, const RenderOptions& options, const PageSources& sources) {
  PageData page = {{"title", page_title(comparison, options)},
                   {"style", with_common_style(page_style)},
                   {"script", with_common_script(page_script)},
                   {"headline", headline_data(comparison, options.evidence)},
                   {"evidence", evidence_data(options.evidence)},
                   {"alarms_json", alarms_json(options.evidence)},
                   {"notes", notes_data(comparison)},
                   {"commit", commit_data(comparison)},
                   {"has_sums", !changed_statistics(comparison).empty()},
                   {"statistics", statistics_data(comparison)},
                   {"applications", applications_json(comparison)}};
  for (const Side side : both_sides) {
    page["runs"].push_back({{"side", side == Side::Before ? "Before" : "After"},
                            {"name", comparison.runs[side]->info.name},
                            {"description", run_description(comparison, side)}});
  }
  if (sources.gate) page["gate"] = {{"passed", sources.gate->passed}, {"reasons", reasons_html(sources.gate->reasons)}};
  return page;
}

void add_diffs(PageDiffs& diffs, const Explanation& explanation, PageData& page) {
  constexpr size_t most_problems = 5;
  for (DiffBundle& bundle : diffs.bundles)
    page["bundles"].push_back({{"first", bundle.first}, {"text", std::move(bundle.text)}});
  diffs.problems.insert(explanation.problems.begin(), explanation.problems.end());
  for (const std::string& problem : diffs.problems) {
    if (page["problems"].size() < most_problems) page["problems"] += problem;
  }
}

std::string html_page(const Comparison& comparison, const RenderOptions& options, const PageSources& sources) {
  const ListingSource listings = sources.listings ? remembering_assembly(sources.listings) : nullptr;
  const Explanation explanation = explain_for_page(comparison, listings);
  PageData page = frame_data(comparison, options, sources);
  page["groups"] = groups_data(comparison, explanation);

  // The page has links to these.
  ShaderList first = flagged_shaders(comparison, options.evidence);
  std::ranges::transform(explanation.groups, std::inserter(first, first.begin()), &ExplainedGroup::example);
  ShaderList shaders = reading_order(comparison, first);
  page["has_shaders"] = !shaders.empty();
  if (options.limit && *options.limit < shaders.size())
    shaders.resize(std::min(shaders.size(), first.size() + *options.limit));
  ShaderData table(comparison, shaders);

  size_t used = fill_template(page_template, page).size();
  for (const App& app : comparison.apps) used += app.name.size() + 3;
  const size_t room = page_budget - std::min(used, page_budget / 2);
  // The diffs get what the table leaves, but never less than a third.
  const size_t diff_room = room - std::min(table.bytes(), room / 3 * 2);
  const bool has_listings = listings && (!explanation.groups.empty() || explanation.problems.empty());
  PageDiffs diffs = has_listings ? collect_diffs(comparison, shaders, listings, diff_room) : PageDiffs();
  table.shrink_to(room - diffs.bytes);
  page["data"] = table.json(explanation, diffs);
  add_diffs(diffs, explanation, page);
  return fill_template(page_template, page);
}

}  // namespace
}  // namespace rendering

std::string render_html(const Comparison& comparison, const RenderOptions& options) {
  return rendering::html_page(comparison, options, options.page != nullptr ? *options.page : PageSources());
}

}  // namespace fossilstat
