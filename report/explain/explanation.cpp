#include "report/explain/explanation.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/interrupt.h"
#include "core/text.h"

namespace fossilstat {
namespace {

using explaining::ShaderChange;
using Problems = std::set<std::string>;

void add_statistics(ShaderChange& change, const Comparison& comparison, const Shader& shader) {
  for (const Side side : both_sides)
    change.subgroup_size[side] = comparison.runs[side]->shaders[shader.row[side]].subgroup_size;
  for (const Compared& statistic : comparison.paired) {
    const bool counts_loops = statistic.info.key == "loops";
    const std::optional<Change> values =
        counts_loops || statistic.info.role == Role::Spilling ? statistic.change(shader) : std::nullopt;
    if (!values) continue;
    if (!counts_loops) {
      change.spilling.before += values->before;
      change.spilling.after += values->after;
    } else if (!values->changed() || change.loops == 0) {
      // The compiler knows its loops better than its jumps show them.
      change.loops = values->after > values->before ? 1 : values->changed() ? -1 : 0;
    }
  }
}

std::vector<ShaderChange> changes_of(const Comparison& comparison, std::span<const Shader* const> shaders,
                                     const ListingSource& source, explaining::Vocabulary& vocabulary,
                                     Problems& problems) {
  std::vector<explaining::Profile> before(shaders.size());
  std::vector<ShaderChange> changes(shaders.size());
  for (const Side side : both_sides) {
    source(comparison, shaders, side, Detail::Assembly,
           [&](size_t index, const Listings& listings, const std::string& problem) {
             if (!problem.empty()) problems.insert(problem);
             explaining::Profile profile = profile_of(listing_named(listings, assembly_listing), vocabulary);
             if (side == Side::After) changes[index] = change_between(before[index], profile);
             before[index] = side == Side::Before ? std::move(profile) : explaining::Profile();
           });
  }
  for (size_t i = 0; i < shaders.size(); ++i) add_statistics(changes[i], comparison, *shaders[i]);
  return changes;
}

std::vector<Change> totals_of(const Comparison& comparison, std::span<const Shader* const> shaders) {
  std::vector<Change> totals(comparison.statistics.size());
  for (size_t i = 0; i < totals.size(); ++i) {
    for (const Shader* shader : shaders) totals[i] += comparison.statistics[i].change(*shader).value_or(Change());
  }
  return totals;
}

void add_differences(const Comparison& comparison, const ListingSource& source, std::vector<ExplainedGroup>& groups,
                     Problems& problems) {
  std::vector<const Shader*> examples;
  std::ranges::transform(groups, std::back_inserter(examples), &ExplainedGroup::example);
  std::vector<Both<Listings>> listings(groups.size());
  for (const Side side : both_sides) {
    source(comparison, examples, side, Detail::Everything, [&](size_t index, Listings own, const std::string& problem) {
      if (!problem.empty()) problems.insert(problem);
      listings[index][side] = std::move(own);
    });
  }
  for (size_t i = 0; i < groups.size(); ++i) groups[i].difference = first_difference(listings[i]);
}

// All of each shader's listings, or with a name only that one.
std::vector<Listings> demand_listings(const Comparison& comparison, std::span<const Shader* const> shaders, Side side,
                                      const ListingSource& source, std::string_view name) {
  std::vector<Listings> all(shaders.size());
  std::vector<std::string> problems(shaders.size());
  source(comparison, shaders, side, name == assembly_listing ? Detail::Assembly : Detail::Everything,
         [&](size_t index, Listings listings, const std::string& problem) {
           all[index] = std::move(listings);
           problems[index] = problem;
         });
  const std::string& run = comparison.runs[side]->info.name;
  for (size_t i = 0; i < shaders.size(); ++i) {
    if (shaders[i]->row[side] == absent_row) continue;
    const std::string shader = comparison.name(*shaders[i]);
    if (!problems[i].empty()) throw Error("the run '{}' has no listings of {}: {}", run, shader, problems[i]);
    std::vector<std::string> names;
    std::ranges::transform(all[i], std::back_inserter(names), &Listing::name);
    if (!name.empty()) std::erase_if(all[i], [&](const Listing& listing) { return listing.name != name; });
    if (!all[i].empty()) continue;
    if (names.empty()) throw Error("the compiler of {} gives no assembly for {}", run, shader);
    throw Error("the run '{}' has no listing '{}' of {}; it has {}", run, name, shader, join(names, ", "));
  }
  return all;
}

}  // namespace

Explanation explain(const Comparison& comparison, const ListingSource& source, size_t limit) {
  std::vector<const Shader*> affected;
  for (const Shader& shader : comparison.shaders) {
    if (shader.affected) affected.push_back(&shader);
  }
  return explain(comparison, affected, source, limit);
}

Explanation explain(const Comparison& comparison, std::span<const Shader* const> affected, const ListingSource& source,
                    size_t limit) {
  if (affected.empty()) return {};
  explaining::Vocabulary vocabulary;
  Problems problems;
  const std::vector<ShaderChange> changes = changes_of(comparison, affected, source, vocabulary, problems);
  Explanation explanation;
  for (explaining::Cluster& cluster : cluster_changes(changes, vocabulary, limit)) {
    ExplainedGroup& group =
        explanation.groups.emplace_back(ExplainedGroup{.kind = cluster.kind,
                                                       .title = std::move(cluster.title),
                                                       .mix = std::move(cluster.mix),
                                                       .example = affected[cluster.example],
                                                       .example_instructions = changes[cluster.example].instructions});
    for (const uint32_t member : cluster.members) group.shaders.push_back(affected[member]);
    group.totals = totals_of(comparison, group.shaders);
  }
  try {
    add_differences(comparison, source, explanation.groups, problems);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    // The groups stand without them: runs that kept their assembly outlive their compilers.
    problems.insert(error.what());
  }
  explanation.problems.assign(problems.begin(), problems.end());
  return explanation;
}

std::vector<FirstDifference> first_differences(const Comparison& comparison, std::span<const Shader* const> shaders,
                                               const ListingSource& source, std::string_view only_listing) {
  Both<std::vector<Listings>> listings;
  for (const Side side : both_sides) listings[side] = demand_listings(comparison, shaders, side, source, only_listing);
  std::vector<FirstDifference> differences;
  differences.reserve(shaders.size());
  for (size_t i = 0; i < shaders.size(); ++i)
    differences.push_back(first_difference({std::move(listings.before[i]), std::move(listings.after[i])}));
  for (FirstDifference& difference : differences) difference.was_chosen = !only_listing.empty();
  return differences;
}

std::vector<std::string> listing_texts(const Comparison& comparison, std::span<const Shader* const> shaders, Side side,
                                       const ListingSource& source, std::string_view name) {
  std::vector<std::string> texts;
  for (const Listings& listings : demand_listings(comparison, shaders, side, source, name))
    texts.push_back(listing_named(listings, name));
  return texts;
}

}  // namespace fossilstat
