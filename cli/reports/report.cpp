#include <algorithm>
#include <array>

#include "cli/command.h"
#include "cli/reports/listings.h"
#include "cli/reports/sides.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "report/html/page.h"
#include "report/program_summary.h"
#include "report/ranking.h"

namespace fossilstat::cli {
namespace {

// Whose flags a format takes.
enum class Script : uint8_t { None, ReportFossil, ReportPy };

struct ReportFormat {
  std::string_view name;
  std::string (*render_one)(const Comparison&, const RenderOptions&) = nullptr;
  std::string (*render_several)(std::span<const Comparison>, const RenderOptions&) = nullptr;
  Script script = Script::None;
  bool holds_notes = false;
};

constexpr auto report_formats = std::to_array<ReportFormat>({
    {.name = "fossil", .render_one = render_fossil, .script = Script::ReportFossil},
    {.name = "commit", .render_several = render_commit},
    {.name = "shader-db", .render_one = render_shader_db, .script = Script::ReportPy},
    {.name = "shader-db-commit", .render_several = render_shader_db_commit, .script = Script::ReportPy},
    {.name = "markdown", .render_one = render_markdown, .holds_notes = true},
    {.name = "json", .render_one = render_json, .holds_notes = true},
    {.name = "html", .render_one = render_html, .holds_notes = true},
});

std::vector<std::string> format_names() {
  std::vector<std::string> names(report_formats.size());
  std::ranges::transform(report_formats, names.begin(), &ReportFormat::name);
  return names;
}

std::vector<Option> options_of(Script script) {
  if (script == Script::ReportFossil) {
    return {{"rel-changes", Takes::Any, "STAT...", "fossil: list shaders by relative change"},
            {"abs-changes", Takes::Any, "STAT...", "fossil: list shaders by absolute change"},
            {"rel-small-changes", Takes::Any, "STAT...", "fossil: list shaders by relative change over code size"},
            {"worst", Takes::Any, "STAT...", "fossil: list the worst shaders of the first run"},
            {"best", Takes::Any, "STAT...", "fossil: list the best shaders of the first run"},
            {"affected", Takes::Nothing, "", "fossil: list the smallest affected shaders"},
            {"affected-apps", Takes::Nothing, "", "fossil: list the applications whose totals changed"},
            {"hide-table", Takes::Nothing, "", "fossil: leave out the table of applications"}};
  }
  return {{"measurements,m", Takes::One, "STAT,...", "shader-db: these statistics, in this order"},
          {"summary-only,s", Takes::Nothing, "", "shader-db: leave out the lists of shaders"},
          {"changes-only,c", Takes::Nothing, "", "shader-db: only statistics that changed"},
          {"ignore-loops", Takes::Nothing, "", "shader-db: count shaders whose number of loops changed"}};
}

std::optional<std::string> first_flag_of(Script script, const Arguments& arguments) {
  for (const Option& option : options_of(script)) {
    const std::string_view name = split(option.name, ',').front();
    if (arguments.has(name)) return std::string(name);
  }
  return std::nullopt;
}

std::string default_format(const Arguments& arguments, bool of_gl_runs) {
  const std::string extension = to_lower(Path(arguments.text("output").value_or("")).extension().native());
  if (extension == ".html" || extension == ".json") return extension.substr(1);
  if (extension == ".md") return "markdown";
  if (first_flag_of(Script::ReportPy, arguments)) return "shader-db";
  return of_gl_runs && !first_flag_of(Script::ReportFossil, arguments) ? "shader-db" : "fossil";
}

const ReportFormat& read_format(const Arguments& arguments, bool of_gl_runs) {
  std::string name = arguments.text("format").value_or(default_format(arguments, of_gl_runs));
  if (of_gl_runs && name == "commit") name = "shader-db-commit";
  const auto* format = std::ranges::find(report_formats, name, &ReportFormat::name);
  if (format == report_formats.end()) {
    const std::vector<std::string> names = format_names();
    throw Error("there is no format '{}' (there are {}){}", name, join(names, ", "), suggestion(name, names));
  }
  return *format;
}

void warn_of_idle_flags(const Arguments& arguments, const ReportFormat& format) {
  for (const Script script : {Script::ReportFossil, Script::ReportPy}) {
    const std::optional<std::string> flag = first_flag_of(script, arguments);
    if (flag && script != format.script)
      print_warning(fmt::format("--{} has no effect on the format {}", *flag, format.name));
  }
}

// Two logs keep the format that scripts expect of them.
bool has_gl_replay(const Comparison& comparison) {
  return std::ranges::any_of(both_sides, [&](Side side) {
    const RunInfo& run = comparison.runs[side]->info;
    return run.origin == RunOrigin::Replay && holds_programs(run);
  });
}

RenderOptions read_render_options(const Arguments& arguments) {
  const auto list = [&](std::string_view name) {
    return arguments.has(name) ? StatisticList(read_list(arguments, name)) : std::nullopt;
  };
  return {.titles = arguments.texts("title"),
          .limit = arguments.integer("limit"),
          .colour = !arguments.has("output") && wants_colour(stdout),
          .rel_changes = list("rel-changes"),
          .abs_changes = list("abs-changes"),
          .rel_small_changes = list("rel-small-changes"),
          .worst = list("worst"),
          .best = list("best"),
          .affected = arguments.has("affected"),
          .affected_apps = arguments.has("affected-apps"),
          .hide_table = arguments.has("hide-table"),
          .measurements = read_list(arguments, "measurements"),
          .summary_only = arguments.has("summary-only"),
          .changes_only = arguments.has("changes-only"),
          .ignore_loops = arguments.has("ignore-loops")};
}

void check_sides(size_t count, const ReportFormat& format, const RenderOptions& options) {
  if (count == 1 && (format.script != Script::ReportFossil || (!options.worst && !options.best))) {
    throw Error("a report needs BEFORE and AFTER; of a single run, the format fossil lists --worst or --best shaders");
  }
  if (count > 1 && count % 2 != 0) throw Error("runs are compared in pairs, BEFORE AFTER, but {} are given", count);
  if (count > 2 && format.render_several == nullptr)
    throw Error("several pairs need --format commit or --format shader-db-commit");
  if (options.titles.size() > 1 && options.titles.size() != count / 2)
    throw Error("give --title once, or once for each pair of runs");
}

void print_report_notes(const Comparison& comparison, const ReportFormat& format, const RenderOptions& options,
                        bool named) {
  constexpr size_t default_items = 10;
  std::vector<Note> notes = notes_of(comparison, options.limit.value_or(default_items));
  const uint64_t unrolled =
      format.script == Script::ReportPy && !options.ignore_loops ? count_changed_loops(comparison) : 0;
  if (unrolled > 0) {
    notes.push_back(
        {false, fmt::format("the other statistics leave out {} whose loop count changed; --ignore-loops counts them",
                            counted(unrolled, "shader"))});
  }
  // "No changes" is then no news of a patch.
  const RunInfo& before = comparison.runs.before->info;
  const RunInfo& after = comparison.runs.after->info;
  if (before.name != after.name && !before.identity.empty() && before.identity == after.identity) {
    notes.push_back(
        {true, fmt::format("{} and {} are of the very same compiler and settings; was it rebuilt in between?",
                           before.name, after.name)});
  }
  if (format.holds_notes && !comparison.shaders.empty())
    std::erase_if(notes, [](const Note& note) { return !note.is_warning; });
  for (Note& note : notes) {
    if (named) note.text.insert(0, comparison.runs.after->info.name + ": ");
  }
  print_notes(notes);
}

// It would read "No changes".
void refuse_if_nothing_compared(const Comparison& comparison) {
  if (comparison.affected > 0 || !comparison.selection.statistics.empty() || has_numbers(comparison)) return;
  throw Error("{} and {} have no statistic in common", comparison.runs.before->info.name,
              comparison.runs.after->info.name);
}

int run_report(const Arguments& arguments) {
  const std::vector<std::string>& sides = arguments.operands();
  RenderOptions options = read_render_options(arguments);
  check_sides(sides.size(), read_format(arguments, false), options);
  const std::vector<Comparison> comparisons = compare_sides(arguments, sides, read_selection(arguments));
  const ReportFormat& format = read_format(arguments, std::ranges::all_of(comparisons, has_gl_replay));
  warn_of_idle_flags(arguments, format);
  if (sides.size() == 1) {
    write_output(arguments, render_single_run(comparisons[0], options));
    return exit_done;
  }
  const auto empty = std::ranges::find_if(comparisons, [](const Comparison& each) { return each.shaders.empty(); });
  if (empty != comparisons.end()) {
    print_report_notes(*empty, format, options, false);
    throw Error("{} and {} have no shader in common: no {} compiled in both", empty->runs.before->info.name,
                empty->runs.after->info.name, item_noun(empty->runs.before->info));
  }
  std::ranges::for_each(comparisons, refuse_if_nothing_compared);
  if (format.holds_notes) options.evidence = load_evidence(comparisons[0]);
  const PageSources sources{listing_source(database_path(arguments))};
  options.page = &sources;
  write_output(arguments, format.render_one != nullptr ? format.render_one(comparisons[0], options)
                                                       : format.render_several(comparisons, options));
  for (const Comparison& comparison : comparisons)
    print_report_notes(comparison, format, options, comparisons.size() > 1);
  return exit_done;
}

}  // namespace

Subcommand report_command() {
  const std::vector<Option> own = {
      {"format", Takes::One, "FORMAT",
       "fossil (default), commit, shader-db (default for a GL run), shader-db-commit, markdown, json or html",
       format_names()},
      {"title", Takes::Repeated, "TEXT", "the title, rather than the GPU's name; once, or once for each pair"},
      {"limit", Takes::One, "N", "at most N shaders in each list"}};
  return {.name = "report",
          .operands = "BEFORE AFTER [BEFORE AFTER]...",
          .least_operands = 1,
          .most_operands = any_number,
          .summary = "Compare two runs",
          .description =
              "Each side is a run's name, a Fossilize CSV file or a shader-db log, plain or .zst.\n"
              "The commit formats take several pairs, such as one for each GPU. Options that take\n"
              "several values go after the runs; with no STAT they mean every statistic.",
          .options = own + output_options() + selection_options() + options_of(Script::ReportFossil) +
                     options_of(Script::ReportPy) + side_options(),
          .examples = {"fossilstat report before after", "fossilstat report before after --format commit",
                       "fossilstat report before.csv after.csv --rel-changes Instrs --hide-table",
                       "fossilstat report before.log after.log --format shader-db -s",
                       "fossilstat report before after -o report.html", "fossilstat report before --worst VGPRs"},
          .run = run_report};
}

}  // namespace fossilstat::cli
