#include "cli/reports/listings.h"

#include <map>

#include "ci/patches/revisions.h"
#include "cli/reports/sides.h"
#include "core/error.h"
#include "core/terminal.h"
#include "core/text.h"
#include "replay/replay.h"

namespace fossilstat::cli {
namespace {

void stream_listings(const Path& database, unsigned jobs, const Comparison& comparison,
                     std::span<const Shader* const> shaders, Side side, Detail detail, const ShaderListingSink& sink) {
  const RunTable& run = *comparison.runs[side];
  if (run.info.origin != RunOrigin::Replay) {
    throw Error("{} holds statistics only; for assembly, use 'fossilstat run NAME PATH... --keep-asm'", run.info.name);
  }
  std::vector<PipelineKey> keys;
  std::vector<std::vector<size_t>> wanted;  // for each key, indices of shaders
  std::map<uint32_t, size_t> places;        // by pipeline
  for (size_t i = 0; i < shaders.size(); ++i) {
    const Shader& shader = *shaders[i];
    if (shader.row[side] == absent_row) continue;
    const auto [place, is_new] = places.try_emplace(run.shaders[shader.row[side]].pipeline, keys.size());
    if (is_new) keys.push_back({comparison.archive_path(shader.archive, side), shader.hash});
    wanted.resize(keys.size());
    wanted[place->second].push_back(i);
  }
  constexpr size_t worth_a_progress_bar = 100;
  const ListingRequest request{
      .keys = keys, .detail = detail, .jobs = jobs, .quiet = keys.size() < worth_a_progress_bar};
  const Store store(database, Store::Access::Read);
  if (!keys.empty() && (detail != Detail::Assembly || store.assembly(run.info.name, keys.front()).empty()))
    ci::bring_within_reach(run.info);
  for_listings(store, run.info, request, [&](size_t place, PipelineListings listings, const std::string& problem) {
    for (const size_t i : wanted[place]) {
      const uint32_t row = shaders[i]->row[side];
      const size_t index = row - run.pipelines[run.shaders[row].pipeline].first_shader;
      sink(i, index < listings.size() ? std::move(listings[index]) : Listings(), problem);
    }
  });
}

}  // namespace

ListingSource listing_source(const Path& database, unsigned jobs) {
  return std::bind_front(stream_listings, database, jobs);
}

Option listing_option(std::string help) {
  return {"listing", Takes::One, "NAME", std::move(help), {assembly_listing, "spirv", "nir", "aco"}};
}

std::string read_listing(const Arguments& arguments, std::string_view usual) {
  const std::optional<std::string> name = arguments.text("listing");
  if (!name) return std::string(usual);
  if (arguments.has("no-asm")) throw Error("give --listing or --no-asm, not both");
  if (trim(*name).empty()) throw Error("--listing needs a name, such as asm or spirv");
  return to_lower(trim(*name));
}

std::vector<Option> diff_style_options() {
  return {{"unified,u", Takes::Nothing, "", "one column (default)"},
          {"side-by-side,y", Takes::Nothing, "", "two columns"},
          {"context,U", Takes::One, "N", "lines around each change (default 3)"},
          {"width,W", Takes::One, "N", "of two columns (default: the terminal's, or 160)"}};
}

DiffStyle read_diff_style(const Arguments& arguments) {
  constexpr uint64_t narrowest = 40;
  constexpr uint64_t widest = 10'000;
  if (arguments.has("unified") && arguments.has("side-by-side"))
    throw Error("give --unified or --side-by-side, not both");
  DiffStyle style{.side_by_side = arguments.has("side-by-side"),
                  .ignore_numbering = arguments.has("ignore-registers"),
                  .colour = wants_colour(stdout)};
  style.context = arguments.integer("context").value_or(style.context);
  const uint64_t terminal = terminal_width(stdout);
  style.width = arguments.integer("width", narrowest, widest).value_or(terminal >= narrowest ? terminal : style.width);
  return style;
}

}  // namespace fossilstat::cli
