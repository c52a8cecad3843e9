#include "cli/reports/sides.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "ci/config/config.h"
#include "ci/patches/revisions.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "db/results/baseline.h"
#include "report/ranking.h"
#include "report/side.h"

namespace fossilstat::cli {

std::vector<Option> side_options() {
  return database_options() +
         std::vector<Option>{{"catalogue", Takes::One, "FILE", "a table that adds to the catalogue of statistics"}};
}

Catalogue read_catalogue(const Arguments& arguments) {
  if (const std::optional<std::string> file = arguments.text("catalogue")) return Catalogue::load(*file);
  const char* variable = std::getenv("FOSSILSTAT_CATALOGUE");
  return Catalogue::load(variable != nullptr && *variable != '\0' ? variable : ci::find_config().catalogue);
}

std::vector<Option> selection_options() {
  return {{"apps", Takes::Several, "NAME...", "only these applications, or folders of them"},
          {"stats", Takes::Any, "STAT...", "only these statistics"},
          {"stage,S", Takes::Repeated, "STAGE", "only this stage, such as fs; repeatable"},
          {"unique", Takes::Nothing, "", "count a shader once however many pipelines repeat it"}};
}

std::vector<std::string> read_list(const Arguments& arguments, std::string_view name) {
  std::vector<std::string> list;
  for (const std::string& value : arguments.texts(name)) {
    for (const std::string_view item : split(value, ',')) {
      if (!trim(item).empty()) list.emplace_back(trim(item));
    }
  }
  return list;
}

Selection read_selection(const Arguments& arguments) {
  return {.apps = arguments.texts("apps"),
          .statistics = read_list(arguments, "stats"),
          .stages = read_list(arguments, "stage"),
          .unique = arguments.has("unique")};
}

std::vector<Comparison> compare_sides(const Arguments& arguments, std::span<const std::string> typed,
                                      const Selection& selection) {
  const Path database = database_path(arguments);
  const std::vector<std::string> sides = ci::runs_of_revisions(database, typed);
  std::vector<std::string> names;
  if (sides.size() == 1) names.assign(2, resolve_side(database, sides[0]));
  for (size_t i = 0; i + 1 < sides.size(); i += 2) {
    const auto [before, after] = resolve_sides(database, sides[i], sides[i + 1]);
    names.insert(names.end(), {before, after});
  }
  const Catalogue catalogue = read_catalogue(arguments);
  const std::vector<SharedRun> runs = load_sides(names, database, catalogue);
  std::vector<Comparison> comparisons;
  for (size_t i = 0; i < runs.size(); i += 2)
    comparisons.push_back(compare(runs[i], runs[i + 1], catalogue, selection));
  return comparisons;
}

std::vector<const Shader*> named_shaders(const Comparison& comparison, std::string_view name) {
  std::vector<const Shader*> shaders = find_shaders(comparison, name);
  const uint32_t archive = shaders.front()->archive;
  std::set<std::string> others;
  for (const Shader* shader : shaders) {
    if (shader->archive != archive) others.insert(printable(comparison.app_of(*shader).name));
  }
  if (!others.empty()) print_note(fmt::format("note: this pipeline is also in {}", fmt::join(others, ", ")));
  std::erase_if(shaders, [&](const Shader* shader) { return shader->archive != archive; });
  return shaders;
}

std::vector<Option> output_options() {
  return {{"output,o", Takes::One, "FILE", "write to FILE rather than to standard output"}};
}

void write_output(const Arguments& arguments, std::string_view text, std::string_view option) {
  const std::string file = arguments.text(option).value_or("-");
  if (file == "-") return print_result(text);
  refuse_overwriting_inputs(arguments, {std::string(option)});
  write_file(file, text);
}

}  // namespace fossilstat::cli
