#pragma once

#include <string>
#include <vector>

#include "report/html/page.h"
#include "report/html/template.h"
#include "report/render.h"

// The parts of the HTML report. Each PageData is for a section of page.html.
namespace fossilstat::rendering {

using ShaderList = std::vector<const Shader*>;

// Listings may have to be compiled, so no more shaders than this are grouped, and no more are given a diff.
inline constexpr size_t most_shaders_listed = 10'000;

// "good", "bad" or "same"
const char* class_of(const Compared& statistic, const Change& change);
// "+1.25%", "from 0", or a dot for no change.
std::string percent_text(const Change& change);
// Indices of the statistics whose sums changed: those with a role first, and then the largest change first.
std::vector<size_t> by_importance(const Comparison& comparison, std::span<const Change> sums);
// The address of the table of shaders that a statistic helped or hurt, the largest change first.
std::string shaders_address(const Compared& statistic, bool helped);

// One sentence, in parts, on what broke, what got better and what got worse.
PageData headline_data(const Comparison& comparison, const PairEvidence& evidence);

// The results of `execute` and `time`.
PageData evidence_data(const PairEvidence& evidence);
// The shaders that differ or are unsafe, and what was found in them as JSON for script/shaders.js.
ShaderList flagged_shaders(const Comparison& comparison, const PairEvidence& evidence);
std::string alarms_json(const PairEvidence& evidence);

// The total and the plot of each statistic that changed.
PageData statistics_data(const Comparison& comparison);
// The heat map, as JSON for script/applications.js.
std::string applications_json(const Comparison& comparison);

// `explain`'s groups: of an even sample when too many shaders are affected, and none when there are no listings.
Explanation explain_for_page(const Comparison& comparison, const ListingSource& source);
// What addresses call the groups: their titles, with "#2" for a repeat.
std::vector<std::string> group_names(const Explanation& explanation);
PageData groups_data(const Comparison& comparison, const Explanation& explanation);

// `first`, and then every other affected shader, in the order in which a reader is likely to want them.
ShaderList reading_order(const Comparison& comparison, const ShaderList& first);

}  // namespace fossilstat::rendering
